"""The environment in which hooks run."""

import os
import re
import site
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from hookreplay.agents import AGENTS
from hookreplay.errors import HookreplayError
from hookreplay.shim.recorder import IN_REPLAY
from hookreplay.support.secrets import is_secret_name
from hookreplay.world.home import TOOLCHAINS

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
_NOT_INHERITED = re.compile(
    "|".join(
        [
            *(agent.identity for agent in AGENTS.values() if agent.identity),
            # Through these a hook reaches the user's terminal, desktop, keys or CI job.
            r"(SSH|GPG|DBUS|TMUX|KITTY|ITERM|WEZTERM|ZELLIJ|VSCODE|CMUX)(_.*)?|.*_SOCK(ET)?(_PATH)?",
            r"STY|TTY|DISPLAY|WAYLAND_DISPLAY|TERM_SESSION_ID|DOCKER_HOST|KUBECONFIG|GNUPGHOME",
            r"GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|PWD|OLDPWD",
        ]
    )
)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:[^/\s@]+@")
_FINDS_CODE = re.compile(r".*(PATH|_ROOT)|VIRTUAL_ENV")


def requested(values: Iterable[str]) -> dict[str, str]:
    """What --env passes or sets."""
    chosen = {}
    for value in values:
        name, is_set, text = value.partition("=")
        if not re.fullmatch(r"[^\s=\0]+", name):
            raise HookreplayError(f"--env {value!r} must be NAME or NAME=VALUE")
        if is_set or name in os.environ:
            chosen[name] = text if is_set else os.environ[name]
    return chosen


def secret_values(chosen: Mapping[str, str]) -> list[str]:
    return [value for name, value in chosen.items() if is_secret_name(name)]


def inherited() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (_NOT_INHERITED.fullmatch(name) or is_secret_name(name) or _PASSWORD_IN_URL.search(value))
    }
    # These tools look in HOME unless they are told where they are.
    tools = {name: Path.home() / folder for name, folder in TOOLCHAINS.items()}
    found = {name: str(path) for name, path in tools.items() if os.path.isdir(path)}
    return found | {"PYTHONUSERBASE": site.getuserbase()} | kept


def in_world(
    root: str,
    outer: Mapping[str, str],
    chosen: Mapping[str, str],
    declared: Mapping[str, str],
    into_world: Callable[[str], str],
) -> dict[str, str]:
    """`outer` is inherited, `chosen` is from --env, and `declared` is from the agent's settings."""
    env = {name: into_world(value) for name, value in {**outer, **declared}.items() if not _NEVER.fullmatch(name)}
    env |= {name: f"{root}/state/{name}" for name in env if is_state_variable(name)}
    env |= {name: f"{root}/{place}" for name, place in PLACES.items()}
    env |= {"PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"}
    for name, value in chosen.items():
        # As in the agent, its settings win over its own environment.
        if name not in declared:
            env[name] = into_world(value) if finds_code(name) else value
    return env | {IN_REPLAY: root}


def is_state_variable(name: str) -> bool:
    return name.endswith("_STATE_DIR") and name.isidentifier()


def finds_code(name: str) -> bool:
    return bool(_FINDS_CODE.fullmatch(name))
