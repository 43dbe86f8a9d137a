"""Stable stand-ins for user names, e-mail addresses and ids."""

import hashlib
import re
from collections.abc import Iterable

_HOME = re.compile(
    r"(?:(?:(?<![\w.-])|(?<=\\[nrt]))\\?/(?:home|Users)\\?/|[A-Z]:\\{1,2}Users\\{1,2})([^\W\d][\w.-]*\w)"
)
# These say nothing about a person, and are ordinary words elsewhere.
_COMMON = re.compile(
    r"(?i)user(?:-[0-9a-f]{4})?|root|admin|runner|ubuntu|debian|node|dev|test|app|me|you|ci|git|shared|public|vscode"
)
_EMAIL = re.compile(
    r"(?:(?<![\w.+%\\-])|(?<=\\[nrt]))(?!git@)[\w.+%-]{1,64}+@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b"
)
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_PREFIXED_ID = re.compile(r"\b(toolu|srvtoolu|msg|req|call)_(?=[A-Za-z]{0,60}\d)[A-Za-z0-9]{16,}\b")
_SHORTEST_WORD = 3
_SHORTEST_ID = 8


class Pseudonyms:
    def __init__(self, users: Iterable[str], ids: Iterable[str]) -> None:
        """`users` and `ids` are replaced wherever they stand as a word."""
        names = {name.lower() for name in users if len(name) >= _SHORTEST_WORD and not _COMMON.fullmatch(name)}
        # Claude Code names a project's folder after its path, with a hyphen for each dot.
        self._users = {spelling: name for name in names for spelling in (re.sub(r"[._]", "-", name), name)}
        self._user_words = _words(self._users, re.IGNORECASE)
        self._id_words = _words({each for each in ids if len(each) >= _SHORTEST_ID and not _UUID.fullmatch(each)}, 0)

    def __call__(self, text: str) -> str:
        if "@" in text:
            text = _EMAIL.sub(lambda found: f"person-{_digest(found[0].lower(), 6)}@example.com", text)
        text = _UUID.sub(_uuid, text)
        text = _PREFIXED_ID.sub(lambda found: f"{found[1]}_{_digest(found[0], 24)}", text)
        text = self._id_words.sub(lambda found: f"id-{_digest(found[0], 12)}", text)
        text = _HOME.sub(lambda found: found[0].removesuffix(found[1]) + _user(found[1]), text)
        return self._user_words.sub(lambda found: _user(self._users.get(found[0].lower(), found[0])), text)


def users_in(text: str) -> list[str]:
    return _HOME.findall(text)


def _words(words: Iterable[str], flags: int) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?:(?<![^\W_])|(?<=\\[nrt]))(?:{choices})(?![^\W_])", flags)


def _user(name: str) -> str:
    # So few digits fit many names, so the digest does not give one away.
    return name if _COMMON.fullmatch(name) else f"user-{_digest(name.lower(), 4)}"


def _uuid(found: re.Match[str]) -> str:
    digits = _digest(found[0].lower(), 32)
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
