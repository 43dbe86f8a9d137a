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
# An empty entry would mean the current folder.
_FOLDERS = f"${{{FIRST}:-/{FIRST}}}"
_PUTS_A_FOLDER_FIRST = re.compile(r"""\bPATH=(?!"?\$\{?PATH\b)(?:\\\n|.)*:"?\$\{?PATH\b""")
_SET_VARIABLES = {b"export", b"local", b"declare", b"env", b"/usr/bin/env"}


def scripts_that_change_it(sources: Iterable[Source]) -> set[str]:
    """Returns the places of the shell scripts that put a folder first on PATH."""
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
    # With a byte for each character, the parser's offsets are ours. It would stop at the NUL in a placeholder.
    root, _ = syntax_tree("shell", code.encode("ascii", "replace").replace(b"\0", b"_"))
    for start, folders in sorted(_insertions(root), reverse=True):
        code = code[:start] + folders + code[start:]
    return code


def left_out_of(text: str, stand_ins: str) -> str:
    """Returns what a hook has printed or written, less what was added to PATH. `stand_ins` holds all their folders."""
    if FIRST not in text and stand_ins not in text:
        return text
    for inserted in (f'"{_FOLDERS}":', f"{_FOLDERS}:", f"/{FIRST}:"):
        text = text.replace(inserted, "")
    return re.sub(rf"{re.escape(stand_ins)}/\d+(?:/bin)?:", "", text)


def _insertions(root: "tree_sitter.Node") -> Iterator[tuple[int, str]]:
    """Yields where to put what. Only a parser tells an assignment from the same words in a message or a heredoc."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        text = os.fsdecode(node.text or b"")
        if not (_PUTS_A_FOLDER_FIRST.match(text.removeprefix('"')) and _is_an_assignment(node)):
            continue
        if text.startswith('"'):
            yield node.start_byte + len('"PATH='), f"{_FOLDERS}:"
        else:
            # The colon is bare, so that a tilde after it is still expanded.
            yield node.start_byte + len("PATH="), f'"{_FOLDERS}":'


def _is_an_assignment(node: "tree_sitter.Node") -> bool:
    """It may also be an argument of a command such as `env`."""
    if node.type not in ("concatenation", "string") or node.parent is None:
        return node.type == "variable_assignment"
    words_before = {word.text for word in node.parent.children if word.start_byte < node.start_byte}
    return not words_before.isdisjoint(_SET_VARIABLES) and words_before.isdisjoint((b"echo", b"printf"))


def _is_shell(source: Source) -> bool:
    """A file of no known language may be one that a script reads in with `source`."""
    language = language_of(source.name, source.text)
    return language == "shell" or (language == "lines" and source.is_code)
