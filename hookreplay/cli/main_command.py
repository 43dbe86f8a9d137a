"""`hookreplay` itself: the replay."""

import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from hookreplay.cli.baseline_update import update
from hookreplay.cli.destinations import Outputs, output_flags
from hookreplay.cli.flags import typed, world_flags
from hookreplay.cli.help_page import GroupWithHeadings
from hookreplay.cli.live_progress import progress
from hookreplay.cli.terminal import say
from hookreplay.errors import HookreplayError
from hookreplay.support.printable import safe

if TYPE_CHECKING:
    from hookreplay.gate.defaults import Call
    from hookreplay.options import Options
    from hookreplay.verdict.report import Report

_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}


@click.group(
    cls=GroupWithHeadings, invoke_without_command=True, context_settings=_SETTINGS, subcommand_metavar="[COMMAND]"
)
@option("--fleet", multiple=True, metavar="HOOKS", help="The old hooks. Repeats.")
@option("--dispatcher", multiple=True, metavar="HOOKS", help="The new hooks. Repeats.")
@option("--payload-dir", metavar="DIR", help="The folder of recorded events. [.hookreplay/payloads]")
@option("--pack", multiple=True, metavar="NAME", help="Add ready-made events; `packs` lists them. Repeats.")
@option("--search/--no-search", help="Write events from the edited hooks' source code. [on]")
@option("--budget", type=int, metavar="N", help="How many events a search tries. [1000]")
@option("--seed", type=int, metavar="N", help="Another seed tries other events. [0]")
@option("--save-found", metavar="DIR", help="Add the events that a search finds to this folder.")
@option("--compare", metavar="bytes|output|effect", help="What hooks print, or just what the agent does.")
@option("--files/--no-files", help="Compare the files that hooks write. [on]")
@option("--ignore", multiple=True, metavar="FIELD[:PATH]", help="Do not compare this, such as stderr. Repeats.")
@option("--mask", multiple=True, metavar="REGEX", help="Do not compare text that matches. Repeats.")
@option("--require-coverage/--no-require-coverage", help="Exit 2 unless the events put each old hook to use.")
@option("--allow-silent/--no-allow-silent", help="Pass even if an edit was never seen at work.")
@option("--only", multiple=True, metavar="NAMES", help="Just these hooks, events, pack tags or suites, with commas.")
@option("--skip", multiple=True, metavar="NAMES", help="The opposite of --only.")
@option("--shard", metavar="I/N", help="Replay part I of N of the sessions; `merge` joins them.")
@option("--until", metavar="KEY", help="Replay one session up to this event; `show` gives its key.")
@option("--keep-worlds", is_flag=True, help="Keep the scratch folders in which the hooks ran.")
@option("--save-baseline", metavar="FILE", help="Save them as a .jsonl file, which --fleet takes.")
@option("--update-baseline", is_flag=True, help="Put the new hooks' answers in the file given as --fleet.")
# These two are the names that catstack's replay script has for --json-out and --keep-worlds.
@option("--report-json", hidden=True)
@option("--keep-scratch", is_flag=True, hidden=True)
@world_flags
@output_flags
@click.version_option(package_name="hookreplay", message="hookreplay %(version)s")
@click.pass_context
def hookreplay(context: click.Context, /, save_baseline: str | None, update_baseline: bool, **flags: Any) -> int:
    """Send the same events through your old hooks and your new ones, and compare what the agent would do.

    \b
      hookreplay                    compare your edits with the default branch
      hookreplay --payload-dir payloads --fleet old.json --dispatcher new.json

    HOOKS is a settings file, a project or plugin folder, git:REF[:PATH], a file of saved answers, a command
    or LABEL=COMMAND. hookreplay.toml can hold these options, and named sets of them (suites).

    Exit 0: no difference. 1: a difference. 2: something could not be checked, or the call was wrong.
    """
    given = list(typed(context.params))
    if context.invoked_subcommand:
        if given:
            raise HookreplayError(f"--{given[0].replace('_', '-')} cannot come before {context.invoked_subcommand}")
        return 0
    report_json, keep_scratch = flags.pop("report_json"), flags.pop("keep_scratch")
    if report_json is not None:
        if flags["json_out"] is not None:
            raise HookreplayError("give --json-out or --report-json, not both")
        flags["json_out"] = report_json
    outputs = Outputs(flags)
    options = typed(flags)
    if keep_scratch:
        options["keep_worlds"] = True
    if update_baseline:
        if save_baseline:
            raise HookreplayError("give --save-baseline or --update-baseline, not both")
        return update(options, outputs)
    report = _replay(options, save_baseline, outputs)
    if keep_scratch:
        say([f"scratch={suite.kept_worlds}" for suite in report.suites if suite.kept_worlds], err=True)
    return report.exit_code


def _say_what_was_chosen(call: "Call", outputs: Outputs) -> None:
    """With the flags, so that the user can take it further."""

    [options] = call.suites.values()
    command = shlex.join(replace(options, env=()).flags())
    say([*map(safe, call.notes), f"Chosen flags: {safe(command)}", ""], err=outputs.uses_stdout)


def _check_search_flags(flags: dict[str, Any], suites: Iterable["Options"], baseline: str | None) -> None:
    """A call that seems to search, and does not, would pass for more than it is."""
    from hookreplay.gate.written_events import with_search

    if baseline and flags.get("search") and "dispatcher" not in flags:
        raise HookreplayError("--save-baseline saves a corpus, and does not search; `hookreplay grow` writes one")
    for name in ("budget", "seed", "save_found"):
        if name in flags and not any(with_search(options).search for options in suites):
            raise HookreplayError(f"--{name.replace('_', '-')} needs --search")


def _replay(flags: dict[str, Any], baseline: str | None, outputs: Outputs) -> "Report":
    from hookreplay.sandbox.finding import begin_finding

    if flags.get("sandbox", True):
        # The sandbox is tested in the background while the rest is imported.
        begin_finding()

    from hookreplay import config
    from hookreplay.check.gating import run_gate
    from hookreplay.gate import defaults, whole_call
    from hookreplay.options import listed

    settings = config.read_config()
    call = defaults.for_comparing(flags, settings, needs_dispatcher=baseline is None)
    chosen = call.suites
    _check_search_flags(flags, chosen.values(), baseline)
    if call.notes:
        _say_what_was_chosen(call, outputs)
    sides = [
        value for options in chosen.values() for side in (options.fleet, options.dispatcher) for value in listed(side)
    ]
    outputs.check([*sides, str(config.FILE), *filter(None, [baseline])], chosen.values())
    with progress() as display:
        report = (
            whole_call.save(chosen, Path(baseline).expanduser(), settings.acceptances, display) if baseline else None
        )
        is_saved = report is not None and report.match
        if report is None or (is_saved and "dispatcher" in flags):
            report = run_gate(chosen, settings, display)
    outputs.write(report)
    if baseline:
        outcome = "was saved" if is_saved else "was not saved, since the fleet did not pass against itself"
        say([f"The baseline {safe(baseline)} {outcome}."], err=outputs.uses_stdout)
    return report
