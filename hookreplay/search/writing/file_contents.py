"""The ways to make a file that hooks miss: from the keys, strings and numbers near the lines that name it."""

import posixpath
import random
import re
from collections.abc import Collection, Iterator, Sequence

from hookreplay.corpus.surroundings import EXISTS, IS_A_FOLDER, IS_OLD, Surrounding
from hookreplay.search.patterns.compiled import read_pattern
from hookreplay.search.study import Study
from hookreplay.search.writing import records
from hookreplay.search.writing.uses import Uses
from hookreplay.search.writing.variables import IN_A_SHELL
from hookreplay.world.made_up import files
from hookreplay.world.made_up.variables import is_inert, may_set

_ASKS_FOR_A_FOLDER = re.compile(r"-d\s|is_?dir|isDirectory|listdir|iterdir|readdir|\bcd\s")
# As in `/plan-*.md`, `glob("*.json")` and `.endsWith(".md")`.
_PICKS_FILES = re.compile(r"""[/"']([\w.-]*\*[\w*-]*\.\w+)|ends[wW]ith\(["'](\.\w+)""")
_LINES_AFTER_A_LISTING = 3
# As in `${id}`, `{id}` and `$id`.
_INTERPOLATION = r"(?:\$?\{[^}\n]*\}|\$\w+)"
_MOST_ASSIGNED = 8
_MOST_TEXTS = 30
_LONGEST_TEXT = 60
_RANDOM_MIXES = 16
# Enough to show how many lines of a file a hook passes on.
_LINES_OF_A_LONG_FILE = 250


def spelling_of(name: str, uses: Uses) -> str:
    """Returns a file's name as the code spells it, such as `usage-${id}.json`, or else its longest piece."""
    pieces = posixpath.basename(name).split(files.SESSION)
    if "*" in name and not uses.places(pieces[0]):
        return posixpath.splitext(name)[1] or name
    found = re.search(_INTERPOLATION.join(map(re.escape, pieces)), "\n".join(uses.lines))
    if found and any(pieces):
        return found[0]
    return max(pieces, key=len) or name


def files_sought_in(folder: str, uses: Uses) -> list[str]:
    """Returns a name such as `plans/*.md` for each kind of file that the code picks from a folder which it lists."""
    places = uses.places(posixpath.basename(folder)) if folder else []
    lines = [line for place in places for line in uses.lines[place : place + _LINES_AFTER_A_LISTING]]
    patterns = [wildcard or f"*{ending}" for wildcard, ending in _PICKS_FILES.findall("\n".join(lines))]
    return [f"{folder}/{pattern}" for pattern in dict.fromkeys(patterns)]


def ways_to_make(name: str, study: Study, uses: Uses, missed: Collection[str]) -> list[Surrounding]:
    """Returns the fullest way first, since that takes a hook furthest. `missed` are all the names that were missed."""
    places = uses.places(spelling_of(name, uses))
    suffix = posixpath.splitext(name)[1]
    is_used_as_folder = not suffix and any(_ASKS_FOR_A_FOLDER.search(uses.lines[place]) for place in places)
    if is_used_as_folder or any(other.startswith(f"{name}/") for other in missed):
        ways = [Surrounding("file", name, IS_A_FOLDER)]
    else:
        nearest = sorted(range(len(uses.lines)), key=lambda index: _distance(index, places))
        lines = [uses.lines[index] for index in nearest]
        if files.is_sourced(posixpath.basename(name), study.code):
            texts = list(_assignments(uses, lines))
        elif posixpath.basename(name) == files.NPM_MANIFEST:
            texts = [files.idle_scripts(study.code), "{}\n"]
        elif suffix in records.SUFFIXES:
            texts = list(records.texts_for(suffix, uses, lines))
        else:
            texts = list(_texts(name, study, uses, lines))
        ways = [Surrounding("file", name, EXISTS, text) for text in dict.fromkeys(texts)]
    hooks_files = tuple(name for texts in study.texts_by_role.values() for name in texts)
    ways = [way for way in ways if files.may_make(way, study.code, hooks_files)]
    if ways and ways[0].state == EXISTS:
        ways.insert(1, Surrounding("file", name, IS_OLD, ways[0].text))
    return ways


def _distance(index: int, places: Sequence[int]) -> int:
    """What is done with a file mostly comes after its name."""
    return min((index - place if index >= place else 4 * (place - index) for place in places), default=0)


def _assignments(uses: Uses, lines: Sequence[str]) -> Iterator[str]:
    names = [name for name in dict.fromkeys(IN_A_SHELL.findall("\n".join(lines))) if may_set(name, "")]
    yield ""
    for name in names[:_MOST_ASSIGNED]:
        yield from (f"{name}={value}\n" for value in [*uses.values(name)[:3], "1"])


def _texts(name: str, study: Study, uses: Uses, lines: Sequence[str]) -> Iterator[str]:
    """Yields all the texts together, then each alone, then some at random."""
    ranks = {line.strip(): rank for rank, line in reversed(list(enumerate(lines)))}
    leads = [lead for lead in study.leads if lead.source_line in ranks and lead.clue.kind in ("pattern", "literal")]
    leads.sort(key=lambda lead: (lead.clue.kind != "pattern", ranks[lead.source_line] / lead.weight))
    found = []
    for lead in leads[: 2 * _MOST_TEXTS]:
        pattern = read_pattern(lead.clue) if lead.clue.kind == "pattern" else None
        found += list(pattern.samples())[:4] if pattern else [lead.clue.text]
    # The values that the file is held against go in the middle, where the cut to the most texts spares them.
    middle = _MOST_TEXTS // 2
    found = [*found[:middle], *uses.values(spelling_of(name, uses)), *found[middle:]]
    texts = [text for text in dict.fromkeys(map(str.strip, found)) if 0 < len(text) <= _LONGEST_TEXT]
    if not name.endswith(files.DATA_SUFFIXES):
        texts = list(filter(is_inert, texts))
    texts = [f"{text}\n" for text in texts[:_MOST_TEXTS]]
    yield "".join(texts) or "example\n"
    yield ""
    yield "".join(f"line{number}\n" for number in range(1, _LINES_OF_A_LONG_FILE))
    yield from texts
    chance = random.Random(0)
    for _ in range(_RANDOM_MIXES):
        yield "".join(chance.sample(texts, min(len(texts), chance.randint(2, 6))))
