"""Forking once for each run that hookreplay asks for.

Stdin is a socket, whose other end is in `server.py`. At any fault we just end. The messages:

    once          in: the settings                           out: the script's path, and the folders of its imports
    for each run  in: changed variables, three descriptors   out: "PID GROUP" unless in a jail, and then the exit code

A fork costs by the pages that either process writes afterwards. So the server does next to nothing between two forks,
and whatever hookreplay can check from outside is checked there.
"""

from __future__ import annotations

import _socket
import _thread
import gc
import marshal
import os
import posix
import sys

from .preloading import Preloader
from .script import Script, ask_for_a_cold_run
from .standard_library import import_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# The newest that every Python 3 reads.
_MARSHAL_VERSION = 4
_MESSAGE_BYTES = 1 << 16
_THREE_DESCRIPTORS = _socket.CMSG_SPACE(3 * 4)


class ForkServer:
    """Never runs any of the hook's code itself, so that every fork starts from the same state."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._control = _socket.socket(fileno=os.dup(0))
        settings = marshal.loads(self._control.recv(_MESSAGE_BYTES))
        _check_start(settings)
        if settings["python_path"] is None:
            del os.environ["PYTHONPATH"]
        else:
            os.environ["PYTHONPATH"] = settings["python_path"]
        self._cwd = settings["cwd"]
        self._is_jailed = settings["is_jailed"]
        self._session = os.getsid(0)
        self._leads_session = self._session == os.getpid()
        if not self._is_jailed and not self._leads_session:
            # Each run joins the shell's group, which ends with it. We must not.
            os.setpgid(0, 0)
        self._preloader = Preloader()
        self._modules_before_run = 0
        self._learns = True
        """Whether the present run leaves a note of what it needed."""

    def serve(self) -> None:
        """Returns in each fork, and never in the server."""
        try:
            sys.stdout.flush()
            sys.stderr.flush()
            self._control.send(marshal.dumps((self._script.path, *import_folders()), _MARSHAL_VERSION))
            self._fork_for_each_run()
            self._become_hook()
        except BaseException:
            # An exit code would pass for the hook's.
            ask_for_a_cold_run()

    def before_exit(self) -> None:
        if self._learns:
            self._preloader.leave_note()

    def may_have_imported(self) -> bool:
        """Tells whether the run has a module that was not loaded ahead."""
        return len(sys.modules) != self._modules_before_run + self._preloader.hidden.count_shown()

    def _fork_for_each_run(self) -> None:
        """Returns in each fork. Each is made before its run is asked for, and waits for that."""
        runs = 0
        self._freeze()
        while True:
            runs += 1
            # From runs 1, 2, 4, 8 and so on: later ones seldom need anything new.
            self._learns = runs & (runs - 1) == 0
            pid = os.fork()
            if not pid:
                return
            self._control.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            if self._learns:
                self._preloader.follow_note(self._script.first_imports)
                self._script.inert_modules.update(sys.modules, self._preloader.hidden.modules)
                self._freeze()

    def _freeze(self) -> None:
        """All that is loaded by now is no doing of a run's."""
        self._modules_before_run = len(sys.modules)
        gc.freeze()

    def _become_hook(self) -> None:
        message, [(_, _, packed)], _, _ = self._control.recvmsg(_MESSAGE_BYTES, _THREE_DESCRIPTORS)
        if self._leads_session:
            os.setsid()
        elif not self._is_jailed:
            os.setpgid(0, self._session)
        if not self._is_jailed:
            self._control.send(b"%d %d" % (os.getpid(), os.getpgrp()))
        self._control.close()
        for number, descriptor in enumerate(memoryview(packed).cast("i")):
            os.dup2(descriptor, number)
            os.close(descriptor)
        # The folder may have been made anew.
        os.chdir(self._cwd)
        for name, value in marshal.loads(message):
            # This is what `os.environ` does, at a fraction of the cost.
            os.putenv(name, value)
            posix.environ[name] = value


def _check_start(settings: dict[str, Any]) -> None:
    """Ends the server unless this is the plain start of Python that was expected."""
    library = os.path.dirname(os.__file__)
    customized = getattr(sys.modules.get("sitecustomize"), "__file__", library)
    doubts = (
        os.path.basename(sys.argv[0]) != settings["script"],
        any(os.environ.get(name) != value for name, value in settings["variables"].items()),
        # The user's own code would run once, and not for each run.
        not customized.startswith(library) or "usercustomize" in sys.modules,
        sys.implementation.name != "cpython",
        sys.flags.inspect or sys.flags.verbose or sys.flags.dev_mode or sys._xoptions or sys.warnoptions,
        sys.gettrace() or sys.getprofile() or _thread._count(),
    )
    if any(doubts):
        os._exit(1)
