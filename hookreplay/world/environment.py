"""The environment in which hooks run."""

import os
import re
import site
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from hookreplay.agents import AGENTS
from hookreplay.shim.recorder import IN_REPLAY
from hookreplay.support.secrets import is_secret_name
from hookreplay.world.contents.caches import CACHES
from hookreplay.world.contents.home import TOOLCHAINS
from hookreplay.world.contents.lookups import AHEAD

METRICS = "CATSTACK_HOOK_METRICS_DIR"
FINDINGS = "CATSTACK_HOOK_FINDINGS_FILE"
PLACES = {
    "HOME": "home",
    "TMPDIR": "tmp",
    "TMP": "tmp",
    "TEMP": "tmp",
    "XDG_CACHE_HOME": "home/.cache",
    "XDG_CONFIG_HOME": "home/.config",
    "XDG_DATA_HOME": "home/.local/share",
    "XDG_STATE_HOME": "home/.local/state",
    "XDG_RUNTIME_DIR": "state",
    METRICS: "metrics",
}
_NEVER = re.compile(r"CATSTACK_HOOK_PAYLOAD_.*|GIT_.*|XDG_.*")
_OF_AN_AGENT = re.compile("|".join(agent.identity for agent in AGENTS.values() if agent.identity))
"""These tell of the agent that started hookreplay, and not of the one whose events are replayed."""
_NOT_INHERITED = re.compile(
    "|".join(
        [
            _OF_AN_AGENT.pattern,
            # Through these a hook reaches the user's terminal, desktop, keys or CI job.
            r"(SSH|GPG|DBUS|TMUX|KITTY|ITERM|WEZTERM|ZELLIJ|VSCODE|CMUX)(_.*)?|.*_SOCK(ET)?(_PATH)?",
            r"STY|TTY|DISPLAY|WAYLAND_DISPLAY|TERM_SESSION_ID|DOCKER_HOST|KUBECONFIG|GNUPGHOME",
            r"GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|PWD|OLDPWD",
        ]
    )
)
_SET_ANEW = re.compile(
    r"(OLD)?PWD|npm_config_cache|XDG_.*|CATSTACK_HOOK_PAYLOAD_.*|CLAUDE_ENV_FILE|\w*(PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA|SESSION_ID)"
)
"""The caller's value of these is never the one that a hook should have."""
_PINNED = {
    # The order of a set, or of a hash's keys, then stays the same from run to run.
    "PYTHONHASHSEED": "0",
    "PERL_HASH_SEED": "0",
    # A notice of a new version would come and go in a hook's stderr.
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    "DENO_NO_UPDATE_CHECK": "1",
}
_OFFLINE = {"UV_OFFLINE": "1", "NPM_CONFIG_OFFLINE": "true"}
"""Otherwise they ask the network whether what they have cached is still the newest, and fail."""
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:[^/\s@]+@")
_COMPUTED_LOOKUP = re.compile(r"(?:environ\.get\(|getenv\(|environ\[|env\[)\w|\$\{!|printenv +\"?\$")
_FINDS_CODE = re.compile(r".*(PATH|_ROOT)|VIRTUAL_ENV")


@dataclass(frozen=True)
class Variables:
    """What every hook's environment starts from."""

    inherited: dict[str, str]
    passed: dict[str, str]
    """From --env."""
    imports: tuple[str, ...]
    """The project's folders that Python environments outside it import from."""
    git_ceiling: str
    """Where git must stop looking for a repository, if the worlds lie within one."""
    is_offline: bool = False
    searched_ahead: frozenset[str] = frozenset()
    """Variables such as PATH that start with a folder of the world."""

    def in_world(self, root: str, declared: Mapping[str, str], into_world: Callable[[str], str]) -> dict[str, str]:
        """`declared` is from the agent's settings."""
        env = {}
        for name, value in {**self.inherited, **declared}.items():
            if is_state_variable(name):
                env[name] = f"{root}/state/{name}"
            elif not _NEVER.fullmatch(name):
                env[name] = into_world(value)
        if self.is_offline:
            # Node parses that whole file at every start, which can take twice as long as all the rest.
            env.pop("NODE_EXTRA_CA_CERTS", None)
        for name, place in PLACES.items():
            env[name] = f"{root}/{place}"
        # Both would write into an environment that lies outside the world.
        env |= {"PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"}
        for name, value in self.passed.items():
            # As in the agent, its settings win over its own environment.
            if name not in declared:
                env[name] = into_world(value)
        for name in self.searched_ahead:
            env[name] = f"{root}/{AHEAD}/{name}{os.pathsep}{env[name]}"
        for cache in CACHES:
            # npm reads its variables in either case.
            env.pop(cache.variable.lower(), None)
            env[cache.variable] = f"{root}/{cache.place}"
        if self.is_offline:
            env = _OFFLINE | env
        if self.imports:
            folders = [env.get("PYTHONPATH", ""), *map(into_world, self.imports)]
            env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
        if self.git_ceiling:
            env["GIT_CEILING_DIRECTORIES"] = self.git_ceiling
        env[IN_REPLAY] = root
        return env


def inherited() -> dict[str, str]:
    """The caller's environment, less its secrets and its ways out of a world."""
    env = {**_PINNED, "PYTHONUSERBASE": site.getuserbase()}
    # These tools look in HOME unless they are told where they are.
    for name, folder in TOOLCHAINS.items():
        if os.path.isdir(Path.home() / folder):
            env[name] = str(Path.home() / folder)
    for name, value in os.environ.items():
        if not (_NOT_INHERITED.fullmatch(name) or is_secret_name(name) or _PASSWORD_IN_URL.search(value)):
            env[name] = value
    return env


def removed_but_read(code: str, supplied: Collection[str]) -> list[str]:
    """The caller's variables that a hook's code reads, but that are not among those `supplied` to it."""
    names = []
    for name in os.environ:
        is_removed = name not in supplied and not (_SET_ANEW.fullmatch(name) or _OF_AN_AGENT.fullmatch(name))
        if is_removed and name in code and _reads(code, re.escape(name)):
            names.append(name)
    return names


def _reads(code: str, name: str) -> bool:
    """A guard also lists the names of secrets, only to look for them in events. A script may set one for itself."""
    if re.search(rf"^\s*(?:local |export )?{name}=(?!.*\b{name}\b)", code, re.MULTILINE):
        return False
    in_a_shell = rf"(?<!\\)\$\{{?{name}\b"
    by_a_lookup = rf"\b(?i:\w*env|environ|env::var)(?:\.get|\.fetch)?[.(\[{{ ]\s*[\"']?{name}\b"
    before_the_lookup = rf"\b{name}\b[^;\n]*(?: in (?:os\.)?environ|= process\.env\b)"
    if re.search(f"{in_a_shell}|{by_a_lookup}|{before_the_lookup}", code):
        return True
    return bool(_COMPUTED_LOOKUP.search(code) and re.search(rf"[\"' ]{name}[\"' ;]", code))


def is_state_variable(name: str) -> bool:
    return name.endswith("_STATE_DIR") and name.isidentifier()


def finds_code(name: str) -> bool:
    return bool(_FINDS_CODE.fullmatch(name))
