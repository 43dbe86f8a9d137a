"""Turning a side's hooks into processes in one world, and what comes back into runs."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache

from hookreplay.agents import env_script
from hookreplay.agents.model import Hook, Places, Run, Statement
from hookreplay.corpus.surroundings import Surrounding
from hookreplay.model.fields import ITEMS
from hookreplay.model.stage_settings import RunOptions
from hookreplay.model.step import Step
from hookreplay.plan.side import Side, plugin_root
from hookreplay.run import crashes, diagnosis, refusals, servers
from hookreplay.run.findings_file import Channels
from hookreplay.sandbox.jail import Watched
from hookreplay.shim.disk import remove
from hookreplay.shim.names import safe_name
from hookreplay.support import jsonvalue, limits
from hookreplay.support.launcher_notes import without_chatter
from hookreplay.system import shell
from hookreplay.system.capturing import all_pids
from hookreplay.system.launcher import Launcher
from hookreplay.system.process import Spawner
from hookreplay.system.requests import Capture, Request
from hookreplay.system.warm.assigning import ServerNumbers
from hookreplay.world import clock
from hookreplay.world.calls import first_on_path, watching
from hookreplay.world.environment import FINDINGS, METRICS
from hookreplay.world.made_up import variables
from hookreplay.world.scene import Scene
from hookreplay.world.sharing_watch import SharingWatch
from hookreplay.world.stage import Stage

WARM_CODE = "shared/warm"
"""The place in the scratch folder of the code that warm interpreters load."""
_PLUGIN_VARIABLE = re.compile(r"\$\{?(\w*PLUGIN_ROOT)\b")
# A conversation's id comes from a payload and goes into a variable, which cannot hold just any text.
_NOT_IN_A_VARIABLE = re.compile("[\0\ud800-\udfff]")
_LONGEST_ID = 1000
_AFTER_WORK = {"after", "stop", "subagent-stop"}
_OF_THE_CONVERSATION = ("CLAUDE_CODE_SESSION_ID", "GEMINI_SESSION_ID", "CURSOR_TRANSCRIPT_PATH")
_VARYING = (FINDINGS, METRICS, watching.CALLS, watching.REAL, *_OF_THE_CONVERSATION)
_WITH_PATHS = ("stdout", "stderr", "cannot_start", "hidden_crash", "crash", *ITEMS)
# Code that looks at its parent, its stack or the interpreter's insides could tell that it is a fork.
# This finds uses and not mentions, since a guard may list such words in its rules.
_LOOKS_AT_ITSELF = re.compile(
    r"""(?<!["'])getppid | (?:import|^\ *from)[\w.,("'\ ]*(?:psutil|ctypes) | (?:(?<!r["'])|(?:open|Path)\(r["'])/proc\b
      | \.f_back\b | _getframe\([^0)] | \b(?:inspect\.|print_|format_|extract_|walk_)stack\b | getouterframes
      | stack_info | \.__subclasses__\( | gc\.get_ | addaudithook""",
    re.VERBOSE | re.MULTILINE,
)
# Under a shorter limit, the time that Python takes to start can decide whether a hook is stopped.
_SHORTEST_WARM_LIMIT = 2
# Each set of made-up variables needs a warm interpreter of its own, and most sets are tried only once or twice.
_RUNS_THAT_EARN_A_SERVER = 6
# Each takes about 10 MB. Every worker gets an equal share for each side, though never too few for a small fleet.
_MOST_SERVERS = 200
_LEAST_SHARE_OF_SERVERS = 12


@dataclass(frozen=True)
class RunSettings:
    """How the runs of one turn are made."""

    patience: float | None = None
    """No run gets more seconds than this, whatever its own limit."""
    cold: bool = False
    cold_hooks: Container[str] = ()
    """The names of the hooks that start cold in any case."""
    ran_warm: set[str] = field(default_factory=set)
    """Gets the name of each hook that does."""
    is_marked: bool = False
    """Whether the scripts have marks. A warm interpreter has compiled one version, so each gets its own."""
    missed: dict[str, list[str]] = field(default_factory=dict)
    """In a run that is `looking`, gets the paths that each hook missed on its last event, as the hook saw them."""


@dataclass(frozen=True)
class _Start:
    """A request, and what it takes to read its capture."""

    hook: Hook
    command: str
    """With its paths in the world."""
    request: Request
    exit_file: str
    """Gets the exit code that a closing `|| true` would hide. Empty if the command has none."""
    stderr_file: str
    """Gets what a closing `2>/dev/null` would hide. Empty if the command has none."""
    has_own_limit: bool
    env_file: str
    """Gets the hook's script for the agent's shell. Empty if none is to be read."""
    may_fork: bool


class Runner:
    """Runs one side's hooks in one world."""

    def __init__(self, stage: Stage, side: Side, root: str, spawner: Spawner, options: RunOptions) -> None:
        self.paths = stage.paths(side.role, root)
        self._stage = stage
        self._tracer = stage.blueprints[side.role].tracer
        self._from_settings = side.has_settings
        self._stop_signal = spawner.stop_signal
        self._launcher = Launcher(spawner.spawn, spawner.stop_signal, all_pids, is_jailed=False)
        """Runs the hooks where there is no jail."""
        self._timeout = options.timeout
        self._is_warm = options.warm
        share_of_servers = max(_MOST_SERVERS // (len(stage.blueprints) * (options.jobs or 1)), _LEAST_SHARE_OF_SERVERS)
        self._servers = ServerNumbers(stage.scratch / WARM_CODE, share_of_servers)
        self.jail = stage.jail_plan.jail(root, stage.blueprints[side.role]) if stage.jail_plan else None
        self.looking_jail = None
        if stage.jail_plan:
            self.looking_jail = stage.jail_plan.jail(root, stage.blueprints[side.role], notes_misses=True)
        self.call_watch = watching.CallWatch(stage, side.role, self.paths)
        has_wires = not (stage.jail_plan and stage.jail_plan.sandbox.can_mount)
        self.sharing_watch = SharingWatch(stage.project.shared_folders, root, has_wires)
        self._base_environments: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        self._runs_by_variables = Counter[tuple[Surrounding, ...]]()

    @contextmanager
    def looking(self) -> Iterator[None]:
        """Meanwhile, hooks run in a jail that notes the files which they look for and miss."""
        usual, self.jail = self.jail, self.looking_jail
        try:
            yield
        finally:
            self.jail = usual

    def run(
        self,
        hooks: Sequence[Hook],
        step: Step,
        scene: Scene,
        channels: Channels,
        offset: float,
        run_settings: RunSettings,
    ) -> list[Run]:
        """Runs them at once, with the clock moved by `offset` seconds."""
        starts = []
        for index, hook in enumerate(hooks):
            env = self._channels_of(hook, index, has_company=len(hooks) > 1)
            channels.prepare(env[FINDINGS], env[METRICS])
            starts.append(self._start(hook, index, step, scene, env, offset, run_settings))
        requests = [start.request for start in starts]
        if self._is_warm:
            requests = self._servers.assigned(requests, [start.may_fork for start in starts], run_settings.is_marked)
        with self.call_watch.stand_ins_in_project(hooks, step):
            self.sharing_watch.begin_event()
            captures, watched = self._captures(requests)
        self.sharing_watch.end_event(watched.refused_writes.values())
        runs = []
        for start, capture in zip(starts, captures, strict=True):
            if capture.warm:
                run_settings.ran_warm.add(start.hook.name)
            if self._stage.clock and not self.jail:
                clock.tidy_after(capture.pid)
            run_settings.missed[start.hook.name] = watched.missed.get(capture.pid, [])
            run = self._with_stable_names(self._read(start, step, capture, channels, watched.may_have_written))
            refusal = refusals.of_run(run, watched.refused_writes.pop(capture.pid, []), step, self._stage)
            if refusal:
                # To a shell, a refused redirection is an error like a missing script.
                run = replace(run, refused_write=refusal, cannot_start="")
            if servers.lacks_one(watched.offline.get(capture.pid, []), self._tracer.reach(start.hook), capture.warm):
                run = replace(run, lacks_server=True)
            if watched.may_have_written and refusals.met_a_full_disk(run, scene.payload, self.paths.root):
                run = replace(run, disk_full=True)
            runs.append(run)
        # These come from processes that a hook had detached, so any of the hooks may be the writer.
        for paths in watched.refused_writes.values():
            refusal = runs[0].refused_write or refusals.of_run(runs[0], paths, step, self._stage)
            runs[0] = replace(runs[0], refused_write=refusal)
        return runs

    def close(self) -> None:
        """Ends every process that it has started."""
        self._launcher.close()
        for jail in filter(None, (self.jail, self.looking_jail)):
            jail.close()

    def _captures(self, requests: Sequence[Request]) -> tuple[list[Capture], Watched]:
        if self.jail:
            return self.jail.run(requests, self._stop_signal)
        return self._launcher.run(requests), Watched()

    def _channels_of(self, hook: Hook, index: int, has_company: bool) -> dict[str, str]:
        metrics = f"{self.paths.root}/metrics"
        if has_company:
            # A shared log would not tell which of several hooks wrote a row.
            metrics += f"/{index}-{safe_name(hook.name)}"
        return {FINDINGS: f"{self.paths.root}/run/findings-{index}.json", METRICS: metrics}

    def _start(
        self,
        hook: Hook,
        index: int,
        step: Step,
        scene: Scene,
        channels: dict[str, str],
        offset: float,
        run_settings: RunSettings,
    ) -> _Start:
        moved = self._moved(hook)
        command = shell.command_line(moved)
        if hook.args is None and "PATH=" in command:
            moved = replace(moved, command=first_on_path.in_code(command))
        stderr_file = ""
        if hook.args is None and "/dev/null" in command:
            stderr_file = f"{self.paths.root}/run/stderr-{index}"
            moved = replace(moved, command=shell.keeping_stderr(moved.command, stderr_file))
        exit_file = ""
        strict = shell.without_forgiveness(moved.command) if hook.args is None else None
        if strict is not None:
            exit_file = f"{self.paths.root}/run/exit-{index}"
            operator = ";" if moved.command[len(strict)] == ";" else "||"
            moved = replace(moved, command=f"{strict}{operator} echo $? >{shlex.quote(exit_file)}")
        places = self._places(hook, index, step, scene)
        process = step.agent.process(moved, step.trigger, places)
        declared = step.agent.variables(hook, places)
        fixed = {*declared, *self._stage.variables.passed}
        project_copy = "" if self._stage.is_in_place else self.paths.project
        base = variables.applied_to(self._base_environment(declared), step.delivery.surroundings, fixed, project_copy)
        env_file = process.env.get(env_script.ENV_FILE, "")
        for folder in process.folders:
            os.makedirs(folder, exist_ok=True)
        cwd = self.paths.project_at(step)
        if self._from_settings and self.paths.holds(process.cwd):
            cwd = process.cwd
        env = {**self._plugin_roots(command), **base, **process.env, **channels, "PWD": cwd}
        if self._stage.clock:
            env |= self._stage.clock.variables(offset, env.get("PYTHONPATH", ""))
        env |= self.call_watch.variables(hook, index, step, env)
        own_limit = self._own_limit(hook, step)
        timeout = own_limit or self._timeout
        may_fork = self._may_be_warm(hook, step, timeout, run_settings)
        if run_settings.patience is not None and run_settings.patience < timeout:
            timeout, own_limit = run_settings.patience, None
        request = Request(
            argv=process.argv,
            cwd=cwd,
            env=env,
            stdin=scene.payload,
            socket=process.socket,
            timeout=timeout,
            varying=_VARYING,
            awaited=self.call_watch.background_marker(hook, env),
        )
        return _Start(hook, command, request, exit_file, stderr_file, own_limit is not None, env_file, may_fork)

    def _may_be_warm(self, hook: Hook, step: Step, timeout: float, run_settings: RunSettings) -> bool:
        if not self._is_warm or run_settings.cold or hook.name in run_settings.cold_hooks:
            return False
        # A warm start would serve the script that a stand-in has replaced.
        if step.is_a_drill or timeout < _SHORTEST_WARM_LIMIT:
            return False
        made_up = tuple(entry for entry in step.delivery.surroundings if entry.kind == "variable")
        self._runs_by_variables[made_up] += 1
        if made_up and self._runs_by_variables[made_up] <= _RUNS_THAT_EARN_A_SERVER:
            return False
        return not _looks_at_itself(self._tracer.reach(hook).code)

    def _moved(self, hook: Hook) -> Hook:
        """With its paths in the world."""
        in_text = self.paths.in_text
        if hook.args is not None:
            return replace(hook, command=in_text(hook.command), args=tuple(map(in_text, hook.args)))
        command, cwd = self.paths.in_command(hook.command), hook.cwd and in_text(hook.cwd)
        return hook if (command, cwd) == (hook.command, hook.cwd) else replace(hook, command=command, cwd=cwd)

    def _own_limit(self, hook: Hook, step: Step) -> float | None:
        """When the agent itself would stop the hook. None if --timeout would come first."""
        if hook.timeout is not None:
            return hook.timeout
        agents_limit = step.agent.default_timeout(step.trigger)
        if self._from_settings and agents_limit <= self._timeout:
            return agents_limit
        return None

    def _places(self, hook: Hook, index: int, step: Step, scene: Scene) -> Places:
        paths = self.paths
        return Places(
            project=paths.project_at(step),
            home=paths.home,
            cwd=scene.cwd if self._from_settings else paths.project_at(step),
            plugin=plugin_root(hook.plugin, paths.project, paths.root),
            env_file=self._env_file(index, step),
            transcript=scene.transcript,
            conversation=_NOT_IN_A_VARIABLE.sub("", step.event.conversation)[:_LONGEST_ID],
            variables=self._base_environment({}),
        )

    def _env_file(self, index: int, step: Step) -> str:
        if step.trigger.event in env_script.EVENTS_WITH_ENV_FILE:
            return f"{self.paths.root}/run/env-{index}.sh"
        return ""

    def _plugin_roots(self, command: str) -> dict[str, str]:
        """A plugin's command, pasted on the command line, has no agent to set these."""
        if self._from_settings:
            return {}
        names = _PLUGIN_VARIABLE.findall(command)
        return {name: self.paths.in_text(os.environ.get(name, self.paths.project)) for name in names}

    def _base_environment(self, declared: dict[str, str]) -> dict[str, str]:
        key = tuple(declared.items())
        if key not in self._base_environments:
            self._base_environments[key] = self._stage.variables.in_world(self.paths.root, declared, self.paths.in_text)
        return self._base_environments[key]

    def _read(self, start: _Start, step: Step, capture: Capture, channels: Channels, may_have_written: bool) -> Run:
        request = start.request
        findings, logged_crash = channels.collect(request.env[FINDINGS], request.env[METRICS], may_have_written)
        script = self._take_script(start.env_file)
        stderr = without_chatter(capture.stderr.decode(errors="surrogateescape"))
        run = Run(
            hook=start.hook.name,
            command=shell.command_line(start.hook),
            stdout=watching.with_plain_complaints(capture.stdout.decode(errors="surrogateescape"), step),
            stderr=watching.with_plain_complaints(stderr, step),
            exit_code=capture.exit_code,
            timed_out=request.timeout if capture.timed_out else None,
            own_limit=capture.timed_out and start.has_own_limit,
            flooded=capture.flooded or script is None,
            env_script=script or (),
            suppressed_exit=_suppressed_exit(start.exit_file),
            findings=findings,
            calls=self.call_watch.take_calls(step, request.env, request.stdin) if may_have_written else (),
            duration_ms=round(capture.seconds * 1000),
        )
        if watching.has_scripted_trouble(step):
            # The errors that follow are how the hook answers that trouble, and no sign that it is broken.
            return run
        code = crashes.Code(start.command, lambda: self._tracer.reach(start.hook))
        around = diagnosis.Surroundings(request.cwd, request.env, self.paths.on_disk)
        cannot_start = capture.start_error or diagnosis.cannot_start(run, code, around)
        if cannot_start:
            run = replace(run, not_installed=diagnosis.not_installed(start.command, around))
        is_after_work = not _AFTER_WORK.isdisjoint(step.moments)
        rejects_work = is_after_work and step.agent.read(start.hook, run, step.trigger).verdict == "block"
        crash = crashes.crash(run, code, self.paths.home, rejects_work)
        hidden_crash = logged_crash or diagnosis.hidden_crash(run, start.command, crash)
        discarded = (take_file(start.stderr_file) or b"").decode(errors="surrogateescape")
        has_failed = run.exit_code or (run.suppressed_exit and not diagnosis.only_looks(start.command))
        if discarded and has_failed and not crash:
            crash = crashes.crash(replace(run, stderr=discarded), code, self.paths.home, rejects_work)
        if cannot_start or hidden_crash or crash:
            return replace(run, cannot_start=cannot_start, hidden_crash=hidden_crash, crash=crash or logged_crash)
        return run

    def _take_script(self, env_file: str) -> tuple[Statement, ...] | None:
        """None if it is over the output limit."""
        if not env_file:
            return ()
        data = take_file(env_file)
        if data is None or len(data) > limits.OUTPUT_BYTES:
            return None
        statements = tuple(env_script.parse(self.paths.without_stand_ins(data.decode(errors="surrogateescape"))))
        return tuple(jsonvalue.map_strings(statements, self.paths.stable))

    def _with_stable_names(self, run: Run) -> Run:
        texts = {name: getattr(run, name) for name in _WITH_PATHS if getattr(run, name)}
        stable = {name: jsonvalue.map_strings(text, self.paths.stable) for name, text in texts.items()}
        return run if stable == texts else replace(run, **stable)


@cache
def _looks_at_itself(code: str) -> bool:
    """Cached, since searching a long script takes longer than a warm run of it."""
    return bool(_LOOKS_AT_ITSELF.search(code))


def take_file(path: str) -> bytes | None:
    """What a hook left there, up to a byte past the output limit. None if it cannot be read.

    The file is removed, since the next hook must start without one.
    """
    if not (path and os.path.isfile(path)):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(limits.OUTPUT_BYTES + 1)
    except OSError:
        return None
    finally:
        remove(path)


def _suppressed_exit(exit_file: str) -> int | None:
    with suppress(ValueError):
        return int(take_file(exit_file) or 0) or None
    return None
