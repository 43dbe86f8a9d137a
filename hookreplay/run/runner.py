"""Turning a side's hooks into processes in one world, and what comes back into runs."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hookreplay.agents.model import Hook, Places, Run
from hookreplay.plan.plan import Step
from hookreplay.plan.sides import IN_PROJECT
from hookreplay.run import diagnosis
from hookreplay.run.findings import Channels
from hookreplay.shim.names import safe_name
from hookreplay.support.paths import PathMap
from hookreplay.system import git, shell
from hookreplay.system.process import Capture, Launcher, Request
from hookreplay.world import clock, environment
from hookreplay.world.scene import Scene
from hookreplay.world.stage import Stage

_PLUGIN_VARIABLE = re.compile(r"\$\{?(\w*PLUGIN_ROOT)\b")


@dataclass(frozen=True)
class _Start:
    hook: Hook
    command: str
    """With its paths in the world."""
    request: Request
    cwd: str
    env: dict[str, str]
    exit_file: str
    own_limit: bool


class Runner:
    def __init__(self, stage: Stage, role: str, root: str, launcher: Launcher) -> None:
        self._stage, self._root, self._launcher = stage, root, launcher
        self._from_settings = stage.plan.sides[role].has_settings
        self._project = stage.project_in(root)
        pairs = stage.real_paths(role, root)
        self._into_world, self._in_shell = PathMap(pairs), PathMap.for_shell(pairs)
        self._environments: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}

    def run(self, hooks: Sequence[Hook], step: Step, scene: Scene, channels: Channels, offset: float) -> list[Run]:
        """Runs them at once, with the clock moved by `offset` seconds."""
        starts = [self._start(hook, step, scene, at, len(hooks) > 1, offset) for at, hook in enumerate(hooks)]
        for start in starts:
            channels.prepare(start.env[environment.FINDINGS], start.env[environment.METRICS])
        captures = self._launcher.run([start.request for start in starts])
        for capture in captures if self._stage.clock and not self._stage.sandbox else ():
            clock.tidy_after(capture.pid)
        return [_run(start, capture, channels) for start, capture in zip(starts, captures, strict=True)]

    def _start(self, hook: Hook, step: Step, scene: Scene, at: int, has_company: bool, offset: float) -> _Start:
        stage, root = self._stage, self._root
        if hook.args is None:
            moved = replace(hook, command=self._in_shell(hook.command), cwd=self._into_world(hook.cwd))
        else:
            moved = replace(hook, command=self._into_world(hook.command), args=tuple(map(self._into_world, hook.args)))
        command, exit_file = shell.command_line(moved), ""
        if hook.args is None and (strict := shell.without_forgiveness(command)) is not None:
            exit_file, operator = f"{root}/run/exit-{at}", ";" if command[len(strict)] == ";" else "||"
            moved = replace(moved, command=f"{strict}{operator} echo $? >{shlex.quote(exit_file)}")
        process = step.agent.process(moved, step.occasion, self._places(hook, step, scene))
        for folder in process.folders:
            os.makedirs(folder, exist_ok=True)
        cwd = process.cwd if self._from_settings and self._is_inside(process.cwd) else self._project
        env = {**self._environment(hook), **process.env, "PWD": cwd}
        for name in () if self._from_settings else _PLUGIN_VARIABLE.findall(command):
            env.setdefault(name, self._into_world(os.environ.get(name, self._project)))
        env[environment.FINDINGS] = f"{root}/run/findings-{at}.json"
        # A shared log would not tell which of several hooks wrote a row.
        env[environment.METRICS] = f"{root}/metrics" + (f"/{at}-{safe_name(hook.name)}" if has_company else "")
        if stage.clock:
            env |= stage.clock.variables(offset, env.get("PYTHONPATH", ""))
        agents_limit = hook.timeout if hook.timeout is not None else step.agent.default_timeout(step.occasion)
        own_limit = hook.timeout is not None or (self._from_settings and agents_limit <= stage.options.timeout)
        argv = stage.sandbox.wrap(process.argv, root, cwd, env) if stage.sandbox else process.argv
        timeout = agents_limit if own_limit else stage.options.timeout
        request = Request(argv, cwd, {} if stage.sandbox else env, scene.payload, process.socket, timeout)
        return _Start(hook, command, request, cwd, env, exit_file, own_limit)

    def _places(self, hook: Hook, step: Step, scene: Scene) -> Places:
        return Places(
            project=self._project,
            home=f"{self._root}/home",
            cwd=scene.cwd if self._from_settings else self._project,
            plugin=self._project if hook.plugin == IN_PROJECT else f"{self._root}/{hook.plugin}",
            env_file=f"{self._root}/state/session-env.sh",
            transcript=scene.transcript,
            conversation=re.sub("[\0\ud800-\udfff]", "", step.event.conversation)[:1000],
        )

    def _is_inside(self, cwd: str) -> bool:
        return f"{os.path.normpath(cwd)}/".startswith((f"{self._root}/", f"{self._project}/"))

    def _environment(self, hook: Hook) -> dict[str, str]:
        stage, key = self._stage, tuple(hook.env.items())
        if key not in self._environments:
            env = environment.in_world(self._root, stage.outer, stage.chosen, hook.env, self._into_world)
            if imports := [self._into_world(path) for path in stage.imports]:
                env["PYTHONPATH"] = os.pathsep.join(filter(None, (env.get("PYTHONPATH"), *imports)))
            if git.is_in_repository(stage.scratch):
                env["GIT_CEILING_DIRECTORIES"] = str(stage.scratch)
            self._environments[key] = env
        return self._environments[key]


def _run(start: _Start, capture: Capture, channels: Channels) -> Run:
    findings, logged_crash = channels.collect(start.env[environment.FINDINGS], start.env[environment.METRICS])
    run = Run(
        hook=start.hook.name,
        command=shell.command_line(start.hook),
        stdout=capture.stdout.decode(errors="surrogateescape"),
        stderr=capture.stderr.decode(errors="surrogateescape"),
        exit_code=capture.exit_code,
        timed_out=start.request.timeout if capture.timed_out else None,
        own_limit=capture.timed_out and start.own_limit,
        flooded=capture.flooded,
        suppressed_exit=_suppressed_exit(start.exit_file),
        findings=findings,
        duration_ms=round(capture.seconds * 1000),
    )
    cannot_start = capture.start_error or diagnosis.cannot_start(run, start.command, start.cwd, start.env)
    crash = logged_crash or diagnosis.hidden_crash(run, start.command)
    return replace(run, cannot_start=cannot_start, hidden_crash=crash) if cannot_start or crash else run


def _suppressed_exit(exit_file: str) -> int | None:
    with suppress(OSError, ValueError):
        if exit_file:
            code = Path(exit_file).read_bytes()
            os.unlink(exit_file)
            return int(code) or None
    return None
