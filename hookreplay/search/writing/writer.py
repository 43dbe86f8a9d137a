"""Choosing what a search tries next, across all its targets."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hookreplay.agents.actions import Action
from hookreplay.corpus.surroundings import Surrounding
from hookreplay.search.drafts import Draft, identity
from hookreplay.search.study import Study
from hookreplay.search.targets import Target
from hookreplay.search.writing.agenda import Agenda, Attempt
from hookreplay.search.writing.aiming import Condition
from hookreplay.search.writing.drafting import Drafter
from hookreplay.search.writing.entry_needs import EntryNeeds, Needs
from hookreplay.search.writing.exceptions import Exceptions
from hookreplay.search.writing.phrases import Vocabulary
from hookreplay.search.writing.programs import Scripter
from hookreplay.support.turns import in_turns
from hookreplay.world.calls.naming import starts_a_tool

_FROM_SEED_SHARE = 0.6
# Of those: the ones that build on an answer, however many seeds only reached a line.
_ANSWERED_SHARE = 0.6
_HISTORY_SHARE = 0.04
# If an event took a new way after some others, this share of its trials comes after those too.
_AFTER_A_HISTORY_SHARE = 0.4
# Of the histories: those that only repeat an event; and of the others, those that stay on one file.
_REPEAT_SHARE = 0.2
_SAME_FILE_SHARE = 0.7
# A guard that echoes its event gives a new answer every time, and must not fill the memory with seeds.
_MOST_SEEDS = 300
# After so many repeats in a row, the targets have nothing new to give.
_MOST_REPEATS = 200
# So many of a target's first seeds are tried in other circumstances, with more words, and repeated.
_SEEDS_FOLLOWED_UP = 3
_SEEDS_OBEYED = 6
# Of an ordinary event's repeats: below the texts that a changed pattern calls for, and above all others.
_REPEAT_PROMISE = 18
# So many phrases are added to a target's first seed. Later seeds get fewer.
_PHRASES_COMBINED = 24
# A hook that waits for a variable or a file was deaf to the first drafts. So many are tried again, for so many such.
_IDEAS_TRIED_AGAIN = 16
_MOST_WAYS_IN = 3
_LET_IN_SHARE = 0.75
_TRIALS_IN_AN_AIM = 8
_URGENT_WITH_NEW_FILES = 2
_MOST_BROUGHT_OUT = 12


class Writer:
    """Writes the attempts of each round, and learns from their answers. A seed makes it repeatable."""

    def __init__(
        self, targets: Sequence[Target], known: Sequence[Action], budget: int, seed: int, shard: tuple[int, int]
    ) -> None:
        """`known` are the actions of the corpus and the packs. `shard` is its number, from 1, and their count."""
        vocabularies = {study: Vocabulary(study) for study in dict.fromkeys(target.study for target in targets)}
        self._drafters = {target: Drafter(target, vocabularies[target.study], known) for target in targets}
        self._scripters = {target: Scripter(target) for target in targets}
        # A call must be seen before its result can be scripted, so a small budget is not all spent in one round.
        expects_calls = any(study.differs and starts_a_tool(study.code) for study in vocabularies)
        self._most_in_first_round = (budget + 1) // 2 if expects_calls else budget
        self._targets = targets
        commands = [target for target in targets if target.kind == "shell" and target.study.differs]
        self._exceptions = {target: Exceptions(target.study) for target in commands}
        self.openings: dict[Target, Target] = {}
        """The start of a session that comes before a target's trials, if its hooks may read what that leaves."""
        self.best_ideas: dict[Target, list[Draft]] = {}
        self._retried_with: dict[Target, list[set[str]]] = {target: [] for target in targets}
        """These hold the names of the variables and files with which a target's best ideas were planned again."""
        self.learnt: list[Attempt] = []
        """The scout has yet to take these seeds."""
        index, count = shard
        # Every shard makes the same plan, and takes its own part of it.
        plan = self._plan(random.Random(seed), budget)[index - 1 :: count]
        self._first_plan = [attempt for _, attempt in plan]
        self.agenda = Agenda(targets, plan)
        self._chance = random.Random(f"{seed} {index}/{count}")
        self._seeds: dict[Target, list[Draft]] = {target: [] for target in targets}
        self._answered: dict[Target, list[Draft]] = {target: [] for target in targets}
        """These are the seeds that got a new answer, and did not only reach a new line."""
        self._written: set[str] = set()
        self._histories: dict[tuple[str, str], list[Attempt]] = defaultdict(list)
        """The histories after which an event took a new way are kept by its agent's name and its own."""
        self.entry_needs = EntryNeeds()
        self._restarted_with: dict[Study, list[Needs]] = defaultdict(list)
        self._brought_out = Counter[Target]()
        self._aimed: set[str] = set()
        self._is_past_first_round = False

    def attempts(self, events: int) -> list[Attempt]:
        """Returns new attempts with that many events in all, or with fewer if nothing new is left to write."""
        attempts: list[Attempt] = []
        cut_short = []
        repeats = 0
        if not self._is_past_first_round:
            events = min(events, self._most_in_first_round)
        self._start_over_if_let_in()
        while events > 0 and self._targets and (repeats < _MOST_REPEATS or self.agenda):
            attempt = self._let_in(self._next())
            if attempts and len(attempt.trial) > events:
                cut_short.append(attempt)
            attempt = self._opened(Attempt(attempt.trial[-events:], attempt.targets[-events:]))
            key = identity(attempt.trial)
            if key in self._written:
                repeats += 1
                continue
            self._written.add(key)
            attempts.append(attempt)
            events -= len(attempt.trial)
            repeats = 0
        # A hook that counts or remembers needs the whole history, so the next round has it.
        self.agenda.add_urgent(cut_short)
        self._is_past_first_round = True
        return attempts

    def learn(self, target: Target, draft: Draft, *, is_an_answer: bool = True) -> None:
        """The draft got an answer or reached a line that none before it did, so others like it may too."""
        seeds = self._seeds[target]
        if len(seeds) < _MOST_SEEDS:
            seeds.append(draft)
            self.learnt.append(Attempt.of(draft, target))
        if target.study.differs:
            self._try_again_around(target, draft)
        # A new line is far more common than a new answer, and must not use up the follow-ups.
        if not is_an_answer:
            return
        if len(self._answered[target]) < _MOST_SEEDS:
            self._answered[target].append(draft)
        rank = len(self._answered[target])
        if target.study.differs and rank <= _SEEDS_FOLLOWED_UP:
            self._follow_up(target, draft, rank)

    def _follow_up(self, target: Target, draft: Draft, rank: int) -> None:
        """Plans the target's `rank`th seed in other circumstances, with more words, repeated, and as a heredoc."""
        drafter = self._drafters[target]
        drafts = list(drafter.circumstances.each_of(draft))
        if draft != target.plain:
            combined = list(drafter.combined(draft, _PHRASES_COMBINED // rank))
            drafts = list(in_turns(drafts, combined))
        follow_ups = [Attempt.of(other, target) for other in drafts]
        if target.study.remembers:
            follow_ups.append(self._history(target, draft))
        self.agenda.add(follow_ups)
        if target.kind in ("shell", "write", "edit") and draft != target.plain:
            for other, other_drafter in self._drafters.items():
                if other.study is target.study:
                    self.agenda.add_urgent(Attempt.of(shell, other) for shell in other_drafter.as_heredocs(draft))

    def try_exceptions(self, target: Target, draft: Draft, *, is_stopped: bool, is_new: bool) -> None:
        """Takes in whether the hooks stopped a draft, and whether their answer was new."""
        exceptions = self._exceptions.get(target)
        if exceptions and (is_new or not is_stopped):
            drafts = exceptions.after_an_answer(draft) if is_stopped else exceptions.after_silence(draft)
            self.agenda.add([Attempt.of(other, target) for other in drafts])

    def obey(self, target: Target, draft: Draft, reasons: Sequence[str]) -> None:
        """A hook that blocks a stop or a prompt often names the words that would get past it, so they are said next."""
        is_early = len(self._answered[target]) <= _SEEDS_OBEYED
        if target.kind in ("stop", "prompt") and target.study.differs and is_early:
            for reason in reasons:
                drafts = self._drafters[target].saying(draft, reason)
                self.agenda.add_urgent(Attempt.of(other, target) for other in drafts)

    def script(self, attempt: Attempt, calls: Sequence[Mapping[str, Any]]) -> None:
        """The hooks made these calls on the attempt's last event, so each program's other results are tried next."""
        if attempt.target.study.differs:
            drafts = self._scripters[attempt.target].follow_ups(attempt.draft, calls)
            self.agenda.add_urgent(map(attempt.ending_in, drafts))

    def aim(self, attempt: Attempt, condition: Condition, *, is_new: bool) -> None:
        """The attempt got up to the condition, so the first few ways to meet it that are still untried come next."""
        drafts = self._drafters[attempt.target].toward(attempt.draft, condition)
        by_identity = {identity(other.trial): other for other in map(attempt.ending_in, drafts)}
        untried = [key for key in by_identity if key not in self._written and key not in self._aimed]
        chosen = untried[:_TRIALS_IN_AN_AIM]
        self._aimed.update(chosen)
        attempts = [by_identity[key] for key in chosen]
        if is_new:
            self.agenda.add_urgent(attempts)
        else:
            self.agenda.add(attempts)

    def bring_out(self, attempt: Attempt) -> None:
        """The sides printed different texts, which the agent ignores. A switch may turn those into a verdict."""
        target = attempt.target
        self._brought_out[target] += 1
        if self._brought_out[target] <= _MOST_BROUGHT_OUT:
            drafts = self._drafters[target].circumstances.with_each_variable(attempt.draft)
            self.agenda.add_urgent(map(attempt.ending_in, drafts))

    def learn_history(self, attempt: Attempt) -> None:
        """Other kinds of event came first and the last took a new way, so more drafts are tried after them."""
        *earlier, target = attempt.targets
        if earlier and target not in earlier and earlier != [self.openings.get(target)]:
            self._histories[target.plain.agent.name, target.plain.event].append(attempt.history)

    def furnish(self, attempts: Sequence[Attempt], study: Study, files: Mapping[str, Sequence[Surrounding]]) -> None:
        """The study's hooks missed some files. The attempts have them, and from now on so may any other draft."""
        self.agenda.add_urgent(attempts[:_URGENT_WITH_NEW_FILES])
        self.agenda.add(attempts[_URGENT_WITH_NEW_FILES:])
        for target, drafter in self._drafters.items():
            if target.study is study:
                drafter.circumstances.files.update(files)

    def _start_over_if_let_in(self) -> None:
        """The best of the plan was wasted on hooks that turned back early, so it comes again before all else."""
        for study in dict.fromkeys(target.study for target in self._targets):
            needed = self.entry_needs.of(study)
            known = self._restarted_with[study]
            if needed and needed not in known and len(known) < _MOST_WAYS_IN:
                known.append(needed)
                best = [attempt for attempt in self._first_plan if attempt.target.study is study]
                self.agenda.add_urgent(attempt.among(*needed) for attempt in best[: 2 * _IDEAS_TRIED_AGAIN])

    def _let_in(self, attempt: Attempt) -> Attempt:
        """Mostly gives the attempt the variables and files without which its hooks turn back early."""
        needed = self.entry_needs.of(attempt.target.study)
        if not needed or self._chance.random() > _LET_IN_SHARE:
            return attempt
        return attempt.among(*needed)

    def _opened(self, attempt: Attempt) -> Attempt:
        """Returns the attempt after the start of a session, if its hooks may read what that leaves."""
        start = self.openings.get(attempt.target)
        if start is None or attempt.targets[0] is start:
            return attempt
        return Attempt((start.plain, *attempt.trial), (start, *attempt.targets))

    def _try_again_around(self, target: Target, seed: Draft) -> None:
        """Plans the target's best drafts once more, with the seed's variables and files, if those are new."""
        needed = seed.variables_and_files
        names = {entry.name for entry in needed}
        known = self._retried_with[target]
        if names and names not in known and len(known) < _MOST_WAYS_IN:
            known.append(names)
            again = [Attempt.of(draft.among(*needed), target) for draft in self.best_ideas[target]]
            self.agenda.add(again)

    def _plan(self, chance: random.Random, budget: int) -> list[tuple[float, Attempt]]:
        """Returns the attempts with their promises, the highest first."""
        total_share = sum(target.share for target in self._targets)
        by_share = sorted(self._targets, key=lambda target: -target.share)
        ranked = []
        for target in self._targets:
            # Twice its share, since not every phrase has a place in every kind of event.
            most_phrases = round(2 * budget * target.share / total_share) + 5
            ideas = sorted(self._drafters[target].ideas(chance, most_phrases), key=lambda idea: -idea.promise)
            self.best_ideas[target] = [idea.draft for idea in ideas[:_IDEAS_TRIED_AGAIN]]
            for idea in ideas:
                ranked.append((idea.promise * target.share, Attempt.of(idea.draft, target)))
            if target.study.remembers:
                repeats = self._drafters[target].circumstances.repeated([target.plain])
                # Repeats are dear, and hooks that count mostly count every tool alike.
                alike = [other for other in by_share if other.study is target.study]
                promise = _REPEAT_PROMISE / (1 + alike.index(target) / 2)
                ranked.append((promise * target.share, Attempt(repeats, (target,) * len(repeats))))
        ranked.sort(key=lambda pair: -pair[0])
        return ranked[:budget]

    def _next(self) -> Attempt:
        chance = self._chance
        waiting = self.agenda.take(chance, is_first_round=not self._is_past_first_round)
        if waiting:
            return waiting
        target = self._a_target()
        draft = self._a_draft(target)
        histories = self._histories[target.plain.agent.name, target.plain.event]
        if histories and chance.random() < _AFTER_A_HISTORY_SHARE:
            return chance.choice(histories).then(Attempt.of(draft, target))
        if target.study.remembers and chance.random() < _HISTORY_SHARE:
            return self._history(target, draft)
        return Attempt.of(draft, target)

    def _a_target(self) -> Target:
        """Picks a target by chance. One with more seeds has more rules, and so is picked more often."""
        weights = [target.share * (1 + len(self._seeds[target])) ** 0.5 for target in self._targets]
        [target] = self._chance.choices(self._targets, weights)
        return target

    def _a_draft(self, target: Target) -> Draft:
        chance = self._chance
        drafter = self._drafters[target]
        seeds = self._seeds[target]
        if self._answered[target] and chance.random() < _ANSWERED_SHARE:
            seeds = self._answered[target]
        draft = chance.choice(seeds) if seeds and chance.random() < _FROM_SEED_SHARE else drafter.fresh(chance)
        # Mostly one change, since events stay realistic that way.
        for _ in range(chance.choice((1, 1, 1, 2, 2, 3))):
            draft = drafter.varied(draft, chance)
        return drafter.circumstances.with_git_state(draft, chance)

    def _history(self, target: Target, draft: Draft) -> Attempt:
        """Returns the draft repeated, for a hook that counts, or after another event, for one that remembers."""
        chance = self._chance
        circumstances = self._drafters[target].circumstances
        related = list(self._related(target))
        is_first_seed = self._seeds[target][-1:] == [draft] and len(self._answered[target]) == 1
        if is_first_seed or not related or chance.random() < _REPEAT_SHARE:
            trial = circumstances.repeated([draft])
            return Attempt(trial, (target,) * len(trial))
        other = chance.choice(related)
        earlier = self._a_draft(other)
        if other.plain.event != draft.event and other.kind == target.kind:
            # As when a call fails and is tried again.
            trial = circumstances.repeated([replace(draft, event=other.plain.event), draft])
            return Attempt(trial, (other, target) * (len(trial) // 2))
        if draft.action.path and earlier.action.path and chance.random() < _SAME_FILE_SHARE:
            # As when a file must be read before it is written.
            earlier = earlier.with_action(path=draft.action.path)
        return Attempt((earlier, draft), (other, target))

    def _related(self, target: Target) -> Iterator[Target]:
        for other in self._targets:
            if other.plain.agent is target.plain.agent and other.study.remembers and other.share * 10 >= target.share:
                yield other
