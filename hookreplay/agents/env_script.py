"""The shell script that a hook writes to $CLAUDE_ENV_FILE, and that the agent runs before each shell command.

It is read and never run, since it may hold text from a payload. A value is kept as it would be written between double
quotes, so two ways of quoting it are the same, and `${PATH}` stays apart from the text `\\${PATH}`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from hookreplay.agents.model import Answer, Effect, Places, Statement

ENV_FILE = "CLAUDE_ENV_FILE"
EVENTS_WITH_ENV_FILE = ("SessionStart", "Setup", "CwdChanged", "FileChanged")

_COMMAND = "(command)"
_UNEXPORTED = " (not exported)"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_VARIABLE = rf"\$(?:{_NAME}|\{{{_NAME}\}})"
_PIECE = re.compile(rf"""'[^']*+'|"(?:[^"\\$`]|\\[^\n]|{_VARIABLE})*+"|\\[^\n]|{_VARIABLE}|[^ \t\n'"\\$`;&|<>()~]++""")
_ASSIGNMENT = re.compile(
    rf"[ \t]*+(export[ \t]+|declare -x[ \t]+)?({_NAME})=((?:{_PIECE.pattern})*+)(?:[ \t]*;|[ \t]+#.*|[ \t]*$)",
    re.MULTILINE,
)
_LINE = re.compile(r".*\n?")
_IN_DOUBLE_QUOTES = re.compile(rf'\\[\\$`"]|{_VARIABLE}|\\')
_ESCAPE_OR_REFERENCE = re.compile(rf"\\.|\$\{{({_NAME})\}}")
# Linux starts no program with a longer variable, and a few lines like `A=$A$A` would fill the memory.
_LONGEST_VALUE = 131_072


def variable_for(places: Places) -> dict[str, str]:
    return {ENV_FILE: places.env_file} if places.env_file else {}


def parse(script: str) -> Iterator[Statement]:
    place = 0
    while place < len(script):
        found = _ASSIGNMENT.match(script, place)
        if found:
            exports, name, word = found.groups()
            yield {name if exports else name + _UNEXPORTED: "".join(map(_as_value, _PIECE.findall(word)))}
            place = found.end()
            continue
        line = _LINE.match(script, place)
        assert line
        place = line.end()
        command = line[0].strip(" \t\n")
        if command and not command.startswith("#"):
            yield {_COMMAND: command}


def added_to(effect: Effect, answers: Sequence[Answer]) -> Effect:
    """With the variables that the hooks' scripts set. What other commands in them would do cannot be judged."""
    script: list[tuple[str, str]] = []
    for answer in answers:
        for statement in answer.env_script:
            script += statement.items()
    if not script:
        return effect
    effect = replace(effect, other_output=effect.other_output | {ENV_FILE: _variables(script)})
    if any(key == _COMMAND for key, _ in script):
        return replace(effect, unjudged_output=effect.unjudged_output | {ENV_FILE: _as_text(script)})
    return effect


def _variables(script: Iterable[tuple[str, str]]) -> dict[str, str]:
    """What the assignments leave behind."""
    values: dict[str, str] = {}
    # It is exported already.
    exported = {"PATH"}
    for key, value in script:
        if key == _COMMAND:
            continue
        name = key.removesuffix(_UNEXPORTED)
        values[name] = _expanded(value, values)
        if name == key:
            exported.add(name)
    return {name if name in exported else name + _UNEXPORTED: value for name, value in values.items()}


def _as_text(script: Iterable[tuple[str, str]]) -> str:
    lines = []
    for key, value in script:
        if key == _COMMAND:
            lines.append(value)
        elif key.endswith(_UNEXPORTED):
            lines.append(f'{key.removesuffix(_UNEXPORTED)}="{value}"')
        else:
            lines.append(f'export {key}="{value}"')
    return "\n".join(lines)


def _as_value(piece: str) -> str:
    if piece.startswith('"'):
        return _IN_DOUBLE_QUOTES.sub(_in_one_form, piece[1:-1])
    if piece.startswith("$"):
        return _braced(piece)
    if piece.startswith("'"):
        return _escaped(piece[1:-1])
    return _escaped(piece.removeprefix("\\"))


def _in_one_form(found: re.Match[str]) -> str:
    if found[0].startswith("$"):
        return _braced(found[0])
    return _escaped(found[0][-1])


def _braced(variable: str) -> str:
    return "${" + variable.strip("${}") + "}"


def _escaped(text: str) -> str:
    return re.sub(r'[\\$`"]', r"\\\g<0>", text)


def _expanded(value: str, known: Mapping[str, str]) -> str:
    names = _ESCAPE_OR_REFERENCE.findall(value)
    if sum(len(known.get(name, "")) for name in names) > _LONGEST_VALUE:
        return value
    return _ESCAPE_OR_REFERENCE.sub(lambda found: known.get(found[1], found[0]), value)
