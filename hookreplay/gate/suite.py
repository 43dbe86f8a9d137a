"""One suite, from its options to its rows."""

import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import xxhash

from hookreplay.agents import AGENTS, agent_named
from hookreplay.compare.criteria import Rules
from hookreplay.corpus.sources import payload_dir_of, read_sources
from hookreplay.errors import HookreplayError
from hookreplay.gate.conversation import Trial
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.options import Options, listed, shard_of
from hookreplay.plan import selection
from hookreplay.plan.plan import Plan, Planner, Step, comparison
from hookreplay.plan.sides import SideReader
from hookreplay.report.assemble import capped
from hookreplay.report.model import Part, Suite
from hookreplay.report.rows import RowMaker
from hookreplay.run import pool
from hookreplay.run.worker import Player
from hookreplay.support.secrets import Redactor, is_secret_name
from hookreplay.system.shell import command_line
from hookreplay.world import environment
from hookreplay.world.leaks import LeakWatch
from hookreplay.world.sameness import fingerprint, sameness
from hookreplay.world.scene import scene_notices
from hookreplay.world.stage import Stage

Progress = Callable[[int, int], None]
"""Called with the rows done and the rows in all, from any thread."""

_SAME_ON_EVERY_SHARD = (
    "agent",
    "files",
    "ignore",
    "mask",
    "env",
    "state",
    "clock",
    "sandbox",
    "only",
    "skip",
)


class Session:
    """Making one checks the call and reads the input. No hook runs before `run`."""

    def __init__(self, name: str, options: Options, scratch: Path, *, fleet_alone: bool = False) -> None:
        self.name, self.options, self._scratch = name, options, scratch
        self._began = time.monotonic()
        self._filtered = False
        self._payload_dir = payload_dir_of(options.payload_dir, listed(options.pack))
        agent = agent_named(options.agent) if options.agent else None
        reader = SideReader(options.project, scratch, agent)
        fleet = reader.read(FLEET, listed(options.fleet))
        alone = fleet_alone and not listed(options.dispatcher)
        other = replace(fleet, role=DISPATCHER) if alone else reader.read(DISPATCHER, listed(options.dispatcher))
        compare = comparison([fleet, other], options.compare)
        baselines = [side.baseline for side in (fleet, other) if side.baseline]
        self.masks = [*listed(options.mask), *(mask for each in baselines for mask in each.header.mask)]
        self.rules = Rules(compare, listed(options.ignore), self.masks)
        sides = {FLEET: fleet, DISPATCHER: replace(fleet, role=DISPATCHER) if fleet_alone else other}
        corpus = read_sources(self._payload_dir, listed(options.pack))
        self.plan: Plan = Planner(Plan(corpus, sides, compare), agent, str(options.project)).fill()
        for baseline in baselines:
            if corpus.events and not any(baseline.line(event.key) for event in corpus.events):
                raise HookreplayError(f"{baseline.name} shares no event with this corpus; save it again")
            if options.files and not baseline.header.files:
                raise HookreplayError(f"{baseline.name} holds no files; save it with --files")
            if baseline.header.files:
                self.options = replace(self.options, files=True)
            if baseline.header.clock == "recorded":
                self.options = replace(self.options, clock="recorded")
        chosen = environment.requested(listed(options.env))
        self._shown = RowMaker(name, self.rules, Redactor(environment.secret_values(chosen)))

    def narrow(self, only: Collection[str], skip: Collection[str], *, other_suites_left_out: bool) -> None:
        selection.narrow(self.plan, only, skip)
        if self.options.until:
            selection.end_at(self.plan, self.options.until)
        self._filtered = bool(only or skip or self.options.until or other_suites_left_out)

    def run(self, progress: Progress | None, make_trial: Callable[..., Trial] = Trial) -> Part:
        """An interrupt ends it with the rows so far."""
        options = self.options
        stage = Stage(self.plan, options, self._scratch, self._payload_dir)
        suite = self._suite(stage)
        notices = [*self.plan.corpus.notices, *self.plan.notices, *stage.notices, *sameness(stage)]
        if options.shard:
            selection.take_shard(self.plan, options.shard)
        steps = [step for step in self.plan.steps if any(step.hooks.values())]
        notices += {each for step in steps for each in scene_notices(stage, step)}
        kept = Path(tempfile.mkdtemp(prefix="hookreplay-worlds-")) if options.keep_worlds else None
        trial = make_trial(stage, self.rules, self._shown, kept)
        watched = () if options.sandbox else {step.event.conversation for step in steps}
        watch = LeakWatch(watched, (str(self._scratch), str(self._payload_dir)))

        def work(player: Player, conversation: Sequence[Step]) -> None:
            trial.compare(player, conversation)
            if progress:
                progress(trial.done, len(self.plan.steps))

        complete = True
        try:
            conversations = selection.by_conversation(self.plan.steps, afresh=options.state == "event")
            trial.prepare(conversations)
            pool.for_each(stage, conversations, work)
        except KeyboardInterrupt:
            complete = False
        shown = (replace(it, message=self._shown.text(it.message)) for it in (*notices, *trial.notices))
        suite = replace(
            suite, complete=complete, warnings=tuple(capped(shown)), kept_worlds=str(kept) if kept else None
        )
        rows = trial.rows(watch.leaks())
        return Part(replace(suite, seconds=round(time.monotonic() - self._began, 2)), rows)

    def _suite(self, stage: Stage) -> Suite:
        options, plan, shown = self.options, self.plan, self._shown.text
        agents = [AGENTS[name] for name in dict.fromkeys(step.agent.name for step in plan.steps)]
        asked = [
            plan.compare,
            float(options.timeout),
            *(getattr(options, it) or None for it in _SAME_ON_EVERY_SHARD),
        ]
        return Suite(
            name=self.name,
            payload_dir=shown(str(options.payload_dir or self._payload_dir)) if self._payload_dir else None,
            fleet=shown(plan.sides[FLEET].description),
            dispatcher=shown(plan.sides[DISPATCHER].description),
            compare=plan.compare,
            agents=tuple(it.title + ("" if it.version or not it.events else " (unverified)") for it in agents),
            isolation="sandbox" if options.sandbox else "scratch",
            state=options.state,
            clock=options.clock,
            ignore=tuple(listed(options.ignore)),
            mask=tuple(map(shown, self.masks)),
            require_coverage=options.require_coverage,
            allow_silent=options.allow_silent,
            filtered=self._filtered,
            shard=options.shard if options.shard and shard_of(options.shard)[1] > 1 else None,
            corpus_id=plan.corpus.identity(),
            sides_id=xxhash.xxh64_hexdigest(ascii([fingerprint(stage), asked]).encode()),
            events=len(plan.corpus.events),
            hooks={name: shown(command_line(hook)) for name, hook in plan.declared[FLEET].items()},
            arguments=tuple(map(shown, self._arguments())),
        )

    def _arguments(self) -> Iterator[str]:
        """What `hookreplay show` repeats. A secret's value is left for the caller's environment to give."""
        names = ((each, each.partition("=")[0]) for each in listed(self.options.env))
        env = [name if is_secret_name(name) else each for each, name in names]
        folder = self.options.payload_dir or self._payload_dir
        whole = replace(self.options, only=(), skip=(), until=None, shard=None, keep_worlds=False)
        yield from replace(whole, payload_dir=folder, env=env, require_coverage=False).flags()
