"""A copy of one side's layout, in which the scripts of the edited hooks have marks."""

import os
from collections.abc import Sequence
from pathlib import Path

from hookreplay.lines.marking import marked
from hookreplay.lines.statements import Script, Statement, parse
from hookreplay.run.worker import LINE_NOTES
from hookreplay.support.languages import language_of
from hookreplay.world.contents.blueprint import Blueprint
from hookreplay.world.contents.layout import WORLD, Node
from hookreplay.world.contents.reach import Source

# This stands for the world's path, since a parser stops at the NUL in the usual placeholder.
_ROOT = "/hookreplay-world"


class MarkedSide:
    """It numbers the statements of all its scripts in one series, and turns noted numbers back into statements."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.side = blueprint.side
        self.layout = dict(blueprint.layout)
        self.scripts: dict[str, Script] = {}
        self.commands: set[str] = set()
        self._statements: list[Statement] = []

    def add(self, source: Source) -> None:
        """Marks the script, unless it is marked already or its lines cannot be traced."""
        node = self.layout.get(source.place)
        if source.name in self.scripts or source.unread or not node or node.kind not in ("file", "text"):
            return
        data = os.fsencode(node.source) if node.kind == "text" else Path(node.source).read_bytes()
        text = data.decode(errors="surrogateescape").removeprefix("\ufeff").replace(WORLD, _ROOT)
        script = parse(language_of(source.name, source.text), text)
        if script:
            copy = marked(script, source.name, len(self._statements), f"{_ROOT}/{LINE_NOTES}")
            data = copy.replace(_ROOT, WORLD).encode(errors="surrogateescape")
            self.layout[source.place] = Node("text", os.fsdecode(data), node.mode)
            self.scripts[source.name] = script
            self._statements += script.statements

    def statements_of(self, numbers: Sequence[int]) -> set[Statement]:
        return {self._statements[number] for number in numbers if number < len(self._statements)}
