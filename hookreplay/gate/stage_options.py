"""Turning the options into the small values that the stages take."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hookreplay.agents.hook_entries import variables
from hookreplay.compare.criteria import Criteria
from hookreplay.corpus.exporting.found_events import check_destination
from hookreplay.errors import HookreplayError
from hookreplay.model.stage_settings import RunOptions, SearchOptions, WorldOptions
from hookreplay.options import Options, folder_at, listed, shard_of
from hookreplay.plan.baseline import Baseline
from hookreplay.plan.side import Side
from hookreplay.sandbox.finding import find_sandbox
from hookreplay.support.secrets import is_secret_name, secrets_among
from hookreplay.system.env_files import EnvFiles


def with_baseline_options(options: Options, baselines: Sequence[Baseline]) -> Options:
    """A baseline's results are comparable only under the options that it was saved with."""
    for baseline in baselines:
        if baseline.header.clock == "recorded":
            options = replace(options, clock="recorded")
    return options


def criteria(options: Options, compare: str, baselines: Sequence[Baseline]) -> Criteria:
    masks = listed(options.mask)
    for baseline in baselines:
        masks += baseline.header.mask
    return Criteria(compare, listed(options.ignore), masks, trusts_noise=not options.in_place)


def world_options(options: Options, payload_dir: Path | None) -> WorldOptions:
    """Refuses where a sandbox is wanted and none works."""
    return WorldOptions(
        project=options.project,
        project_as_given=os.fspath(options.cwd),
        in_place=options.in_place,
        home_seeds=tuple(folder_at(folder, "--home") for folder in listed(options.home)),
        mapped_folders=dict(map(_mapped_folder, listed(options.map))),
        passed_variables=_passed_variables(options),
        recorded_clock=options.clock == "recorded",
        sandbox=find_sandbox() if options.sandbox else None,
        payload_dir=payload_dir,
        has_a_search=bool(options.search),
    )


def run_options(options: Options) -> RunOptions:
    # A kept world is there to be looked into, and must be the one that the rows come from.
    wants_warm = bool(options.search) if options.warm is None else options.warm
    warm = wants_warm and not options.keep_worlds
    return RunOptions(options.timeout, options.jobs, reads_files=options.compares_files, warm=warm)


def search_options(options: Options, baselines: Sequence[Baseline]) -> SearchOptions | None:
    """Refuses a search that could not be run, or not safely."""
    if not options.search:
        return None
    if baselines:
        raise HookreplayError(
            f"--search needs two sides that can run, and {baselines[0].name} is a baseline: it holds no answers "
            "to new events. Give the old hooks as git:REF, or save the baseline on a corpus from `hookreplay grow`"
        )
    if options.in_place:
        raise HookreplayError("--search takes no --in-place: its events look dangerous, and would reach the project")
    save_found = Path(options.save_found).expanduser() if options.save_found else None
    if save_found:
        check_destination(save_found)
    return SearchOptions(options.budget, options.seed, shard_of(options.shard or "1/1"), save_found)


def secret_values(options: WorldOptions, sides: Iterable[Side]) -> list[str]:
    """What no report or baseline may show: the secrets in --env, the sides' settings and the project's env files."""
    values = [value for name, value in options.passed_variables.items() if is_secret_name(name)]
    values += EnvFiles(options.project).secrets
    for side in sides:
        values += secrets_in_settings(side)
    return values


def secrets_in_settings(side: Side) -> list[str]:
    values = []
    for source in side.sources:
        values += secrets_among(variables(source.config.data))
    for hook in side.runnable_hooks:
        values += secrets_among(hook.env)
    return values


def _mapped_folder(value: str) -> tuple[str, Path]:
    recorded, _, folder = value.partition("=")
    if not recorded.startswith("/") or not folder:
        raise HookreplayError(f"--map {value!r} must be RECORDED=DIR, with the recorded path in full")
    return recorded.rstrip("/"), folder_at(folder, "--map")


def _passed_variables(options: Options) -> dict[str, str]:
    passed = {}
    for value in listed(options.env):
        name, is_set, text = value.partition("=")
        if not re.fullmatch(r"[^\s=\0]+", name):
            raise HookreplayError(f"--env {value!r} must be NAME or NAME=VALUE")
        if is_set:
            passed[name] = text
        elif name in os.environ:
            passed[name] = os.environ[name]
    return passed
