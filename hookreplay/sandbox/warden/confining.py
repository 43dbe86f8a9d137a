"""Asking Linux to restrict the calling thread, and with it every process that the thread starts."""

import ctypes
import errno
import os
import socket
import struct
from collections.abc import Iterable, Iterator

from hookreplay.sandbox.warden import system_calls

_libc = ctypes.CDLL(None, use_errno=True)
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 36, 38
_CAPABILITIES_VERSION = 0x20080522

_LANDLOCK_CREATE, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT = 444, 445, 446
_ASK_FOR_VERSION = _PATH_BENEATH = 1
_WRITE_FILE, _MOVE_BETWEEN_FOLDERS, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_MAKE_AND_REMOVE = sum(1 << bit for bit in range(4, 13))
_HARMLESS_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty")

# A seccomp filter is a list of instructions, which look at a call's number and arguments, and return one of these.
_ALLOW, _ASK_THE_WATCHER, _FAIL_WITH = 0x7FFF0000, 0x7FC00000, 0x00050000
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _AND, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x54, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_SET_FILTER, _WITH_LISTENER = 1, 8
# Calls from this number on belong to x32, another set of numbers for the same processor.
_FIRST_FOREIGN_NUMBER = 0x40000000
_SOCKET_TYPE_BITS = 0xF
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def adopt_orphans() -> None:
    """Makes a process whose parent has ended a child of this one, so that no hook can leave one behind."""
    _set_option(_SET_CHILD_SUBREAPER)


def give_up_privileges() -> None:
    """Without its capabilities, even root cannot mount a disk, set the clock or shut the machine down."""
    _set_option(_SET_NO_NEW_PRIVILEGES)
    no_capabilities = bytes(24)
    _checked("capset", _libc.capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), no_capabilities))


def kill(pid: int, signal: int, /) -> None:
    """Does what `os.kill` does. That would keep the interpreter's lock, which the watcher needs to allow the call."""
    if _libc.kill(pid, signal) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def write_only_in(folders: Iterable[bytes]) -> None:
    """Uses Landlock, which leaves a file's mode, owner and times open to change. The watcher guards those."""
    version = _call("the kernel does not offer it", _LANDLOCK_CREATE, None, 0, _ASK_FOR_VERSION)
    rights = _WRITE_FILE | _MAKE_AND_REMOVE
    if version >= 2:
        rights |= _MOVE_BETWEEN_FOLDERS
    if version >= 3:
        rights |= _TRUNCATE
    handled = struct.pack("Q", rights)
    ruleset = _call("Landlock", _LANDLOCK_CREATE, handled, len(handled), 0)
    for folder in folders:
        _allow(ruleset, folder, rights)
    for device in filter(os.path.exists, _HARMLESS_DEVICES):
        _allow(ruleset, os.fsencode(device), _WRITE_FILE)
    _call("Landlock", _LANDLOCK_RESTRICT, ruleset, 0)
    os.close(ruleset)


def filter_system_calls(has_own_network: bool, holds_looks: bool) -> int:
    """Uses seccomp. Returns the descriptor on which the calls arrive that wait for the watcher's answer."""
    if system_calls.MACHINE is None:
        raise OSError(f"seccomp: the system calls of {os.uname().machine} are not known")
    return _install(list(_filter(system_calls.MACHINE.audit_id, has_own_network, holds_looks)), _WITH_LISTENER)


def refuse_unix_sockets() -> None:
    """Where no watcher can tell a hook's own socket from a daemon's, hooks get none."""
    allow = _instruction(_RETURN, _ALLOW)
    if_unix = _when(_IF_EQUAL, socket.AF_UNIX, _instruction(_RETURN, _FAIL_WITH | errno.ENETUNREACH))
    if_socket = _when(_IF_EQUAL, system_calls.SOCKET, _load_argument(0), *if_unix, allow)
    if system_calls.MACHINE:
        _install([_instruction(_LOAD, _NUMBER_AT), *if_socket, allow], flags=0)


def _install(instructions: list[bytes], flags: int) -> int:
    code = ctypes.create_string_buffer(b"".join(instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    return _call("seccomp", system_calls.SECCOMP, _SET_FILTER, flags, program)


def _filter(machine_id: int, has_own_network: bool, holds_looks: bool) -> Iterator[bytes]:
    allow = _instruction(_RETURN, _ALLOW)
    ask = _instruction(_RETURN, _ASK_THE_WATCHER)
    unknown = _instruction(_RETURN, _FAIL_WITH | errno.ENOSYS)
    yield _instruction(_LOAD, _MACHINE_AT)
    yield _instruction(_IF_EQUAL, machine_id, skip_if_true=1)
    yield unknown
    yield _instruction(_LOAD, _NUMBER_AT)
    yield from _when(_IF_AT_LEAST, _FIRST_FOREIGN_NUMBER, unknown)
    if holds_looks:
        for look in filter(None, system_calls.LOOKING):
            yield from _when(_IF_EQUAL, look, ask)
    for number, (target, *_) in system_calls.WRITING.items():
        if number is None:
            continue
        if target.effect == system_calls.OPENS and target.flags is not None:
            # Most files are opened only to be read, and that must cost nothing.
            if_writing = _when(_IF_ANY_BIT, WRITING_FLAGS, ask)
            yield from _when(_IF_EQUAL, number, _load_argument(target.flags), *if_writing, allow)
        else:
            yield from _when(_IF_EQUAL, number, ask)
    yield from _when(_IF_EQUAL, system_calls.CONNECT, ask)
    # Signal 0 only asks whether a process is there.
    if_no_signal = _when(_IF_EQUAL, 0, allow)
    for number in system_calls.SIGNALLING:
        yield from _when(_IF_EQUAL, number, _load_argument(1), *if_no_signal, ask)
    if_unwatched = _when(_IF_EQUAL, system_calls.UNWATCHED_EXIT_CODE, allow)
    yield from _when(_IF_EQUAL, system_calls.EXIT, _load_argument(0), *if_unwatched, ask)
    for number in system_calls.UNWATCHABLE:
        yield from _when(_IF_EQUAL, number, unknown)
    yield from _when(_IF_EQUAL, system_calls.SOCKET, *_socket_filter(has_own_network))
    yield allow


def _socket_filter(has_own_network: bool) -> list[bytes]:
    """Tools such as tsx talk to themselves over a Unix socket. One for datagrams could send without connecting."""
    allow = _instruction(_RETURN, _ALLOW)
    refuse = _instruction(_RETURN, _FAIL_WITH | errno.ENETUNREACH)
    unless_datagrams = [
        _load_argument(1),
        _instruction(_AND, _SOCKET_TYPE_BITS),
        *_when(_IF_EQUAL, socket.SOCK_DGRAM, refuse),
        allow,
    ]
    # The watcher refuses these too, but notes who asked. Libraries try IPv6 on import, only to see if it is there.
    if_internet = _when(_IF_EQUAL, socket.AF_INET, _instruction(_RETURN, _ASK_THE_WATCHER))
    any_other_family = [allow] if has_own_network else [*if_internet, refuse]
    return [_load_argument(0), *_when(_IF_EQUAL, socket.AF_UNIX, *unless_datagrams), *any_other_family]


def _when(test: int, value: int, *then: bytes) -> list[bytes]:
    return [_instruction(test, value, skip_if_false=len(then)), *then]


def _load_argument(position: int) -> bytes:
    return _instruction(_LOAD, _ARGUMENTS_AT + 8 * position)


def _instruction(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _allow(ruleset: int, path: bytes, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    _call("Landlock", _LANDLOCK_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)


def _set_option(option: int) -> None:
    _checked("prctl", _libc.prctl(option, *map(ctypes.c_ulong, (1, 0, 0, 0))))


def _call(feature: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    return _checked(feature, _libc.syscall(*words))


def _checked(feature: str, returned: int) -> int:
    if returned < 0:
        raise OSError(f"{feature}: {os.strerror(ctypes.get_errno())}")
    return returned
