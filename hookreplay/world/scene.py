"""Moving an event into a world: its payload's paths, its folder and its transcript."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import xxhash

from hookreplay.plan.plan import Step
from hookreplay.shim.names import safe_name
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import PathMap, is_within
from hookreplay.world.stage import Stage
from hookreplay.world.transcripts import Transcripts

# As a prefix, `/` would be found in every path.
_ROOT_AS_CWD = re.compile(r'("cwd"\s*:\s*")\\?/(?=")')


@dataclass(frozen=True)
class Scene:
    payload: bytes
    cwd: str
    transcript: str


def set_scene(stage: Stage, step: Step, root: str, transcripts: Transcripts) -> Scene:
    project, event = stage.project_in(root), step.event
    pairs = {old: f"{root}/{place}" if place else project for old, place in _places(stage, step).items()}
    cwd = _path_map(tuple(pairs.items()), False)(event.cwd) if event.cwd != "/" else pairs["/"]
    if not _is_folder_in(cwd, root) and not (is_within(cwd, project) and os.path.isdir(cwd)):
        cwd = project
    transcript = ""
    if event.transcript_path:
        extent = stage.transcripts.extent(event, step.delivery)
        transcript = pairs[event.transcript_path] = transcripts.show(event.transcript_path, extent)
    text = _path_map(tuple(pairs.items()), True)(stage.plan.corpus.payload(event).decode(errors="surrogateescape"))
    text = _in_real_home(root, project, os.path.expanduser("~")).sub(lambda found: f"{found[1]}{root}/home", text)
    if event.cwd == "/":
        text = _ROOT_AS_CWD.sub(lambda found: found[1] + cwd, text)
    return Scene(text.encode(errors="surrogateescape"), cwd, transcript)


def scene_notices(stage: Stage, step: Step) -> Iterator[Notice]:
    if _places(stage, step).get(step.event.cwd, "").startswith("elsewhere/"):
        yield notice("other-cwd", step.event.cwd)
    if lacking := stage.transcripts.extent(step.event, step.delivery).notice:
        yield lacking
    yield from (notice(mark) for mark in ("rebuilt", "redacted") if mark in step.event.marks)


def _places(stage: Stage, step: Step) -> dict[str, str]:
    """Recorded folders and their places in the world; the project's is empty."""
    real = [str(stage.project.real)] if stage.project.is_copied else []
    places = dict.fromkeys(filter(None, (*real, step.root)), "") | stage.mapped
    cwd = step.event.cwd
    is_placed = cwd in places or any(is_within(os.path.normpath(cwd), each) for each in places)
    if cwd.startswith("/") and not is_placed:
        digest = xxhash.xxh32_hexdigest(cwd.encode(errors="replace"))
        places[cwd] = f"elsewhere/{digest}/{safe_name(os.path.basename(cwd.rstrip('/')))}"
    return places


def _is_folder_in(path: str, root: str) -> bool:
    """It was there at the event, so it is made if the project no longer has it."""
    with suppress(OSError, ValueError):
        if is_within(os.path.normpath(path), root):
            if not os.path.isdir(path):
                os.makedirs(path)
            return True
    return False


@lru_cache(maxsize=256)
def _in_real_home(root: str, project: str, home: str) -> re.Pattern[str]:
    """A formatter would rewrite the file that such a field names."""
    moved, real = f"{re.escape(root)}|{re.escape(project)}", re.escape(home.rstrip("/")) or "(?!)"
    return re.compile(rf'("(?:file_path|filePath|notebook_path|path)"\s*:\s*")(?!(?:{moved})[/"]){real}(?=[/"])')


@lru_cache(maxsize=256)
def _path_map(pairs: tuple[tuple[str, str], ...], for_json: bool) -> PathMap:
    return PathMap.for_json(dict(pairs)) if for_json else PathMap(dict(pairs))
