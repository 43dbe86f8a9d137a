"""Running trials through the sides, and saying briefly what came of each event."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from hookreplay.agents.model import Answer, Run, Verdict
from hookreplay.compare.criteria import Criteria
from hookreplay.compare.judge import Judgement, judge
from hookreplay.compare.raw_output import what
from hookreplay.edits.bystanders import Bystanders
from hookreplay.edits.file_writers import FileWatch
from hookreplay.edits.line_trace import LineTrace
from hookreplay.edits.witness import Witness
from hookreplay.model.call_text import command_line
from hookreplay.model.result import DISPATCHER, FLEET, Result
from hookreplay.model.step import Step
from hookreplay.plan.planner import Planner
from hookreplay.plan.side import Side
from hookreplay.run.worker import Worker
from hookreplay.search.drafts import SESSION_ID, Trial, events_of
from hookreplay.search.study import Study
from hookreplay.search.word_overlap import words_of
from hookreplay.support import jsonvalue

# Agents make their users wait for a hook, so a sound one answers well within this many seconds.
PATIENCE = 5.0
# An answer is known by its start.
_READ_CHARACTERS = 4000


@dataclass(frozen=True)
class TextKey:
    """What a text says, less what it only echoes of its event."""

    messages: frozenset[str] = frozenset()
    """The source's own sentences in it."""
    other_words: frozenset[str] = frozenset()
    """The source's other words in it, such as a rule's name."""
    echoes: frozenset[str] = field(default=frozenset(), compare=False)
    """The source's sentences in it that the event holds too, so that it may or may not have meant them."""

    def may_say_all_of(self, other: "TextKey") -> bool:
        return other.messages <= self.messages | self.echoes


@dataclass(frozen=True)
class AnswerKey:
    """What tells one answer of a hook from its others. The default is silence."""

    verdict: Verdict = "none"
    speaks: bool = False
    halts: bool = False
    has_failed: bool = False
    text_key: TextKey = TextKey()

    def still_says(self, other: "AnswerKey") -> bool:
        """A shorter event is echoed in fewer words, so it may show more of the other words."""
        if replace(self, text_key=other.text_key) != other or self.text_key.messages != other.text_key.messages:
            return False
        return self.text_key.other_words >= other.text_key.other_words


@dataclass(frozen=True)
class Observation:
    """One step of a trial, after one run of each side."""

    position: int
    """Of its draft in the trial."""
    step: Step
    narrowed_step: Step
    """As it was run: without the hooks that could be spared."""
    results: dict[str, Result]
    """By role. A fleet that stands alone is compared with silence."""
    judgement: Judgement
    warm_hooks: frozenset[str]
    written_paths: frozenset[str] = frozenset()
    """What the hooks of either side wrote in its world, whichever event that was on."""

    @property
    def stalled_hooks(self) -> list[str]:
        runs = [run for result in self.results.values() for run in result.runs]
        return [run.hook for run in runs if run.timed_out is not None]

    @property
    def broke_every_hook(self) -> bool:
        """As when a relative path is tried from another folder, or a made-up file cannot be read."""
        runs = [run for result in self.results.values() for run in result.runs]
        return bool(runs) and all(run.cannot_start or run.crash for run in runs)

    @property
    def differs_unheard(self) -> bool:
        """Whether the sides printed different texts and still match, since the agent ignores those."""
        outputs = {tuple((run.stdout, run.stderr) for run in result.runs) for result in self.results.values()}
        return len(outputs) > 1 and self.judgement.status == "match"

    def answers(self, study: Study, texts: Sequence[str]) -> Iterator[tuple[str, str, AnswerKey]]:
        """Each hook's or met rule's role and name, and what it said. `texts` are the event's."""
        for role, result in self.results.items():
            for run, answer in zip(result.runs, result.answers, strict=True):
                # An error names paths and lines, and so would seem new on every event.
                text_key = TextKey() if run.failed else text_key_of(_all_said(run, answer), study, texts)
                speaks = answer.speaks or bool(run.calls)
                yield role, run.hook, AnswerKey(answer.verdict, speaks, answer.halt, run.failed, text_key)
            for ruling in result.rulings:
                if ruling.is_certain:
                    yield role, ruling.name, AnswerKey(ruling.verdict, speaks=True)

    def reasons(self) -> list[str]:
        """Returns why the hooks of either side blocked, with `SESSION_ID` where they name the conversation."""
        reasons = [answer.reason for result in self.results.values() for answer in result.answers if answer.reason]
        conversation = self.step.event.conversation or SESSION_ID
        return list(dict.fromkeys(reason.replace(conversation, SESSION_ID) for reason in reasons))

    def failures(self) -> Iterator[tuple[str, str]]:
        """The name of each fleet hook that failed, and how."""
        for run in self.results[FLEET].runs:
            if run.failed:
                yield run.hook, what(run)

    def change(self, study: Study, texts: Sequence[str]) -> "Change":
        judgement = self.judgement
        if judgement.obstacle:
            hooks = tuple(run.hook for run in self.results[FLEET].runs if run.failed)
            return Change(judgement.obstacle.code, hooks, "", TextKey())
        gravest = judgement.differences[0]
        decision = f"{gravest.fleet} → {gravest.dispatcher}" if gravest.field in ("verdict", "halt") else gravest.change
        # A log repeats its events, so its text would make another change of each.
        spoken = [difference for difference in judgement.differences if difference.field != "files"]
        said = jsonvalue.strings([[difference.fleet, difference.dispatcher] for difference in spoken])
        hooks = tuple(filter(None, [gravest.hook]))
        return Change(gravest.field, hooks, decision, text_key_of("\n".join(said), study, texts))


@dataclass(frozen=True)
class Change:
    """How the sides differ on an event, in terms that hold for other events too."""

    field: str
    """The gravest one that differs, or an obstacle's code."""
    hooks: tuple[str, ...]
    decision: str
    text_key: TextKey

    def is_same_change(self, other: "Change") -> bool:
        """A shorter event is echoed in fewer words, so the other words do not count."""
        same_kind = (self.field, self.hooks, self.decision) == (other.field, other.hooks, other.decision)
        return (
            same_kind and self.text_key.may_say_all_of(other.text_key) and other.text_key.may_say_all_of(self.text_key)
        )

    def accounts_for(self, other: "Change") -> bool:
        """Where a second rule catches what a changed one lets go, the verdict stays and only the reason differs."""
        is_covered_up = (self.field, other.field, other.decision) == ("verdict", "reasons", "altered")
        if is_covered_up and self.hooks == other.hooks:
            return other.text_key.may_say_all_of(self.text_key)
        return self.is_same_change(other)


@dataclass(frozen=True)
class Prober:
    """Runs trials once, with little patience. What it sees is a hint, until a replay confirms it."""

    planner: Planner
    sides: dict[str, Side]
    """By role."""
    criteria: Criteria
    bystanders: Bystanders = field(default=Bystanders(), kw_only=True)
    file_watch: FileWatch | None = field(default=None, kw_only=True)
    lines: LineTrace = field(default_factory=LineTrace, kw_only=True)
    witness: Witness | None = field(default=None, kw_only=True)

    def lacks_an_effect(self) -> bool:
        """Tells whether an edit has yet to be seen at work."""
        return self.witness is not None and self.witness.awaits_any()

    def steps(self, trial: Trial) -> list[tuple[int, Step]]:
        """Each with the position of its draft. With labels, an event is several steps."""
        events = events_of(trial)
        positions = {event.key: position for position, event in enumerate(events)}
        return [(positions[step.event.key], step) for step in self.planner.steps(events)]

    def probe(self, worker: Worker, trials: Sequence[Trial], *, cold: bool = False) -> list[list[Observation]]:
        """The trials share one world, each in a conversation of its own. That spares all but one reset."""
        planned = [self.steps(trial) for trial in trials]
        steps = [self.bystanders.narrowed(step) for of_trial in planned for _, step in of_trial]
        turns = {role: worker.run(side, steps, PATIENCE, cold) for role, side in self.sides.items()}
        if self.file_watch and DISPATCHER in turns:
            self.file_watch.examine(worker, self.sides, steps, turns)
        if self.bystanders.commands - self.bystanders.spared:
            turns[DISPATCHER], _ = self.bystanders.excused(worker, self.sides, steps, turns, self.criteria)
        results = [
            {role: turn.results[index] or Result() for role, turn in turns.items()} for index in range(len(steps))
        ]
        judgements = [self._judge(step, of_step) for step, of_step in zip(steps, results, strict=True)]
        if DISPATCHER in turns and any(judgement.may_be_noise for judgement in judgements):
            # Or a hook that prints the time would make a suspect of every event.
            again = worker.run(self.sides[FLEET], steps, PATIENCE, cold).results
            judgements = list(map(self._judge, steps, results, again))
            if any(judgement.may_be_fixed for judgement in judgements):
                new_again = worker.run(self.sides[DISPATCHER], steps, PATIENCE, cold).results
                judgements = list(map(self._judge, steps, results, again, new_again))
        if len(trials) > 1 and any(found.field == "files" for last in judgements[-1:] for found in last.differences):
            # Files are read once, at the end, so only a world for each trial shows which of them made the difference.
            return [self.probe(worker, [trial], cold=cold)[0] for trial in trials]
        outcomes = zip(steps, results, judgements, strict=True)
        warm_hooks = frozenset[str]().union(*(turn.warm_hooks for turn in turns.values()))
        written = frozenset[str]().union(*(turn.written_paths or () for turn in turns.values()))
        observations = []
        for of_trial in planned:
            observations.append(
                [Observation(position, step, *next(outcomes), warm_hooks, written) for position, step in of_trial]
            )
        return observations

    def _judge(
        self, step: Step, results: dict[str, Result], fleet_again: Result | None = None, new_again: Result | None = None
    ) -> Judgement:
        samples = [results[FLEET], fleet_again] if fleet_again else [results[FLEET]]
        silence = Result(files=results[FLEET].files)
        return judge(step, samples, results.get(DISPATCHER, silence), self.criteria, new_again)


def text_key_of(said: str, study: Study, texts: Sequence[str]) -> TextKey:
    said = said[:_READ_CHARACTERS]
    if not said.strip():
        return TextKey()
    sentences = [message for message in study.messages if message in said]
    echoes = frozenset(sentence for sentence in sentences if any(sentence in text for text in texts))
    messages = [sentence for sentence in sentences if sentence not in echoes]
    explained = words_of(" ".join((*messages, *texts))[: 2 * _READ_CHARACTERS])
    others = study.words.intersection(words_of(said)).difference(explained)
    return TextKey(frozenset(messages), frozenset(word for word in others if not word.isdigit()), echoes)


def _all_said(run: Run, answer: Answer) -> str:
    """What the agent ignores still shows which way the hook took."""
    texts = [answer.reason, answer.context, answer.message, answer.stop_reason, run.stderr]
    if run.findings or not answer.speaks:
        texts = [run.stdout, run.stderr, str(run.findings or "")]
    return "\n".join([*texts, *map(command_line, run.calls)])
