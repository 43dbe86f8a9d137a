"""The library. Each argument is the flag of the same name."""

from collections.abc import Callable
from pathlib import Path
from typing import Concatenate, ParamSpec

from hookreplay import config
from hookreplay.errors import HookreplayError, describe
from hookreplay.gate import suites
from hookreplay.options import Location, Options
from hookreplay.report.model import Interrupted, Report

P = ParamSpec("P")


def _replaying(make_options: Callable[P, Options]) -> Callable[P, Report]:
    def replay(*arguments: P.args, **keywords: P.kwargs) -> Report:
        """Replays a corpus through both sides, with the acceptances in the current folder's hookreplay.toml.

        Takes the fields of `hookreplay.options.Options`. Raises HookreplayError if the call is wrong.
        """
        chosen = {suites.UNNAMED: make_options(*arguments, **keywords)}
        return _reported(lambda: suites.run(chosen, config.read_config().acceptances))

    return replay


def _saving(make_options: Callable[P, Options]) -> Callable[Concatenate[Location, P], Report]:
    def save_baseline(path: Location, /, *arguments: P.args, **keywords: P.kwargs) -> Report:
        """Compares the fleet with itself and, if the report's exit code is 0, saves its results at `path`."""
        chosen = {suites.UNNAMED: make_options(*arguments, **keywords)}
        return _reported(lambda: suites.save(chosen, Path(path), config.read_config().acceptances))

    return save_baseline


def _reported(work: Callable[[], Report]) -> Report:
    try:
        report = work()
    except OSError as error:
        raise HookreplayError(describe(error)) from error
    if not report.complete:
        raise Interrupted(report)
    return report


replay = _replaying(Options)
save_baseline = _saving(Options)
