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
    """Sets up the findings file and the metrics log before each run of a side's turn, and reads them after it."""

    def __init__(self) -> None:
        # Findings files that the last run left empty, and that need not be written again.
        self._untouched: set[str] = set()
        # By metrics folder: how much of its log earlier runs wrote.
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

    def collect(
        self, findings_file: str, metrics_dir: str, may_have_written: bool
    ) -> tuple[tuple[Any, ...] | None, str]:
        """The findings, or None if they cannot be read; and a crash that the metrics show."""
        if not may_have_written and findings_file in self._untouched:
            return (), ""
        data = _read_channel(findings_file, 0)
        listed: Object | list[Any] | None = []
        if data == _EMPTY:
            self._untouched.add(findings_file)
        else:
            self._untouched.discard(findings_file)
            listed = jsonvalue.parse_structure((data or b"").decode("utf-8-sig", "replace"))
        rows = self._new_rows(metrics_dir)
        if rows is None:
            return None, ""
        crash = _logged_crash(rows)
        if not isinstance(listed, list):
            return None, crash
        return (*listed, *_unlisted(rows, listed)), crash

    def _new_rows(self, metrics_dir: str) -> list[Object] | None:
        """The rows logged since the last look, or None if they cannot be read."""
        log = f"{metrics_dir}/runs.jsonl"
        start = self._log_sizes[metrics_dir]
        size = _size(log)
        self._log_sizes[metrics_dir] = size
        if size == start or not size:
            return []
        if size < start:
            # The log was begun afresh, so all of it is new.
            start = 0
        data = _read_channel(log, start)
        if data is None:
            return None
        rows = []
        for line in data.decode("utf-8-sig", "replace").split("\n"):
            row = jsonvalue.parse_object(line)
            if row:
                rows.append(row)
        return rows


def _logged_crash(rows: Sequence[Object]) -> str:
    for row in rows:
        outcome = text_at(row, "outcome")
        if outcome in _CRASHES:
            return f"its metrics row says {outcome}"
    return ""


def _unlisted(rows: Sequence[Object], listed: Sequence[Any]) -> list[Any]:
    """A runner that logs the ids of the findings in our file has not found them twice."""
    unmatched = Counter[str]()
    for finding in listed:
        rule_id = text_at(finding, "rule_id", "id", "rule") or finding
        unmatched[jsonvalue.canonical(rule_id)] += 1
    extra = []
    for rule_id in _logged_ids(rows):
        key = jsonvalue.canonical(rule_id)
        if unmatched[key]:
            unmatched[key] -= 1
        else:
            extra.append(rule_id)
    return extra


def _logged_ids(rows: Sequence[Object]) -> list[Any]:
    rule_ids = []
    for row in rows:
        if isinstance(row.get("rule_ids"), list):
            rule_ids += row["rule_ids"]
    return rule_ids


def _size(path: str) -> int:
    if not os.access(path, os.F_OK):
        return 0
    return os.path.getsize(path)


def _read_channel(path: str, start: int) -> bytes | None:
    """The file from `start` on. None if that cannot be read, or is over the output limit."""
    with suppress(OSError):
        # A hook may have put a named pipe there.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            size = os.fstat(descriptor).st_size - start
            if size <= limits.OUTPUT_BYTES:
                return os.pread(descriptor, size, start)
        finally:
            os.close(descriptor)
    return None
