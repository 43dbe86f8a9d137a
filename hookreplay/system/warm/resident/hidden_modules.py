"""Standard modules that are loaded ahead, and stay out of a hook's sight until it imports them."""

from __future__ import annotations

import _frozen_importlib
import builtins
import os
import sys

from .standard_library import import_folders, standard_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# Importing one of these, or what it imports, reads no variable, clock or file of the user's, and leaves nothing to do
# at exit. `logging` does both, and so is not here.
_WITHOUT_EFFECTS = frozenset(
    """__future__ argparse ast base64 bisect collections collections.abc configparser contextlib copy csv dataclasses
    datetime difflib enum errno fcntl fnmatch functools glob hashlib heapq hmac importlib importlib.machinery
    importlib.util inspect ipaddress itertools json keyword linecache math operator pathlib pkgutil queue random re
    runpy select shlex shutil signal string struct subprocess tempfile textwrap threading tokenize tomllib traceback
    types typing unicodedata urllib.parse warnings weakref""".split()  # noqa: SIM905
)
_PACKAGES: dict[str, Any] = {}
"""By a hidden module's name: its package."""
_ABSENT = object()
_IMPORT_SYSTEM: Any = _frozen_importlib


class HiddenModules:
    """Shows a module at the moment, and with the company, that importing it would."""

    def __init__(self) -> None:
        self.modules: dict[str, Any] = {}
        self._imports: dict[str, list[str]] = {}
        """By module: the names that it imported, or tried to, while it was loaded."""
        self._closures: dict[str, _Closure] = {}
        self._shown: dict[str, Any] = {}
        self._standard_path = standard_path()
        self._own_names = {name for folder in import_folders()[0] for name in _top_names_in(folder) or ()}
        """The modules that could win over a standard one, as the server starts."""
        self._finders = sys.meta_path[:]
        self._find_and_load = _IMPORT_SYSTEM._find_and_load
        self._find_or_show = unseen(self._find_and_load, self._show)
        _IMPORT_SYSTEM._find_and_load = self._find_or_show

    def load(self, wanted: Iterable[str], meanwhile: Callable[[], None]) -> None:
        """Loads those of the modules that can be. `meanwhile` is called while all are in sight."""
        visible = set(sys.modules)
        path, plain_import = sys.path[:], builtins.__import__
        self._closures = {}
        sys.modules.update(self.modules)
        _attach(self.modules)
        sys.path[:] = self._standard_path
        builtins.__import__ = self._recording(plain_import)
        _IMPORT_SYSTEM._find_and_load = self._load_and_note
        try:
            for name in sorted(_WITHOUT_EFFECTS.intersection(wanted)):
                try:
                    plain_import(name)
                except ImportError:
                    continue
            meanwhile()
        finally:
            sys.path[:], builtins.__import__ = path, plain_import
            _IMPORT_SYSTEM._find_and_load = self._find_or_show
        self._hide([name for name in sys.modules if name not in visible])

    def show_ahead(self, names: Iterable[str]) -> None:
        """Shows the script's first imports in the server, up to one that is not hidden. Every run starts with those.

        The world may be in mid-reset now, so the names that count are those that were there at the start. If another
        turns up later, hookreplay ends the server.
        """
        for name in names:
            if name in sys.modules:
                continue
            closure = self._closures.get(name)
            if closure is None or closure.top_names & self._own_names or not self._would_be_the_same(closure):
                break
            self._show(name, None)
        self._shown = {}
        self._keep_hidden({name: module for name, module in self.modules.items() if name not in sys.modules})

    def count_shown(self) -> int:
        return len(self._shown)

    def _recording(self, plain_import: Any) -> Any:
        """An `__import__` that notes which module's loading asked for what."""

        def record(name: str, scope: Any = None, local: Any = None, members: Any = (), level: int = 0) -> Any:
            frame: Any = sys._getframe(1)
            while frame and frame.f_code.co_name != "<module>":
                frame = frame.f_back
            spec = frame and frame.f_globals.get("__spec__")
            if spec:
                full_name = name
                if level:
                    full_name = _IMPORT_SYSTEM._resolve_name(name, scope["__package__"], level)
                names = self._imports.setdefault(spec.name, [])
                names += [full_name, *(f"{full_name}.{member}" for member in members or ())]
            return plain_import(name, scope, local, members, level)

        return record

    def _load_and_note(self, name: str, *others: Any, **keywords: Any) -> Any:
        """Notes all that comes with a module. Some is imported from C, or put into sys.modules by hand."""
        known = set(sys.modules)
        module = self._find_and_load(name, *others, **keywords)
        self._imports.setdefault(name, []).extend(new for new in sys.modules if new not in known)
        return module

    def _hide(self, names: list[str]) -> None:
        modules = {name: sys.modules[name] for name in names}
        for name in names:
            # `import urllib` alone must not bring `urllib.parse`.
            package, _, member = name.rpartition(".")
            if package and getattr(sys.modules.get(package), member, None) is modules[name]:
                delattr(sys.modules[package], member)
        for name in names:
            del sys.modules[name]
        self._keep_hidden(modules)

    def _keep_hidden(self, modules: dict[str, Any]) -> None:
        self.modules = modules
        self._closures = {name: _Closure(name, self._imports, modules) for name in modules}

    def _show(self, name: str, _: object) -> Any:
        """None if Python must import it."""
        closure = self._closures.get(name)
        if closure is None:
            return None
        if name in self._shown or not self._would_be_the_same(closure):
            # From here on, what Python imports could be other than what a hidden module refers to.
            self._closures = {}
            return None
        _attach(closure.members)
        sys.modules.update(closure.modules)
        self._shown.update(closure.modules)
        return closure.modules[name]

    def _would_be_the_same(self, closure: _Closure) -> bool:
        """Not if the hook has put a finder, a module or a file of its own in the way."""
        if sys.meta_path != self._finders:
            return False
        for name, module in closure.modules.items():
            expected = module if name in self._shown else _ABSENT
            if sys.modules.get(name, _ABSENT) is not expected:
                return False
        for name, module in closure.visible.items():
            if sys.modules.get(name) is not module:
                return False
        standard_entries = 0
        for entry in sys.path:
            if entry in self._standard_path:
                standard_entries += 1
                if standard_entries == len(self._standard_path):
                    return True
            elif _holds_any(entry, closure.top_names):
                return False
        return False


class _Closure:
    """All that importing one module brings with it."""

    def __init__(self, name: str, imports: dict[str, list[str]], hidden: dict[str, Any]) -> None:
        self.modules: dict[str, Any] = {}
        self.visible: dict[str, Any] = {}
        """Those that Python's own start has loaded."""
        self.top_names: set[str] = set()
        self._seen: set[str] = set()
        self._add(name, imports, hidden)
        self.members = {name: module for name, module in self.modules.items() if "." in name}

    def _add(self, name: str, imports: dict[str, list[str]], hidden: dict[str, Any]) -> None:
        if not name or name in self._seen:
            return
        self._seen.add(name)
        self._add(name.rpartition(".")[0], imports, hidden)
        if name in hidden:
            for imported in imports.get(name, ()):
                self._add(imported, imports, hidden)
            self.modules[name] = hidden[name]
        if name in sys.modules:
            self.visible[name] = sys.modules[name]
        elif "." not in name:
            self.top_names.add(name)
        if name in hidden and "." in name:
            _PACKAGES[name] = hidden.get(name.rpartition(".")[0]) or sys.modules[name.rpartition(".")[0]]


def unseen(original: Any, shortcut: Any) -> Any:
    """A function of Python's import system that tries `shortcut` first, and adds nothing to a traceback."""

    def replacement(*arguments: Any, **keywords: Any) -> Any:
        result = None if keywords else shortcut(*arguments)
        if result is not None:
            return result
        try:
            return original(*arguments, **keywords)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise

    # Warnings, too, pass over the frames of that file.
    replacement.__code__ = replacement.__code__.replace(co_filename="<frozen importlib._bootstrap>")
    return replacement


def _attach(modules: dict[str, Any]) -> None:
    """Makes each an attribute of its package, as an import does."""
    for name, module in modules.items():
        if name in _PACKAGES:
            vars(_PACKAGES[name]).setdefault(name.rpartition(".")[2], module)


def _holds_any(folder: Any, names: set[str]) -> bool:
    """True also if that cannot be told."""
    present = _top_names_in(folder)
    return present is None or not names.isdisjoint(present)


def _top_names_in(folder: Any) -> list[str] | None:
    """Returns the names of its entries without their endings. None if it is there, and cannot be listed."""
    try:
        return [str(file).partition(".")[0] for file in os.listdir(folder or ".")]
    except FileNotFoundError:
        return []
    except (OSError, TypeError, ValueError):
        return None
