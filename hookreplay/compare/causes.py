"""The cause of a row's status: its differences, less what only echoes its payload or its moment.

A cause's id is the id of its group, which users store in their acceptances. A change to anything that is hashed here,
the limits included, would void those.
"""

import difflib
import re
from collections.abc import Sequence
from typing import Any

import xxhash

from hookreplay.compare.model import Difference
from hookreplay.compare.placeholders import NUMBER_LIKE, UUID, same_text
from hookreplay.support import jsonvalue
from hookreplay.support.jsonvalue import Object

BLIND = ("not-in-baseline", "unstable", "leak")
"""Behind these obstacles the differences are unknown, or chance."""

# Placeholders, UUIDs, hashes, times and plain numbers.
_ANY_NUMBER = re.compile(rf"<noise:\w+>|{UUID}|\b(?=[a-f]*\d)[0-9a-f]{{8,}}\b|{NUMBER_LIKE}")
# A number that a person could have chosen. Timestamps have ten digits or more.
_CHOSEN_NUMBER = re.compile(r"\d{1,9}(\.\d\d?)?")
# Their values are shared by many events, so a hook that prints one is not echoing this event.
_KEYS_THAT_NAME_A_KIND = ("hook_event_name", "permission_mode")
# Diffing words takes quadratic time, and each echo costs one search of every text.
_LONGEST_TEXT = 20_000
_MOST_ECHOES = 200
# A shorter echo, such as `ls`, could be part of another word by chance.
_SHORTEST_ECHO_WITHIN_A_WORD = 12
_ECHO_MARK = "·"


class Causes:
    """Gives ids to the causes found at one event, so that the same fault at another event gets the same id."""

    def __init__(self, payload: Object, root: str) -> None:
        self._echoes = _possible_echoes(payload, root)

    def id(self, obstacle: tuple[str, str] | None, differences: Sequence[Difference]) -> str:
        """An obstacle counts with the differences behind it, so that accepting it hides no later one."""
        parts = []
        if obstacle:
            code, reason = obstacle
            parts = [code, self._generalised(reason)]
            if code in BLIND:
                return cause_id(*parts)
        descriptions = set(map(self._described, differences))
        return cause_id(*parts, *sorted(descriptions))

    def _described(self, difference: Difference) -> str:
        path = self._generalised(difference.path or "")
        essence = self._essence(difference)
        return jsonvalue.canonical([difference.field, path, difference.hook, difference.change, essence])

    def _essence(self, difference: Difference) -> Sequence[object]:
        """The part of the two sides' values that tells this cause from another."""
        old, new = difference.fleet, difference.dispatcher
        if difference.field == "files":
            if difference.change != "altered":
                return []
            # A log repeats the same change once for each event of the conversation.
            return sorted(set(self._changed_words(old, new)))
        if difference.change != "altered":
            return [self._generalised(_as_text(old)), self._generalised(_as_text(new))]
        if isinstance(old, str) and isinstance(new, str):
            return self._changed_words(old, new)
        return [self._without_echoes(_as_text(old)), self._without_echoes(_as_text(new))]

    def _changed_words(self, old: str, new: str) -> list[tuple[str, str]]:
        """Each run of words that changed, before and after."""
        old_words = self._without_echoes(old[:_LONGEST_TEXT]).split()
        new_words = self._without_echoes(new[:_LONGEST_TEXT]).split()
        old_shapes = list(map(_without_numbers, old_words))
        new_shapes = list(map(_without_numbers, new_words))
        matcher = difflib.SequenceMatcher(None, old_shapes, new_shapes)
        changes = []
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if kind == "equal":
                changes += _changed_numbers(old_words[old_start:old_end], new_words[new_start:new_end])
            else:
                before = " ".join(old_shapes[old_start:old_end])
                after = " ".join(new_shapes[new_start:new_end])
                changes.append((before, after))
        return changes

    def _generalised(self, text: str) -> str:
        return _without_numbers(self._without_echoes(text[:_LONGEST_TEXT]))

    def _without_echoes(self, text: str) -> str:
        for echo in self._echoes:
            if echo not in text:
                continue
            if len(echo) < _SHORTEST_ECHO_WITHIN_A_WORD:
                text = re.sub(rf"(?<!\w){re.escape(echo)}(?!\w)", _ECHO_MARK, text)
            else:
                text = text.replace(echo, _ECHO_MARK)
        return text


def cause_id(*parts: str) -> str:
    return xxhash.xxh32_hexdigest(ascii(parts).encode())


def _possible_echoes(payload: Object, root: str) -> list[str]:
    """The payload's texts as a hook might print them. The longest come first, since they contain the others."""
    echoes: set[str] = set()
    for key, value in payload.items():
        if key in _KEYS_THAT_NAME_A_KIND:
            continue
        for text in jsonvalue.strings(value):
            if len(text) < _LONGEST_TEXT:
                echoes.update(_spellings(text, root))
    telling = [echo for echo in echoes if len(echo) > 1]
    telling.sort(key=lambda echo: (-len(echo), echo))
    return telling[:_MOST_ECHOES]


def _spellings(text: str, root: str) -> set[str]:
    """The text itself, with the project's stable name, as a file name alone, and all of those escaped for JSON."""
    spellings = {text}
    if root and root in text:
        spellings.add(text.replace(root, "<project>"))
    for spelling in list(spellings):
        if spelling.startswith("/"):
            spellings.add(spelling.rpartition("/")[2])
    for spelling in list(spellings):
        quoted = jsonvalue.canonical(spelling)
        spellings.add(quoted[1:-1])
    return spellings


def _changed_numbers(old_words: Sequence[str], new_words: Sequence[str]) -> list[tuple[str, str]]:
    """For words that are alike but for their numbers."""
    changes = []
    for old_word, new_word in zip(old_words, new_words, strict=True):
        if not same_text(old_word, new_word):
            changes.append((_ANY_NUMBER.sub(_kept_if_chosen, old_word), _ANY_NUMBER.sub(_kept_if_chosen, new_word)))
    return changes


def _kept_if_chosen(number: re.Match[str]) -> str:
    """A limit that went from 5 to 6 is one cause, and from 5 to 7 another. A time or an id is neither."""
    if _CHOSEN_NUMBER.fullmatch(number[0]):
        return number[0]
    return "0"


def _without_numbers(text: str) -> str:
    return _ANY_NUMBER.sub("0", text)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return jsonvalue.canonical(value)
