"""Finding the statements in which two versions of a hook differ. To rename or to move code is not to change it."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath

from hookreplay.lines.definitions import statements_changed_from_afar
from hookreplay.lines.statements import Script, Statement

_Versions = tuple[Sequence[Statement], Sequence[Statement]]


def changed_statements(old: Mapping[str, Script], new: Mapping[str, Script]) -> set[Statement]:
    """Returns the changed statements of both versions. `old` and `new` hold the scripts by name."""
    renames = _renames(old, new)
    differ = _Differ(old, new, renames)
    changed: set[Statement] = set()
    for name in old.keys() | new.keys():
        old_statements = differ.unmoved(name, old, new)
        new_statements = differ.unmoved(name, new, old)
        changed.update(differ.changed(old_statements, new_statements))
    changed.update(statements_changed_from_afar(old, new, renames))
    return changed


class _Differ:
    """Compares statements by two keys: one for the head alone, and one for the whole with all that is within it."""

    def __init__(self, old: Mapping[str, Script], new: Mapping[str, Script], renamed: Mapping[str, str]) -> None:
        self._heads: dict[Statement, Hashable] = {}
        self._wholes: dict[Statement, int] = {}
        numbers: dict[Hashable, int] = {}
        for scripts, renames in ((old, renamed), (new, {})):
            qualified = _qualified_names(scripts)
            for script in scripts.values():
                late = _defined_late(script)
                # Backwards, a statement comes after those within it.
                for statement in reversed(script.statements):
                    head = tuple(renames.get(token, token) for token in _unqualified(statement.tokens, qualified))
                    if statement in late:
                        head += ("defined late",)
                    whole = (head, *(self._wholes[child] for child in statement.children))
                    self._heads[statement] = head
                    self._wholes[statement] = numbers.setdefault(whole, len(numbers))

    def unmoved(self, name: str, own: Mapping[str, Script], other: Mapping[str, Script]) -> list[Statement]:
        """Returns a file's top level, less the functions that the other version has too, and what changed files."""
        if name not in own:
            return []
        own_places, other_places = self._places(own), self._places(other)
        unmoved = []
        for statement in own[name].top_level:
            whole = self._wholes[statement]
            if statement.kind == "function" or (statement.is_an_import and name not in other_places[whole]):
                has_moved = bool(other_places[whole])
            else:
                has_moved = name not in other_places[whole] and bool(other_places[whole] - own_places[whole])
            if not has_moved:
                unmoved.append(statement)
        return unmoved

    def _places(self, scripts: Mapping[str, Script]) -> defaultdict[int, set[str]]:
        """Returns the files that have each whole statement at their top level."""
        places = defaultdict[int, set[str]](set)
        for name, script in scripts.items():
            for statement in script.top_level:
                places[self._wholes[statement]].add(name)
        return places

    def changed(self, old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[Statement]:
        """Matches whole statements first, so that one rule's `exit 2` is not taken for that of the next."""
        whole, head = self._wholes.__getitem__, self._heads.__getitem__
        for old_rest, new_rest in _stretches(old, new, whole, are_equal=False):
            for old_same, new_same in _stretches(old_rest, new_rest, head, are_equal=True):
                for old_statement, new_statement in zip(old_same, new_same, strict=True):
                    yield from self.changed(old_statement.children, new_statement.children)
            for old_other, new_other in _stretches(old_rest, new_rest, head, are_equal=False):
                # Under a changed head, the statements may well be the same.
                for removed, added in _stretches(_flat(old_other), _flat(new_other), head, are_equal=False):
                    yield from removed
                    yield from added


def _stretches(
    old: Sequence[Statement], new: Sequence[Statement], key: Callable[[Statement], Hashable], *, are_equal: bool
) -> Iterator[_Versions]:
    """Yields the stretches in which the two lists agree, or those in which they do not."""
    matcher = difflib.SequenceMatcher(None, list(map(key, old)), list(map(key, new)), autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if (tag == "equal") == are_equal:
            yield old[old_start:old_end], new[new_start:new_end]


def _flat(statements: Sequence[Statement]) -> list[Statement]:
    return [inner for statement in statements for inner in statement.with_descendants()]


def _defined_late(script: Script) -> set[Statement]:
    """Returns the functions that stand below code which may call them. Only JavaScript allows that."""
    if script.language not in ("python", "shell"):
        return set()
    late = set()
    defined: dict[str, Statement] = {}
    used = set[str]()
    for statement in script.top_level:
        if statement.kind == "function":
            defined[statement.name] = statement
            if statement.name in used:
                late.add(statement)
            continue
        pending = [statement]
        while pending:
            tokens = {token for inner in pending.pop().with_descendants() for token in inner.tokens}
            used |= tokens
            pending += [defined.pop(name) for name in tokens & defined.keys()]
    return late


def _qualified_names(scripts: Mapping[str, Script]) -> set[tuple[str, ...]]:
    """Returns the tokens of `module.function`, for each function that just one of the scripts defines."""
    modules: dict[str, list[str]] = {}
    for name, script in scripts.items():
        for statement in script.top_level:
            modules.setdefault(statement.name, []).append(PurePath(name).stem)
    return {(found[0], ".", function) for function, found in modules.items() if function and len(found) == 1}


def _unqualified(tokens: Sequence[str], qualified: set[tuple[str, ...]]) -> list[str]:
    """A call means the same after its function has moved to another module."""
    kept: list[str] = []
    for token in tokens:
        if (*kept[-2:], token) in qualified:
            del kept[-2:]
        kept.append(token)
    return kept


def _renames(old: Mapping[str, Script], new: Mapping[str, Script]) -> dict[str, str]:
    """Pairs each name that is gone with a new one that is used just as often."""
    old_uses, new_uses = _uses(old), _uses(new)
    gone = [name for name in _bound_names(old, old_uses) if name not in new_uses]
    added = [name for name in _bound_names(new, new_uses) if name not in old_uses]
    renames = {}
    for name in gone:
        fitting = [other for other in added if new_uses[other] == old_uses[name]]
        if fitting:
            renames[name] = fitting[0]
            added.remove(fitting[0])
    return renames


def _uses(scripts: Mapping[str, Script]) -> Counter[str]:
    uses = Counter[str]()
    for script in scripts.values():
        for statement in script.statements:
            uses.update(statement.tokens)
    return uses


def _bound_names(scripts: Mapping[str, Script], uses: Counter[str]) -> list[str]:
    """Returns the defined names by first use. One that stands only once is for another program, and is left out."""
    bound = set[str]().union(*(script.bound_names for script in scripts.values()))
    bound -= _names_in_the_environment(scripts)
    bound -= _attributes(scripts)
    return [name for name in uses if name in bound and uses[name] > 1]


def _attributes(scripts: Mapping[str, Script]) -> set[str]:
    """Returns the names that follow a dot. They may belong to other code, in which nothing was renamed."""
    statements = [statement for script in scripts.values() for statement in script.statements]
    return {name for statement in statements for before, name in pairwise(statement.tokens) if before == "."}


def _names_in_the_environment(scripts: Mapping[str, Script]) -> set[str]:
    """Returns the names that other programs know too, as in `export NAME=1` and `NAME=${NAME:-1}`."""
    names = set()
    for script in scripts.values():
        for statement in script.statements if script.language == "shell" else ():
            for token, following in pairwise(statement.tokens):
                if token == "export":
                    names.add(following)
                if following in (":-", ":=") and token == statement.tokens[0]:
                    names.add(token)
    return names
