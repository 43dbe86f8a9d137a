"""Logs and the project's files are effects. Caches, times and private state are not."""

import pytest

import hookreplay
from hookreplay.model.file_kinds import added_to_log, as_compared
from lab import blocks, event, needs_sandbox, on, pre

LOG = "<project>/audit.log"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2026-12-31T23:59:59.9Z ran", "2027-01-01T00:00:00.1Z ran"),
        ("[2026-12-31 23:59] ran", "[2027-01-01 00:00] ran"),
        ("Thu Dec 31 23:59:59 UTC 2026 ran", "Fri Jan  1 00:00:00 UTC 2027 ran"),
        ('{"at": 1798761599.5, "pid": 99, "duration_ms": 3}', '{"at": 1798761600, "pid": 104, "duration_ms": 12}'),
        ("<noise:datetime:now+0d> done in 9ms", "2027-01-01T00:00:00 done in 10ms"),
    ],
)
def test_times_pids_and_durations_in_a_log_are_no_difference(old, new):
    assert as_compared({LOG: old}) == as_compared({LOG: new}) != as_compared({LOG: f"{new} 2"})


def test_caches_and_scratch_files_are_left_out_but_not_a_log_among_them():
    paths = ["<project>/.ruff_cache/0", "<project>/node_modules/.cache/a.log", "<home>/.cache/a", "<world>/tmp/a"]
    effects = ["<world>/tmp/hook.log", "<project>/src/cache/a.py"]
    assert list(as_compared(dict.fromkeys([*paths, *effects], "text"))) == effects


def test_only_what_a_log_gained_is_compared():
    assert added_to_log(b"old\n", b"old\nnew\n") == b"new\n"
    assert added_to_log(b'[{"a": 1}]', b'[\n{"a": 1},\n{"b": 2}]') == b'[{"b": 2}]'
    assert added_to_log(b"old\n", b"new\n") == b"new\n"


def test_a_list_that_is_read_only_to_be_added_to_is_a_log(lab):
    keeps = 'old=$(cat ~/events 2>/dev/null); echo "$old {}" >~/events'.format
    assert lab.migration([keeps("tool=Bash id=a")], [keeps("tool=Bash")]).exit_code == 1


def test_a_file_of_the_project_is_an_effect_although_the_hook_reads_it(lab):
    lab.write("notes.txt", "a\n")
    assert lab.migration(["sed -i s/a/b/ notes.txt"], ["sed -i s/a/c/ notes.txt"]).exit_code == 1


@pytest.mark.parametrize("test", ["grep -qs yes", "test -f"])
def test_state_may_move_even_in_a_conversation_that_never_reads_it(lab, test):
    lab.record(event("Stop", "s1"), event("Stop", "s2"), pre(session="s2"))
    hook = ("if grep -q Stop; then echo yes >{0}; elif " + test + " {0}; then " + blocks() + "; fi").format
    events = ["Stop", "PreToolUse"]
    assert lab.migration([hook("~/a")], [hook("~/b")], on=events).exit_code == 0


def test_a_silent_logger_that_is_edited_is_seen_at_work_beside_another(lab):
    other = "echo other >>other.log"
    assert lab.migration([other, "echo ran >>a.log"], [other, "printf 'ran\\n' >>a.log"]).exit_code == 0
    assert lab.migration([other, "true"], [other, ":"]).exit_code == 2
    assert lab.migration([other, "echo ran >>a.log"], [other]).exit_code == 1


@pytest.mark.parametrize(
    ("reader", "exit_code"), [(f"! rm $TMPDIR/mark 2>/dev/null || {{ {blocks()}; }}", 0), ("true", 2)]
)
def test_a_hook_that_only_saves_state_is_at_work_if_another_acts_on_it(lab, reader, exit_code):
    lab.record(event("Stop"), pre())
    sides = ([on("Stop", saver), on("PreToolUse", reader)] for saver in ("touch $TMPDIR/mark", "echo >$TMPDIR/mark"))
    assert lab.migration(*sides, on=["Stop", "PreToolUse"]).exit_code == exit_code


def test_files_are_left_out_against_a_baseline_that_holds_none(lab):
    lab.record(pre())
    assert hookreplay.save_baseline("base.jsonl", lab.payloads, "echo a | tee a.log", files=False, sandbox=False)
    report = lab.replay("base.jsonl", "echo a | tee a.log")
    assert report.exit_code == 0
    assert any(warning.code == "baseline-lacks-fields" and "files" in warning.message for warning in report.warnings)


@needs_sandbox
def test_a_search_finds_the_event_that_a_logger_no_longer_logs(lab):
    lab.record(pre())
    old = lab.settings("old.json", on("frobnicate", "echo seen | tee -a a.log >/dev/null"), matcher="Bash")
    new = lab.settings("new.json", on("frobnicate", "true"), matcher="Bash")
    report = lab.replay(old, new, sandbox=True, search=True, budget=20, pack="prompts")
    assert [row.mismatches for row in report.rows if not row.match][:1] == [("files",)]
    assert all("frobnicate" in row.about for row in report.rows if not row.match)
