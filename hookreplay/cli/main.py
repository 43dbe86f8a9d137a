"""The entry point, and the one place where errors become exit codes."""

import atexit
import gc
import io
import signal
import sys
import time
from types import FrameType

import click

from hookreplay.cli import (
    check_command,
    corpus_commands,
    fire_command,
    grow_command,
    install_commands,
    main_command,
    report_commands,
)
from hookreplay.cli.terminal import say
from hookreplay.errors import HookreplayError, describe
from hookreplay.support.printable import safe

_WRONG_CALL, _BUG, _INTERRUPTED = 2, 70, 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# An interrupted run cleans up in about a second, or a few more with a large project.
_CLEAN_UP_SECONDS = 5
# At Python's 700, the collector goes over the modules again and again while they load, and finds nothing.
_NEW_OBJECTS_PER_COLLECTION = 20_000

for _command in (
    check_command.check,
    fire_command.fire,
    *install_commands.COMMANDS,
    *corpus_commands.COMMANDS,
    *grow_command.COMMANDS,
    *report_commands.COMMANDS,
):
    main_command.hookreplay.add_command(_command)


def main(command: click.Command = main_command.hookreplay) -> int:
    gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
    # This skips the collection at exit, which takes a tenth of a short run.
    atexit.register(gc.freeze)
    interrupter = _Interrupter()
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN or number == signal.SIGINT:
            signal.signal(number, interrupter)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return command.main(prog_name="hookreplay", standalone_mode=False) or 0
    except (click.Abort, KeyboardInterrupt):
        say(["hookreplay: interrupted"], err=True)
        return _INTERRUPTED
    except (click.ClickException, HookreplayError, OSError) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else describe(error)
        say([f"hookreplay: {safe(cause)}"], err=True)
        return _WRONG_CALL
    except Exception:
        import traceback

        say([traceback.format_exc(), "hookreplay: this is a bug in hookreplay; please report it"], err=True)
        return _BUG


class _Interrupter:
    """Turns a signal into KeyboardInterrupt, unless it would cut short the clean-up after an earlier one."""

    def __init__(self) -> None:
        self._deaf_until = 0.0

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() < self._deaf_until:
            return
        self._deaf_until = time.monotonic() + _CLEAN_UP_SECONDS
        raise KeyboardInterrupt
