"""Telling a hook that cannot start, or crashed, from one that blocks."""

import pytest

from lab import METRICS, blocks, statuses


@pytest.mark.parametrize(
    "command",
    [
        "python3 missing.py",
        "sh missing.sh",
        "no-such-program",
        "./crlf.sh",
        "python3 broken.py",
        "sh syntax.sh",
        "python3 missing.py || true",
        "python3 missing.py 2>/dev/null || true",
        "python3 broken.py 2>/dev/null; exit 0",
        "python3 broken.py 2>/dev/null || true # fail open",
        "[ -f broken.py ] && python3 broken.py 2>/dev/null || true",
        "python3 broken.py || exit 2",
        "python3 broken.py || echo '{}'",
        "python3 missing.py 2>/dev/null || exit 2",
        "python3 missing.py 2>/dev/null || echo '{}'",
        f'echo \'{{"outcome": "crashed"}}\' {METRICS}',
    ],
)
@pytest.mark.parametrize("compare", ["output", "effect"])
def test_a_hook_that_is_dead_on_both_sides_is_unchecked(lab, command, compare):
    lab.write("crlf.sh", "#!/bin/sh\r\nexit 0\r\n")
    lab.write("broken.py", "import no_such_module")
    lab.write("syntax.sh", "if then")
    report = lab.pair(command, command, compare=compare, allow_silent=True)
    assert (report.exit_code, statuses(report), report.rows[0].match) == (2, ["unchecked"], False)
    assert report.rows[0].reason


@pytest.mark.parametrize(
    "command",
    [blocks("config.yml: No such file or directory"), "sh check.sh || exit 2", "grep -q other.py || exit 2"],
)
def test_a_block_that_looks_like_a_failure_is_still_a_block(lab, command):
    lab.write("check.sh", "exit 1")
    assert lab.pair(command, command).exit_code == 0
