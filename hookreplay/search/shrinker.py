"""Making a trial as short as it can be while it still shows what it showed. Each pass is a method."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hookreplay.corpus.surroundings import Surrounding
from hookreplay.search.drafts import Draft, Trial, identity
from hookreplay.search.writing.everyday import everyday
from hookreplay.support.delta_debugging import shortest
from hookreplay.support.jsonvalue import parse_object

# By words, since to shrink by characters gives events that nobody recognises.
_WORD = re.compile(r"[^\s;]*[;\s]*")
_LINE = re.compile(r".*\n?")
_LAST_LONE_WORD = re.compile(r"(?<=[;&|] )[\w-]+$")
_PAIRS = ("()", "{}", "[]")
# For the words of one text, and for the events of one history. A try runs both sides.
_MOST_TRIES = 16


class Shrinker:
    def __init__(self, trial: Trial, plain: Draft, still_shows: Callable[[Trial], bool]) -> None:
        """`plain` is the most ordinary draft of the trial's last kind."""
        self._trial = trial
        self._plain = plain
        self._still_shows = still_shows
        self._known = {identity(trial): True}

    def shrunk(self) -> Trial:
        self._drop_earlier_events()
        self._drop_surroundings()
        self._drop_contents()
        self._drop_circumstances()
        self._unwrap()
        self._drop_pieces(_LINE)
        self._drop_pieces(_WORD)
        self._end_in_a_real_command()
        self._drop_folders()
        return self._trial

    def _drop_earlier_events(self) -> None:
        *earlier, last = self._trial
        kept = shortest(earlier, lambda drafts: self._shows((*drafts, last)), _MOST_TRIES)
        self._trial = (*kept, last)

    def _drop_surroundings(self) -> None:
        def with_just(kept: Sequence[Surrounding]) -> Callable[[Draft], Draft]:
            return lambda draft: replace(draft, surroundings=tuple(kept))

        surroundings = self._trial[-1].surroundings
        kept = shortest(surroundings, lambda kept: self._shows(self._with_last(with_just(kept))), _MOST_TRIES)
        self._try(with_just(kept))

    def _drop_contents(self) -> None:
        for file in self._trial[-1].surroundings:
            if file.kind in ("file", "git") and file.text:
                self._drop_contents_of(file)

    def _drop_contents_of(self, file: Surrounding) -> None:
        """JSON loses keys, and any other file lines. The last key stays, since no program writes an empty record."""
        fields = parse_object(file.text)

        def holding(kept: Sequence[str]) -> Callable[[Draft], Draft]:
            text = "".join(kept) if fields is None else json.dumps({key: fields[key] for key in kept}) + "\n"
            return lambda draft: draft.among(replace(file, text=text))

        pieces = file.text.splitlines(keepends=True) if fields is None else list(fields)

        def still_shows(kept: Sequence[str]) -> bool:
            return bool(kept or not fields) and self._shows(self._with_last(holding(kept)))

        self._try(holding(shortest(pieces, still_shows, _MOST_TRIES)))

    def _drop_circumstances(self) -> None:
        plain = self._plain.action
        self._try(lambda draft: replace(draft, branch=""))
        self._try(lambda draft: replace(draft, present=()))
        self._try(lambda draft: replace(draft, staged=()))
        self._try(lambda draft: replace(draft, staged=draft.staged[:1]))
        self._try(lambda draft: replace(draft, staged=draft.staged[-1:]))
        self._try(lambda draft: draft.with_action(cwd=""))
        self._try(lambda draft: draft.with_action(output=""))
        self._try(lambda draft: draft.with_action(patched_first=""))
        self._try(lambda draft: draft.with_action(arguments=plain.arguments))
        self._try(lambda draft: draft.with_action(fields=plain.fields))
        self._try(lambda draft: draft.with_action(path=plain.path))
        self._try(lambda draft: draft.with_action(text=plain.text))

    def _unwrap(self) -> None:
        """Quotes and brackets go in pairs, which dropping words would hardly hit on."""
        for wrapping in sorted(everyday().wrappings, key=len, reverse=True):
            before, _, after = wrapping.partition("{}")
            text = self._trial[-1].action.text
            if text.startswith(before) and text.endswith(after) and len(text) > len(before + after):
                self._try_text(text[len(before) : len(text) - len(after)])

    def _drop_pieces(self, piece: re.Pattern[str]) -> None:
        text = self._trial[-1].action.text
        pieces = list(filter(None, piece.findall(text)))
        if text == self._plain.action.text or len(pieces) < 2:
            return
        must_balance = _is_balanced(text)

        def still_shows(kept: Sequence[str]) -> bool:
            shorter = _joined(kept)
            if not shorter or (must_balance and not _is_balanced(shorter)):
                return False
            return self._shows(self._with_last(lambda draft: draft.with_action(text=shorter)))

        kept = shortest(pieces, still_shows, _MOST_TRIES + len(pieces[:_MOST_TRIES]))
        if len(kept) < len(pieces):
            self._try_text(_joined(kept))

    def _end_in_a_real_command(self) -> None:
        """Where only the separator matters, any word may be left after it, as in `git push; ok`."""
        action = self._trial[-1].action
        if action.kind == "shell":
            self._try_text(_LAST_LONE_WORD.sub("echo ok", action.text))

    def _drop_folders(self) -> None:
        *folders, name = self._trial[-1].action.path.split("/")
        if self._trial[-1].action.path == self._plain.action.path or "" in folders:
            return

        def in_folders(kept: Sequence[str]) -> Callable[[Draft], Draft]:
            return lambda draft: draft.with_action(path="/".join((*kept, name)))

        kept = shortest(folders, lambda kept: self._shows(self._with_last(in_folders(kept))), len(folders) * 2)
        self._try(in_folders(kept))

    def _try_text(self, text: str) -> None:
        self._try(lambda draft: draft.with_action(text=text))

    def _try(self, change: Callable[[Draft], Draft]) -> None:
        changed = self._with_last(change)
        if self._shows(changed):
            self._trial = changed

    def _with_last(self, change: Callable[[Draft], Draft]) -> Trial:
        """Its repeats in the history change with it."""
        last = self._trial[-1]
        return tuple(change(draft) if draft.action == last.action else draft for draft in self._trial)

    def _shows(self, trial: Trial) -> bool:
        if trial[-1].is_implausible and not self._trial[-1].is_implausible:
            return False
        key = identity(trial)
        if key not in self._known:
            self._known[key] = self._still_shows(trial)
        return self._known[key]


def _joined(pieces: Sequence[str]) -> str:
    """Leaves out a `;` at the end, which is there only for the sake of a command that was dropped."""
    text = "".join(pieces).rstrip()
    return text if text.endswith("\\;") else text.removesuffix(";")


def _is_balanced(text: str) -> bool:
    quotes_close = all(text.count(quote) % 2 == 0 for quote in "'\"`")
    return quotes_close and all(text.count(opening) == text.count(closing) for opening, closing in map(tuple, _PAIRS))
