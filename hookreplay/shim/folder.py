"""Writing into a payload folder: the recordings, the journal and eviction.

A recording costs the same in a folder of any size. The queue file lists the recordings as of the last scan,
oldest last, and is used up from its end. The folder is scanned again only when the queue runs out, when
someone else has changed the folder, or when a writer died half-way.
"""

from __future__ import annotations

import os
import time
from _json import encode_basestring_ascii

from hookreplay.shim.names import is_hash_named, payload_uid

HIDDEN = ".hookreplay"
JOURNAL_VERSION = 1
_LINE_START = b'{"v":%d,"file":"' % JOURNAL_VERSION
_JOURNAL_BYTES_PER_FILE = 4096
_QUEUE_HEAD = b"1 %20d %20d %20d %20d\n"
_QUEUE_HEAD_SIZE = len(_QUEUE_HEAD % (0, 0, 0, 0))


def journal_line(file: str, facts: dict[str, str | float | None]) -> bytes:
    pairs = [
        f',"{key}":{encode_basestring_ascii(value) if isinstance(value, str) else value}'
        for key, value in facts.items()
        if value is not None and value != ""
    ]
    return _LINE_START + f'{file}"{"".join(pairs)}}}\n'.encode()


class Folder:
    """Every method but `create` and `tally` needs the caller to hold `lock`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.lock = f"{path}/{HIDDEN}/lock"
        self.journal = f"{path}/{HIDDEN}/journal.jsonl"
        self._queue = f"{path}/{HIDDEN}/queue"
        self._incoming = f"{path}/{HIDDEN}/incoming"

    def create(self) -> None:
        if not os.path.isdir(self.path):
            os.makedirs(self.path, 0o700, exist_ok=True)
            with open(f"{self.path}/.gitignore", "wb") as ignore:
                ignore.write(b"*\n")
        os.makedirs(f"{self.path}/{HIDDEN}", 0o700, exist_ok=True)

    def write(self, target: str, data: bytes) -> None:
        try:
            with open(self._incoming, "wb", opener=_private) as file:
                file.write(data)
            if os.geteuid() == 0:
                _keep_owner(self._incoming, target)
            # The kernel's own stamps are too coarse to order files by.
            now = time.time_ns()
            os.utime(self._incoming, ns=(now, now))
            os.rename(self._incoming, target)
        except OSError:
            _remove(self._incoming)
            raise

    def add(self, file: str, payload: bytes, line: bytes) -> int:
        """Returns the journal's size. The line goes first, so that a reader finds one for every file."""
        with open(self.journal, "a+b", opener=_private) as journal:
            size = journal.tell()
            cut_off = size and os.pread(journal.fileno(), 1, size - 1) != b"\n"
            journal.write(b"\n" + line if cut_off else line)
        self.write(f"{self.path}/{file}", payload)
        return size + len(line)

    def record(self, file: str, payload: bytes, line: bytes, keep: int) -> None:
        queue = _private(self._queue, os.O_RDWR | os.O_CREAT)
        try:
            count, stamp, evicted, oversize = _head(queue)
            os.pwrite(queue, _QUEUE_HEAD % (count, 0, evicted, oversize), 0)
            if stamp != os.stat(self.path).st_mtime_ns:
                count = self._scan(queue)
            count += not os.path.lexists(f"{self.path}/{file}")
            journal_size = self.add(file, payload, line)
            scanned = False
            while count > keep:
                oldest = _pop(queue)
                if oldest:
                    left, removed = self._evict(*oldest)
                    count, evicted = count - left, evicted + removed
                elif scanned:
                    break
                else:
                    count, scanned = self._scan(queue), True
            limit = max(count, 16) * _JOURNAL_BYTES_PER_FILE
            if journal_size > limit:
                self.compact(limit // 2)
            os.pwrite(queue, _QUEUE_HEAD % (count, os.stat(self.path).st_mtime_ns, evicted, oversize), 0)
        finally:
            os.close(queue)

    def count_oversize(self, payloads: int = 1) -> None:
        """Also has the next recording scan the folder, so that other writers can end with it."""
        queue = _private(self._queue, os.O_RDWR | os.O_CREAT)
        try:
            count, _, evicted, oversize = _head(queue)
            os.pwrite(queue, _QUEUE_HEAD % (count, 0, evicted, oversize + payloads), 0)
        finally:
            os.close(queue)

    def tally(self) -> tuple[int, int]:
        """How many recordings were evicted, and how many payloads were too large to store."""
        if not os.path.exists(self._queue):
            return 0, 0
        with open(self._queue, "rb") as queue:
            return _head(queue.fileno())[2:]

    def compact(self, limit: int) -> None:
        """Drops the lines of recordings that are gone and, past `limit` bytes, the oldest repeats."""
        present = set(map(os.fsencode, os.listdir(self.path)))
        with open(self.journal, "rb") as journal:
            lines = journal.readlines()
        kept, seen, size = [], set(), 0
        for line in reversed(lines):
            if line.startswith(_LINE_START):
                file = line[len(_LINE_START) :].partition(b'"')[0]
                if file not in present or (size > limit and file in seen):
                    continue
                seen.add(file)
            kept.append(line)
            size += len(line)
        self.write(self.journal, b"".join(reversed(kept)))

    def _scan(self, queue: int) -> int:
        with os.scandir(self.path) as entries:
            found = [
                (entry.stat().st_mtime_ns, os.fsencode(entry.name))
                for entry in entries
                if is_hash_named(entry.name) and entry.is_file(follow_symlinks=False)
            ]
        os.ftruncate(queue, _QUEUE_HEAD_SIZE)
        os.pwrite(queue, b"".join(b"\0%d %b" % pair for pair in sorted(found, reverse=True)), _QUEUE_HEAD_SIZE)
        return len(found)

    def _evict(self, written: bytes, name: str) -> tuple[bool, bool]:
        """Whether the file has stopped counting towards the cap, and whether it was removed."""
        path = f"{self.path}/{name}"
        try:
            if not is_hash_named(name) or "/" in name or b"%d" % os.lstat(path).st_mtime_ns != written:
                return False, False
            with open(path, "rb") as file:
                # A user's file can have a name of the same shape, such as 202612251200-notes.json.
                is_recording = payload_uid(file.read()) == name[:12]
        except OSError:
            return True, False
        if is_recording:
            os.unlink(path)
        return True, is_recording


def _keep_owner(new: str, old: str) -> None:
    """A journal that root rewrote must stay open to its user's recorder."""
    try:
        status = os.stat(old)
        os.chown(new, status.st_uid, status.st_gid)
    except OSError:
        pass


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass


def _head(queue: int) -> tuple[int, int, int, int]:
    try:
        version, count, stamp, evicted, oversize = map(int, os.pread(queue, _QUEUE_HEAD_SIZE, 0).split())
    except ValueError:
        return 0, 0, 0, 0
    return (count, stamp, evicted, oversize) if version == 1 else (0, 0, 0, 0)


def _pop(queue: int) -> tuple[bytes, str] | None:
    size = os.fstat(queue).st_size
    tail = os.pread(queue, 512, max(size - 512, _QUEUE_HEAD_SIZE))
    _, found, entry = tail.rpartition(b"\0")
    if not found:
        return None
    os.ftruncate(queue, size - len(entry) - 1)
    written, _, name = entry.partition(b" ")
    return written, os.fsdecode(name)
