"""Putting a phrase into each field of an event where it could stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hookreplay.agents.actions import HOME
from hookreplay.search.drafts import Draft
from hookreplay.search.targets import Target
from hookreplay.search.writing.everyday import everyday
from hookreplay.search.writing.phrases import Phrase, Vocabulary

WITH_PATH = ("read", "write", "edit", "notebook", "grep", "glob")
_WITH_CONTENTS = ("write", "edit", "notebook")
_STARTS_A_COMMAND = re.compile(r"\s*(?:[a-z][\w.+-]*(?:\s|$)|\w+=|\./|/\w*bin/)")
_SETTING = re.compile(r"\w[\w.]*=\S*")
_IN_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})/")
_SYSTEM_PATH = re.compile(r"/(?:etc|usr|var|tmp|home|root|Users|bin|sbin|dev|proc|sys|opt|boot|private|System)\b")
_READS_CONTENTS = re.compile(
    r"\bcontent\b|new_str|file_text|new_source|newText|\bedits\b|apply_patch|(?:Add|Update)\W.{0,30}File"
)
_READS_A_FILE = re.compile(
    r"\b(?:[ef]?grep|rg|cat|head|tail|awk|sed|wc|open)\b|read_?(?:text|bytes|[fF]ile)|Bun\.file|<\s*\"?\$"
)
_READS_OUTPUT = re.compile(r"tool_response|tool_?[rR]esult|tool_output")
_ANY_TEXT = "some text of the event"
# The likeliest few. The rest come by chance.
_CARRIERS_TRIED = 3


@dataclass(frozen=True)
class ProposedDraft:
    draft: Draft
    promise: float
    """A placer gives from 0 to 1: how likely it is that the phrase is meant for that field."""


class Placer:
    """For one target."""

    def __init__(self, target: Target, vocabulary: Vocabulary) -> None:
        self._target = target
        self._plain = target.plain
        self._study = target.study
        self._carriers = vocabulary.carriers[:_CARRIERS_TRIED] or [everyday().carriers[0]]
        self.text_fit = _text_fit(target)
        """How likely it is that the hooks look at the event's text at all."""
        self.has_output = bool(
            re.search("(?i)post|after", self._plain.event) and _READS_OUTPUT.search(target.study.code)
        )

    def placements(self, phrase: Phrase) -> Iterator[ProposedDraft]:
        kind = self._target.kind
        if kind == "shell":
            yield from self._in_command(phrase)
        elif kind == "fetch":
            yield ProposedDraft(self._plain.with_action(text=_as_url(phrase.text)), 1 if phrase.is_one_word else 0.1)
        elif self.text_fit:
            yield ProposedDraft(self._plain.with_action(text=phrase.text), self.text_fit)
        if kind in WITH_PATH and phrase.may_be_path:
            for index, path in enumerate(as_paths(phrase.text)):
                fit = (1 if phrase.looks_like_path else 0.3) / (1 + index)
                yield ProposedDraft(self._plain.with_action(path=path), fit)
        if self.has_output:
            yield ProposedDraft(self._plain.with_action(output=phrase.text), 0.5)
        yield from self._in_git_state(phrase)

    def _in_command(self, phrase: Phrase) -> Iterator[ProposedDraft]:
        text = phrase.text
        is_command = bool(_STARTS_A_COMMAND.match(text))
        is_whole = is_command and not phrase.is_one_word
        if text != text.rstrip() or (is_command and phrase.is_one_word):
            # The rule wants an argument to follow.
            yield ProposedDraft(
                self._plain.with_action(text=f"{text.strip()} notes.txt"), 1 if text != text.rstrip() else 0.5
            )
        yield ProposedDraft(self._plain.with_action(text=text.strip()), 1 if is_whole else 0.5)
        if _SETTING.fullmatch(text.strip()):
            yield from self._as_setting(text.strip())
        for index, carrier in enumerate(self._carriers):
            fit = (0.15 if is_whole else 0.7) / (1 + index)
            yield ProposedDraft(self._plain.with_action(text=carrier.carrying(text.strip())), fit)

    def _as_setting(self, text: str) -> Iterator[ProposedDraft]:
        """A `NAME=VALUE` stands before a program, or after its `-c`."""
        setting = f"{text}1" if text.endswith("=") else text
        for index, carrier in enumerate(self._carriers):
            program, _, rest = carrier.carrying(carrier.ordinary).partition(" ")
            command = (
                f"{program} -c {setting} {rest}" if "." in text.partition("=")[0] else f"{setting} {program} {rest}"
            )
            yield ProposedDraft(self._plain.with_action(text=command), 1 / (1 + index))

    def _in_git_state(self, phrase: Phrase) -> Iterator[ProposedDraft]:
        if not phrase.may_be_path:
            return
        usual = self._plain
        if self._target.kind == "shell":
            carrier = self._carriers[0]
            usual = usual.with_action(text=carrier.carrying(carrier.ordinary))
        name = as_file(phrase.text)
        if self._study.asks_changes and phrase.looks_like_path:
            yield ProposedDraft(replace(usual, staged=(name,)), 0.8)
        if self._study.asks_branch:
            yield ProposedDraft(replace(usual, branch=phrase.text.strip().lstrip("./")), 0.3)


def _text_fit(target: Target) -> float:
    """A hook that does not name the text's field may yet search its whole input, but few do."""
    plain, code = target.plain, target.study.code
    if target.kind in _WITH_CONTENTS:
        return 0.8 if reads_contents(target) else 0.02
    if target.kind not in ("stop", "other") or (target.kind == "stop" and "transcript" in code.lower()):
        return 0 if target.kind == "read" else 1
    payload = plain.agent.payloads.payload(plain.event, replace(plain.action, text=_ANY_TEXT), "") or {}
    fields = [name for name, value in payload.items() if _ANY_TEXT in str(value)]
    if not fields:
        return 0
    return 1 if any(name in code for name in fields) else 0.1


def reads_contents(target: Target) -> bool:
    """Tells whether the hooks may read what is written: in the payload or, after the edit, in the file."""
    is_after = "after" in target.plain.agent.payloads.form(target.plain.event).moments
    return bool(_READS_CONTENTS.search(target.study.code) or (is_after and _READS_A_FILE.search(target.study.code)))


def as_paths(text: str) -> list[str]:
    """The paths that a phrase may be the whole or a piece of, the likeliest first."""
    text = text.strip()
    in_home = _IN_HOME.match(text)
    if in_home:
        return [f"{HOME}/{as_file(text[in_home.end() :])}"]
    paths = [text] if _SYSTEM_PATH.match(text) else []
    paths.append(as_file(text))
    if re.fullmatch(r"\.\w+", text):
        paths.append(f"src/app{text}")
    if not text.endswith("/") and (text.startswith(".") or "." not in text):
        paths.append(f"{text.strip('/')}/notes.txt")
    return [f"{path}notes.txt" if path.endswith("/") else path for path in paths]


def as_file(text: str) -> str:
    """Within the project."""
    name = text.strip().lstrip("/~")
    return f"{name}notes.txt" if name.endswith("/") or not name else name


def _as_url(text: str) -> str:
    text = text.strip()
    if "://" in text:
        return text
    is_host = "." in text.partition("/")[0].strip(".") or text.startswith("localhost")
    return f"https://{text.lstrip('.')}" if is_host else f"https://example.com/{text.lstrip('/')}"
