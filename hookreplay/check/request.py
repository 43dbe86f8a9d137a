"""What a check is asked to do: flags, over the options at the top of hookreplay.toml."""

import os
from dataclasses import dataclass
from pathlib import Path

from hookreplay.config import read_config
from hookreplay.errors import HookreplayError
from hookreplay.model.expectations import Expectation
from hookreplay.options import CONFIG_NAME, Options, Values, listed
from hookreplay.support import shapes
from hookreplay.support.jsonvalue import Object

# These say what hooks find around them, which is the same in a replay and in a check.
_FROM_THE_FILE = ("cwd", "agent", "payload_dir", "env", "home", "map", "sandbox", "no_sandbox", "timeout", "jobs")
_FLAGS = (*_FROM_THE_FILE, "budget", "skip", "client")
# Enough to meet most rules of a small guard, within a few seconds. A person waits no longer than this for a hook.
_DEFAULTS: Object = {"budget": 60, "timeout": 10}


@dataclass(frozen=True)
class Request:
    options: Options
    """The side is its `fleet`."""
    expectations: tuple[Expectation, ...]
    folder: Path
    """The one that holds hookreplay.toml."""
    client: str = ""
    names_a_side: bool = False


def read_request(side: Values, flags: Object, start: Path = Path(), defaults: Object = _DEFAULTS) -> Request:
    """`start` is the folder from which the paths are read. A project that is given as the side brings its own file."""
    for name in flags:
        if name not in _FLAGS:
            raise HookreplayError(shapes.unknown_key(name, _FLAGS))
    values = [value if value.startswith("git:") else _from(start, value) for value in listed(side)]
    given_folder = values[0] if len(values) == 1 and os.path.isdir(values[0]) else ""
    folder = start
    project = given_folder or _from(start, os.fspath(flags.get("cwd", "")))
    if Path(project, CONFIG_NAME).exists():
        folder = Path(project)
    config = read_config(folder)
    from_file = {name: value for name, value in config.defaults.items() if name in _FROM_THE_FILE}
    merged: Object = defaults | {"cwd": os.fspath(start)} | _anchored(from_file, folder)
    if given_folder:
        merged["cwd"] = given_folder
    merged |= _anchored(flags, start)
    merged["env"] = [*listed(from_file.get("env", ())), *listed(flags.get("env", ()))]
    if "sandbox" in flags:
        merged.pop("no_sandbox", None)
    client = os.fspath(merged.pop("client", None) or "")
    return Request(Options(fleet=values or merged["cwd"], **merged), config.expectations, folder, client, bool(values))


def _anchored(options: Object, folder: Path) -> Object:
    """With its paths read from the folder."""
    anchored = dict(options)
    for name in options.keys() & {"cwd", "payload_dir"}:
        anchored[name] = _from(folder, os.fspath(options[name]))
    if "home" in options:
        anchored["home"] = [_from(folder, path) for path in listed(options["home"])]
    return anchored


def _from(folder: Path, path: str) -> str:
    return os.fspath(folder / os.path.expanduser(path))
