"""Putting the phrases of a condition into a draft that got up to it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from hookreplay.corpus import surroundings as states
from hookreplay.corpus.surroundings import Surrounding
from hookreplay.search.drafts import Draft
from hookreplay.search.study import Study
from hookreplay.search.targets import Target
from hookreplay.search.writing.phrases import Phrase, phrases_of
from hookreplay.search.writing.placing import Placer
from hookreplay.search.writing.records import with_other_values
from hookreplay.search.writing.uses import Uses
from hookreplay.support.jsonvalue import parse_object

_MOST_PHRASES = 18
_PLACEMENTS_OF_A_PHRASE = 2
_HOLDING_A_TEXT = (
    *(states.EXISTS, states.IS_OLD),
    *(states.IS_UNTRACKED, states.IS_MODIFIED, states.IS_STAGED),
    *(states.SUCCEEDS, states.FAILS),
)


@dataclass(frozen=True)
class Condition:
    """No event has met this condition yet. Its lines are held by their numbers."""

    file: str
    deciding: Mapping[int, str]
    enclosing: Mapping[int, str]
    """The lines of the conditions around it, which some event has met."""

    def phrases(self, study: Study) -> list[Phrase]:
        return phrases_of(study.leads_on(self.file, self.deciding))[:_MOST_PHRASES]


def with_phrases_of(condition: Condition, draft: Draft, target: Target, placer: Placer) -> Iterator[Draft]:
    """Yields the draft with each phrase: after just what got it this far, after all its text, and in its place."""
    text = draft.action.text
    filler = target.plain.action.text
    opening = _opening(condition, text, target)
    for phrase in condition.phrases(target.study):
        words = phrase.text.strip()
        if opening:
            yield draft.with_action(text=f"{opening} {words}")
        if text != filler and placer.text_fit:
            has_filler = f" {filler} " in f" {text} "
            yield draft.with_action(text=text.replace(filler, words) if has_filler else f"{text} {words}")
        yield from _placed(phrase, draft, target, placer)


def with_other_records(condition: Condition, draft: Draft, target: Target) -> Iterator[Draft]:
    """Yields the draft with other values in its made-up JSON files, for the keys that the condition asks for."""
    for file in draft.surroundings:
        record = parse_object(file.text) if file.kind == "file" else None
        if record is not None:
            for other in with_other_values(record, Uses(target.study.code), list(condition.deciding.values())):
                yield draft.among(replace(file, text=json.dumps(other) + "\n"))


def with_each_around(draft: Draft, phrases: Sequence[Phrase]) -> Iterator[Draft]:
    """Yields the draft with each phrase in each of its files and its programs' output: alone, and added."""
    staged = [Surrounding("git", name, states.IS_STAGED) for name in draft.staged]
    holders = [entry for entry in (*draft.surroundings, *staged) if entry.state in _HOLDING_A_TEXT]
    for phrase, holder in product(phrases, holders):
        if parse_object(holder.text) is None:
            yield draft.among(replace(holder, text=f"{phrase.text}\n"))
            if phrase.text not in holder.text:
                yield draft.among(replace(holder, text=f"{holder.text}{phrase.text}\n"))


def _opening(condition: Condition, text: str, target: Target) -> str:
    """Returns the phrases by which the text met the enclosing conditions, from the outermost in."""
    leads = sorted(target.study.leads_on(condition.file, condition.enclosing), key=lambda lead: lead.clue.line)
    met = [phrase.text.strip() for lead in leads if lead.fits(text) for phrase in phrases_of([lead])[:1]]
    pieces = list(dict.fromkeys(met))
    return " ".join(piece for piece in pieces if not any(piece in other for other in pieces if other != piece))


def _placed(phrase: Phrase, draft: Draft, target: Target, placer: Placer) -> Iterator[Draft]:
    plain = vars(target.plain.action)
    placements = sorted(placer.placements(phrase), key=lambda placed: -placed.promise)
    for placed in placements[:_PLACEMENTS_OF_A_PHRASE]:
        changes = {name: value for name, value in vars(placed.draft.action).items() if value != plain[name]}
        other = draft.with_action(**changes)
        yield replace(other, branch=placed.draft.branch or draft.branch, staged=placed.draft.staged or draft.staged)
