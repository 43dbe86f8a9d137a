"""Basic and extended regular expressions, as GNU grep reads them, put into Python's syntax."""

import re

from hookreplay.search.patterns.sets import POSIX_CLASS, translate_set

_SET = rf"(?P<set>\[\^?+\]?+(?:{POSIX_CLASS}|[^\]])*+\])"
_EXTENDED_TOKEN = re.compile(rf"{_SET}|(?P<repeat>[*+?]|\{{(?:\d+|\d*,\d*)\}})|(?P<operator>[()|])|\\?.")
_BASIC_TOKEN = re.compile(rf"{_SET}|(?P<repeat>\*|\\[+?]|\\\{{(?:\d+|\d*,\d*)\\\}})|(?P<operator>\\[()|])|\\?.")
_ESCAPES = {r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)", r"\`": r"\A", r"\'": r"\Z"}


def translate(source: str, is_basic: bool) -> str:
    """Each line of the source is a pattern of its own, and any of them may match."""
    return "|".join(_translate_line(line, is_basic) for line in source.split("\n"))


def _translate_line(source: str, is_basic: bool) -> str:
    tokens = _BASIC_TOKEN if is_basic else _EXTENDED_TOKEN
    # The pieces of each group that is still open, the outermost first.
    groups: list[list[str]] = [[]]
    follows_repeat = False
    for token in tokens.finditer(source):
        pieces = groups[-1]
        operator = token[0].replace("\\", "")
        if token.lastgroup == "repeat":
            _add_repeat(pieces, operator, is_basic, follows_repeat)
        elif token.lastgroup != "operator":
            pieces.append(_translate_atom(token, pieces, is_basic))
        elif operator == "(":
            groups.append([])
        elif operator == "|":
            pieces.append("|")
        elif len(groups) > 1:
            groups.pop()
            groups[-1].append(f"({''.join(pieces)})")
        elif is_basic:
            raise re.error("a group is closed that was not opened")
        else:
            pieces.append(r"\)")
        follows_repeat = token.lastgroup == "repeat"
    if len(groups) > 1:
        raise re.error("a group is not closed")
    return "".join(groups[0])


def _add_repeat(pieces: list[str], repeat: str, is_basic: bool, follows_repeat: bool) -> None:
    if not pieces or pieces[-1] == "|" or (is_basic and pieces[-1] == "^"):
        # With nothing to repeat it is text in a basic expression, and ignored in an extended one.
        if is_basic:
            pieces.append(re.escape(repeat))
    elif follows_repeat or pieces[-1] in ("^", "$", r"\b", r"\B"):
        # There are no lazy repeats: a+? is (a+)?.
        pieces[-1] = f"(?:{pieces[-1]}){repeat}"
    else:
        pieces[-1] += repeat


def _translate_atom(token: re.Match[str], before: list[str], is_basic: bool) -> str:
    text = token[0]
    if token.lastgroup == "set":
        return translate_set(text[1:-1], f"{POSIX_CLASS}|.")
    if text in ("[", "\\") or (is_basic and text == r"\{"):
        raise re.error(f"nothing completes {text}")
    if is_basic and text == "^" and before and before[-1] != "|":
        return r"\^"
    if is_basic and text == "$" and token.string[token.end() : token.end() + 2] not in ("", r"\)", r"\|"):
        return r"\$"
    if re.fullmatch(r"\\[1-9]", text):
        return f"(?:{text})"
    if re.fullmatch(r"[.^$]|\\[bBsSwW]", text):
        return text
    return _ESCAPES.get(text, re.escape(text[-1]))
