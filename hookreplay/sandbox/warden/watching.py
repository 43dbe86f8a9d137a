"""Answering the system calls that the seccomp filter holds up, and noting the writes and servers that are refused.

The kernel refuses most of those by itself. But a hook may swallow the error, and then only the watcher knows of it.
"""

import errno
import fcntl
import os
import socket
import struct
from _thread import allocate_lock, start_new_thread
from collections.abc import Mapping, Sequence
from contextlib import suppress

from hookreplay.sandbox.warden import system_calls
from hookreplay.sandbox.warden.confining import WRITING_FLAGS
from hookreplay.sandbox.warden.notes import Notes
from hookreplay.sandbox.warden.system_calls import ALTERS, ALTERS_LINK, CREATES, OPENS, REMOVES, Target

_RECEIVE, _ANSWER, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_WAKE_ON_THE_SAME_CORE = 1
# The call's id, its thread, flags, its number, the machine, where it was made, and its six arguments.
_HELD_CALL = struct.Struct("QIIiIQ6Q")
# The call's id, what it returns, its error and flags.
_REPLY = struct.Struct("QqiI")
_LET_IT_RUN = 1
_NO_ERROR = 0
_FROM_CWD, _NO_FOLLOWING = -100, 0x100
_LONGEST_PATH = 4096
_NOWHERE = b"/dev/null"
_LISTENING = b"0A"
# Git tests whether each revision, such as HEAD, is also a file. The others look for interpreters and their settings.
_LOOK_FOR_THEIR_OWN = (b"git", b"uv", b"uvx", b"mise", b"asdf")
_ANY_FILE = b"*"
"""A hook that lists a folder is taken to miss a file of this name in it."""
_OWN_FILES = (
    (b"/proc/self/", b"/"),
    (b"/proc/thread-self/", b"/"),
    (b"/dev/fd/", b"/fd/"),
    (b"/dev/stdin", b"/fd/0"),
    (b"/dev/stdout", b"/fd/1"),
    (b"/dev/stderr", b"/fd/2"),
)
"""Paths that mean another file to each process, with their places in its folder of /proc."""


class Watcher:
    """It guards against careless hooks. One that changed a path in mid-call could still alter a mode outside."""

    def __init__(self, mounts: Mapping[bytes, bool], unreported: Sequence[bytes], notes: Notes) -> None:
        """`mounts` says whether each is writable. A write in an `unreported` folder is refused, but not noted."""
        self._notes = notes
        self._warden = os.getpid()
        self._innermost_first = sorted(mounts.items(), reverse=True)
        self._unreported = tuple(folder + b"/" for folder in unreported)
        self._listener = -1
        self._has_listener = allocate_lock()
        self._has_listener.acquire()
        start_new_thread(self._watch, ())

    def listen_to(self, listener: int) -> None:
        """The watcher's thread has waited for this descriptor, on which the held calls arrive."""
        self._listener = listener
        self._has_listener.release()

    def _watch(self) -> None:
        self._has_listener.acquire()
        listener = self._listener
        # The two then take turns on one core, which is several times quicker than waking another. It needs Linux 6.6.
        with suppress(OSError):
            fcntl.ioctl(listener, _SET_FLAGS, _WAKE_ON_THE_SAME_CORE)
        while True:
            held = bytearray(_HELD_CALL.size)
            try:
                fcntl.ioctl(listener, _RECEIVE, held)
                call_id, thread, _, number, _, _, *arguments = _HELD_CALL.unpack(held)
                error = self._error_for(thread, number, arguments)
                fcntl.ioctl(listener, _ANSWER, _REPLY.pack(call_id, 0, -error, 0 if error else _LET_IT_RUN))
            except OSError:
                # The caller was ended while it waited.
                continue

    def _error_for(self, thread: int, number: int, arguments: Sequence[int]) -> int:
        if thread == self._warden:
            return _NO_ERROR
        try:
            if number == system_calls.EXIT:
                self._notes.ended_processes += 1
                return _NO_ERROR
            if number == system_calls.SOCKET:
                self._note_offline(thread)
                return errno.ENETUNREACH
            if number == system_calls.CONNECT:
                return self._judge_connection(thread, address=arguments[1], length=arguments[2])
            if number in system_calls.SIGNALLING:
                return _judge_signal(receiver=_as_int(arguments[0]))
            look = system_calls.LOOKING.get(number)
            if look and (look.flags is None or not arguments[look.flags] & WRITING_FLAGS):
                self._note_if_missing(thread, look, arguments)
                return _NO_ERROR
            for target in system_calls.WRITING[number]:
                if self._refuses(thread, target, arguments):
                    return errno.EROFS
        except (OSError, OverflowError):
            # What cannot be read cannot be judged.
            return errno.EPERM
        return _NO_ERROR

    def _judge_connection(self, thread: int, address: int, length: int) -> int:
        """A Unix socket outside the world leads to a daemon, such as Docker, that would act in the hook's place."""
        raw = _memory(thread, address, min(length, _LONGEST_PATH))
        family = int.from_bytes(raw[:2], "little")
        if family in (socket.AF_INET, socket.AF_INET6) and not _is_served(port=int.from_bytes(raw[2:4])):
            self._note_offline(thread)
        if family != socket.AF_UNIX:
            return _NO_ERROR
        name = raw[2:].partition(b"\0")[0]
        if name and self._is_writable(os.path.realpath(_absolute(thread, name, _FROM_CWD))):
            return _NO_ERROR
        return errno.ECONNREFUSED

    def _note_if_missing(self, thread: int, look: Target, arguments: Sequence[int]) -> None:
        """A look changes nothing, so one that cannot be read is let through."""
        with suppress(OSError, OverflowError, IndexError):
            name = _memory(thread, arguments[look.path], _LONGEST_PATH).partition(b"\0")[0]
            path = _absolute(thread, name, _FROM_CWD if look.folder is None else _as_int(arguments[look.folder]))
            # Most looks are those of an interpreter at its own library.
            is_listing = look.flags is not None and arguments[look.flags] & os.O_DIRECTORY
            if name.startswith(b"/") and not is_listing and os.path.isfile(path):
                return
            with open(f"/proc/{thread}/cmdline", "rb") as file:
                command = file.read().split(b"\0")
            program = os.path.basename(command[0])
            if not name or program in _LOOK_FOR_THEIR_OWN:
                return
            # Find reads whole folders, so only its arguments tell what it wants there.
            if program == b"find" and name == command[1] and b"-name" in command:
                path = os.path.join(path, command[command.index(b"-name") + 1])
            elif is_listing and os.path.isdir(path):
                path = os.path.join(path, _ANY_FILE)
            if not os.path.lexists(path) and self._is_writable(os.path.realpath(path)):
                self._notes.missed.setdefault(_first_ancestor(thread), set()).add(os.path.realpath(path))

    def _note_offline(self, thread: int) -> None:
        with open(f"/proc/{thread}/cmdline", "rb") as file:
            arguments = file.read().split(b"\0")[1:]
        program = os.readlink(b"/proc/%d/exe" % thread)
        self._notes.offline.setdefault(_first_ancestor(thread), set()).add((program, *arguments))

    def _refuses(self, thread: int, target: Target, arguments: Sequence[int]) -> bool:
        flags = None if target.flags is None else arguments[target.flags]
        path = _real_path(thread, target, arguments, flags or 0)
        if path == _NOWHERE and target.effect == OPENS:
            return False
        self._notes.writes += 1
        # The call will fail for want of a folder to write in, or of something to remove.
        needed = {OPENS: os.path.dirname(path), REMOVES: path}.get(target.effect)
        if needed and not os.path.lexists(needed) and self._is_writable(path):
            self._notes.missed.setdefault(_first_ancestor(thread), set()).add(path)
        # A writable mount in a read-only one can be filled and emptied, but not removed.
        is_fixed = target.effect == REMOVES and (os.path.dirname(path), False) in self._innermost_first
        if (self._is_writable(path) and not is_fixed) or not _would_change(path, target.effect, flags):
            return False
        is_cache = path.startswith(self._unreported) or b"/__pycache__" in path
        if not is_cache:
            self._notes.refused.setdefault(_first_ancestor(thread), []).append(path)
        return True

    def _is_writable(self, path: bytes) -> bool:
        for folder, is_writable in self._innermost_first:
            if (path + b"/").startswith(folder + b"/"):
                return is_writable
        return False


def _is_served(port: int) -> bool:
    """Tells whether a process in the jail listens there. Port 0 is no server's: it only serves to look up a route."""
    for table in filter(os.path.exists, ("/proc/self/net/tcp", "/proc/self/net/tcp6")):
        with open(table, "rb") as rows:
            for _, local_address, _, state, *_ in map(bytes.split, rows):
                if state == _LISTENING and local_address.endswith(b":%04X" % port):
                    return True
    return port == 0


def _judge_signal(receiver: int) -> int:
    """A hook that runs `pkill node` must end none of the user's programs."""
    is_own_group = receiver == 0
    if is_own_group:
        return _NO_ERROR
    if receiver != -1 and _first_ancestor(abs(receiver)):
        return _NO_ERROR
    return errno.ESRCH


def _real_path(thread: int, target: Target, arguments: Sequence[int], flags: int) -> bytes:
    name = b""
    if target.path is not None and arguments[target.path]:
        name = _memory(thread, arguments[target.path], _LONGEST_PATH).partition(b"\0")[0]
    if name == _NOWHERE:
        return name
    start = _FROM_CWD if target.folder is None else _as_int(arguments[target.folder])
    path = _absolute(thread, name, start)
    follows_link = target.effect == OPENS or (target.effect == ALTERS and not flags & _NO_FOLLOWING)
    if follows_link or not name:
        return os.path.realpath(path)
    folder, last = os.path.split(path.rstrip(b"/"))
    return os.path.normpath(os.path.join(os.path.realpath(folder), last))


def _absolute(thread: int, name: bytes, start: int) -> bytes:
    """The path by which the watcher finds what the thread means. `start` is a descriptor of the thread's."""
    own = b"/proc/%d" % thread
    for alias, meaning in _OWN_FILES:
        if name.startswith(alias):
            return own + meaning + name.removeprefix(alias)
    folder = own + (b"/cwd" if start == _FROM_CWD else b"/fd/%d" % start)
    return os.path.join(folder, name)


def _would_change(path: bytes, effect: int, flags: int | None) -> bool:
    """False where the call fails anyway, as for `mkdir` of a folder that is there, or where it opens a device."""
    exists = os.path.lexists(path)
    if effect in (REMOVES, ALTERS, ALTERS_LINK):
        return exists
    if path.startswith(b"/proc/"):
        return False
    if not exists:
        may_create = effect != OPENS or flags is None or bool(flags & os.O_CREAT)
        return may_create and os.path.isdir(os.path.dirname(path))
    if effect == OPENS:
        return not path.startswith(b"/dev/") or os.path.isfile(path)
    return effect != CREATES


def _first_ancestor(process: int) -> int:
    """The child of the warden from which the process descends. It is 0 for a process that no hook started."""
    warden = os.getpid()
    try:
        while process > 1:
            with open(f"/proc/{process}/stat", "rb", buffering=0) as status:
                # The parent is the second field after the program's name, which stands in brackets.
                parent = int(status.read().rpartition(b")")[2].split()[1])
            if parent == warden:
                return process
            process = parent
    except (OSError, IndexError):
        pass
    return 0


def _memory(thread: int, address: int, length: int) -> bytes:
    descriptor = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        return os.pread(descriptor, length, address)
    finally:
        os.close(descriptor)


def _as_int(argument: int) -> int:
    """The value of a C `int`, which fills the lower half of an argument."""
    return int.from_bytes(argument.to_bytes(8)[4:], signed=True)
