"""Comparing what an edited hook prints, if that is all that it does. This can show a change, but vouches for none."""

import re
from dataclasses import replace

from hookreplay.compare.judge import judge
from hookreplay.gate.searches.confirming import Confirmer
from hookreplay.gate.suite_run import SuiteRun
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.run.pool import Pool
from hookreplay.search.excusing import excused
from hookreplay.search.probing import Observation, Prober
from hookreplay.search.sifting import FoundChange, Sifter
from hookreplay.search.suspects import Suspects
from hookreplay.search.writing.agenda import Attempt
from hookreplay.support.notices import notice
from hookreplay.verdict.acceptance import Acceptor

# An interpreter's complaint names a line, which a sound edit may move.
_NAMES_A_LINE = re.compile(r"\bline \d+|:\d+:")


class IgnoredText:
    """Keeps the events on which the sides differ only in output that the agent ignores."""

    def __init__(self, run: SuiteRun, prober: Prober) -> None:
        self._run = run
        self._prober = replace(prober, criteria=prober.criteria.comparing("output"))
        self._suspects = Suspects()

    def observe(self, attempt: Attempt, observation: Observation) -> None:
        if not (observation.differs_unheard and self._no_edit_had_an_effect()):
            return
        old, new = observation.results[FLEET], observation.results[DISPATCHER]
        has_same_commands = [run.command for run in old.runs] == [run.command for run in new.runs]
        if not has_same_commands or any(run.crash or _NAMES_A_LINE.search(run.stderr) for run in old.runs):
            return
        judgement = judge(observation.step, [old], new, self._prober.criteria)
        as_printed = excused(attempt, replace(observation, judgement=judgement))
        if as_printed.judgement.status == "mismatch":
            self._suspects.add(attempt, as_printed, is_accepted=False)

    def findings(self, pool: Pool, acceptor: Acceptor) -> list[FoundChange]:
        if not self._no_edit_had_an_effect():
            return []
        sifter = Sifter(self._prober, Confirmer(self._run, pool, self._prober).row, acceptor)
        changes, _ = sifter.findings(pool, self._suspects.one_of_each_group(), self._run.progress_of("shrinking"))
        if changes:
            self._run.ledger.warn([notice("only-prints")])
        return changes

    def _no_edit_had_an_effect(self) -> bool:
        return self._run.witness is not None and self._run.witness.saw_no_effect()
