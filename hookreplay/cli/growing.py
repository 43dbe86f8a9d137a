"""`hookreplay grow`."""

from pathlib import Path
from typing import Any

import click
from click import option

from hookreplay.cli.terminal import progress, say, warn

_COULD_NOT_CHECK = 2


@click.command()
@click.argument("destination", type=click.Path(path_type=Path), metavar="DEST")
@option("--fleet", multiple=True, metavar="SIDE", help="The hooks to search. Repeats. [.]")
@option("--budget", type=int, metavar="N", help="The events to try. [1000]")
@option("--seed", type=int, metavar="N", help="Another seed tries other events. [0]")
@option("--payload-dir", metavar="DIR", help="Recordings, to start from.")
@option("--agent", metavar="NAME", help="claude, codex, gemini, copilot or cursor.")
@option("--cwd", metavar="DIR", help="The project, which is copied. [.]")
@option("--home", multiple=True, metavar="DIR", help="Copy this into the scratch HOME. Repeats.")
@option("--env", multiple=True, metavar="NAME[=VALUE]", help="Pass or set a variable. Repeats.")
@option("--sandbox/--no-sandbox", default=None, help="No network, and only the world is writable. [on]")
@option("--warm/--no-warm", default=None, help="Fork Python hooks from a started interpreter. [on]")
@option("--timeout", type=float, metavar="SECONDS", help="For hooks with no limit of their own. [30]")
@option("--jobs", "-j", type=int, metavar="N", help="Events at once. [one per core]")
@option("--only", multiple=True, metavar="NAMES", help="Hooks or events, with commas.")
@option("--skip", multiple=True, metavar="NAMES", help="The opposite of --only.")
def grow(destination: Path, **flags: Any) -> int:
    """Write a small corpus in which each rule of the hooks fires alone, beside a near miss.

    \b
      hookreplay grow corpus --fleet .
      hookreplay --payload-dir corpus --fleet . --save-baseline baseline.jsonl
    """
    from tabulate import tabulate

    from hookreplay.gate.searches import growing
    from hookreplay.options import Options
    from hookreplay.report.formats.words import count, safe

    given = {name: value for name, value in flags.items() if value not in (None, ())}
    options = Options(**{"fleet": given.get("cwd", ".")} | given)
    with progress() as advance:
        grown = growing.grow(destination.expanduser(), options, advance)
    rows = [(safe(hook.hook), hook.firing, hook.passing) for hook in grown.hooks]
    if rows:
        say([tabulate(rows, ("hook", "fires on", "near misses"), disable_numparse=[0]), ""])
    for warning in grown.warnings:
        warn(warning)
    say(f"NOT CHECKED: {safe(problem)}" for problem in grown.problems)
    say([f"Tried {count(grown.tried, 'event')}, and added {grown.added:,} to {safe(str(destination))}."])
    return _COULD_NOT_CHECK if grown.problems else 0


COMMANDS = (grow,)
