"""Running one suite or several, and gating on them all."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hookreplay.errors import HookreplayError, describe
from hookreplay.gate import saving
from hookreplay.gate.suite import Progress, Session
from hookreplay.options import Options, names_in
from hookreplay.plan import selection
from hookreplay.report.assemble import assemble
from hookreplay.report.model import Acceptance, Part, Report, Suite
from hookreplay.run.pool import scratch_folder

UNNAMED = ""


def run(suites: Mapping[str, Options], acceptances: Sequence[Acceptance], progress: Progress | None = None) -> Report:
    """A named suite that cannot run is part of the report. For the unnamed one, that is an error."""
    parts = {name: Part(Suite(name, complete=False)) for name in _chosen(suites)}
    try:
        with ExitStack() as stack:
            sessions = []
            for name in parts:
                try:
                    sessions.append(Session(name, suites[name], stack.enter_context(scratch_folder())))
                except (HookreplayError, OSError) as error:
                    parts[name] = _failed(name, error)
            kept = _narrowed(sessions, suites, are_all_read=len(sessions) == len(parts))
            for session in sessions:
                if session not in kept:
                    del parts[session.name]
            for session in kept:
                try:
                    parts[session.name] = session.run(progress)
                except (HookreplayError, OSError) as error:
                    parts[session.name] = _failed(session.name, error)
                if not parts[session.name].suite.complete:
                    break
    except KeyboardInterrupt:
        parts = {name: replace(part, suite=replace(part.suite, complete=False)) for name, part in parts.items()}
    return assemble(list(parts.values()), acceptances)


def save(
    suites: Mapping[str, Options],
    path: Path,
    acceptances: Sequence[Acceptance],
    progress: Progress | None = None,
) -> Report:
    name, *others = _chosen(suites)
    if others:
        raise HookreplayError(f"--save-baseline saves one suite; choose it with --only {name}")
    with scratch_folder() as scratch:
        session = Session(name, suites[name], scratch, fleet_alone=True)
        _narrowed([session], suites, are_all_read=True)
        return saving.save(session, path, acceptances, progress)


def _failed(name: str, error: Exception) -> Part:
    if name == UNNAMED:
        raise error
    return Part(Suite(name, error=describe(error)))


def _names(options: Options) -> tuple[set[str], set[str]]:
    return {each.lower() for each in names_in(options.only)}, {each.lower() for each in names_in(options.skip)}


def _lower(names: Iterable[str]) -> set[str]:
    return {name.lower() for name in names}


def _chosen(suites: Mapping[str, Options]) -> list[str]:
    chosen = []
    for name, options in suites.items():
        only, skip = _names(options)
        if name.lower() not in skip and (name.lower() in only or only.isdisjoint(_lower(suites))):
            chosen.append(name)
    if not chosen:
        raise HookreplayError("--only and --skip leave no suite to run")
    return chosen


def _narrowed(sessions: Sequence[Session], suites: Mapping[str, Options], *, are_all_read: bool) -> list[Session]:
    """Those that still have something to replay."""
    known = _lower(suites).union(*(selection.names_of(session.plan) for session in sessions))
    kept = []
    for session in sessions:
        for flag, given in (("only", session.options.only), ("skip", session.options.skip)):
            unknown = [name for name in names_in(given) if name.lower() not in known]
            if unknown and are_all_read:
                raise HookreplayError(f"--{flag} {unknown[0]} matches no suite, hook, event or pack tag")
        only, skip = (names - _lower(suites) for names in _names(session.options))
        was_empty = not session.plan.steps
        session.narrow(only, skip, other_suites_left_out=len(sessions) < len(suites))
        if session.plan.steps or was_empty:
            kept.append(session)
    if are_all_read and not kept:
        raise HookreplayError("--only and --skip leave no event to replay")
    return kept
