"""Work that one run shows to be needed, done once for all later runs: imports, and compiling code and patterns."""

from __future__ import annotations

import _warnings
import marshal
import mmap
import os
import sys
from _frozen_importlib_external import SourceFileLoader

from .hidden_modules import HiddenModules, unseen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOTE_BYTES = 1 << 20
# Python forgets patterns once it has 512, so this leaves room for those that a hook makes from its payload.
_MOST_PATTERNS = 400
_EVERY_WARNING_RAISES = ("error", None, Warning, None, 0)


class Preloader:
    """Only names and texts come back from a run. What is made of them depends on nothing else."""

    def __init__(self) -> None:
        self.hidden = HiddenModules()
        self._note = mmap.mmap(-1, _NOTE_BYTES)
        self._code: dict[tuple[str, bytes], Any] = {}
        self._compiled_in_run: list[str] = []
        self._last_note = None
        SourceFileLoader.source_to_code = unseen(SourceFileLoader.source_to_code, self._known_code)  # type: ignore[method-assign]

    def leave_note(self) -> None:
        """In a fork, as it ends."""
        try:
            patterns = [(key[1], int(key[2])) for key in getattr(sys.modules.get("re"), "_cache", ())]
            note = marshal.dumps((sorted(sys.modules), self._compiled_in_run, patterns))
            self._note[: len(note)] = note
        except Exception:
            # The hook has changed what we look at. Later runs are then just not quicker.
            return

    def follow_note(self, first_imports: list[str]) -> None:
        """`first_imports` are the modules that the script imports before it does anything else."""
        try:
            note = marshal.loads(self._note)
        except (ValueError, EOFError, TypeError):
            return
        if note != self._last_note:
            self._last_note = note
            modules, files, patterns = note
            self.hidden.load(modules, meanwhile=lambda: self._compile(files, patterns))
            self.hidden.show_ahead(first_imports)

    def _compile(self, files: list[str], patterns: list[tuple[Any, int]]) -> None:
        """What warns or fails is left to each run, which must show that."""
        filters: Any = _warnings.filters
        filters.insert(0, _EVERY_WARNING_RAISES)
        for path in files:
            try:
                if os.path.isfile(path):
                    with open(path, "rb") as file:
                        source = file.read()
                    self._code[path, source] = compile(source, path, "exec", dont_inherit=True)
            except Exception:
                continue
        regexes: Any = sys.modules.get("re")
        for pattern, flags in patterns:
            try:
                if len(regexes._cache) < _MOST_PATTERNS and not flags & regexes.LOCALE:
                    regexes.compile(pattern, flags)
            except Exception:
                continue
        filters.remove(_EVERY_WARNING_RAISES)

    def _known_code(self, _: object, source: Any = None, path: Any = None, *others: object) -> Any:
        if others or type(source) is not bytes or type(path) is not str:
            return None
        code = self._code.get((path, source))
        if code is None:
            self._compiled_in_run.append(path)
        return code
