"""Writing drafts for one target: first those that its clues call for, then any number by chance."""

import random
import re
import shlex
from collections.abc import Iterator, Sequence

from hookreplay.agents.actions import Action
from hookreplay.corpus.surroundings import IS_SET
from hookreplay.search.drafts import Draft
from hookreplay.search.plausibility import is_plausible, mended
from hookreplay.search.targets import Target
from hookreplay.search.writing import varying
from hookreplay.search.writing.aiming import Condition, with_each_around, with_other_records, with_phrases_of
from hookreplay.search.writing.checkers import with_a_complaint
from hookreplay.search.writing.circumstances import Circumstances
from hookreplay.search.writing.contents import ContentsDrafter
from hookreplay.search.writing.file_endings import files_of_each_ending
from hookreplay.search.writing.phrases import Phrase, Vocabulary
from hookreplay.search.writing.placing import WITH_PATH, Placer, ProposedDraft
from hookreplay.search.writing.programs import without_each_program
from hookreplay.search.writing.telling import telling_phrases
from hookreplay.search.writing.transcripts import TranscriptDrafter
from hookreplay.support.turns import in_turns

# The promise of a draft is on the scale of a phrase's weight, where a changed clue has 16.
_PLAIN_PROMISE = 1000
_WORD_LIST_PROMISE = 60
_ENDING_PROMISE = 30
_COMPLAINT_PROMISE = 25
_EVERYDAY_PROMISE = 20
_CIRCUMSTANCE_PROMISE = 10
_KNOWN_PROMISE = 1.5
_EVERYDAY_COMMANDS = 6
# A word that a guard skips, such as a wrapper's name, shows only in front. The changed phrases are the weightiest.
_PHRASES_PUT_FIRST = 4
_PHRASES_TRIED_ALONE = 4
_LEAST_TEXT_FIT = 0.5
_LONGEST_VARIED = 400
# A command is varied so many times at most, until it is one that an agent might send.
_MOST_TRIES = 4
_QUOTED = re.compile(r"""(['"])(.+)\1""", re.DOTALL)
_OTHER_FOLDER = "src"


class Drafter:
    """Writes the drafts for one target."""

    def __init__(self, target: Target, vocabulary: Vocabulary, known: Sequence[Action]) -> None:
        """`known` are the actions of the corpus and the packs."""
        self.target = target
        self.circumstances = Circumstances(target, vocabulary)
        self._vocabulary = vocabulary
        self._placer = Placer(target, vocabulary)
        self._contents = ContentsDrafter(target, vocabulary)
        self._transcripts = TranscriptDrafter(target, vocabulary)
        self._known = []
        for action in known:
            if action.kind == target.kind:
                self._known.append(target.plain.with_action(text=action.text, path=action.path))
        self._everyday = [target.plain]
        if target.kind == "shell" and vocabulary.carriers:
            commands = [carrier.carrying(carrier.ordinary) for carrier in vocabulary.carriers[:_EVERYDAY_COMMANDS]]
            self._everyday = [target.plain.with_action(text=command) for command in commands]

    def ideas(self, chance: random.Random, most_phrases: int) -> Iterator[ProposedDraft]:
        """Yields every draft that can be thought of before any hook has run."""
        yield ProposedDraft(self.target.plain, _PLAIN_PROMISE)
        for rank, draft in enumerate(self._everyday, 1):
            yield ProposedDraft(draft, _EVERYDAY_PROMISE)
            for other in self.circumstances.each_of(draft):
                yield ProposedDraft(other, _CIRCUMSTANCE_PROMISE / rank)
        if self.target.study.differs:
            for draft in without_each_program(self.target, self._everyday[0]):
                yield ProposedDraft(draft, _EVERYDAY_PROMISE)
        for draft in files_of_each_ending(self.target):
            yield ProposedDraft(draft, _ENDING_PROMISE)
        for draft in with_a_complaint(self.target.study, [*self._everyday, *self._contents.named_files()]):
            yield ProposedDraft(draft, _COMPLAINT_PROMISE)
        if self.target.starts_anywhere and self.target.study.differs:
            yield ProposedDraft(self.target.plain.with_action(cwd=_OTHER_FOLDER), _EVERYDAY_PROMISE)
        yield from self._contents.ideas()
        yield from self._transcripts.ideas()
        yield from (ProposedDraft(draft, _KNOWN_PROMISE) for draft in self._known)
        phrases = list(telling_phrases(self.target, self._varied_text, chance))
        phrases += self._vocabulary.any.phrases[:most_phrases]
        if self._vocabulary.word_list:
            phrases.append(Phrase(self._vocabulary.word_list, _WORD_LIST_PROMISE))
        for phrase in phrases:
            for placed in self._placer.placements(phrase):
                yield ProposedDraft(_mended(placed.draft), phrase.weight * placed.promise)

    def fresh(self, chance: random.Random) -> Draft:
        """Returns a draft that owes nothing to any answer so far."""
        way = chance.random()
        if way < 0.25:
            return chance.choice(self._everyday)
        if way < 0.35 and self._known:
            return chance.choice(self._known)
        bag = self._vocabulary.any
        if self.target.kind in WITH_PATH and (self.target.kind == "read" or chance.random() < 0.5):
            bag = self._vocabulary.paths
        placements = list(self._placer.placements(Phrase(bag.draw(chance), 1)))
        if not placements or not (self.target.kind in WITH_PATH or self._may_vary_the_text(chance)):
            return self.target.plain
        [placed] = chance.choices(placements, [placed.promise for placed in placements])
        return _mended(placed.draft)

    def combined(self, draft: Draft, most: int) -> Iterator[Draft]:
        """Yields what is worth a try once the draft has got a new answer. It adds `most` phrases, one at a time."""
        if self.target.starts_anywhere:
            yield draft.with_action(cwd=_OTHER_FOLDER)
        # A rule that has lost one word still finds the others, so the weightiest are tried alone.
        yield from with_each_around(draft, self._vocabulary.any.phrases[:_PHRASES_TRIED_ALONE])
        yield from self._contents.follow_ups(draft)
        yield from self._transcripts.follow_ups(draft)
        if self.target.kind in WITH_PATH or self._placer.text_fit > _LEAST_TEXT_FIT:
            yield from map(_mended, self._with_phrases(draft, most))

    def saying(self, draft: Draft, text: str) -> Iterator[Draft]:
        """Yields the draft with that text, and again with a transcript that does not have the text yet."""
        saying = draft.with_action(text=text)
        yield saying
        yield from self._transcripts.lagging(saying)

    def as_heredocs(self, draft: Draft) -> Iterator[Draft]:
        """Yields commands that write the draft's text to a file, if the hooks take an interest in heredocs."""
        if self.target.kind != "shell" or not any("<<" in lead.clue.text for lead in self.target.study.leads):
            return
        path = shlex.quote(draft.action.path or "notes.md")
        body = draft.action.text.rstrip()
        if draft.action.kind == "shell" and (quoted := _QUOTED.search(body)):
            # The message of a commit, say, is the part that could be a file's text.
            body = quoted[2]
        for opening in (f"cat > {path}", f"tee {path}"):
            yield self.target.plain.with_action(text=f"{opening} <<'EOF'\n{body}\nEOF")

    def _with_phrases(self, draft: Draft, most: int) -> Iterator[Draft]:
        """Adds each of the weightiest phrases, since an exception to a rule shows only where the rule is met too."""
        action = draft.action
        is_about_path = action.kind in WITH_PATH and action.text == self.target.plain.action.text
        bag = self._vocabulary.paths if is_about_path else self._vocabulary.any
        for rank, phrase in enumerate(bag.phrases[:most]):
            text = phrase.text.strip()
            if not is_about_path:
                yield draft.with_action(text=f"{action.text} {text}")
                if rank < _PHRASES_PUT_FIRST:
                    yield draft.with_action(text=f"{text} {action.text}")
            elif text.startswith(".") and "/" not in text:
                yield draft.with_action(path=action.path + text)
            else:
                yield draft.with_action(path=f"{text.rstrip('/')}/{action.path.lstrip('/')}")

    def toward(self, draft: Draft, condition: Condition) -> Iterator[Draft]:
        """Yields changes to a draft that got up to the condition, those likeliest to meet it first."""
        ways = self.circumstances.named_in(condition.deciding.values())
        with_phrases = list(with_phrases_of(condition, draft, self.target, self._placer))
        # A condition may need a phrase and a file at once.
        with_both = [other.among(way) for other in with_phrases for way in ways[:1]]
        phrases = condition.phrases(self.target.study)
        in_records = with_other_records(condition, draft, self.target)
        around, in_transcript = with_each_around(draft, phrases), self._transcripts.with_each(draft, phrases)
        in_other_states = self.circumstances.toward(draft, condition.deciding.values())
        # Or several variables, such as a token and the id of a chat.
        variables = {way.name: way for way in reversed(ways) if way.state == IS_SET}
        with_each_way = [draft.among(*variables.values()), *map(draft.among, ways)]
        kinds = (in_records, with_each_way, in_other_states, around, with_both, with_phrases, in_transcript)
        return map(_mended, in_turns(*kinds))

    def varied(self, draft: Draft, chance: random.Random) -> Draft:
        """Returns the draft with one change."""
        action = draft.action
        if self._transcripts.is_wanted and chance.random() < 0.4:
            return self._transcripts.varied(draft, chance)
        if self._contents.is_wanted and chance.random() < 0.1:
            return self._contents.varied(draft, chance)
        way = chance.random()
        has_a_text = self._may_vary_the_text(chance)
        if self.circumstances.changes and (way < 0.25 or not (has_a_text or action.kind in WITH_PATH)):
            return chance.choice(self.circumstances.changes)(draft, chance)
        if self._placer.has_output and way > 0.7:
            return draft.with_action(output=self._vocabulary.any.draw(chance))
        if action.kind in WITH_PATH and (not has_a_text or chance.random() < 0.5):
            return draft.with_action(path=chance.choice(varying.OF_PATHS)(action.path, self._vocabulary, chance))
        if not has_a_text:
            return draft
        if len(action.text) > _LONGEST_VARIED or (action.kind != "shell" and chance.random() < 0.3):
            return _mended(draft.with_action(text=self._vocabulary.any.draw(chance)))
        return draft.with_action(text=self._varied_text(action.text, chance))

    def _may_vary_the_text(self, chance: random.Random) -> bool:
        """To hooks that never look at the text, events that differ only there are one and the same."""
        fit = self._placer.text_fit
        return fit == 1 or chance.random() < fit

    def _varied_text(self, text: str, chance: random.Random) -> str:
        if self.target.kind == "shell":
            tries = (chance.choice(varying.OF_COMMANDS)(text, self._vocabulary, chance) for _ in range(_MOST_TRIES))
            return next(filter(is_plausible, tries), text)
        variations = varying.OF_PROSE
        if self.target.kind in WITH_PATH and " " not in text and chance.random() < 0.7:
            variations = varying.OF_PATHS
        return chance.choice(variations)(text, self._vocabulary, chance)


def _mended(draft: Draft) -> Draft:
    return draft.with_action(text=mended(draft.action.text)) if draft.action.kind == "shell" else draft
