"""Telling the hooks that surely read no transcript, for which none need be written."""

import re
import sys
from collections.abc import Collection

from hookreplay.support.languages import GRAMMARS, language_of
from hookreplay.world.calls.kinds import TOOLS
from hookreplay.world.calls.naming import named_by
from hookreplay.world.contents.reach import Reach

_ABOUT_A_TRANSCRIPT = re.compile(r"transcript|\.jsonl", re.IGNORECASE)
# The first name of `import a.b`, `from a import b`, `from "a"` and `require("a")`.
_IMPORTED = re.compile(r"""(?m)(?:^\s*(?:import|from) (?!.* from )|(?:from |require\()["'])([\w@][\w:-]*)""")
_STARTS_PROCESSES = re.compile(r"subprocess|os\.(?:system|popen|exec|spawn)|child_process|\b(?:Bun|Deno)\.")
_KNOWN = TOOLS | {"git"}
_OF_NODE = ("fs", "path", "os", "child_process", "crypto", "readline", "url", "util")


def may_read_a_transcript(reach: Reach, installed: Collection[str]) -> bool:
    """False only for a script that has no word for one, and leaves nothing to a program or a package that might."""
    languages = {language_of(source.name, source.text) for source in reach.sources if source.is_code}
    is_whole = not reach.is_cut and not any(source.unread for source in reach.sources)
    is_readable = is_whole and languages and languages.issubset(GRAMMARS)
    if not is_readable or _ABOUT_A_TRANSCRIPT.search(reach.code):
        return True
    can_start_programs = "shell" in languages or _STARTS_PROCESSES.search(reach.code)
    if can_start_programs and named_by(reach, installed).programs - _KNOWN:
        return True
    own_modules = {part for source in reach.sources for part in source.name.removesuffix(".py").split("/")}
    known = {*sys.stdlib_module_names, *_OF_NODE, *own_modules}
    return any(name not in known and not name.startswith("node:") for name in _IMPORTED.findall(reach.code))
