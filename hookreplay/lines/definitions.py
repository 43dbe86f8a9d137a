"""The statements that an edit changes from afar: it gives a constant of theirs another value, or takes an import."""

import re
from collections.abc import Iterator, Mapping

from hookreplay.lines.statements import Script, Statement

_DECLARING = ("const", "let", "var", "export", "readonly", "declare", "-r", "-a", "-A")
# A text keeps its opening quote among the tokens.
_LITERAL = re.compile(r"['\d/]|True|False|true|false")
_RUNS_A_COMMAND = re.compile(r"\$\(|`")


def statements_changed_from_afar(old: Script, new: Script, renames: Mapping[str, str]) -> Iterator[Statement]:
    """The line that defines a name always runs. Only the lines that use it can show what has changed."""
    old_values = {renames.get(name, name): values for name, values in _constants(old).items()}
    new_values = _constants(new)
    names = {name for name in old_values.keys() & new_values.keys() if old_values[name] != new_values[name]}
    names |= _imported_names(old) - _imported_names(new) - new.bound_names - _names_after_a_dot(new)
    for statement in new.statements:
        if not names.isdisjoint(statement.tokens):
            yield statement


def _constants(script: Script) -> dict[str, set[str]]:
    """Returns the texts and numbers that each name at the top level is given."""
    constants: dict[str, set[str]] = {}
    for statement in script.top_level:
        name, *rest = [token for token in statement.tokens if token not in _DECLARING] or [""]
        if name not in script.bound_names or "=" not in rest or statement.children:
            continue
        if script.language != "shell":
            constants[name] = set(filter(_LITERAL.match, rest))
        elif not _RUNS_A_COMMAND.search(statement.head):
            # To a shell, a bare word is a text too.
            constants[name] = {token.strip("'") for token in rest}
    return constants


def _imported_names(script: Script) -> set[str]:
    imports = [statement for statement in script.statements if statement.is_an_import]
    names = {token for statement in imports for token in statement.tokens if token.isidentifier()}
    return names - {"import", "from", "as", "type", "const", "let", "var", "require", "arguments"}


def _names_after_a_dot(script: Script) -> set[str]:
    """As when `from os import path` has given way to `os.path`."""
    return set(re.findall(r"\.(\w+)", script.source.decode(errors="replace")))
