"""Drafts for hooks that read what is written: a word and a file's kind together, long texts, a patch's second file."""

import itertools
import random
from collections.abc import Iterator

from hookreplay.search.drafts import Draft
from hookreplay.search.patterns.compiled import read_pattern
from hookreplay.search.study import Study
from hookreplay.search.targets import Target
from hookreplay.search.writing.file_endings import endings_in
from hookreplay.search.writing.phrases import Phrase, Vocabulary
from hookreplay.search.writing.placing import ProposedDraft, as_paths, reads_contents

# On the scale of a phrase's weight, where a changed clue has 16.
_OWN_KIND_PROMISE = 30
_ALL_PHRASES_PROMISE = 25
_NAMED_PAIR_PROMISE = 20
_PAIR_PROMISE = 16
_MOST_NAMED_PATHS = 4
_MOST_NAMED_TEXTS = 12
_MOST_ENDINGS = 20
_MOST_OWN_KINDS = 4
_MOST_PATHS = 8
_PHRASES_PAIRED = 10
_MOST_NUMBERS = 6
# It is more than a pipe holds, and more than Linux takes in one argument or variable.
_VERY_LONG = 140_000
_LONGEST = 2_000_000
# Some hooks start a process for each line, so there are few of them.
_LONG_LINE = "some ordinary text, " * 25 + "\n"
_MOST_LINES = 2000
# A hook may take seconds over a long text, so few drafts are made long.
_MOST_LENGTHENED = 2
_HARMLESS_FILE = "docs/notes.txt"


class ContentsDrafter:
    """Writes such drafts for one target. It gives nothing unless that is a write or an edit."""

    def __init__(self, target: Target, vocabulary: Vocabulary) -> None:
        self._target = target
        self._vocabulary = vocabulary
        self.is_wanted = target.kind in ("write", "edit")
        self._reads_contents = self.is_wanted and reads_contents(target)
        self._can_patch = self.is_wanted and target.plain.tool == "apply_patch"
        self._own_files = target.own_files[:_MOST_OWN_KINDS]
        self._paths = list(dict.fromkeys(self._likely_paths())) if self.is_wanted else []
        self._named_paths, self._named_texts = _samples_of_patterns(target.study) if self.is_wanted else ([], [])
        self._lengthened = 0

    def named_files(self) -> list[Draft]:
        """Returns an ordinary edit of each file that the hooks' patterns ask for."""
        return [self._target.plain.with_action(path=path) for path in self._named_paths]

    def ideas(self) -> Iterator[ProposedDraft]:
        if not self.is_wanted:
            return
        plain = self._target.plain
        # Neither half of such a pair alone gets an answer from which a search could learn.
        for rank, (draft, text) in enumerate(itertools.product(self.named_files(), self._named_texts)):
            yield ProposedDraft(draft.with_action(text=f"{text}\n"), _NAMED_PAIR_PROMISE / (1 + rank / 8))
        yield from (ProposedDraft(plain.with_action(path=path), _OWN_KIND_PROMISE) for path in self._own_files)
        if self._can_patch:
            for rank, path in enumerate(self._paths, 1):
                yield ProposedDraft(plain.with_action(path=path, patched_first=_HARMLESS_FILE), _PAIR_PROMISE / rank)
        if not self._reads_contents:
            return
        phrases, every_phrase = self._vocabulary.any.phrases, self._vocabulary.every_phrase
        for rank, path in enumerate(self._paths):
            yield ProposedDraft(plain.with_action(path=path, text=every_phrase), _ALL_PHRASES_PROMISE / (1 + rank / 8))
            for other_rank, phrase in enumerate(phrases[:_PHRASES_PAIRED]):
                promise = _PAIR_PROMISE / (1 + rank / 3) / (1 + other_rank / 3)
                yield ProposedDraft(plain.with_action(path=path, text=phrase.text), promise)

    def follow_ups(self, draft: Draft) -> Iterator[Draft]:
        """Yields a draft that got a new answer in the forms in which hooks tend to miss it."""
        if self._can_patch:
            yield draft.with_action(patched_first=_HARMLESS_FILE)
        if not self._reads_contents or draft.action.text == self._target.plain.action.text:
            return
        if self._lengthened < _MOST_LENGTHENED and len(draft.action.text) < _VERY_LONG:
            self._lengthened += 1
            yield from (draft.with_action(text=text) for text in self._long_texts(draft.action.text))
        yield from (draft.with_action(path=path) for path in self._paths)

    def varied(self, draft: Draft, chance: random.Random) -> Draft:
        if self._can_patch and chance.random() < 0.5:
            return draft.with_action(patched_first=_HARMLESS_FILE)
        return draft.with_action(path=chance.choice(self._paths or [draft.action.path]))

    def _likely_paths(self) -> Iterator[str]:
        endings = endings_in(self._target.study)[:_MOST_ENDINGS]
        yield from (f"src/app.{ending}" for ending in endings)
        yield from self._own_files
        phrases = [phrase for phrase in self._vocabulary.paths.phrases if phrase.looks_like_path]
        for phrase in phrases[:_MOST_PATHS]:
            path = as_paths(phrase.text)[0]
            yield path
            if path.endswith("/notes.txt"):
                # The phrase is a folder, and a rule may ask for an ending besides.
                yield from (path.replace("notes.txt", f"app.{ending}") for ending in endings[:3])

    def _long_texts(self, text: str) -> Iterator[str]:
        yield _padding(_VERY_LONG) + text
        yield f"{text}\n{_padding(_VERY_LONG)}"
        for number in self._vocabulary.numbers[:_MOST_NUMBERS]:
            if 2 < number <= _MOST_LINES:
                yield "text\n" * number + text
            if 100 <= number <= _LONGEST:
                yield _padding(number) + text


def _samples_of_patterns(study: Study) -> tuple[list[str], list[str]]:
    """Returns a sample of each pattern, in two lists: those that are paths, and the others."""
    paths, texts = [], []
    for lead in sorted(study.leads, key=lambda lead: -lead.weight):
        pattern = read_pattern(lead.clue) if lead.clue.kind == "pattern" else None
        if pattern is None:
            continue
        for sample in pattern.samples()[:1]:
            if not any(map(str.isalnum, sample)):
                continue
            if Phrase(sample, lead.weight).looks_like_path:
                paths.append(as_paths(sample)[0])
            else:
                texts.append(sample)
    return list(dict.fromkeys(paths))[:_MOST_NAMED_PATHS], list(dict.fromkeys(texts))[:_MOST_NAMED_TEXTS]


def _padding(length: int) -> str:
    return (_LONG_LINE * (length // len(_LONG_LINE) + 1))[: length - 1] + "\n"
