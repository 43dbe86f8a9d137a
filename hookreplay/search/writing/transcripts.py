"""Drafts for hooks that read the transcript: what was said and done before the event, and how long that took."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hookreplay.agents.transcript_rows import ROWS
from hookreplay.corpus import surroundings as states
from hookreplay.corpus.surroundings import Surrounding
from hookreplay.search.drafts import Draft
from hookreplay.search.targets import Target
from hookreplay.search.writing.phrases import Phrase, Vocabulary
from hookreplay.search.writing.placing import ProposedDraft, as_paths

_READS = re.compile(r"transcript_?path", re.IGNORECASE)
# The name of a tool, such as `WebFetch` or `mcp__github__merge`.
_TOOL = re.compile(r"mcp__[\w-]+|[A-Z][a-z]+(?:[A-Z][a-z]+){0,2}")
# On the scale of a phrase's weight, where a changed clue has 16.
_SHAPE_PROMISE = 15
_MOST_PHRASES = 40
_MOST_NUMBERS = 12
_PHRASES_FOLLOWED_UP = 6
# A hook that warns at a share of the model's context names the share and the whole, and not their product.
_CONTEXT_SIZES = (200_000, 1_000_000)
_MANY_ROWS = (states.HAS_ROWS, "300")
_AN_EDIT = (states.HAS_CALL, "Edit src/app.py")

Addition = tuple[str, str]
"""The state and the text of a surrounding."""


class TranscriptDrafter:
    """Writes such drafts for one target. It gives nothing unless the hooks read a transcript."""

    def __init__(self, target: Target, vocabulary: Vocabulary) -> None:
        self._plain = target.plain
        self._vocabulary = vocabulary
        self._code = target.study.code
        self._names: list[str] = []
        if _READS.search(self._code) and target.plain.agent.name in ROWS:
            self._names.append(states.TRANSCRIPT)
            if "agent_transcript" in self._code or "subagents" in self._code:
                self._names.append(states.SUBAGENTS_TRANSCRIPT)
        self.is_wanted = bool(self._names)

    def ideas(self) -> Iterator[ProposedDraft]:
        """Yields the plain event after each single thing, and after an edit and then that thing."""
        if not self.is_wanted:
            return
        for shape in self._shapes():
            yield from (ProposedDraft(draft, _SHAPE_PROMISE) for draft in self._with(self._plain, shape))
        for phrase in self._vocabulary.any.phrases[:_MOST_PHRASES]:
            if self._plain.action.kind == "stop":
                # The last row of a turn need not be its last text.
                for draft in self._with(self._plain.with_action(text=phrase.text), (states.ENDS_IN_A_CALL, "")):
                    yield ProposedDraft(draft, phrase.weight)
            for addition, fit in self._places_of(phrase):
                for draft in self._with(self._plain, addition):
                    yield ProposedDraft(draft, phrase.weight * fit)
                if addition[0] == states.HAS_CALL and "Edit" in self._code:
                    for draft in self._with(self._plain, _AN_EDIT, addition):
                        yield ProposedDraft(draft, phrase.weight * fit / 2)

    def follow_ups(self, draft: Draft) -> Iterator[Draft]:
        """Yields a draft that got a new answer with more in its transcript, which may hide or undo what it has."""
        if not self.is_wanted:
            return
        yield from self.lagging(draft)
        for shape in self._shapes():
            yield from self._with(draft, shape)
        yield from self.with_each(draft, self._vocabulary.any.phrases[:_PHRASES_FOLLOWED_UP])

    def with_each(self, draft: Draft, phrases: Iterable[Phrase]) -> Iterator[Draft]:
        """Yields the draft with each phrase in each place of its transcript."""
        for phrase in phrases:
            for addition, _ in self._places_of(phrase):
                yield from self._with(draft, addition)

    def lagging(self, draft: Draft) -> Iterator[Draft]:
        """An agent may start its Stop hooks before it has written its last reply down."""
        if draft.action.kind == "stop":
            yield from self._with(draft, (states.LACKS_THE_REPLY, ""))
            yield from self._with(draft, _MANY_ROWS, (states.LACKS_THE_REPLY, ""))

    def varied(self, draft: Draft, chance: random.Random) -> Draft:
        phrase = Phrase(self._vocabulary.any.draw(chance), 1)
        additions = [addition for addition, _ in self._places_of(phrase)]
        if chance.random() < 0.3:
            additions = list(self._shapes())
        return chance.choice(list(self._with(draft, chance.choice(additions))) or [draft])

    def _shapes(self) -> Iterator[Addition]:
        yield states.ENDS_IN_A_CALL, ""
        yield states.IS_MISSING, ""
        yield _AN_EDIT
        yield states.HAS_PROMPT, "Go on."
        yield _MANY_ROWS
        for number in self._vocabulary.numbers[:_MOST_NUMBERS]:
            if 2 < number <= states.LARGEST[states.HAS_ROWS]:
                yield states.HAS_ROWS, str(number)
            if 1000 <= number <= states.LARGEST[states.HAS_BYTES]:
                yield states.HAS_BYTES, str(number)
            if "_tokens" in self._code:
                counts = [number] if number > 100 else [size * number // 100 for size in _CONTEXT_SIZES]
                yield from ((states.HAS_TOKENS, str(count)) for count in counts)
        if "_tokens" in self._code:
            yield from ((states.HAS_TOKENS, str(count)) for count in range(110_000, 200_000, 20_000))

    def _places_of(self, phrase: Phrase) -> Iterator[tuple[Addition, float]]:
        """Yields each place in a transcript for the phrase, with the likelihood that it is meant for that place."""
        text = phrase.text.strip()
        yield (states.HAS_REPLY, text), 0.8
        yield (states.HAS_PROMPT, text), 0.6
        yield (states.HAS_RESULT, text), 0.3
        if _TOOL.fullmatch(text):
            yield (states.HAS_CALL, f"{text} src/app.py"), 0.9
        else:
            yield (states.HAS_CALL, f"Bash {text}"), 0.7
        if phrase.looks_like_path:
            for path in as_paths(text)[:2]:
                yield from (((states.HAS_CALL, f"{tool} {path}"), 0.5) for tool in ("Edit", "Read"))

    def _with(self, draft: Draft, *additions: Addition) -> Iterator[Draft]:
        """Yields the draft with the additions, once for each transcript that the hooks read."""
        moments = draft.agent.payloads.form(draft.event).moments
        for name in self._names:
            base = draft
            if name == states.SUBAGENTS_TRANSCRIPT and "subagent-stop" not in moments:
                if not draft.tool:
                    continue
                base = draft.with_action(fields={"agent_id": "a1", "agent_type": "Explore"} | draft.action.fields)
            added = [Surrounding("transcript", name, state, text) for state, text in additions]
            yield replace(base, surroundings=(*base.surroundings, *added))
