"""Hooks' texts, whose order and the white space between them are no difference."""

import difflib
from collections.abc import Iterator, Sequence

from hookreplay.agents.model import Text
from hookreplay.compare.model import Difference
from hookreplay.compare.placeholders import end_of_start, find, same_text

_MOST_TRIES = 5000


def differences(field: str, fleet: Sequence[Text], dispatcher: Sequence[Text]) -> list[Difference]:
    every = _pieces(fleet)
    lost, added = list(every), [each.text for each in _pieces(dispatcher)]
    for text in list(added):
        if (same := _same(lost, text)) is not None:
            lost.remove(same)
            added.remove(text)
    for text in list(added):
        if (used := tiling(text, [each.text for each in lost])) is not None:
            lost = [each for at, each in enumerate(lost) if at not in used]
            added.remove(text)
    for piece in list(lost):
        if (used := tiling(piece.text, added, whole_is_expected=True)) is not None:
            added = [each for at, each in enumerate(added) if at not in used]
            lost.remove(piece)
    if not (lost or added):
        return []
    found = list(_explained(field, lost, added, every))
    return found or [Difference(field, None, lost[0].hook, _joined(lost), "\n".join(added))]


def among_choices(field: str, choices: Sequence[Text], shown: Sequence[Text]) -> list[Difference]:
    """The agent shows one of the fleet's `choices`, so any of them, alone or together, will do."""
    pieces, given = _pieces(choices), [each.text for each in _pieces(shown)]
    if not given and (len(pieces) < len(choices) or not choices):
        return []
    for text in given or [""]:
        if not text or tiling(text, [each.text for each in pieces]) is None:
            found = differences(field, pieces, [Text("", text)])
            return [each for each in found if each.change != "lost"] or found
    return differences(field, pieces, []) if len(given) < len(shown) and len(pieces) == len(choices) else []


def tiling(whole: str, pieces: Sequence[str], *, whole_is_expected: bool = False) -> set[int] | None:
    """The indexes of pieces that make up the whole, if some do."""
    pending: list[tuple[str, frozenset[int]]] = [(whole, frozenset())]
    for _ in range(_MOST_TRIES):
        if not pending:
            break
        rest, used = pending.pop()
        if not rest:
            return set(used)
        unused = {piece: at for at, piece in enumerate(pieces) if at not in used}
        for piece, at in unused.items():
            end = _end_in_template(rest, piece) if whole_is_expected else end_of_start(piece, rest)
            if end:
                pending.append((rest[end:].lstrip(), used | {at}))
    return None


def _end_in_template(template: str, piece: str) -> int | None:
    if template.startswith(piece):
        return len(piece)
    start = "\n".join(template.split("\n")[: piece.count("\n") + 1])
    return len(start) if same_text(start.rstrip(), piece) else None


def _pieces(texts: Sequence[Text]) -> list[Text]:
    """The agent's own sentences are not the hooks' texts."""
    return [Text(each.hook, each.text.strip()) for each in texts if each.text.strip() and not each.is_stock]


def _same(pieces: Sequence[Text], text: str) -> Text | None:
    exact = next((each for each in pieces if each.text == text), None)
    return exact or next((each for each in pieces if same_text(each.text, text)), None)


def _joined(pieces: Sequence[Text]) -> str:
    return "\n".join(each.text for each in pieces)


def _explained(field: str, pieces: list[Text], texts: list[str], every: list[Text]) -> Iterator[Difference]:
    lost, rest = [], list(texts)
    for piece in sorted(pieces, key=lambda each: -len(each.text)):
        at, span = next(((at, it) for at, text in enumerate(rest) if (it := _find_words(piece, text))), (0, None))
        if span:
            rest[at : at + 1] = [rest[at][: span[0]], rest[at][span[1] :]]
        else:
            lost.append(piece)
    added = [text.strip() for text in rest if text.strip()]
    for piece in sorted(lost, key=pieces.index):
        like = max(added, key=lambda text: _likeness(piece.text, text), default=None)
        if like is not None and (len(lost) == len(added) == 1 or _likeness(piece.text, like) > 0.5):
            added.remove(like)
            yield Difference(field, None, piece.hook or None, piece.text, like)
        else:
            yield Difference(field, None, piece.hook or None, piece.text, None, "lost")
    for text in added:
        if used := tiling(text, [each.text for each in every]):
            yield from (Difference(field, None, every[at].hook, None, text, "repeated") for at in sorted(used))
        else:
            hook = every[0].hook if len(every) == 1 and len(pieces) == 1 else None
            yield Difference(field, None, hook, None, text, "added")


def _find_words(piece: Text, text: str) -> tuple[int, int] | None:
    """`limit 5` is not in `limit 50`."""
    span = find(piece.text, text)
    is_cut = span and (text[span[0] - 1 : span[0]].isalnum() or text[span[1] : span[1] + 1].isalnum())
    return None if is_cut else span


def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one[:2000].split(), other[:2000].split()).ratio()
