"""Taking one side through one conversation, in one world."""

import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hookreplay.agents.model import Run
from hookreplay.corpus.payload import fields_of
from hookreplay.model.result import Result
from hookreplay.plan.plan import Step
from hookreplay.run.findings import Channels
from hookreplay.run.runner import Runner
from hookreplay.support import jsonvalue
from hookreplay.support.spool import Spool
from hookreplay.system.process import Launcher
from hookreplay.world import clock
from hookreplay.world.scene import Scene, set_scene
from hookreplay.world.stage import Stage
from hookreplay.world.transcripts import Transcripts
from hookreplay.world.world import World
from hookreplay.world.written import written


@dataclass
class Turn:
    results: Spool[Result | None] = field(default_factory=Spool)
    """One for each step; None where a baseline lacks the event."""
    paths: frozenset[str] | None = frozenset()
    """The files that were written; None if that is not known."""


class Player:
    def __init__(self, stage: Stage, root: str, launcher: Launcher) -> None:
        self._stage, self._world, self._launcher = stage, World(root), launcher
        self._runners = {role: Runner(stage, role, root, launcher) for role in stage.layouts}
        names = {f"{root}/{stage.project.place}": "<project>", f"{root}/home": "<home>", root: "<world>"}
        self._names = [*names.items(), *((path.replace("/", "\\/"), name) for path, name in names.items())]

    def play(self, role: str, steps: Sequence[Step]) -> Turn:
        if baseline := self._stage.plan.sides[role].baseline:
            saved = (baseline.result(it.event.key, it.hooks[role], it.agent, it.occasion) for it in steps)
            return Turn(Spool(saved), None)
        turn, with_files = Turn(), self._stage.options.files
        if not any(step.hooks[role] for step in steps):
            return Turn(Spool(Result(files={} if with_files and it is steps[-1] else None) for it in steps))
        self._world.reset(self._stage.layouts[role])
        self._launcher.await_starts()
        in_parallel = False
        for step, result in zip(steps, self._results(role, steps), strict=True):
            in_parallel |= len(result.runs) > 1
            if step is steps[-1]:
                files = written(self._world, self._stable, with_files)
                turn.paths = frozenset(files)
                result = replace(result, files=files, in_any_order=in_parallel) if with_files else result
            turn.results.add(result)
        return turn

    def keep(self, folder: Path) -> None:
        """Copies the world as the last side left it."""
        if self._world.layout:
            shutil.copytree(self._world.root, folder, symlinks=True, copy_function=_copy_if_file)

    def _results(self, role: str, steps: Sequence[Step]) -> Iterator[Result]:
        transcripts, channels = Transcripts(f"{self._world.root}/transcripts"), Channels()
        for step in steps:
            if not step.hooks[role]:
                yield Result()
                continue
            scene = set_scene(self._stage, step, self._world.root, transcripts)
            began, offset = time.time(), clock.offset_to(step.delivery.time)
            runs = [self._with_stable_names(run) for run in self._runs(role, step, scene, channels, offset)]
            if self._stage.clock:
                self._world.shift_times(began, offset)
            pairs = list(zip(step.hooks[role], runs, strict=False))
            waits = [run.duration_ms for hook, run in pairs if not hook.is_async]
            yield Result(
                tuple(runs),
                tuple(step.agent.read(hook, run, step.occasion) for hook, run in pairs),
                sum(waits) if step.agent.in_sequence(step.hooks[role]) else max(waits, default=0),
            )

    def _runs(self, role: str, step: Step, scene: Scene, channels: Channels, offset: float) -> Iterator[Run]:
        hooks, agent, runner = step.hooks[role], step.agent, self._runners[role]
        if len(hooks) == 1 or not agent.in_sequence(hooks):
            yield from runner.run(hooks, step, scene, channels, offset)
            return
        for hook in hooks:
            [run] = runner.run([hook], step, scene, channels, offset)
            yield run
            answer, fields = agent.read(hook, run, step.occasion), fields_of(scene.payload)
            if agent.ends_sequence(answer, step.occasion):
                return
            if edits := agent.edits(answer, step.occasion, fields):
                scene = replace(scene, payload=jsonvalue.compact(fields | edits))

    def _with_stable_names(self, run: Run) -> Run:
        if not (run.stdout or run.stderr or run.findings or run.cannot_start):
            return run
        return replace(
            run,
            stdout=self._stable(run.stdout),
            stderr=self._stable(run.stderr),
            cannot_start=self._stable(run.cannot_start),
            hidden_crash=self._stable(run.hidden_crash),
            findings=jsonvalue.map_strings(run.findings, self._stable),
        )

    def _stable(self, text: str) -> str:
        for path, name in self._names if self._stage.scratch.name in text else ():
            text = text.replace(path, name)
        return text


def _copy_if_file(source: str, target: str) -> None:
    if Path(source).is_file():
        shutil.copy2(source, target)
