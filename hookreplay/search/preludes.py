"""Putting an event that leaves a file in front of one that was seen to miss it, as a prompt that arms a gate."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hookreplay.search.drafts import Draft, identity
from hookreplay.search.probing import Observation
from hookreplay.search.targets import Target
from hookreplay.search.writing.agenda import Attempt
from hookreplay.world.made_up.files import SESSION, is_named

_WRITERS_OF_A_FILE = 12
_READERS_OF_A_FILE = 2
# So many of the histories that got a new answer are tried again, with each other writer put before their last event.
_MOST_EXTENDED = 2
# A hook that nobody edited gets few events. So many more may make it write a file that an edited one misses.
_IDEAS_FOR_A_WRITER = 6
_MOST_UNEDITED = 4


class Preludes:
    """A file is known by the last part of its name, since one side may have moved it."""

    def __init__(self, best_ideas: Mapping[Target, Sequence[Draft]]) -> None:
        """`best_ideas` has each target's most promising drafts."""
        self._best_ideas = best_ideas
        self._writers: dict[str, list[Attempt]] = defaultdict(list)
        self._readers: dict[str, dict[Target, Attempt]] = defaultdict(dict)
        self._heard: list[Attempt] = []
        self._planned: set[str] = set()

    def note_missed(self, attempt: Attempt, names: Iterable[str]) -> None:
        if len(attempt.trial) == 1:
            for name in sorted(names):
                self._readers[posixpath.basename(name)].setdefault(attempt.target, attempt)

    def note_run(self, attempt: Attempt, observation: Observation, *, is_new: bool) -> None:
        """Takes in a whole trial. Only one for hooks that remember has a world of its own, and so files of its own."""
        if not attempt.target.study.remembers:
            return
        # A session's start may have been put in front of it.
        usual_length = 2 if attempt.targets[0].is_a_start else 1
        has_a_history = len(attempt.trial) > usual_length
        conversation = observation.step.event.conversation or SESSION
        names = {posixpath.basename(path).replace(conversation, SESSION) for path in observation.written_paths}
        for name in sorted(names):
            writers = self._writers[name]
            is_wanted = not writers or (is_new and len(writers) < _WRITERS_OF_A_FILE)
            if is_wanted and not has_a_history:
                writers.append(attempt)

    def note_an_answer(self, attempt: Attempt) -> None:
        """A later event may take back what an earlier one has armed."""
        if identity(attempt.trial) in self._planned and len(self._heard) < _MOST_EXTENDED:
            self._heard.append(attempt)

    def new_attempts(self) -> list[Attempt]:
        attempts = []
        for name in self._readers:
            for attempt in self._histories(name) if self._writers[name] else self._tries_at_writing(name):
                if identity(attempt.trial) not in self._planned:
                    self._planned.add(identity(attempt.trial))
                    attempts.append(attempt)
        return attempts

    def _tries_at_writing(self, name: str) -> Iterator[Attempt]:
        for target in self._unedited_naming(name):
            if target.study.remembers:
                yield from (Attempt.of(draft, target) for draft in self._best_ideas[target][:_IDEAS_FOR_A_WRITER])

    def _histories(self, name: str) -> Iterator[Attempt]:
        by_target = self._readers[name]
        readers = sorted(by_target.values(), key=lambda reader: -reader.target.share)
        for rank, writer in enumerate(self._writers[name]):
            others = [reader for reader in readers if _may_follow(reader.target, writer.target)]
            for reader in others[:_READERS_OF_A_FILE]:
                yield writer.then(reader)
                if rank == 0:
                    yield from self._with_a_third_hook(writer, reader, name)
            for heard in self._heard:
                if heard.target in by_target and _may_follow(heard.target, writer.target):
                    yield heard.history.then(writer).then(heard.last)

    def _with_a_third_hook(self, writer: Attempt, reader: Attempt, name: str) -> Iterator[Attempt]:
        """A hook that clears the file is silent itself, and shows only in what another one then does."""
        for third in self._unedited_naming(name):
            if _may_follow(third, writer.target):
                yield writer.then(reader).then(Attempt.of(third.plain, third))

    def _unedited_naming(self, name: str) -> list[Target]:
        """Returns a target for each set of unedited hooks whose code names the file."""
        by_study = {}
        for target in sorted(self._best_ideas, key=lambda target: target.share):
            if not target.study.differs and is_named(name, target.study.code):
                by_study[target.study] = target
        return list(by_study.values())[:_MOST_UNEDITED]


def _may_follow(reader: Target, writer: Target) -> bool:
    """An event that reads what it writes itself is repeated in any case."""
    return reader is not writer and reader.plain.agent is writer.plain.agent
