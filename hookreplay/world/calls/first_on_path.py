"""Keeping the stand-ins first on PATH, in shell code that puts a folder of its own there.

Many hooks start with a line such as `export PATH="/opt/homebrew/bin:$PATH"`. The programs in that folder would win over
their stand-ins, so their calls would go unseen and a notifier would really run.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hookreplay.support.languages import language_of, syntax_tree
from hookreplay.world.contents.layout import Layout, Node
from hookreplay.world.contents.reach import Source

if TYPE_CHECKING:
    import tree_sitter

FIRST = "HOOKREPLAY_FIRST_ON_PATH"
"""The variable with the folders of the stand-ins."""
# An empty entry would mean the current folder. The colon is bare, so that a tilde after it is still expanded.
_PREFIX = f'"${{{FIRST}:-/nonexistent}}":'.encode()
_PUTS_A_FOLDER_FIRST = re.compile(r"""\bPATH=(?!"?\$\{?PATH\b).*\$\{?PATH\b""")


def scripts_that_change_it(sources: Iterable[Source]) -> set[str]:
    """Returns their places."""
    return {
        source.place
        for source in sources
        if source.place and _PUTS_A_FOLDER_FIRST.search(source.text) and _is_shell(source)
    }


def in_scripts(layout: Layout, places: Iterable[str]) -> Layout:
    """Returns a copy of the layout, in which the scripts at those places keep the stand-ins first."""
    changed = dict(layout)
    for place in layout.keys() & places:
        node = layout[place]
        if node.kind in ("file", "text"):
            text = node.source if node.kind == "text" else os.fsdecode(Path(node.source).read_bytes())
            changed[place] = Node("text", in_code(text), node.mode)
    return changed


@cache
def in_code(code: str) -> str:
    """Adds no line. A PATH that is set without the old one is left alone, since it may be what hides a program."""
    if not _PUTS_A_FOLDER_FIRST.search(code):
        return code
    data = os.fsencode(code)
    # The parser would stop at the NUL in the placeholder for a world's path.
    root, _ = syntax_tree("shell", data.replace(b"\0", b"_"))
    for start in sorted(_starts_of_values(root), reverse=True):
        data = data[:start] + _PREFIX + data[start:]
    return os.fsdecode(data)


def _starts_of_values(root: "tree_sitter.Node") -> Iterator[int]:
    """Only a parser tells an assignment from the same words in a message, or in a script that the hook writes."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        is_assignment = node.type == "variable_assignment"
        is_for_env = node.type == "concatenation" and _is_an_argument_of_env(node)
        if (is_assignment or is_for_env) and _PUTS_A_FOLDER_FIRST.match(os.fsdecode(node.text or b"")):
            yield node.start_byte + len("PATH=")


def _is_an_argument_of_env(node: "tree_sitter.Node") -> bool:
    program = node.parent and node.parent.child_by_field_name("name")
    return program is not None and program.text in (b"env", b"/usr/bin/env")


def _is_shell(source: Source) -> bool:
    """A file of no known language may be one that a script reads in with `source`."""
    language = language_of(source.name, source.text)
    return language == "shell" or (language == "lines" and source.is_code)
