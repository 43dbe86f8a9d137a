"""Comparing what the processes themselves did."""

from collections.abc import Iterator, Sequence

from hookreplay.agents.model import Run
from hookreplay.compare import values
from hookreplay.compare.model import Change, Difference
from hookreplay.compare.placeholders import same_text
from hookreplay.support import jsonvalue

UNREADABLE = "<unreadable>"


def differences(fleet: Sequence[Run], dispatcher: Sequence[Run], exact: bool) -> Iterator[Difference]:
    for old, new in _pairs(fleet, dispatcher):
        hook = old.hook or None
        if old.exit_code != new.exit_code:
            yield Difference("exit_code", None, hook, old.exit_code, new.exit_code)
        # How far a stopped process got is chance.
        if old.stopped and new.stopped:
            continue
        if old.stdout != new.stdout:
            structures = [None if exact else jsonvalue.parse_structure(run.stdout) for run in (old, new)]
            if None in structures:
                yield from _in_text("stdout", hook, old.stdout, new.stdout)
            else:
                yield from values.in_json("stdout", hook, *structures)
        yield from _in_text("stderr", hook, old.stderr, new.stderr)


def in_findings(fleet: Sequence[Run], dispatcher: Sequence[Run]) -> Iterator[Difference]:
    found = [(run.hook, finding) for run in fleet for finding in run.findings or ()]
    given = [finding for run in dispatcher for finding in run.findings or ()]
    broken = [next((run for run in runs if run.findings is None), None) for runs in (fleet, dispatcher)]
    if broken[0] and not broken[1]:
        yield Difference("findings", None, broken[0].hook, UNREADABLE, given)
    elif broken[1] and not broken[0]:
        why = "the dispatcher's findings file does not hold a JSON array"
        yield Difference("findings", None, None, [finding for _, finding in found], UNREADABLE, "altered", why)
    elif (found or given) and not broken[0]:
        yield from values.in_findings(found, given)


def in_failures(fleet: Sequence[Run], dispatcher: Sequence[Run]) -> Iterator[Difference]:
    """A hook that fails alike on both sides must not hide one that fails on the dispatcher's alone."""
    old, new = [run for run in fleet if run.failed], [run for run in dispatcher if run.failed]
    shared = {(run.command, failure(run)) for run in old} & {(run.command, failure(run)) for run in new}
    old, new = ([run for run in runs if (run.command, failure(run)) not in shared] for runs in (old, new))
    hook = fleet[0].hook if len(fleet) == 1 else None
    for run in new:
        if not any(_gravity(each) == _gravity(run) or not _gravity(run) for each in old):
            yield Difference("failure", None, hook, None, failure(run), "added", f"only the dispatcher {what(run)}")
            return
    killed = next((run for run in old if run.signal), None)
    if killed and not new:
        yield Difference("failure", None, killed.hook, failure(killed), None, "lost", f"only the fleet {what(killed)}")


def failure(run: Run) -> str:
    if run.cannot_start or run.hidden_crash:
        return "cannot start" if run.cannot_start else "hidden crash"
    if run.stopped:
        return "output limit" if run.flooded else "timed out"
    return f"signal {run.signal}" if run.signal else f"exit {run.exit_code}"


def what(run: Run) -> str:
    """Completes a sentence about a run that failed."""
    if run.cannot_start:
        return f"cannot start: {run.cannot_start}"
    if run.hidden_crash:
        return f"crashed behind exit {run.exit_code}: {run.hidden_crash}"
    if run.stopped:
        return "passed the output limit" if run.flooded else f"timed out after {run.timed_out:g} s"
    return f"died of signal {run.signal}" if run.signal else f"failed with exit {run.exit_code}"


def _gravity(run: Run) -> str:
    """Empty for a plain failure, which any failure of the fleet excuses."""
    return "cannot start" if run.cannot_start else "stopped" if run.stopped else "signal" if run.signal else ""


def _pairs(fleet: Sequence[Run], dispatcher: Sequence[Run]) -> Iterator[tuple[Run, Run]]:
    names = [sorted(run.hook for run in runs) for runs in (fleet, dispatcher)]
    if names[0] == names[1]:
        yield from zip(*(sorted(runs, key=lambda run: run.hook) for runs in (fleet, dispatcher)), strict=True)
    else:
        yield _as_one(fleet), _as_one(dispatcher)


def _as_one(runs: Sequence[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    codes = [run.exit_code for run in runs if run.exit_code != 0]
    stdout, stderr = "".join(run.stdout for run in runs), "".join(run.stderr for run in runs)
    return Run("", "", stdout, stderr, 2 if 2 in codes else next(iter(codes), 0))


def _in_text(field: str, hook: str | None, old: str, new: str) -> Iterator[Difference]:
    if not same_text(old, new):
        change: Change = "added" if not old else "lost" if not new else "altered"
        yield Difference(field, None, hook, old, new, change)
