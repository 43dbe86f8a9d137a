"""Running one side's hooks step by step, in a world that has just been reset."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hookreplay.agents.model import Hook, Run
from hookreplay.agents.output_keys import unknown_output
from hookreplay.corpus.payload import fields_of
from hookreplay.model.result import Result
from hookreplay.model.step import Step
from hookreplay.run import permissions
from hookreplay.run.findings_file import Channels
from hookreplay.run.runner import Runner, RunSettings
from hookreplay.support import jsonvalue
from hookreplay.system.process import Spawner
from hookreplay.world import clock
from hookreplay.world.made_up.files import MadeUpFiles
from hookreplay.world.made_up.sessions import in_its_session
from hookreplay.world.scene import Scene, SceneSetter
from hookreplay.world.stage import Stage
from hookreplay.world.stand_ins import StandIns
from hookreplay.world.world import World
from hookreplay.world.written_files import written


class Visit:
    """A visit is one side's stay in a world, from one reset to the next."""

    def __init__(
        self, stage: Stage, world: World, runner: Runner, role: str, run_settings: RunSettings, spawner: Spawner
    ) -> None:
        self._spawner = spawner
        self._run_settings = run_settings
        self._stage = stage
        self._world = world
        self._runner = runner
        self._role = role
        self._channels = Channels()
        self.scenes = SceneSetter(stage, runner.paths)
        self.stand_ins = StandIns(runner.paths)
        self.made_up_files = MadeUpFiles(stage, runner.paths)
        self.paths = runner.paths
        self.ran_in_parallel = False

    def take(self, step: Step) -> Result:
        return permissions.added_to(self._run_hooks(in_its_session(step)), step, self._role)

    def leave(self, reads_files: bool = False) -> dict[str, str | None]:
        """Takes away what was put there for the events, and returns what the hooks wrote. None is a removed file."""
        self.stand_ins.remove()
        self.made_up_files.remove()
        self.scenes.leave()
        return written(self._world, self.paths.stable, reads_files)

    def _run_hooks(self, step: Step) -> Result:
        hooks = step.hooks[self._role]
        self.stand_ins.remove()
        self.made_up_files.remove()
        if not hooks:
            self.scenes.pass_over(step)
            return Result()
        scene = self.scenes.set(step)
        if step.delivery.surroundings:
            self.made_up_files.put(step)
            self.stand_ins.put(step.delivery.surroundings)
            self._spawner.await_starts()
        began = time.time()
        offset = clock.offset_to(step.delivery.time)
        jail = self._runner.jail
        earlier_processes = jail.processes if jail else 0
        in_sequence = step.agent.in_sequence(hooks)
        if in_sequence and len(hooks) > 1:
            runs = list(self._one_by_one(hooks, step, scene, offset))
        else:
            runs = self._runner.run(hooks, step, scene, self._channels, offset, self._run_settings)
        if self._stage.clock:
            self._world.shift_times(began, offset)
        self.ran_in_parallel |= len(runs) > 1
        answers = []
        waits = [0]
        # A sequence can end before its last hook.
        for hook, run in zip(hooks, runs, strict=False):
            answer = step.agent.read(hook, run, step.trigger)
            # Output that the agent rejects is a failure, whatever its keys.
            if not answer.rejected and (unknown := unknown_output(run.stdout, scene.payload)):
                answer = replace(answer, unknown_output=unknown)
            answers.append(answer)
            if not hook.is_async:
                waits.append(run.duration_ms)
        for index, answer in enumerate(answers):
            if answer.rejected:
                runs[index] = replace(runs[index], rejected=answer.rejected)
        processes = 0
        if self._run_settings.ran_warm.isdisjoint(run.hook for run in runs):
            processes = max(len(runs), jail.processes - earlier_processes if jail else 0)
        return Result(tuple(runs), tuple(answers), sum(waits) if in_sequence else max(waits), processes=processes)

    def _one_by_one(self, hooks: Sequence[Hook], step: Step, scene: Scene, offset: float) -> Iterator[Run]:
        """Each hook sees the edits of those before it."""
        agent = step.agent
        for hook in hooks:
            [run] = self._runner.run([hook], step, scene, self._channels, offset, self._run_settings)
            yield run
            answer = agent.read(hook, run, step.trigger)
            if agent.ends_sequence(answer, step.trigger):
                return
            fields = fields_of(scene.payload)
            edits = agent.edits(answer, step.trigger, fields)
            if edits:
                scene = replace(scene, payload=jsonvalue.compact(fields | edits))
