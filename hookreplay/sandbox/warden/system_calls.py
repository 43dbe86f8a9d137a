"""The Linux system calls by which a process can reach out of its world, and where each keeps its paths."""

import os
from collections import namedtuple

Machine = namedtuple("Machine", "audit_id column")
"""How seccomp names a kind of processor, and which of the two numbers in the tables below are its own."""
_MACHINES = {"x86_64": Machine(0xC000003E, 0), "aarch64": Machine(0xC00000B7, 1)}
MACHINE = _MACHINES.get(os.uname().machine)

# What a call does to the file at a path.
CREATES, REPLACES, REMOVES, ALTERS, ALTERS_LINK, OPENS, LOOKS = range(7)

Target = namedtuple("Target", "effect path folder flags", defaults=(None, None))
"""A file that a call changes. All but `effect` are positions among the call's arguments.

`folder` is the descriptor at which a relative path starts. With no `path`, that descriptor is the file itself.
"""

# By name: the number on x86-64, the number on Arm, and the files that it changes. Arm lacks the older calls.
_WRITING: dict[str, tuple[int, int | None, list[Target]]] = {
    "open": (2, None, [Target(OPENS, 0, flags=1)]),
    "openat": (257, 56, [Target(OPENS, 1, 0, flags=2)]),
    "creat": (85, None, [Target(OPENS, 0)]),
    "mkdir": (83, None, [Target(CREATES, 0)]),
    "mkdirat": (258, 34, [Target(CREATES, 1, 0)]),
    "mknod": (133, None, [Target(CREATES, 0)]),
    "mknodat": (259, 33, [Target(CREATES, 1, 0)]),
    "link": (86, None, [Target(CREATES, 1)]),
    "linkat": (265, 37, [Target(CREATES, 3, 2)]),
    "symlink": (88, None, [Target(CREATES, 1)]),
    "symlinkat": (266, 36, [Target(CREATES, 2, 1)]),
    "rmdir": (84, None, [Target(REMOVES, 0)]),
    "unlink": (87, None, [Target(REMOVES, 0)]),
    "unlinkat": (263, 35, [Target(REMOVES, 1, 0)]),
    "rename": (82, None, [Target(REMOVES, 0), Target(REPLACES, 1)]),
    "renameat": (264, 38, [Target(REMOVES, 1, 0), Target(REPLACES, 3, 2)]),
    "renameat2": (316, 276, [Target(REMOVES, 1, 0), Target(REPLACES, 3, 2)]),
    "truncate": (76, 45, [Target(ALTERS, 0)]),
    "chmod": (90, None, [Target(ALTERS, 0)]),
    "fchmod": (91, 52, [Target(ALTERS, None, 0)]),
    "fchmodat": (268, 53, [Target(ALTERS, 1, 0)]),
    "fchmodat2": (452, 452, [Target(ALTERS, 1, 0, flags=3)]),
    "chown": (92, None, [Target(ALTERS, 0)]),
    "lchown": (94, None, [Target(ALTERS_LINK, 0)]),
    "fchown": (93, 55, [Target(ALTERS, None, 0)]),
    "fchownat": (260, 54, [Target(ALTERS, 1, 0, flags=4)]),
    "utime": (132, None, [Target(ALTERS, 0)]),
    "utimes": (235, None, [Target(ALTERS, 0)]),
    "futimesat": (261, None, [Target(ALTERS, 1, 0)]),
    "utimensat": (280, 88, [Target(ALTERS, 1, 0, flags=3)]),
    "setxattr": (188, 5, [Target(ALTERS, 0)]),
    "lsetxattr": (189, 6, [Target(ALTERS_LINK, 0)]),
    "fsetxattr": (190, 7, [Target(ALTERS, None, 0)]),
    "removexattr": (197, 14, [Target(ALTERS, 0)]),
    "lremovexattr": (198, 15, [Target(ALTERS_LINK, 0)]),
    "fremovexattr": (199, 16, [Target(ALTERS, None, 0)]),
}
# Likewise for the calls by which a process asks whether a file is there.
_LOOKING: dict[str, tuple[int, int | None, Target]] = {
    "open": (2, None, Target(LOOKS, 0, flags=1)),
    "openat": (257, 56, Target(LOOKS, 1, 0, flags=2)),
    "stat": (4, None, Target(LOOKS, 0)),
    "lstat": (6, None, Target(LOOKS, 0)),
    "newfstatat": (262, 79, Target(LOOKS, 1, 0)),
    "statx": (332, 291, Target(LOOKS, 1, 0)),
    "access": (21, None, Target(LOOKS, 0)),
    "faccessat": (269, 48, Target(LOOKS, 1, 0)),
    "faccessat2": (439, 439, Target(LOOKS, 1, 0)),
}
_COLUMN = MACHINE.column if MACHINE else 0

WRITING = {(x86, arm)[_COLUMN]: targets for x86, arm, targets in _WRITING.values()}
"""By a call's number on this machine: its targets."""
LOOKING = {(x86, arm)[_COLUMN]: target for x86, arm, target in _LOOKING.values()}
SOCKET = (41, 198)[_COLUMN]
CONNECT = (42, 203)[_COLUMN]
EXIT = (231, 94)[_COLUMN]
"""This is exit_group, by which a whole process ends."""
UNWATCHED_EXIT_CODE = 127
"""The filter lets an exit with this code through unasked, since the watcher could not answer it.

`posix_spawn` holds the interpreter's lock until its child execs, or exits with this code. The warden exits with it too.
"""
SECCOMP = (317, 277)[_COLUMN]
SIGNALLING = ((62, 129)[_COLUMN], (129, 138)[_COLUMN])
"""These are kill and rt_sigqueueinfo. Each takes the process, and then the signal."""
UNWATCHABLE = (424, 425, 437, 463, 466, 469)
"""These are pidfd_send_signal, io_uring_setup, openat2, setxattrat, removexattrat and file_setattr.

Each is a newer form of another call, on which programs fall back when they are told that the kernel lacks it.
"""
