"""Turning a study's clues into phrases: pieces of text that an event can hold."""

import itertools
import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hookreplay.search.patterns.compiled import read_pattern
from hookreplay.search.study import Lead, Study
from hookreplay.search.word_overlap import words_of
from hookreplay.search.writing.everyday import HostCommand, everyday
from hookreplay.world.restoring.checkouts import is_branch_name

# The words in which hooks and agents talk to each other. Every hook has them, and no rule is about them.
_PROTOCOL = re.compile(
    r"""\.?(?:tool_(?:name|input|response)|hook_event_name|session_id|file_path|command|cwd|content|(?:new|old)_string
        |(?:agent_)?transcript_path
        |hookSpecificOutput|hookEventName|permissionDecision(?:Reason)?|additionalContext|systemMessage|decision|reason
        |(?:Pre|Post)ToolUse|UserPromptSubmit|Bash|Read|Write|(?:Multi)?Edit|allow|deny|ask|block|approve
        |utf-?8|__main__|string|object|data|end|error|empty|/dev/null)""",
    re.VERBOSE,
)
# A JSON key with nothing in its value.
_BARE_FIELD = re.compile(r""""(\w+)"\s*:\s*"*""")
_SENTENCE = re.compile(r"[^\x00-\x7f]|^\W*[A-Z][a-z]+ .* |^[A-Z]{4,}:|[a-z][.:!?]$")
_LONGEST_PHRASE = 300
# A literal with more words than this is a message, and not something that a guard looks for.
_MOST_WORDS = 8
_SENTENCE_SHARE = 0.1
_NEAR_MISS_SHARE = 0.5
# A word alone meets fewer rules than a pattern's sample, which is a whole rule's worth.
_LITERAL_SHARE = 0.6
# A condition with more parts than this is more likely a list of alternatives.
_MOST_JOINED = 4
_MOST_SAMPLES_JOINED = 6
# Fewer words than this get an event each.
_SHORTEST_WORD_LIST = 30
_LONGEST_WORD_LIST = 200
_PHRASES_IN_ONE_TEXT = 30
_LARGEST_NUMBER = 10**9


@dataclass(frozen=True)
class Phrase:
    text: str
    weight: float

    @property
    def is_one_word(self) -> bool:
        return len(self.text.split()) == 1

    @property
    def may_be_path(self) -> bool:
        return bool(re.fullmatch(r"(?:\$HOME|\$\{HOME\}|[\w.~/@+])[\w.~/@+-]*", self.text.strip()))

    @property
    def looks_like_path(self) -> bool:
        return self.may_be_path and bool(re.search(r"[./]|^[A-Z]\w+$", self.text))


class Bag:
    """Phrases to draw from by their weights."""

    def __init__(self, phrases: Sequence[Phrase], ordinary: Sequence[str]) -> None:
        """The `ordinary` texts keep it from being empty."""
        self.phrases = phrases
        spare = max(sum(phrase.weight for phrase in phrases) / 10, 1) / len(ordinary)
        self._all = [*phrases, *(Phrase(text, spare) for text in ordinary)]
        self._totals = list(itertools.accumulate(phrase.weight for phrase in self._all))

    def draw(self, chance: random.Random) -> str:
        [phrase] = chance.choices(self._all, cum_weights=self._totals)
        return phrase.text


class Vocabulary:
    """All that one study gives to write with."""

    def __init__(self, study: Study) -> None:
        self.study = study
        phrases = phrases_of(study.leads)
        self.any = Bag(phrases, ["notes"])
        self.words = Bag([phrase for phrase in phrases if phrase.is_one_word], ["notes", "-v"])
        self.paths = Bag([_as_path(phrase) for phrase in phrases if phrase.may_be_path], everyday().files)
        branches = [phrase for phrase in phrases if phrase.may_be_path and is_branch_name(phrase.text)]
        self.branches = Bag(branches, ["main"])
        self.letters = Bag([phrase for phrase in phrases if len(phrase.text) == 1 and phrase.text.isalpha()], ["v"])
        self.word_list = _word_list(study.leads)
        """All the plain words of the hooks in one text, which is sure to set off a list of banned ones."""
        self.every_phrase = "".join(f"{phrase.text}\n" for phrase in phrases[:_PHRASES_IN_ONE_TEXT]) + self.word_list
        """It meets all the rules about a file's contents at once, unless it meets an exception too."""
        self.numbers = _numbers(study.leads)
        self.carriers = _relevant_carriers(study)


def phrases_of(leads: Sequence[Lead]) -> list[Phrase]:
    """Returns each text once, the weightiest first."""
    best: dict[str, Phrase] = {}
    for phrase in (*_single_phrases(leads), *_joined_phrases(leads)):
        is_usable = phrase.text.strip() and len(phrase.text) <= _LONGEST_PHRASE and "\0" not in phrase.text
        if is_usable and (phrase.text not in best or phrase.weight > best[phrase.text].weight):
            best[phrase.text] = phrase
    return sorted(best.values(), key=lambda phrase: -phrase.weight)


def _single_phrases(leads: Sequence[Lead]) -> Iterator[Phrase]:
    for lead in leads:
        text = lead.clue.text
        if lead.clue.kind == "example":
            yield Phrase(text, lead.weight)
        elif lead.clue.kind == "literal" and not _PROTOCOL.fullmatch(text) and len(text.split()) <= _MOST_WORDS:
            share = _SENTENCE_SHARE if _SENTENCE.search(text.strip()) else _LITERAL_SHARE
            yield Phrase(text, lead.weight * share)
        elif lead.clue.kind == "pattern" and not only_reads_a_field(lead):
            yield from _samples(lead)


def only_reads_a_field(lead: Lead) -> bool:
    """Tells whether the pattern just cuts a value out of the payload, as a hook does with `sed` in place of `jq`."""
    pattern = read_pattern(lead.clue)
    samples = pattern.samples() if pattern else []
    field = _BARE_FIELD.fullmatch(samples[0]) if samples else None
    return bool(field and _PROTOCOL.fullmatch(field[1]))


def _samples(lead: Lead) -> Iterator[Phrase]:
    pattern = read_pattern(lead.clue)
    if pattern is None:
        return
    for texts, share in ((pattern.samples(), 1), (pattern.near_misses(), _NEAR_MISS_SHARE)):
        for index, text in enumerate(texts):
            # Every pattern gets its first sample in before any gets its tenth.
            yield Phrase(text, lead.weight * share / (1 + index / 4))


def _joined_phrases(leads: Sequence[Lead]) -> Iterator[Phrase]:
    """The clues of one condition, in one phrase."""
    conditions: dict[tuple[str, int], list[Lead]] = {}
    for lead in leads:
        if lead.clue.condition and lead.clue.kind in ("literal", "pattern") and not _PROTOCOL.fullmatch(lead.clue.text):
            conditions.setdefault((lead.clue.file, lead.clue.condition), []).append(lead)
    for together in conditions.values():
        weightiest = max(together, key=lambda lead: lead.weight)
        parts = [texts for texts in map(_texts, together) if texts]
        groups = [parts] if len(parts) <= _MOST_JOINED else [[parts[0], other] for other in parts[1:]]
        for group in groups if len(parts) > 1 else ():
            for index in range(max(map(len, group))):
                text = " ".join(texts[index % len(texts)].strip() for texts in group)
                yield Phrase(text, weightiest.weight / (1 + index / 4))


def _texts(lead: Lead) -> list[str]:
    if lead.clue.kind == "literal":
        return [] if _SENTENCE.search(lead.clue.text) else [lead.clue.text]
    pattern = read_pattern(lead.clue)
    return pattern.samples()[:_MOST_SAMPLES_JOINED] if pattern else []


def _word_list(leads: Sequence[Lead]) -> str:
    texts = [lead.clue.text for lead in leads if lead.clue.kind == "literal"]
    words = [text for text in dict.fromkeys(texts) if re.fullmatch("[a-z]{4,}", text) and not _PROTOCOL.fullmatch(text)]
    return " ".join(words[:_LONGEST_WORD_LIST]) if len(words) >= _SHORTEST_WORD_LIST else ""


def _as_path(phrase: Phrase) -> Phrase:
    """A bare word can name a folder, but far more often it is something else."""
    weight = phrase.weight if phrase.looks_like_path else phrase.weight / 4
    return Phrase(phrase.text.strip(), weight)


def _numbers(leads: Sequence[Lead]) -> list[int]:
    """Those around each constant, the changed ones first."""
    numbers = []
    for lead in sorted(leads, key=lambda lead: -lead.weight):
        if lead.clue.kind == "number" and re.fullmatch(r"\d{1,10}(\.\d*)?", lead.clue.text):
            number = int(float(lead.clue.text))
            numbers += [near for near in (number + 1, number, number - 1) if 0 < near <= _LARGEST_NUMBER]
    return list(dict.fromkeys(numbers))


def _relevant_carriers(study: Study) -> list[HostCommand]:
    """The commands that the hooks' strings and patterns speak of, those that the edited files speak of most first."""
    in_edited_files = _word_weights(study.leads_in_edited_files)
    in_all_files = _word_weights(study.leads)

    def relevance(carrier: HostCommand, weights: Counter[str]) -> int:
        return min(weights[word] for word in carrier.leading_words) * len(carrier.leading_words)

    named = [carrier for carrier in everyday().carriers if relevance(carrier, in_all_files)]
    return sorted(named, key=lambda each: (-relevance(each, in_edited_files), -relevance(each, in_all_files)))


def _word_weights(leads: Sequence[Lead]) -> Counter[str]:
    weights = Counter[str]()
    for lead in leads:
        if lead.clue.kind == "pattern" or len(words_of(lead.clue.text)) <= _MOST_WORDS:
            weights.update(dict.fromkeys(lead.words, math.ceil(lead.weight)))
    return weights
