"""What a hook's source shows about the events that it reacts to."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["literal", "pattern", "number", "example"]
Dialect = Literal["", "python", "javascript", "pcre", "ere", "bre", "glob"]


@dataclass(frozen=True, slots=True)
class Clue:
    """One string, pattern or number of a source. An `example` is a quoted piece of a comment or a message."""

    text: str
    """As the running program has it: without its quotes, and with its escapes resolved."""
    kind: Kind
    file: str
    line: int
    """From 1."""
    dialect: Dialect = ""
    """Of a pattern. `glob` also stands for the patterns of the shell's `case` and `[[ == ]]`."""
    flags: str = ""
    """Of a pattern: those of `i`, `m`, `s` and `x` that it is compiled with."""
    condition: int = 0
    """Shared by the clues of a file that must hold together, as in one `if` and those around it. 0 for none."""


@dataclass(frozen=True)
class Mined:
    """All that one hook's sources gave."""

    clues: tuple[Clue, ...] = ()
    unread: tuple[tuple[str, str], ...] = ()
    """The name of each source that was not read, or not all of it, and why."""
