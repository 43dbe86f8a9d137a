"""What all the worlds of a replay share."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hookreplay.corpus.transcripts import TranscriptFinder
from hookreplay.model.stage_settings import WorldOptions
from hookreplay.plan.side import Side
from hookreplay.sandbox.jail import WARDENS_FILES
from hookreplay.support.notices import Notice, notice
from hookreplay.system import git, shell
from hookreplay.world import environment
from hookreplay.world.calls.folders import StandInFolders
from hookreplay.world.clock import Clock
from hookreplay.world.contents import editable
from hookreplay.world.contents.blueprint import Blueprint, BlueprintMaker
from hookreplay.world.contents.far_files import far_files
from hookreplay.world.contents.project import Project
from hookreplay.world.contents.reach import Reach, Source, joined
from hookreplay.world.environment import Variables
from hookreplay.world.jails import JailPlan
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.transcript_readers import may_read_a_transcript


@dataclass(frozen=True)
class Stage:
    """Made once, and only read after that, by any number of workers."""

    scratch: Path
    """The folder in which the worlds are made."""
    project: Project
    blueprints: dict[str, Blueprint]
    """By role. A side that is a baseline has none."""
    variables: Variables
    transcripts: TranscriptFinder
    clock: Clock | None
    jail_plan: JailPlan | None
    """None without a sandbox."""
    notices: tuple[Notice, ...]
    is_in_place: bool
    stand_in_folders: StandInFolders
    has_a_search: bool

    @cached_property
    def all_hooks(self) -> Reach:
        """The code and the files of every hook of either side."""
        return joined([reach for blueprint in self.blueprints.values() for reach in blueprint.reaches])

    @cached_property
    def far_files(self) -> frozenset[Source]:
        return far_files(self.blueprints.values())

    @cached_property
    def may_read_transcripts(self) -> bool:
        reaches = [reach for blueprint in self.blueprints.values() for reach in blueprint.reaches]
        return any(may_read_a_transcript(reach, self.stand_in_folders.installed) for reach in reaches)

    def paths(self, role: str, root: str) -> WorldPaths:
        """For that side, in the world at `root`."""
        return WorldPaths(root, self.blueprints[role], self.project, self.is_in_place)


def set_stage(
    sides: Iterable[Side],
    options: WorldOptions,
    scratch: Path,
    recorded_roots: Collection[str] = (),
    other_folders: Collection[str] = (),
) -> Stage:
    """`recorded_roots` are where the project was on the machines that recorded the events.

    `other_folders` are those outside it in which events happened.
    """
    runnable = [side for side in sides if not side.baseline]
    project = Project(options.project)
    shared = scratch / "shared"
    shared.mkdir()
    inherited = environment.inherited()
    programs = _programs(runnable, project, inherited | options.passed_variables)
    clock = Clock(shared) if options.recorded_clock else None
    jail_plan = None
    if options.sandbox:
        also_writable = [str(project.real)] if options.in_place else []
        jail_plan = JailPlan(options.sandbox, shared, programs, also_writable, options.recorded_clock)
    maker = BlueprintMaker(runnable, project, options, shared, recorded_roots, programs)
    blueprints = maker.blueprints(other_folders)
    searched_ahead: set[str] = set()
    for blueprint in blueprints.values():
        searched_ahead |= blueprint.redirection.searched_ahead
    variables = Variables(
        inherited=inherited,
        passed=options.passed_variables,
        imports=tuple(editable.outside_imports(project.real, programs)),
        git_ceiling=str(scratch) if git.is_in_repository(scratch) else "",
        is_offline=options.sandbox is not None,
        searched_ahead=frozenset(searched_ahead),
    )
    transcripts = TranscriptFinder(options.payload_dir)
    notices = (*maker.notices, *_removed_variables(blueprints.values(), variables))
    stand_ins = StandInFolders(shared, (inherited | options.passed_variables).get("PATH", os.defpath))
    return Stage(
        scratch,
        project,
        blueprints,
        variables,
        transcripts,
        clock,
        jail_plan,
        notices,
        options.in_place,
        stand_ins,
        options.has_a_search,
    )


def _removed_variables(blueprints: Iterable[Blueprint], variables: Variables) -> Iterator[Notice]:
    """A rule that depends on such a variable is off on both sides, so a change to it cannot show."""
    for blueprint in blueprints:
        for hook in blueprint.side.runnable_hooks:
            supplied = variables.in_world("", hook.env, str)
            for name in environment.removed_but_read(blueprint.tracer.reach(hook).code, supplied):
                yield notice("variable-removed", name, hook=hook.name, side=blueprint.side.role)


def _programs(sides: Sequence[Side], project: Project, env: Mapping[str, str]) -> list[str]:
    """The real paths from which hooks may load code."""
    paths = [sys.prefix, *WARDENS_FILES]
    for side in sides:
        for command in side.command_lines:
            paths += [shell.expand(word, env) for word in shell.scripts(command)]
    paths += [os.path.normpath(project.real / path) for path in paths if path.startswith("../")]
    for name in filter(environment.finds_code, env):
        paths += env[name].split(os.pathsep)
    found = [path for path in paths if path.startswith("/") and os.path.exists(path)]
    return list(dict.fromkeys([*found, *map(os.path.realpath, found)]))
