"""A pattern as a tree of the few kinds of part that matter for writing a text."""

import re
import string
from dataclasses import dataclass
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

# The characters that a set is filled from, the most ordinary first.
_ORDINARY = "a1A" + string.ascii_lowercase + string.digits + string.ascii_uppercase + " /-_." + string.punctuation
_ALPHABET = "".join(dict.fromkeys(_ORDINARY + "\t\n"))
# A set that lists at most this many characters, like the shell's separators, is a choice among them.
_SMALL_SET = 16
# A range as short as [4-7] names its members, while [a-f] and [0-9] mean a kind of character.
_SMALL_RANGE = 4
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}


@dataclass(eq=False)
class Text:
    """Characters that stand for themselves: a word, or one mark."""

    text: str


@dataclass(eq=False)
class AnyOf:
    """One character of a set. `listed` has those that each deserve a sample, such as the marks of `[\\s;&|]`."""

    characters: str
    listed: str = ""


@dataclass(eq=False)
class Series:
    """Parts in a row. `group` is its number, if it captures."""

    parts: list["Node"]
    group: int | None = None


@dataclass(eq=False)
class Choice:
    branches: list["Node"]


@dataclass(eq=False)
class Repeat:
    body: "Node"
    least: int
    most: int | None


@dataclass(eq=False)
class Look:
    """A look-ahead or a look-behind."""

    body: "Node"
    is_negative: bool


@dataclass(eq=False)
class Anchor:
    """The start, the end or a word's boundary."""

    name: str


@dataclass(eq=False)
class Reference:
    group: int


Node = Text | AnyOf | Series | Choice | Repeat | Look | Anchor | Reference


def parse(source: str, flags: int) -> Node:
    return _series(_parser.parse(source, flags))


def unrolled_size(node: Node) -> int:
    """How many parts it has once each counted repeat is written out, which is what compiling does."""
    match node:
        case Series(children) | Choice(children):
            return 1 + sum(map(unrolled_size, children))
        case Repeat(body, least, most):
            # One more copy serves the optional turns, so even a plus doubles its body.
            copies = least if least == most else least + 1
            return max(copies, 1) * unrolled_size(body)
        case Look(body):
            return unrolled_size(body)
    return 1


def _series(items: Any, group: int | None = None) -> Node:
    parts: list[Node] = []
    for operation, argument in items:
        part = _node(operation.name, argument)
        last = parts[-1] if parts else None
        if isinstance(part, Text) and isinstance(last, Text) and (last.text[-1] + part.text).isalnum():
            last.text += part.text
        else:
            parts.append(part)
    if len(parts) == 1 and group is None and not isinstance(parts[0], Text):
        return parts[0]
    return Series(parts, group)


def _node(operation: str, argument: Any) -> Node:
    match operation:
        case "LITERAL":
            return Text(chr(argument))
        case "NOT_LITERAL":
            return AnyOf(_ALPHABET.replace(chr(argument), ""))
        case "ANY":
            return AnyOf(_ALPHABET.replace("\n", ""))
        case "IN":
            return AnyOf(*_members(tuple(argument)))
        case "BRANCH":
            return Choice([_series(branch) for branch in argument[1]])
        case "SUBPATTERN":
            return _series(argument[3], group=argument[0])
        case "ATOMIC_GROUP":
            return _series(argument)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, body = argument
            return Repeat(_series(body), least, None if most == _parser.MAXREPEAT else most)
        case "ASSERT" | "ASSERT_NOT":
            return Look(_series(argument[1]), is_negative=operation == "ASSERT_NOT")
        case "AT":
            return Anchor(argument.name)
        case "GROUPREF":
            return Reference(argument)
        case "GROUPREF_EXISTS":
            return Choice([_series(argument[1]), _series(argument[2] or [])])
    return Series([])


@lru_cache(maxsize=1024)
def _members(items: tuple[Any, ...]) -> tuple[str, str]:
    """The characters of a set, and those of them that it lists one by one."""
    source, listed, range_starts = "", "", ""
    for operation, argument in items:
        if operation.name == "NEGATE":
            source += "^"
        elif operation.name == "CATEGORY":
            source += _CATEGORIES[argument.name.removeprefix("CATEGORY_")]
        elif operation.name == "RANGE":
            low, high = argument
            source += rf"\U{low:08x}-\U{high:08x}"
            range_starts += chr(low)
            if high - low < _SMALL_RANGE:
                listed += "".join(map(chr, range(low, high + 1)))
        else:
            source += rf"\U{argument:08x}"
            listed += chr(argument)
    characters = "".join(re.findall(f"[{source}]", _ALPHABET + listed)) or range_starts or "é"
    characters = "".join(dict.fromkeys(characters))
    if source.startswith("^") or len(listed) > _SMALL_SET:
        return characters, ""
    if set(characters) == set(listed):
        return listed, listed
    return characters, "".join(dict.fromkeys(characters[0] + listed))
