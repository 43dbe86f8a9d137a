"""Seeing which scripts each side starts on each kind of event, with silent stand-ins for them all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.model.step import Step
from hookreplay.run.runner import RunSettings
from hookreplay.run.worker import Worker
from hookreplay.search.drafts import Draft
from hookreplay.search.drills.answers import silence
from hookreplay.search.drills.scripts import Script
from hookreplay.search.probing import PATIENCE, Prober
from hookreplay.support.jsonvalue import parse_object
from hookreplay.system.shell import command_line
from hookreplay.world.environment import FINDINGS, METRICS
from hookreplay.world.script_stand_ins import Start, start_noted_in, was_imported

# The agent or the shell gives each process its own.
_OF_EACH_PROCESS = ("_", "SHLVL", "PWD", "OLDPWD", "CLAUDE_ENV_FILE", FINDINGS, METRICS)


@dataclass(frozen=True)
class RollCall:
    """What one side did on one event. Scripts are known by their names."""

    starts: dict[str, Start]
    imported: frozenset[str]


@dataclass(frozen=True, eq=False)
class BaseEvent:
    """An event in which drills plant their answers, with the scripts that each side starts on it."""

    draft: Draft
    step: Step
    old: RollCall
    new: RollCall
    routed: frozenset[str] = frozenset()
    """The scripts that the new side starts only for some files or commands. No drill shows that it picks them well."""

    def starts_alike(self, script: Script) -> bool:
        """Tells whether the real script would find the same on both sides. A stand-in does not care."""
        if script.name in self.routed:
            return False
        old, new = self.old.starts.get(script.name), self.new.starts.get(script.name)
        if old is None or new is None:
            return old is new
        differing = {variable.partition("=")[0] for variable in old.variables ^ new.variables}
        if differing.difference(_OF_EACH_PROCESS).intersection(re.findall(r"\w+", script.code)):
            return False
        old_fields, new_fields = parse_object(old.payload) or {}, parse_object(new.payload) or {}
        # A dispatcher may add fields to the payload, but must keep those that it got.
        return (old.cwd, old.arguments) == (new.cwd, new.arguments) and new_fields | old_fields == new_fields


def roll_call(prober: Prober, scripts: Sequence[Script], role: str, worker: Worker, draft: Draft) -> RollCall:
    silent = tuple(silence(script.name) for script in scripts)
    step = step_of(prober, replace(draft, surroundings=silent))
    visit = worker.visit(prober.sides[role], RunSettings(PATIENCE * 2, cold=True))
    visit.stand_ins.note_their_starts = True
    visit.take(step)
    folders = {stand_in.name: visit.stand_ins.folder_of(stand_in) for stand_in in silent}
    starts = {}
    for name, folder in folders.items():
        if start := start_noted_in(folder):
            # Each worker has a world of its own.
            stable = visit.paths.stable
            variables = frozenset(map(stable, start.variables))
            starts[name] = Start(stable(start.payload), stable(start.cwd), stable(start.arguments), variables)
    return RollCall(starts, frozenset(name for name, folder in folders.items() if was_imported(folder)))


def step_of(prober: Prober, draft: Draft) -> Step:
    """The hooks that nobody edited are left out, since what they say would only hide the planted answers."""
    [(_, step)] = prober.steps((draft,))
    hooks = {}
    for role in (FLEET, DISPATCHER):
        hooks[role] = tuple(hook for hook in step.hooks[role] if command_line(hook) not in prober.bystanders.commands)
    return replace(step, hooks=hooks)
