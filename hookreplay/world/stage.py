"""What all the worlds of a replay share: each side's layout, and where real paths lead in it."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from hookreplay.corpus.transcripts import TranscriptFinder
from hookreplay.errors import HookreplayError
from hookreplay.options import Options, folder_at, listed
from hookreplay.plan.plan import Plan
from hookreplay.plan.sides import Side
from hookreplay.shim.names import safe_name
from hookreplay.support import limits
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import PathMap
from hookreplay.system import shell
from hookreplay.system.private import is_too_wide
from hookreplay.world import editable, environment
from hookreplay.world.clock import Clock
from hookreplay.world.home import add_home
from hookreplay.world.layout import FOLDER, WORLD, Budget, Builder, Layout, TooLarge, put
from hookreplay.world.project import Project
from hookreplay.world.sandbox import Sandbox


class Stage:
    def __init__(self, plan: Plan, options: Options, scratch: Path, payload_dir: Path | None) -> None:
        self.plan, self.options, self.scratch = plan, options, scratch
        self.project = Project(options.project)
        self.transcripts = TranscriptFinder(payload_dir)
        self.outer, self.chosen = environment.inherited(), environment.requested(listed(options.env))
        self.secret_values = environment.secret_values(self.chosen)
        self.layouts: dict[str, Layout] = {}
        self.mounts: dict[str, dict[str, str]] = {}
        """By role: real folders, and their places in the world."""
        self.mapped: dict[str, str] = {}
        """The places of the recorded folders that --map supplies."""
        self.supplied: dict[str, set[str]] = {}
        """By role: the places that the side's own tree fills."""
        self._live = [side for side in plan.sides.values() if not side.baseline]
        self.commands = {
            role: list({shell.command_line(hook): None for step in plan.steps for hook in step.hooks[role]})
            for role in plan.sides
        }
        self._roots = {step.root for step in plan.steps if step.root}
        shared = scratch / "shared"
        shared.mkdir()
        self.clock = Clock(shared) if options.clock == "recorded" else None
        writable = [str(self.project.real)] if options.in_place else []
        self.sandbox = Sandbox(shared, self._programs(), writable) if options.sandbox else None
        skipped = {str(scratch), str(payload_dir)} - {str(self.project.real)}
        builder = Builder(shared, skipped)
        self._lay_out(builder)
        self.imports = editable.outside_imports(self.project.real, self._programs())
        self.notices: list[Notice] = builder.notices

    def real_paths(self, role: str, root: str) -> dict[str, str]:
        """For a side's commands and environment: real paths, and what they become."""
        pairs = {real: f"{root}/{place}" for real, place in self.mounts[role].items()}
        project = self.project_in(root)
        # Settings written on the machine that recorded the corpus name the project as it was there.
        absent = self._roots - set(pairs)
        pairs |= {recorded: project for recorded in absent if not os.path.exists(recorded)}
        for word in (word for command in self.commands[role] for word in shell.scripts(command)):
            if word.startswith("../") and (real := self.project.real / word).exists():
                pairs[word] = PathMap(pairs)(os.path.normpath(real))
        given = os.path.abspath(os.path.expanduser(self.options.cwd))
        for spelling in (given, os.environ.get("PWD", given)) if self.project.is_copied else ():
            if os.path.realpath(spelling) == str(self.project.real):
                pairs[spelling] = project
        return pairs

    def project_in(self, root: str) -> str:
        return str(self.project.real) if self.options.in_place else f"{root}/{self.project.place}"

    def _lay_out(self, builder: Builder) -> None:
        commands = [command for side in self._live for command in self.commands[side.role]]
        declared = (name for step in self.plan.steps for it in step.hooks.values() for h in it for name in h.env)
        states = filter(environment.is_state_variable, {*self.outer, *declared})
        for place in (*environment.PLACES.values(), "run", *(f"state/{name}" for name in states)):
            put(builder.layout, place, FOLDER)
        if self.options.in_place:
            builder.notices.append(notice("in-place"))
        else:
            with_own_files = [side for side in self._live if side.tree in (None, self.project.real)]
            self.project.add_to(builder, [it for side in with_own_files for it in self.commands[side.role]])
        self._add_maps(builder)
        seeds = [folder_at(each, "--home") for each in listed(self.options.home)]
        add_home(builder, commands, seeds, self.project.real)
        builder.finish()
        for side in self._live:
            self._lay_out_side(builder, side)
        if self.project.is_copied and self.layouts:
            self.project.hide_from_git(builder, list(self.layouts.values()))

    def _lay_out_side(self, base: Builder, side: Side) -> None:
        layout, mounts, supplied = base.layout, dict(base.mounts), set[str]()
        if side.tree and side.tree != self.project.real:
            if self.options.in_place:
                raise HookreplayError(f"--in-place has one project, but --{side.role} {side.description} is another")
            layout, supplied = self.project.with_tree(base, side.tree, self.commands[side.role])
            mounts[str(side.tree)] = self.project.place
        if side.plugins:
            builder = Builder(base.shared, base.skipped, mounts, dict(layout), base.notices)
            for place, plugin in side.plugins.items():
                mounts[str(plugin)] = place
                _add(builder, plugin, place, f"--{side.role} {plugin}")
            layout = builder.finish()
        into_world = PathMap({real: f"{WORLD}/{place}" for real, place in mounts.items()})
        editable.redirect_environments(layout, into_world)
        editable.redirect_scripts(layout, [it for each in self._live for it in self.commands[each.role]], into_world)
        self.layouts[side.role], self.mounts[side.role], self.supplied[side.role] = layout, mounts, supplied

    def _add_maps(self, builder: Builder) -> None:
        for index, value in enumerate(listed(self.options.map)):
            recorded, _, folder = value.partition("=")
            if not recorded.startswith("/") or not folder:
                raise HookreplayError(f"--map {value!r} must be RECORDED=DIR, with the recorded path in full")
            real = folder_at(folder, "--map")
            if builder.place_of(str(real)) is None:
                _add(builder, real, f"mapped/{index}/{safe_name(real.name)}", f"--map {real}")
            self.mapped[recorded.rstrip("/")] = str(builder.place_of(str(real)))

    def _programs(self) -> list[str]:
        """The real paths from which hooks may load code."""
        env = {**self.outer, **self.chosen}
        words = (word for side in self._live for it in self.commands[side.role] for word in shell.scripts(it))
        paths = [shell.expand(word, env) for word in words]
        paths += [os.path.normpath(self.project.real / path) for path in paths if path.startswith("../")]
        paths += [each for name in env if environment.finds_code(name) for each in env[name].split(os.pathsep)]
        return [path for path in (*paths, sys.prefix) if path.startswith("/")]


def _add(builder: Builder, real: Path, place: str, name: str) -> None:
    if is_too_wide(real):
        raise HookreplayError(f"{name} is HOME, the temp root or above them, and is not copied")
    with suppress(TooLarge):
        return builder.add(real, place, Budget(limits.PROJECT_BYTES, limits.PROJECT_FILES))
    raise HookreplayError(f"{name} is too large to copy; see docs/limits.md")
