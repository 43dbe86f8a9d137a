"""Reading the YAML at the head of a subagent's or a skill's file, as Claude Code does."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from hookreplay.agents.claude.unjudged import TOOL_LIMITS
from hookreplay.support import jsonvalue, limits
from hookreplay.support.jsonvalue import Object

_HEAD = re.compile(r"(\s*+)---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_HOOKS_KEY = re.compile(r"""\bhooks["']?[ \t]*:""")
_NAME = re.compile(r"""^name:[ \t]*["']?([^\n"']*)""", re.MULTILINE)
_PLAIN_VALUE = re.compile(r"""^([\w-]+):[ \t]+([^\s"'|>].*)$""", re.MULTILINE)
_MEANS_SOMETHING = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_INDENTING_TABS = re.compile(r"^\t+", re.MULTILINE)
# The plain words that are not text in YAML 1.2. PyYAML follows 1.1, to which `no` is false and `1:30` is 90.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


@dataclass(frozen=True)
class Frontmatter:
    data: Object
    unreadable: str = ""
    """Why the client finds no hooks in it. `data` then has just the name, and the text."""


def read_frontmatter(text: str) -> Frontmatter | None:
    """None if there is none that bears on any event, which spares parsing most files."""
    head = _HEAD.match(text.replace("\r\n", "\n"))
    if head is None:
        return None
    before, source = head.groups()
    has_hooks = _HOOKS_KEY.search(source)
    if not (has_hooks or any(key in source for key in TOOL_LIMITS)):
        return None
    try:
        if before:
            raise ValueError("`---` must be the file's first line")
        return Frontmatter(_parse(source))
    except ValueError as error:
        if not has_hooks:
            return None
        name = _NAME.search(source)
        return Frontmatter({"name": name and name[1].strip(), "text": source}, f"its frontmatter: {error}")


def _parse(source: str) -> Object:
    try:
        return _load(source)
    except ValueError:
        # The client's second try is what lets `description: Use when: …` pass.
        indented = _INDENTING_TABS.sub(lambda tabs: "  " * len(tabs[0]), source)
        return _load(_PLAIN_VALUE.sub(_quoted, indented))


def _quoted(line: re.Match[str]) -> str:
    key, value = line.groups()
    return f"{key}: {json.dumps(value, ensure_ascii=False)}" if _MEANS_SOMETHING.search(value) else line[0]


def _load(source: str) -> Object:
    # It takes longer to import than most sides take to read, and few have frontmatter that needs it.
    import yaml

    try:
        data = _as_json(yaml.load(source, _loader()))
    except yaml.MarkedYAMLError as error:
        # Lines are counted from 0, and from below the `---`.
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        raise ValueError(f"line {line} is not valid YAML") from None
    except (yaml.YAMLError, RecursionError, TypeError, LookupError, AttributeError):
        # PyYAML lets the last two out for a value that does not fit its tag.
        raise ValueError("it is not valid YAML") from None
    if not isinstance(data, dict):
        raise ValueError("it must be a mapping of keys to values")
    return data


@cache
def _loader() -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        yaml_implicit_resolvers: Any = {}  # noqa: RUF012

        def flatten_mapping(self, node: Any) -> None:
            """Keeps each merged pair once. Otherwise, merges of merges multiply them."""
            super().flatten_mapping(node)
            node.value = list(reversed(dict.fromkeys(reversed(node.value))))

    for tag, pattern in _SCALARS.items():
        Loader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"), None)
    return Loader


def _as_json(value: Any) -> Any:
    """Written out piece by piece, since a few lines of aliases can stand for gigabytes."""
    pieces = []
    size = 0
    for piece in json.JSONEncoder(default=str).iterencode(value):
        size += len(piece)
        if size > limits.FRONTMATTER_BYTES:
            raise ValueError(f"it is larger than the limit of {limits.FRONTMATTER_BYTES // limits.MIB} MiB")
        pieces.append(piece)
    return jsonvalue.parse("".join(pieces))
