"""The hooks that nobody edited. They run only where they can matter, and must not fail a run by themselves."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hookreplay.agents.model import Hook
from hookreplay.compare.criteria import Criteria
from hookreplay.compare.judge import judge
from hookreplay.edits.finding import Edits
from hookreplay.edits.footprints import Footprint, of_code, tied_to
from hookreplay.model.result import DISPATCHER, FLEET, Result
from hookreplay.model.step import Step
from hookreplay.plan.side import Side
from hookreplay.run.worker import Turn, Worker
from hookreplay.support.notices import Notice, notice
from hookreplay.support.spool import Spool
from hookreplay.system.shell import command_line

_GUARDED_MOMENTS = {"before", "permission", "prompt"}
_DECISIONS = ("verdict", "halt", "updated_input")
_MOST_FILES_NAMED = 3


def is_guarded(step: Step) -> bool:
    """Tells whether the event comes before a tool or with a prompt, where a hook can keep something from happening."""
    return not _GUARDED_MOMENTS.isdisjoint(step.agent.payloads.form(step.trigger.event).moments)


@dataclass(frozen=True)
class Bystanders:
    """Hooks are known here by their commands, which are the same on both sides. The default stands for none."""

    commands: frozenset[str] = frozenset()
    spared: frozenset[str] = frozenset()
    """Those that need not see written events, since they cannot affect an edited hook."""
    other_files: tuple[str, ...] = ()
    footprints: Mapping[str, Footprint] = field(default_factory=dict)
    """Those of the edited hooks too. It is empty where there is nothing to decide."""
    in_doubt: frozenset[str] = frozenset()
    """Those that only may be edited, such as one that looks through the folder of an edited script."""

    @classmethod
    def among(cls, edits: Edits, spares_none: bool) -> "Bystanders":
        edited = [version for pair in edits.hooks for version in pair.versions.values()]
        unedited = [pair.versions[FLEET] for pair in edits.unedited]
        # Two plugins can have the same command.
        commands = {version.command for version in unedited} - {version.command for version in edited}
        with_other_files = {pair.versions[FLEET].command for pair in edits.unedited if pair.differing_files}
        spared = set() if spares_none else commands - with_other_files
        bystanders = cls(frozenset(commands), frozenset(spared), edits.other_files)
        if not (edited and spared):
            return bystanders
        footprints: dict[str, Footprint] = {}
        for version in (*edited, *unedited):
            footprint = footprints.get(version.command, Footprint())
            # Its other files are mostly those of the project, in a folder that it looks through.
            texts = [file.source.text for file in version.files.values() if file.tie == "own"]
            footprints[version.command] = footprint | of_code("\n".join([version.command, *texts]))
        certain = [pair for pair, edit in edits.hooks.items() if edit.is_certain]
        in_doubt = footprints.keys() - commands
        in_doubt -= {version.command for pair in certain for version in pair.versions.values()}
        return replace(bystanders, footprints=footprints, in_doubt=frozenset(in_doubt)).without_the_tied()

    @property
    def edited(self) -> set[str]:
        return self.footprints.keys() - self.commands

    def without_the_tied(self) -> "Bystanders":
        """Returns these with no hook spared that shares a file with an edited one."""
        tied = tied_to(self.edited - self.in_doubt, self.footprints)
        for command in self.in_doubt:
            tied.update(other for other in self.spared if self.footprints[command].meets(self.footprints[other]))
        return replace(self, spared=self.spared - tied)

    def narrowed(self, step: Step, *, keeps_guards: bool = False) -> Step:
        """Returns the step without the hooks that it can spare. A difference must be confirmed on the whole step."""
        if not self.spared or (keeps_guards and self.other_files and is_guarded(step)):
            return step
        narrowed = with_hooks(step, lambda hook: command_line(hook) not in self.spared)
        # In a sequence, each hook decides what the next one gets.
        if narrowed.runs_a_hook and any(step.agent.in_sequence(hooks) for hooks in step.hooks.values()):
            return step
        return step if narrowed.hooks == step.hooks else replace(narrowed, all_hooks=step.hooks)

    def excused(
        self, worker: Worker, sides: dict[str, Side], steps: Sequence[Step], turns: dict[str, Turn], criteria: Criteria
    ) -> tuple[Turn, list[Notice]]:
        """Returns the new side's turn with the old side's runs in place of those that differ through no edit.

        Such a hook may list the project's files, or pick a tip at random. Each gets a notice.
        """
        old, new = turns[FLEET].results, turns[DISPATCHER].results
        excuses = set(self._differing(steps, [old], new, criteria))
        alone = [with_hooks(step, lambda hook: command_line(hook) in self.commands) for step in steps]
        may_read_state = any(turn.written_paths for turn in turns.values()) and alone != list(steps)
        if excuses and may_read_state:
            # What differs only beside the edited hooks is their doing.
            samples = [worker.run(sides[FLEET], alone).results for _ in range(2)]
            excuses &= set(self._differing(alone, samples, worker.run(sides[DISPATCHER], alone).results, criteria))
        results = Spool[Result | None]()
        for index in range(len(steps)):
            of_step = [excuse for excuse in excuses if excuse.index == index]
            results.add(_with_the_old(old[index] or Result(), new[index] or Result(), of_step))
        return replace(turns[DISPATCHER], results=results), [self._notice(excuse) for excuse in excuses]

    def _differing(
        self,
        steps: Sequence[Step],
        samples: Sequence[Sequence[Result | None]],
        new: Sequence[Result | None],
        criteria: Criteria,
    ) -> Iterator["_Excuse"]:
        for index, step in enumerate(steps):
            old_results = [sample[index] or Result() for sample in samples]
            new_result = new[index] or Result()
            bare = replace(step, obstacle=None, permissions={})
            for run in old_results[0].runs:
                parts = [_run_of(run.command, result) for result in (*old_results, new_result)]
                if run.command not in self.commands or not all(part.runs for part in parts):
                    continue
                judgement = judge(bare, parts[:-1], parts[-1], criteria)
                decides_otherwise = any(difference.field in _DECISIONS for difference in judgement.differences)
                is_a_change = decides_otherwise and is_guarded(step) and self.other_files
                if judgement.differences and not is_a_change:
                    yield _Excuse(index, run.hook, run.command)
            files = [Result(files=result.files, in_any_order=True) for result in (*old_results, new_result)]
            for difference in judge(bare, files[:-1], files[-1], criteria).differences:
                yield _Excuse(index, path=difference.path or "")

    def _notice(self, excuse: "_Excuse") -> Notice:
        listing = ", ".join(self.other_files[:_MOST_FILES_NAMED])
        if len(self.other_files) > _MOST_FILES_NAMED:
            listing += f" and {len(self.other_files) - _MOST_FILES_NAMED:,} more"
        cause = f"other files differ: {listing}" if listing else "it varies from run to run"
        if excuse.path:
            return notice("unedited-writes", excuse.path, cause)
        return notice("unedited-differs", cause, hook=excuse.hook, side=FLEET)


@dataclass(frozen=True)
class _Excuse:
    """It is for one hook's run on a step, or for one file that the step leaves."""

    index: int
    hook: str = ""
    command: str = ""
    path: str = ""


def with_hooks(step: Step, keeps: Callable[[Hook], bool]) -> Step:
    return replace(step, hooks={role: tuple(filter(keeps, hooks)) for role, hooks in step.hooks.items()})


def _run_of(command: str, result: Result) -> Result:
    for run, answer in zip(result.runs, result.answers, strict=True):
        if run.command == command:
            return Result((run,), (answer,), duration_ms=run.duration_ms)
    return Result()


def _with_the_old(old: Result, new: Result, excuses: Collection[_Excuse]) -> Result:
    commands = {excuse.command for excuse in excuses}
    runs, answers = list(new.runs), list(new.answers)
    for index, run in enumerate(new.runs):
        if run.command in commands:
            twin = _run_of(run.command, old)
            runs[index] = replace(twin.runs[0], hook=run.hook)
            answers[index] = replace(twin.answers[0], hook=run.hook)
    files = new.files
    if files is not None and old.files is not None:
        paths = {excuse.path for excuse in excuses}
        files = {path: text for path, text in files.items() if path not in paths}
        files |= {path: text for path, text in old.files.items() if path in paths}
    return replace(new, runs=tuple(runs), answers=tuple(answers), files=files)
