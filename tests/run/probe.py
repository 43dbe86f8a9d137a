"""A hook that prints all that it can see of how it was started."""

import sys

at_start = sorted(sys.modules)
main = {name: type(value).__name__ for name, value in globals().items() if name.startswith("__")}

import atexit  # noqa: E402
import fcntl  # noqa: E402
import os  # noqa: E402
import urllib  # noqa: E402

has_parse = hasattr(urllib, "parse")
steps = []
for name in ("re", "json", "pathlib", "subprocess", "dataclasses", "typing", "tempfile"):
    known = set(sys.modules)
    __import__(name)
    steps.append(sorted(set(sys.modules) - known))

import gc  # noqa: E402
import json  # noqa: E402
import locale  # noqa: E402
import resource  # noqa: E402
import signal  # noqa: E402
import stat  # noqa: E402
import threading  # noqa: E402
import warnings  # noqa: E402


def stream(file):
    flags = (fcntl.fcntl(file, fcntl.F_GETFL), fcntl.fcntl(file, fcntl.F_GETFD))
    buffering = (file.line_buffering, file.write_through, type(file.buffer).__name__)
    return [stat.S_IFMT(os.fstat(file.fileno()).st_mode), flags, buffering, file.encoding, file.errors, file.seekable()]


# Closed, since the pipe of a child that has not yet exited would show among the descriptors.
with os.popen("env") as pipe:
    inherited = sorted(pipe.read().splitlines())

seen = {
    "payload": sys.stdin.read(),
    "argv": [sys.argv, getattr(sys, "orig_argv", None), sys.executable, sys.prefix, repr(sys.flags)],
    "environment": [dict(os.environ), inherited],
    "folder": [os.getcwd(), os.listdir("."), os.umask(0)],
    "streams": [stream(sys.stdin), stream(sys.stdout), stream(sys.stderr), os.listdir("/dev/fd")],
    "path": [sys.path, [getattr(finder, "__name__", type(finder).__name__) for finder in sys.meta_path]],
    "modules": [at_start, steps, has_parse, urllib.parse.__name__ if "urllib.parse" in sys.modules else None],
    "main": [main, __name__, __file__, __spec__, __package__, vars(__loader__), __doc__],
    "at exit": atexit._ncallbacks(),
    "signals": [[str(signal.getsignal(n)) for n in range(1, 32)], list(signal.pthread_sigmask(signal.SIG_BLOCK, []))],
    "group": [os.getpgrp() == os.getpid(), os.getsid(0) == os.getpid(), os.getsid(0) == os.getpgrp()],
    "limits": [resource.getrlimit(number) for number in range(16)] + [sys.getrecursionlimit(), os.nice(0)],
    "threads": [threading.active_count(), threading.current_thread() is threading.main_thread()],
    "settings": [hash("a"), gc.isenabled(), locale.setlocale(locale.LC_ALL), repr(warnings.filters), sys.gettrace()],
}
print(json.dumps(seen, indent=0))
