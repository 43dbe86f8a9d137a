"""Which statements ran, and what stood in front of those that did not."""

import posixpath
import re
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from hookreplay.lines import excuses
from hookreplay.lines.marking import has_a_mark
from hookreplay.lines.statements import Script, Statement

# What stands in front of a variable that names a written file, as in `>"${` and `writeFileSync(`.
_WRITES_TO = r"""(?:>|\btouch |\bopen\(|(?:write|append)File\w*\()[\s"${]*"""
# Most decorators hand a function to other code. These few leave it to be called by its name.
_REGISTERS_IT = re.compile(r"@(?!staticmethod|classmethod|(?:functools\.)?(?:\w*property|\w*cache))|def __getattr__")
_ONLY_LISTS_NAMES = re.compile(r"from |import |export |module \. exports|__all__|.*= require\b")
# What opens a block, such as `; then`, `:` or `&&`, with any comment after it.
_END_OF_A_HEAD = re.compile(r"\s*(?:;?\s*\b(?:then|do)|[:{]|&&|\|\|)(?:\s+(?:#|//).*)?$")
_LONG_QUOTE = re.compile(r"(`.{79}).{2,}`")


@dataclass(frozen=True)
class Barrier:
    """The statement at which runs turned away from another."""

    file: str
    statement: Statement | None
    """None if nothing that ran leads to the other."""
    way: Literal["within", "after"] = "within"

    def deciding_lines(self) -> set[int]:
        """Returns the numbers of its condition's lines, and of those that define a name which the condition uses."""
        if self.statement is None:
            return set()
        deciding = self._condition()
        names = self._names()
        for statement in self.statement.script.statements:
            # The name may follow a word such as `const` or `def`.
            is_a_definition = statement.name or "=" in statement.tokens[:3]
            if is_a_definition and not names.isdisjoint(statement.tokens[:2]):
                deciding += statement.with_descendants()
        return {line for statement in deciding for line in range(statement.line, statement.last_line + 1)}

    def setters(self) -> list[Statement]:
        """Returns the statements that assign a variable of its condition, or write to the file that one names."""
        names = "|".join(map(re.escape, sorted(self._names())))
        if self.statement is None or not names:
            return []
        sets = re.compile(rf"^(?:{names}) ?=(?!=)|{_WRITES_TO}(?:{names})\b|\b(?:{names})\.(?:write_|touch)")
        return [statement for statement in self.statement.script.statements if sets.search(statement.head)]

    def _condition(self) -> list[Statement]:
        if self.statement and self.statement.parent and self.statement.kind in ("clause", "operand"):
            return [self.statement, self.statement.parent]
        return [self.statement] if self.statement else []

    def _names(self) -> set[str]:
        return {name for part in self._condition() for name in part.script.bound_names.intersection(part.tokens)}

    def excuse(self) -> str:
        """Returns why no run need pass the barrier. It is empty if one must."""
        if self.statement is None:
            return excuses.NOT_USED
        if self.way == "after":
            return excuses.excuse_after(self.statement)
        return excuses.excuse_within(self.statement)

    def in_words(self) -> str:
        statement = self.statement
        if statement is None:
            return "no event led there"
        if self.way == "after":
            return f"no event got past `{_quoted(statement.head)}`, line {statement.line}"
        parent = statement.parent
        if parent and statement.kind == "operand":
            outcome = "fail" if statement.lead_in == "||" else "succeed"
            return f"it needs `{_quoted(parent.head)}` to {outcome}"
        if parent and statement.head.startswith("else"):
            return f"it needs `{_quoted(parent.head)}` not to hold"
        return f"it needs `{_quoted(statement.head)}`"


class Coverage:
    """What ran of one side's scripts."""

    def __init__(
        self, scripts: Mapping[str, Script], marks_seen: Collection[Statement], commands: Collection[str]
    ) -> None:
        """`commands` are those of the hooks that the scripts belong to."""
        self._scripts = scripts
        self._commands = commands
        self._reached = {outer for statement in marks_seen for outer in statement.with_ancestors()}
        self._loaded = {statement.script for statement in self._reached}
        self._ways: dict[Hashable, list[tuple[Barrier, str]]] = {}

    def has_run(self, statement: Statement) -> bool:
        """A head has run once it has let an event in, since a condition that never holds shows nothing."""
        witnesses = [inner for inner in statement.body if has_a_mark(inner)]
        if witnesses:
            return not self._reached.isdisjoint(witnesses)
        if has_a_mark(statement):
            return statement in self._reached
        return statement.parent is None or statement.parent in self._reached

    def barriers(self, file: str, statement: Statement) -> list[tuple[Barrier, str]]:
        """Returns a barrier for each way to a statement that did not run, with any excuse for that way."""
        unreached = [outer for outer in statement.with_ancestors() if outer not in self._reached]
        # All the statements of a block that never ran have the same ways, which take long to follow.
        functions = tuple(outer for outer in unreached if outer.kind == "function")
        outermost = unreached[-1] if unreached else statement
        key = (functions, outermost, excuses.is_in_a_handler(statement))
        if key not in self._ways:
            self._ways[key] = list(self._barriers(file, statement, set())) or [(Barrier(file, None), excuses.NOT_USED)]
        return self._ways[key]

    def barriers_behind(self, barrier: Barrier) -> list[Barrier]:
        """Returns what stands in front of the statements that could open the barrier."""
        setters = [setter for setter in barrier.setters() if not self.has_run(setter)]
        return [other for setter in setters for other, excuse in self.barriers(barrier.file, setter) if not excuse]

    def _barriers(self, file: str, statement: Statement, followed: set[str]) -> Iterator[tuple[Barrier, str]]:
        """`followed` are the functions and files whose uses were looked at already."""
        unreached = [outer for outer in statement.with_ancestors() if outer not in self._reached]
        outermost = unreached[-1] if unreached else statement
        if excuses.is_in_a_handler(statement):
            yield self._barrier_within(file, outermost), excuses.IN_A_HANDLER
            return
        # Other code reaches the statement by the name of its function, or by that of a file which never ran.
        was_loaded = self._scripts[file] in self._loaded
        if was_loaded:
            name = next((outer.name for outer in unreached if outer.name), "")
        else:
            name = posixpath.splitext(posixpath.basename(file))[0]
        is_an_entry = not was_loaded and any(name in command for command in self._commands)
        if is_an_entry or not self._reached or any(map(_is_called_unseen, unreached)):
            yield Barrier(file, None), ""
        elif not name:
            barrier = self._barrier_within(file, outermost)
            yield barrier, barrier.excuse()
        elif name not in followed:
            followed.add(name)
            for user_file, user in self._users_of(name):
                if user not in self._reached:
                    yield from self._barriers(user_file, user, followed)
                elif was_loaded:
                    yield Barrier(user_file, user), ""

    def _barrier_within(self, file: str, outermost: Statement) -> Barrier:
        """`outermost` did not run, or let nothing in, though the statement around it was reached."""
        if outermost in self._reached or outermost.kind in ("clause", "operand", "function"):
            return Barrier(file, outermost)
        parent = outermost.parent
        siblings = parent.body if parent else self._scripts[file].top_level
        earlier = [other for other in siblings if other.start < outermost.start and other.kind != "function"]
        for other in reversed(earlier):
            if other in self._reached:
                return Barrier(file, other, "after")
        return Barrier(file, parent)

    def _users_of(self, name: str) -> Iterator[tuple[str, Statement]]:
        """To import or export a function is not to use it."""
        for file, script in self._scripts.items():
            for statement in script.statements_naming(name):
                only_lists_it = statement in self._reached and _ONLY_LISTS_NAMES.match(" ".join(statement.tokens))
                defines_it = any(part.name == name for part in (statement, *statement.children))
                if not (defines_it or only_lists_it):
                    yield file, statement


def _is_called_unseen(statement: Statement) -> bool:
    """Recognises a function that may be called though no code names it, as by way of a decorator."""
    return statement.kind == "function" and bool(_REGISTERS_IT.match(statement.head))


def _quoted(head: str) -> str:
    return _END_OF_A_HEAD.sub("", head)


def shortened(words: str) -> str:
    """Cuts the code that a barrier's words quote. Secrets must be masked first, since part of one is not recognised."""
    return _LONG_QUOTE.sub(r"\1…`", words)
