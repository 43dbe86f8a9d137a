"""Which scripts each side runs: to warn of those that they share, and to tell one pair of sides from another."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import xxhash

from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.plan.sides import IN_PROJECT
from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.shim.recorder import PROJECT_VARIABLES
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import PathMap, is_within
from hookreplay.system import shell
from hookreplay.world.stage import Stage


def sameness(stage: Stage) -> Iterator[Notice]:
    baselines = [side.baseline for side in stage.plan.sides.values() if side.baseline]
    if baselines[1:] and baselines[0].digest.digest() == baselines[1].digest.digest():
        yield notice("identical-sides")
    for baseline in baselines:
        if unused := baseline.events - {event.key for event in stage.plan.corpus.events}:
            yield notice("baseline-unused", baseline.name, len(unused))
    if baselines:
        return
    same_hooks = all(step.hooks[FLEET] == step.hooks[DISPATCHER] for step in stage.plan.steps)
    if same_hooks and stage.layouts[FLEET] == stage.layouts[DISPATCHER]:
        yield notice("identical-sides")
    fleet, dispatcher = ({path for path, is_own in _scripts(stage, it) if not is_own} for it in stage.layouts)
    for path in sorted(fleet & dispatcher):
        is_inside = is_within(path, str(stage.project.real))
        yield notice("shared-scripts", os.path.relpath(path, stage.project.real) if is_inside else path)


def fingerprint(stage: Stage) -> str:
    """The same on every machine that has the same hooks, wherever its checkout is."""
    digest, anywhere = xxhash.xxh64(), PathMap({str(stage.project.real): "."})
    for role, side in stage.plan.sides.items():
        if side.baseline:
            digest.update(side.baseline.digest.digest())
            continue
        hooks = {ascii(replace(hook, name="")) for step in stage.plan.steps for hook in step.hooks[role]}
        digest.update(ascii(sorted(map(anywhere, hooks))).encode())
        for folder in dict.fromkeys(Path(path).parent for path, _ in _scripts(stage, role)):
            # With the modules that a script may import from beside it.
            with suppress(OSError):
                for path in sorted(each for each in folder.iterdir() if each.name.endswith(SCRIPT_SUFFIXES)):
                    digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()


def _scripts(stage: Stage, role: str) -> Iterator[tuple[str, bool]]:
    """The real files that a side's commands name, and whether its own tree supplies them."""
    into_world, project = PathMap(stage.real_paths(role, "")), stage.project_in("")
    env = dict.fromkeys((*PROJECT_VARIABLES, shell.TOP_LEVEL), project) | {"HOME": "/home"}
    hooks = {(shell.command_line(hook), hook.plugin) for step in stage.plan.steps for hook in step.hooks[role]}
    for command, plugin in sorted(hooks):
        env["CLAUDE_PLUGIN_ROOT"] = project if plugin in ("", IN_PROJECT) else f"/{plugin}"
        for word in filter(lambda word: word.endswith(SCRIPT_SUFFIXES), shell.scripts(command)):
            path = os.path.normpath(os.path.join(project, shell.expand(into_world(word), env)))
            node = stage.layouts[role].get(path[1:])
            if node and node.kind == "file":
                yield node.source, path[1:] in stage.supplied[role]
            elif node is None and os.path.isfile(path):
                yield os.path.realpath(path), False
