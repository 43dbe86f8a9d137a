"""The patterns of Python, JavaScript and PCRE, in a syntax that `re` and `regex` read alike."""

import re
from functools import partial

from hookreplay.search.patterns.sets import ESCAPE, POSIX_CLASS, translate_set

_SETS = {
    "python": r"\[\^?+\]?+(?:\\.|[^\]\\])*+\]",
    "javascript": r"\[(?:\\.|[^\]\\])*+\]",
    "pcre": rf"\[\^?+\]?+(?:{POSIX_CLASS}|\\.|[^\]\\])*+\]",
}
_OTHER_TOKENS = rf"""
  | (?P<reference>\\k<\w+>)
  | (?P<escape>{ESCAPE})
  | (?P<count>\{{\d*,\d*\}}|\{{\d+\}})
  | (?P<name>\(\?<[\w$]+>)
  | (?P<flags>\(\?[aimsux]+\))
  | (?P<comment>\(\?\#[^)]*\))
  | ."""
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_PCRE_ESCAPES = {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\K": "", r"\R": r"(?:\r\n|[\n\r])", r"\e": r"\x1b"}
# Python's parser knows no Unicode properties, so the common ones stand for their Latin members.
_PROPERTIES = {
    r"\p{L}": "a-zA-ZÀ-ÖØ-öø-ɏ",
    r"\p{Lu}": "A-ZÀ-ÖØ-Þ",
    r"\p{Ll}": "a-zß-öø-ÿ",
    r"\p{N}": r"\d",
    r"\p{Nd}": r"\d",
}


def translate(source: str, dialect: str, flags: str) -> str:
    if dialect == "pcre":
        source = _QUOTED.sub(_unquote, source)
    is_verbose = "x" in flags or re.match(r"\s*\(\?[a-z]*x[a-z]*\)", source)
    ignored = r"(?P<ignored>\#[^\n]*|\s+)|" if is_verbose else ""
    tokens = re.finditer(f"{ignored}(?P<set>{_SETS[dialect]}){_OTHER_TOKENS}", source, re.VERBOSE | re.DOTALL)
    translated = ""
    scoped_flags = 0
    for token in tokens:
        if token.lastgroup == "flags" and dialect == "javascript":
            raise re.error("JavaScript has no inline flags")
        if token.lastgroup == "flags" and dialect == "pcre" and translated:
            # Python takes flags only at the start, or for a group.
            translated += token[0].replace(")", ":")
            scoped_flags += 1
        elif token[0] == "$" and dialect == "javascript" and "m" not in flags:
            translated += r"\Z"
        else:
            translated += _translate_token(token, dialect)
    return translated + ")" * scoped_flags


def _unquote(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else re.escape(found[1])


def _translate_token(token: re.Match[str], dialect: str) -> str:
    text = token[0]
    if text == "[":
        raise re.error("a set is not closed")
    match token.lastgroup:
        case "ignored" | "comment":
            return ""
        case "set":
            return _translate_set(text[1:-1], dialect)
        case "escape":
            return _translate_escape(text, dialect)
        case "reference" if dialect != "python":
            return f"(?P={text[3:-1]})"
        case "name" if dialect != "python":
            return "(?P" + text[2:].replace("$", "_")
        case "count" if dialect == "javascript" and text.startswith("{,"):
            return re.escape(text)
    # The regex package would read a{e} as a fuzzy match.
    return r"\{" if text == "{" else text


def _translate_set(inside: str, dialect: str) -> str:
    if inside == "":
        return "(?!)"
    if inside == "^":
        return "(?s:.)"
    member = f"{ESCAPE}|."
    if dialect == "pcre":
        member = f"{POSIX_CLASS}|{member}"
    return translate_set(inside, member, partial(_translate_escape, dialect=dialect, in_set=True))


def _translate_escape(escape: str, dialect: str, in_set: bool = False) -> str:
    if dialect == "python":
        return escape
    members = _PROPERTIES.get(escape)
    if dialect == "pcre" and escape == r"\h":
        members = r" \t"
    if members:
        return members if in_set else f"[{members}]"
    if re.fullmatch(r"\\[xu]\{[0-9a-fA-F]{1,6}\}", escape):
        return rf"\U{int(escape[3:-1], 16):08x}"
    if dialect == "pcre":
        return _PCRE_ESCAPES.get(escape, escape)
    # JavaScript reads an unknown escape, such as \Z, as the letter itself.
    if len(escape) == 2 and escape[1] not in "dDwWsSbBfnrtv0123456789":
        return re.escape(escape[1])
    return escape
