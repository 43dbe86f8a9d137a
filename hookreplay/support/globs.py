"""Wildcard patterns for text and for paths.

They stand on fnmatch, which never backtracks badly. A pattern made into a plain regular expression, as pathspec makes
it, takes seconds on one long name once it has a handful of stars.
"""

import re
from fnmatch import fnmatchcase


def matches_text(pattern: str, text: str) -> bool:
    """Only `*` is special, and stands for any text."""
    escaped = re.sub(r"[\[?]", r"[\g<0>]", pattern)
    return fnmatchcase(text, escaped)


def matches_path(pattern: str, path: str, *, anchored: bool) -> bool:
    """Like a line of .gitignore: `*` stays within a name, `**` spans folders, and a folder covers all that is in it.

    An anchored pattern must match from the path's first name. Any other may start at any depth.
    """
    names = path.strip("/").split("/")
    end = len(names)
    # The places in `names` at which the pattern's next part may match.
    places = {0} if anchored else set(range(end))
    for part in pattern.strip("/").split("/"):
        if part == "**":
            places = set(range(min(places, default=end), end))
        else:
            places = {place + 1 for place in places if place < end and fnmatchcase(names[place], part)}
    if pattern.endswith("/"):
        # Only a folder may match, and the last name is the file's.
        places.discard(end)
    return bool(places)
