"""Where a report goes."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hookreplay.cli.flags import together
from hookreplay.cli.terminal import say
from hookreplay.errors import HookreplayError

if TYPE_CHECKING:
    from hookreplay.options import Options
    from hookreplay.verdict.report import Report

STDOUT = "-"
_FORMATS = {"json_out": "jsonfile", "report": "markdown", "junit": "junit", "html": "html"}
output_flags = together(
    click.option("--json-out", metavar="FILE", help="Write the report as JSON; - is stdout."),
    click.option("--report", metavar="FILE", help="Write a Markdown report."),
    click.option("--html", metavar="FILE", help="Write one self-contained page for a reviewer."),
    click.option("--junit", metavar="FILE", help="Write JUnit XML."),
    click.option("--output-dir", metavar="DIR", help="Write replay_run_<UTC>.md and .json here."),
    click.option(
        "--keep-runs", type=click.IntRange(1), default=10, metavar="N", help="How many runs --output-dir keeps. [10]"
    ),
    click.option("--verbose", "-v", is_flag=True, help="List every change, row, hook and warning; keep all prompts."),
)


class Outputs:
    """Takes its own flags out of `flags`."""

    def __init__(self, flags: dict[str, Any], *, keeps_report: bool = True) -> None:
        """Without `keeps_report`, the last line's commands name the JSON file, for a reader on another machine."""
        self._keeps_report = keeps_report
        self._began_ns = time.time_ns()
        self._paths = {name: path for name in _FORMATS if (path := flags.pop(name, None)) is not None}
        folder = flags.pop("output_dir", None)
        self._folder = Path(os.path.expanduser(folder)) if folder else None
        self._keep, self._verbose = flags.pop("keep_runs", 0), flags.pop("verbose", False)
        self.uses_stdout = STDOUT in self._paths.values()

    def check(self, inputs: Iterable[str], suites: Collection["Options"] = ()) -> None:
        """Before any work starts. Neither the `inputs`, nor anything that the suites read, may be written over."""
        from hookreplay.cli import kept_report
        from hookreplay.gate.protected_files import input_at, is_same_file
        from hookreplay.support import files

        kept_report.discard()
        taken = [os.path.expanduser(name) for name in inputs]
        for name, given in self._paths.items():
            flag = f"--{name.replace('_', '-')} {given}"
            path = Path(os.path.expanduser(given))
            is_taken = any(is_same_file(path, other) for other in taken)
            if is_taken and not is_same_file(path, os.devnull):
                raise HookreplayError(f"{flag}: that is an input, or another report")
            taken.append(str(path))
            if given == STDOUT:
                continue
            if not files.is_stream(path):
                kind = input_at(path, suites)
                if kind:
                    raise HookreplayError(f"{flag}: that is an input ({kind}); choose another path")
            files.check_writable(path)
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            files.check_writable(self._folder / "replay_run")

    def write(self, report: "Report") -> None:
        from importlib import import_module

        from hookreplay.cli import kept_report
        from hookreplay.report import jsonfile, table
        from hookreplay.report.outcome import KEPT
        from hookreplay.report.prompts import without_idle_prompts
        from hookreplay.support import files
        from hookreplay.support.spool import Spool

        stored = report if self._verbose else without_idle_prompts(report)
        as_json: Iterable[str] = ()
        if "json_out" in self._paths:
            # It is written twice, and takes longer to make than any other format. Without room, it is made twice.
            with suppress(OSError):
                as_json = Spool(jsonfile.render(stored))
        is_kept = self._keeps_report and kept_report.keep(as_json or jsonfile.render(stored), self._began_ns)
        # The table comes before all that can fail, so that a full disk does not lose the result too.
        say(table.render(report, self._verbose, KEPT if is_kept else self._json_file()), err=self.uses_stdout)
        for name, path in self._paths.items():
            module = import_module(f"hookreplay.report.{_FORMATS[name]}")
            text = as_json if module is jsonfile and as_json else module.render(stored)
            if path == STDOUT:
                say(text, newline=False)
                continue
            with files.replacing(Path(os.path.expanduser(path)), private=True) as file:
                file.writelines(text)
        if self._folder:
            from hookreplay.report.output_dir import add_run

            add_run(self._folder, stored, self._keep)

    def _json_file(self) -> str | None:
        """Where `show` and `accept` will find the report."""
        from hookreplay.support import files

        given = self._paths.get("json_out", STDOUT)
        path = Path(os.path.expanduser(given))
        return None if given == STDOUT or files.is_stream(path) else str(path)
