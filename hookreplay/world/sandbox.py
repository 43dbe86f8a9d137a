"""--sandbox, through bubblewrap."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.system import process

_ISOLATION = (
    *("--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    # Daemons listen here, and a read-only socket still takes connections.
    *("--tmpfs", "/run"),
)
_UNDER_TMP = re.compile(r"/tmp/[^/:]+")


class Sandbox:
    def __init__(self, shared: Path, programs: Iterable[str], writable: Sequence[str]) -> None:
        """`programs` are the paths of what hooks run, which must show through each side's own /tmp."""
        self._program = shutil.which("bwrap") or ""
        if not self._program:
            raise HookreplayError("--sandbox needs bubblewrap, on Linux: `sudo apt-get install bubblewrap`")
        trial = process.call([self._program, *_ISOLATION, "/bin/sh", "-c", ":"])
        if trial.returncode:
            raise HookreplayError(f"--sandbox: bubblewrap does not work here: {os.fsdecode(trial.stderr).strip()}")
        paths = [each for path in programs if os.path.exists(path) for each in (path, os.path.realpath(path))]
        tops = {found[0] for path in paths if (found := _UNDER_TMP.match(path))}
        if any(top.endswith(SCRIPT_SUFFIXES) for top in tops):
            tops |= {f"/tmp/{name}" for name in os.listdir("/tmp") if name.endswith(SCRIPT_SUFFIXES)}
        self._binds = [word for top in (*sorted(tops), str(shared)) for word in ("--ro-bind-try", top, top)]
        self._binds += [word for path in writable for word in ("--bind", path, path)]

    def wrap(self, argv: Sequence[str], root: str, cwd: str, env: Mapping[str, str]) -> tuple[str, ...]:
        """`env` is set only inside, where it cannot disturb bubblewrap itself."""
        world = ("--bind", f"{root}/tmp", "/tmp", *self._binds, "--bind", root, root, "--chdir", cwd)
        variables = [word for name, value in env.items() for word in ("--setenv", name, value)]
        return (
            self._program,
            *_ISOLATION,
            *world,
            *variables,
            "--",
            "/bin/sh",
            "-c",
            'exec "$@"',
            "sh",
            *argv,
        )
