"""What a run reports besides its output: its findings file, and its rows in the metrics log."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from hookreplay.support import jsonvalue, limits
from hookreplay.support.jsonvalue import Object, text_at

_EMPTY = b"[]"
_CRASHES = ("crashed", "timed_out")


class Channels:
    """For one side's turn in a world."""

    def __init__(self) -> None:
        self._untouched: set[str] = set()
        self._log_sizes: dict[str, int] = {}

    def prepare(self, findings_file: str, metrics_dir: str) -> None:
        if findings_file not in self._untouched:
            os.makedirs(os.path.dirname(findings_file), exist_ok=True)
            with suppress(OSError):
                os.unlink(findings_file)
            with suppress(FileExistsError), open(findings_file, "xb") as file:
                file.write(_EMPTY)
        if metrics_dir not in self._log_sizes:
            os.makedirs(metrics_dir, exist_ok=True)
            self._log_sizes[metrics_dir] = _size(f"{metrics_dir}/runs.jsonl")

    def collect(self, findings_file: str, metrics_dir: str) -> tuple[tuple[Any, ...] | None, str]:
        """The findings, or None if they cannot be read; and a crash that the metrics show."""
        data = _read(findings_file, 0)
        (self._untouched.add if data == _EMPTY else self._untouched.discard)(findings_file)
        listed = [] if data == _EMPTY else jsonvalue.parse_structure((data or b"").decode("utf-8-sig", "replace"))
        rows = self._new_rows(metrics_dir)
        outcomes = (text_at(row, "outcome") for row in rows or ())
        crash = next((f"its metrics row says {each}" for each in outcomes if each in _CRASHES), "")
        if not isinstance(listed, list) or rows is None:
            return None, crash
        return (*listed, *_unlisted(rows, listed)), crash

    def _new_rows(self, metrics_dir: str) -> list[Object] | None:
        log = f"{metrics_dir}/runs.jsonl"
        before, size = self._log_sizes[metrics_dir], _size(log)
        self._log_sizes[metrics_dir] = size
        if size == before or not size:
            return []
        data = _read(log, before if size > before else 0)
        if data is None:
            return None
        lines = data.decode("utf-8-sig", "replace").split("\n")
        return list(filter(None, map(jsonvalue.parse_object, lines)))


def _unlisted(rows: Sequence[Object], listed: Sequence[Any]) -> list[Any]:
    """A runner that logs the ids of the findings in our file has not found them twice."""
    logged = [each for row in rows if isinstance(row.get("rule_ids"), list) for each in row["rule_ids"]]
    covered = Counter(jsonvalue.canonical(text_at(each, "rule_id", "id", "rule") or each) for each in listed)
    extra = []
    for each in logged:
        covered[jsonvalue.canonical(each)] -= 1
        if covered[jsonvalue.canonical(each)] < 0:
            extra.append(each)
    return extra


def _size(path: str) -> int:
    return os.path.getsize(path) if os.access(path, os.F_OK) else 0


def _read(path: str, start: int) -> bytes | None:
    with suppress(OSError):
        # A hook may have put a named pipe there.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            size = os.fstat(descriptor).st_size - start
            return os.pread(descriptor, size, start) if size <= limits.OUTPUT_BYTES else None
        finally:
            os.close(descriptor)
    return None
