"""The statements that an edit changes from afar, by giving a constant another value or by removing an import."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from hookreplay.lines.statements import Script, Statement

_DECLARING = ("const", "let", "var", "export", "readonly", "declare", "-r", "-a", "-A")
_WORDS_OF_AN_IMPORT = {"import", "from", "as", "type", "const", "let", "var", "require", "arguments"}
# A text, which keeps its opening quote among the tokens; a number or its sign; a pattern; a flag such as `I`.
_PART_OF_A_VALUE = re.compile(r"['\d/-]|[Tt]rue|[Ff]alse|[A-Z_]+$")
_RUNS_A_COMMAND = re.compile(r"\$\(|`")

Scripts = Mapping[str, Script]
"""The scripts of one version of a hook, by name."""


def statements_changed_from_afar(old: Scripts, new: Scripts, renames: Mapping[str, str]) -> Iterator[Statement]:
    """Yields the new statements that use a changed constant or a removed import.

    The line that defines a name always runs, so only the lines that use it can show what has changed.
    """
    common = old.keys() & new.keys()
    constants: set[str] = set()
    for file in common:
        old_values, new_values = _constants(old[file], renames), _constants(new[file], {})
        constants.update(name for name in old_values.keys() & new_values if old_values[name] != new_values[name])
    for file in common:
        lost_imports = _imported_names(old[file]) - _imported_names(new[file]) - new[file].bound_names
        for statement in new[file].statements:
            # After a dot it is no longer the imported name, as when `path` has given way to `os.path`.
            bare_names = {token for before, token in pairwise(["", *statement.tokens]) if before != "."}
            if constants.intersection(statement.tokens) or lost_imports & bare_names:
                yield statement


def loads_the_same(old: Scripts, new: Scripts) -> bool:
    """Tells whether each file keeps its interpreter, and each of its imports is an old one or a part of one."""
    if old.keys() != new.keys():
        return False
    for file, script in new.items():
        if _interpreter(script) != _interpreter(old[file]):
            return False
        old_imports = _imports(old[file])
        for start, words in _imports(script):
            if not any(start == old_start and words <= old_words for old_start, old_words in old_imports):
                return False
    return True


def _constants(script: Script, renames: Mapping[str, str]) -> dict[str, list[str]]:
    """Returns the parts of the value that each name at the top level is given."""
    constants: dict[str, list[str]] = {}
    for statement in script.top_level:
        tokens = [token for token in statement.tokens if token not in _DECLARING]
        if "=" not in tokens or tokens[0] not in script.bound_names or statement.children:
            continue
        name, *rest = (renames.get(token, token) for token in tokens)
        if script.language != "shell":
            constants[name] = list(filter(_PART_OF_A_VALUE.match, rest))
        elif not _RUNS_A_COMMAND.search(statement.head):
            # To a shell, a bare word is a text too.
            constants[name] = [token.strip("'") for token in rest if token != '"']
    return constants


def _imports(script: Script) -> list[tuple[object, set[str]]]:
    """Returns each import's scope with its first word, and all its words. To Node, `node:path` is `path`."""
    imports: list[tuple[object, set[str]]] = []
    for statement in script.statements:
        if statement.is_an_import:
            scope = [outer.name for outer in statement.with_ancestors() if outer.name]
            words = {token.replace("node:", "") for token in statement.tokens}
            imports.append(((scope, statement.tokens[0]), words))
    return imports


def _imported_names(script: Script) -> set[str]:
    return {word for _, words in _imports(script) for word in words if word.isidentifier()} - _WORDS_OF_AN_IMPORT


def _interpreter(script: Script) -> bytes:
    return script.source.partition(b"\n")[0] if script.source.startswith(b"#!") else b""
