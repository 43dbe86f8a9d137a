"""Wildcard patterns for text, commands and paths, as Claude Code reads them.

They stand on fnmatch, which never backtracks badly. A pattern made into a plain regular expression, as pathspec makes
it, takes seconds on one long name once it has a handful of stars.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from functools import lru_cache

_IN_A_COMMAND = re.compile(r"\\\*|[\[?]")
_IN_A_NAME = re.compile(r"\\(?P<escaped>.)|\[(?P<members>(?:\\.|[^\]\\])++)\]", re.DOTALL)
# Enough for every rule of both sides.
_MOST_PATTERNS = 4096


def matches_text(pattern: str, text: str) -> bool:
    """Only `*` is special, and stands for any text."""
    if "*" not in pattern:
        return pattern == text
    escaped = re.sub(r"[\[?]", r"[\g<0>]", pattern)
    return fnmatchcase(text, escaped)


def matches_any_command(pattern: str, commands: Iterable[str]) -> bool:
    r"""`*` stands for any text, and `\*` for a star. A sole wildcard at the end is optional: `git *` covers `git`."""
    return any(map(_for_commands(pattern).match, commands))


def matches_path(pattern: str, path: str, *, anchored: bool) -> bool:
    """Like a line of .gitignore: `*` stays within a name, `**` spans folders, and a folder covers all that is in it.

    An anchored pattern must match from the path's first name. Any other may start at any depth.
    """
    names = path.strip("/").split("/")
    end = len(names)
    # The places in `names` at which the pattern's next part may match.
    places = {0} if anchored else set(range(end))
    for part in _path_parts(pattern):
        if part == "**":
            places = set(range(min(places, default=end), end))
        else:
            places = {place + 1 for place in places if place < end and fnmatchcase(names[place], part)}
    if pattern.endswith("/"):
        # Only a folder may match, and the last name is the file's.
        places.discard(end)
    return bool(places)


@lru_cache(maxsize=_MOST_PATTERNS)
def _for_commands(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, _command_forms(pattern))))


def _command_forms(pattern: str) -> tuple[str, ...]:
    if "*" not in pattern.replace(r"\*", ""):
        # Without a wildcard, even a backslash is meant as it stands.
        return (re.sub(r"[\[?*]", r"[\g<0>]", pattern),)
    form = _IN_A_COMMAND.sub(lambda found: f"[{found[0][-1]}]", pattern)
    has_one_wildcard = pattern.replace(r"\*", "").count("*") == 1
    if has_one_wildcard and form.endswith(" *"):
        return form, form.removesuffix(" *")
    return (form,)


@lru_cache(maxsize=_MOST_PATTERNS)
def _path_parts(pattern: str) -> tuple[str, ...]:
    return tuple(_IN_A_NAME.sub(_for_fnmatch, part) for part in pattern.strip("/").split("/"))


def _for_fnmatch(found: re.Match[str]) -> str:
    """A backslash makes any character plain. Unlike git, the client takes `!` and `^` in a set for members."""
    if found["escaped"]:
        return f"[{found['escaped']}]" if found["escaped"] in "*?[" else found["escaped"]
    members = re.sub(r"\\(.)", r"\1", found["members"])
    if members.startswith("!"):
        others = members.lstrip("!")
        return f"[{others}!]" if others else "!"
    return f"[{members}]"
