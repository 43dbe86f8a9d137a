"""--sandbox, through bubblewrap."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.system import apparmor, process
from hookreplay.system.launcher import Jail

_ISOLATION = (
    *("--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    # Daemons listen here, and a read-only socket still takes connections.
    *("--tmpfs", "/run"),
)
_UNDER_TMP = re.compile(r"/tmp/[^/:]+")


class Sandbox:
    """Makes jails with no network, a read-only view of the machine, and a /tmp of their own."""

    def __init__(self, shared: Path, programs: Iterable[str], writable: Sequence[str]) -> None:
        """`programs` are the paths of what hooks run, which must show through each side's own /tmp."""
        self._program = shutil.which("bwrap") or ""
        if not self._program:
            raise HookreplayError("--sandbox needs bubblewrap, on Linux: `sudo apt-get install bubblewrap`")
        trial = process.call([self._program, *_ISOLATION, "/bin/sh", "-c", ":"])
        if trial.returncode:
            cause = os.fsdecode(trial.stderr).strip()
            raise HookreplayError(f"--sandbox: bubblewrap does not work here: {cause}{apparmor.remedy()}")
        paths = [each for path in programs if os.path.exists(path) for each in (path, os.path.realpath(path))]
        tops = {found[0] for path in paths if (found := _UNDER_TMP.match(path))}
        if any(top.endswith(SCRIPT_SUFFIXES) for top in tops):
            tops |= {f"/tmp/{name}" for name in os.listdir("/tmp") if name.endswith(SCRIPT_SUFFIXES)}
        self._binds = [word for top in (*sorted(tops), str(shared)) for word in ("--ro-bind-try", top, top)]
        self._binds += [word for path in writable for word in ("--bind", path, path)]

    def around(self, root: str) -> Jail:
        """In which only the world at `root` can be written."""
        mounts = ("--bind", f"{root}/tmp", "/tmp", *self._binds, "--bind", root, root)
        return _Bubble((self._program, *_ISOLATION, *mounts))


@dataclass(frozen=True)
class _Bubble:
    start: tuple[str, ...]

    def command(self, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> tuple[str, ...]:
        words = [*self.start, "--chdir", cwd]
        # Variables are set only inside, where they cannot disturb bubblewrap itself.
        for name, value in env.items():
            words += ["--setenv", name, value]
        # Through a shell, a program that is missing gives exit 127 and not a failure of bubblewrap.
        return (*words, "--", "/bin/sh", "-c", 'exec "$@"', "sh", *argv)
