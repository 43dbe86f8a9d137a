"""The files that a side created, changed or removed in its world."""

import filecmp
import hashlib
import os
import re
import stat
from collections.abc import Callable

from hookreplay.support import limits
from hookreplay.world.layout import FOLDER
from hookreplay.world.world import World

# Our own files, bytecode, and what git rewrites when it is only asked to look.
_UNCOUNTED = re.compile(
    r"^(?:run|metrics|transcripts)/|/__pycache__/|\.pyc$|\.git/(?:.*/)?(?:index$|objects/|logs/|sharedindex\.)"
)
_UNREAD = ""


def written(world: World, stable: Callable[[str], str], contents: bool) -> dict[str, str | None]:
    """By path: its contents if they are wanted, or None if it was removed."""
    found: dict[str, str | None] = {}
    for place, mode in sorted(world.changes().items()):
        path, node = f"{world.root}/{place}", world.layout.get(place)
        if _UNCOUNTED.search(place) or stat.S_ISDIR(mode) or (not mode and (node or FOLDER).kind == "folder"):
            continue
        if stat.S_ISREG(mode):
            os.chmod(path, mode | stat.S_IRUSR)
            was_file = node and node.kind == "file" and node.mode == stat.S_IMODE(mode)
            if node and was_file and os.path.exists(node.source) and filecmp.cmp(node.source, path, shallow=False):
                continue
        found[stable(path)] = None if not mode else stable(_contents(path, mode)) if contents else _UNREAD
    return found


def _contents(path: str, mode: int) -> str:
    if not stat.S_ISREG(mode):
        return f"<link to {os.readlink(path)}>" if stat.S_ISLNK(mode) else "<special file>"
    with open(path, "rb") as file:
        data = file.read(limits.COMPARED_FILE_BYTES + 1)
        if len(data) <= limits.COMPARED_FILE_BYTES and b"\0" not in data:
            return data.decode(errors="surrogateescape")
        file.seek(0)
        return f"<sha256 {hashlib.file_digest(file, 'sha256').hexdigest()}>"
