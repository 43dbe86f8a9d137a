"""The cause of a row's status: its differences, less what only echoes its payload or its moment."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

import xxhash

from hookreplay.compare.model import Difference
from hookreplay.compare.placeholders import NUMBER_LIKE, UUID, same_text
from hookreplay.support import jsonvalue
from hookreplay.support.jsonvalue import Object

_ANY_NUMBER = re.compile(rf"<noise:\w+>|{UUID}|\b(?=[a-f]*\d)[0-9a-f]{{8,}}\b|{NUMBER_LIKE}")
_NAMES_A_KIND = ("hook_event_name", "permission_mode")
_LONGEST = 20_000
BLIND = ("not-in-baseline", "unstable", "leak")
"""Behind these obstacles the differences are unknown, or chance."""


class Causes:
    """For one event."""

    def __init__(self, payload: Object, root: str) -> None:
        given = jsonvalue.strings([value for key, value in payload.items() if key not in _NAMES_A_KIND])
        texts = {text for text in given if len(text) < _LONGEST}
        texts |= {text.replace(root, "<project>") for text in texts if root and root in text}
        texts |= {text.rpartition("/")[2] for text in texts if text.startswith("/")}
        texts |= {jsonvalue.canonical(text)[1:-1] for text in texts}
        self._echoes = sorted((text for text in texts if len(text) > 1), key=lambda text: (-len(text), text))[:200]

    def id(self, obstacle: tuple[str, str] | None, differences: Sequence[Difference]) -> str:
        """An obstacle counts with the differences behind it, so that accepting it hides no later one."""
        blocked = (obstacle[0], self._general(obstacle[1])) if obstacle else ()
        shown = () if obstacle and obstacle[0] in BLIND else differences
        return cause_id(*blocked, *sorted({self._described(each) for each in shown}))

    def _described(self, difference: Difference) -> str:
        old, new = difference.fleet, difference.dispatcher
        if difference.field == "files":
            changes = self._changed_words(old, new) if difference.change == "altered" else []
            values: Any = sorted(set(map(tuple, changes)))
        elif difference.change != "altered":
            values = [self._general(_as_text(each)) for each in (old, new)]
        elif isinstance(old, str) and isinstance(new, str):
            values = self._changed_words(old, new)
        else:
            values = [self._without_echoes(_as_text(each)) for each in (old, new)]
        path = self._general(difference.path or "")
        return jsonvalue.canonical([difference.field, path, difference.hook, difference.change, values])

    def _changed_words(self, old: str, new: str) -> list[list[str]]:
        before, after = (self._without_echoes(text[:_LONGEST]).split() for text in (old, new))
        shapes = [[_ANY_NUMBER.sub("0", word) for word in words] for words in (before, after)]
        changed = []
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, shapes[0], shapes[1]).get_opcodes():
            if kind == "equal":
                pairs = zip(before[start:end], after[new_start:new_end], strict=True)
                changed += [list(map(_short_numbers, pair)) for pair in pairs if not same_text(*pair)]
            else:
                changed.append([" ".join(shapes[0][start:end]), " ".join(shapes[1][new_start:new_end])])
        return changed

    def _general(self, text: str) -> str:
        return _ANY_NUMBER.sub("0", self._without_echoes(text[:_LONGEST]))

    def _without_echoes(self, text: str) -> str:
        for echo in self._echoes:
            if echo in text:
                text = (
                    re.sub(rf"(?<!\w){re.escape(echo)}(?!\w)", "·", text) if len(echo) < 12 else text.replace(echo, "·")
                )
        return text


def cause_id(*parts: str) -> str:
    return xxhash.xxh32_hexdigest(ascii(parts).encode())


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else jsonvalue.canonical(value)


def _short_numbers(word: str) -> str:
    """A limit that went from 5 to 6 is one cause, and from 5 to 7 another. A time or an id is neither."""
    return _ANY_NUMBER.sub(lambda found: found[0] if re.fullmatch(r"\d{1,9}(\.\d\d?)?", found[0]) else "0", word)
