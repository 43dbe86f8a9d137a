"""Running the script in a fork, and ending as Python would."""

from __future__ import annotations

import _io
import _thread
import atexit
import gc
import os
import sys
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .serving import ForkServer

_SIGKILL = 9
_ONLY_THE_TREE = 0x400
"""This is `ast.PyCF_ONLY_AST`."""
_LOGGING = f"{os.path.dirname(os.__file__)}/logging"
_GENERATOR: Any = type(_ for _ in ())
_FILES = (_io.TextIOWrapper, _io.BufferedReader, _io.BufferedWriter, _io.BufferedRandom, _io.FileIO)
_IN_MEMORY = (_io.StringIO, _io.BytesIO)


class Script:
    """The hook's file, compiled, and with `__main__` and sys.path as Python prepares them for it."""

    def __init__(self, path: str) -> None:
        self.path = path
        with open(path, "rb") as file:
            source = file.read()
        # Python refuses more in a file than `compile` does in bytes.
        source.decode()
        self._code = compile(source, path, "exec", dont_inherit=True)
        self.first_imports = _first_imports(source, path)
        self._streams = (sys.stderr, sys.stdout)
        self.inert_modules = set(sys.modules)
        """Those known to do nothing when Python ends."""
        self._globals = vars(sys.modules["__main__"])
        self._globals.update(__file__=path, __loader__=SourceFileLoader("__main__", path))
        if sys.version_info < (3, 15):
            self._globals["__cached__"] = None
        sys.path_importer_cache[path] = None
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, os.path.dirname(os.path.realpath(path)))

    def run(self, server: ForkServer) -> None:
        """Never returns."""
        crash = None
        status: Any = 0
        try:
            exec(self._code, self._globals)
        except SystemExit as exit_:
            status = exit_.code
        except BaseException as error:
            crash = error
        else:
            self._forget_file()
        is_flushed = self._flush()
        if crash is not None:
            status = _report(crash)
            self._forget_file()
            is_flushed = self._flush()
        server.before_exit()
        is_plain = status is None or (isinstance(status, int) and 0 <= status < 256)
        if is_plain and is_flushed and not self._has_last_words(server.may_have_imported()):
            # Taking the interpreter apart would cost three times as much as all the rest.
            os._exit(status or 0)
        # The hook's objects are finalized only if the collector finds that nothing else holds them.
        del self._globals
        gc.unfreeze()
        raise SystemExit(status)

    def _forget_file(self) -> None:
        self._globals.pop("__file__", None)
        self._globals.pop("__cached__", None)

    def _flush(self) -> bool:
        """Whether that left nothing to write."""
        is_flushed = True
        for name, original in zip(("stderr", "stdout"), self._streams):  # noqa: B905
            try:
                stream = getattr(sys, name)
                is_flushed &= stream is original
                stream.flush()
            except Exception:
                is_flushed = False
        return is_flushed

    def _has_last_words(self, may_have_imported: bool) -> bool:
        """Whether anything could still happen while Python ends."""
        logging = sys.modules.get("logging")
        # Many hooks import it, and it always leaves one exit handler.
        has_logging = logging is not None and os.path.dirname(getattr(logging, "__file__", "")) == _LOGGING
        if _thread._count() or atexit._ncallbacks() != has_logging:
            return True
        # An extension may hold buffers or open databases.
        if may_have_imported and any(map(_is_an_extension, sys.modules.keys() - self.inert_modules)):
            return True
        if logging and has_logging:
            if not all(type(handler()) in _plain_handlers(logging) for handler in logging._handlerList):
                return True
            logging.shutdown()
        # All that was there before the fork is frozen, and so is not listed.
        objects = gc.get_objects()
        kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
        return bool(kinds) and not all(_is_finished(value) for value in objects if type(value) in kinds)


def _first_imports(source: bytes, path: str) -> list[str]:
    """Returns the modules that the script imports before it does anything else."""
    tree: Any = compile(source, path, "exec", _ONLY_THE_TREE, dont_inherit=True)
    names = []
    for statement in tree.body:
        kind = type(statement).__name__
        is_docstring = kind == "Expr" and type(statement.value).__name__ == "Constant"
        if kind == "Import":
            names += [alias.name for alias in statement.names]
        elif kind == "ImportFrom" and not statement.level:
            names.append(statement.module)
        elif not is_docstring:
            break
    return names


def _is_an_extension(module_name: str) -> bool:
    origin = getattr(getattr(sys.modules[module_name], "__spec__", None), "origin", None)
    return origin not in (None, "frozen") and not str(origin).endswith(".py")


def _plain_handlers(logging: Any) -> tuple[type, ...]:
    """Those that write each record at once, so that shutting down only closes their files."""
    return logging.StreamHandler, logging.FileHandler, logging.NullHandler, type(logging.lastResort)


def _is_finished(value: Any) -> bool:
    if type(value) is _GENERATOR:
        return value.gi_frame is None
    try:
        return type(value) in _IN_MEMORY or (type(value) in _FILES and (value.closed or not value.writable()))
    except ValueError:
        return False


def _report(crash: BaseException) -> Any:
    """Shows an exception that nothing caught, without our frame. Returns the exit status."""
    traceback = crash.__traceback__ and crash.__traceback__.tb_next
    crash.__traceback__ = traceback
    sys.last_type, sys.last_value, sys.last_traceback = type(crash), crash, traceback
    # The first ends Python by a signal, and the second shows how deep the stack was.
    if not isinstance(crash, (KeyboardInterrupt, RecursionError)):
        try:
            sys.excepthook(type(crash), crash, traceback)
        except SystemExit as exit_:
            return exit_.code
        except BaseException:
            pass
        else:
            return 1
    ask_for_a_cold_run()
    return 1


def ask_for_a_cold_run() -> None:
    """Never returns. A fork that dies of a signal is run again cold."""
    os.kill(os.getpid(), _SIGKILL)
