"""What is never a match."""

import pytest

from lab import adds, blocks, decides, event, on, pre, says, specific, statuses


def test_nothing_compared_is_never_green(lab):
    lab.payloads.mkdir()
    assert "holds no payloads" in lab.pair("cat", "cat").problems[0]
    lab.record(event("Stop"))
    report = lab.migration([blocks()], [blocks()], allow_silent=True)
    assert (report.exit_code, report.match, report.status) == (2, False, "unchecked")
    assert "no hook of the fleet ran" in report.problems[0]
    assert lab.replay("old.json", "true", allow_silent=True).exit_code == 2


def test_a_fleet_that_cannot_start_is_unchecked_unless_a_working_hook_is_lost(lab):
    assert statuses(lab.migration(["python3 missing.py", adds("A")], [adds("A")])) == ["unchecked"]
    assert statuses(lab.migration(["python3 missing.py", adds("A")], [adds("A B")])) == ["unchecked"]
    assert statuses(lab.migration(["no-such-program", adds("A")], ["true"])) == ["mismatch"]
    assert statuses(lab.migration(["no-such-program", blocks("")], ["true"])) == ["mismatch"]
    assert statuses(lab.migration(["no-such-program", decides("allow")], [blocks()])) == ["unchecked"]


@pytest.mark.parametrize(
    ("dispatcher", "kind", "words"),
    [
        ("exit 1", "exit 1", "failed with exit 1"),
        ("no-such-program", "cannot start", "cannot start: "),
        ("python3 gone.py || true", "cannot start", "cannot start: "),
        ("sh -c 'exit 3' || true", "hidden crash", "crashed behind exit 0"),
        ("sleep 9", "timed out", "timed out after 0.5 s"),
        ("yes", "output limit", "passed the output limit"),
        ("kill $$", "signal 15", "died of signal 15"),
    ],
)
def test_only_the_dispatcher_failing_is_a_mismatch_even_where_the_effect_is_the_same(lab, dispatcher, kind, words):
    [found] = lab.migration(["true"], [dispatcher], timeout=0.5 if kind == "timed out" else 30).rows[0].differences
    assert (found.field, found.dispatcher) == ("failure", kind) and f"only the dispatcher {words}" in found.explanation


def test_failing_in_the_same_way_through_another_command_is_no_difference(lab):
    assert statuses(lab.migration(["kill $$"], ["kill -USR1 $$"])) == ["unchecked"]


def test_the_output_of_several_hooks_is_paired_by_name_or_else_joined(lab):
    def found(fleet, dispatcher):
        row = lab.replay(fleet, dispatcher, compare="output", timeout=0.3).rows[0]
        return [(each.field, each.hook, each.change) for each in row.differences if each.field != "reasons"]

    lab.record(pre())
    assert found(["echo a", "printf b"], ["printf b", "echo a"]) == []
    assert found(["echo a", "printf b"], ["printf ''", "echo c"]) == [
        ("stdout", "echo", "altered"),
        ("stdout", "printf", "lost"),
    ]
    assert found(["cat >/dev/null; sleep 9", "printf ''"], ["cat >/dev/null; echo a; sleep 9", "printf b"]) == [
        ("stdout", "printf", "added")
    ]
    assert found(["echo a", "false", "sh -c 'exit 2'"], ["printf 'a\\n'; exit 2"]) == []
    assert found(["true", "false"], ["exit 1"]) == []
    assert found(["sleep 9"], ["echo a"]) == [("exit_code", "sleep", "altered"), ("stdout", "sleep", "added")]


def test_a_hook_that_fails_on_both_sides_does_not_excuse_another(lab):
    lab.record(pre("bad"), pre("good"))
    shared = on("bad", "exit 1")
    assert statuses(lab.migration([shared], [shared, on("bad", "exit 3")])) == ["mismatch", "match"]
    assert statuses(lab.migration([shared], [on("bad", "exit 3")])) == ["match", "match"]
    for worse in ("no-such-program", "kill -SEGV $$"):
        assert statuses(lab.migration([shared], [on("bad", worse)])) == ["mismatch", "match"]


def test_a_hook_that_fails_on_only_some_payloads_is_compared(lab):
    lab.record(pre("bad"), pre("good"))
    assert lab.pair(on("bad", "exit 1"), on("bad", "exit 1")).exit_code == 0


def test_a_fleet_hook_that_we_cut_short_is_unchecked_but_its_own_timeout_is_behaviour(lab):
    lab.record(pre("bad"), pre("good"))
    slow = on("bad", "sleep 9")
    assert statuses(lab.migration([slow], ["true"], timeout=0.5)) == ["unchecked", "match"]
    assert statuses(lab.migration([{"command": slow, "timeout": 0.5}], ["true"])) == ["match", "match"]


@pytest.mark.parametrize(("command", "is_slow"), [("sleep 9", True), ("yes", False)])
def test_only_a_slow_hook_is_told_to_raise_the_timeout(lab, command, is_slow):
    lab.record(pre("bad"), pre("good"))
    row = lab.pair(on("bad", command), on("bad", command), timeout=0.5 if is_slow else 30).rows[0]
    assert (row.obstacle, "--timeout" in row.reason) == ("stopped", is_slow)


@pytest.mark.parametrize("ended", ["sleep 9", "kill $$"])
def test_a_hook_that_is_ended_on_both_sides_does_not_excuse_a_lost_block(lab, ended):
    lab.record(pre("bad"), pre("good"))
    shared = on("bad", ended)
    assert statuses(lab.migration([shared, on("bad", blocks())], [shared], timeout=0.5)) == ["mismatch", "match"]


def test_beside_a_label_without_a_command_only_a_loss_is_a_mismatch(lab):
    for hook in ("guard", "unknown"):
        lab.record(pre(), hook=hook)
    fleet = {"guard": adds("A"), "idle": "true"}
    found = [statuses(lab.replay(fleet, dispatcher)) for dispatcher in (adds("A"), adds("A B"), "true")]
    assert found == [["unchecked"], ["unchecked"], ["mismatch"]]


def test_a_loss_is_unchecked_where_a_hook_that_cannot_be_replayed_may_have_taken_over(lab):
    [row] = lab.migration([blocks()], [{"type": "prompt", "prompt": "Is this safe?"}]).rows
    assert (row.status, row.obstacle) == ("unchecked", "not-replayable")


def test_a_repeat_is_an_event_of_its_own(lab):
    lab.record(pre(), pre(), hook="once")
    second_time = f"if [ -e ~/seen ]; then {blocks()}; fi; touch ~/seen"
    assert statuses(lab.replay({"once": second_time}, {"once": "true"})) == ["match", "mismatch"]
    assert statuses(lab.replay({"once": second_time}, {"once": "true"}, state="event")) == ["match", "match"]


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ('{"a": 1, "b": [1.0]}', '{ "b":[1],"a":1 }\n', None),
        ('{"a": 1}', '{"a": true}', "root['a']"),
        ('{"a": [0]}', '{"a": [false]}', "root['a'][0]"),
        ('{"__key": 1}', '{"__key": 2}', "root['__key']"),
        ('{"a": 9007199254740993}', '{"a": 9007199254740992}', "root['a']"),
        ('{"a": null}', "{}", "root['a']"),
        ("[1, 1, 2]", "[1, 2, 2]", "root[1]"),
    ],
)
def test_json_is_compared_by_structure(lab, old, new, path):
    row = lab.pair(says(old), says(new)).rows[0]
    assert [(each.field, each.path) for each in row.differences] == ([("stdout", path)] if path else [])


def test_bytes_compares_stdout_exactly_and_output_compares_stderr_and_exit_code(lab):
    assert lab.pair(says('{"a":1}'), says('{"a": 1}'), compare="bytes").rows[0].mismatches == ("stdout",)
    assert lab.pair("echo a", "printf a").rows[0].mismatches == ("stdout",)
    assert lab.pair(r"printf '\377'", r"printf '\376'").rows[0].mismatches == ("stdout",)
    assert lab.pair("echo a >&2", "true").rows[0].mismatches == ("stderr",)
    assert lab.pair(blocks(), "true").rows[0].mismatches == ("block", "verdict", "reasons", "exit_code", "stderr")


def test_a_hook_that_never_spoke_is_named_and_can_fail_the_gate(lab):
    lab.write("quiet.sh", "")
    sides = ["sh quiet.sh", adds("A")], [adds("A")]
    report = lab.migration(*sides)
    assert report.exit_code == 0
    assert (report.warnings[0].code, report.warnings[0].message.split()[0]) == ("never-spoke", "quiet")
    assert lab.migration(*sides, require_coverage=True).exit_code == 2
    assert lab.migration([adds("A")], [adds("A")], require_coverage=True).exit_code == 0


def test_a_fleet_that_never_spoke_proves_nothing_unless_that_is_allowed(lab):
    assert lab.migration(["true"], [":"]).exit_code == 2
    assert lab.migration(["true"], [":"], allow_silent=True).exit_code == 0
    assert lab.pair("true", ":").exit_code == 0


def test_labels_pair_recordings_with_commands(lab):
    for hook in ("both", "old", "new", "neither"):
        lab.record(pre(), hook=hook)
    report = lab.replay({"both": "cat", "old": "true", "idle": "true"}, {"both": "cat", "new": "true", "idle": "true"})
    assert [(row.hook, row.status) for row in report.rows] == [
        ("both", "match"),
        ("old", "mismatch"),
        ("new", "mismatch"),
        ("neither", "unchecked"),
    ]
    assert [row.differences[0].change for row in report.rows[1:3]] == ["lost", "added"]
    assert any(each.code == "no-recordings" and "idle" in each.message for each in report.warnings)


def test_a_label_on_one_side_is_a_mismatch_even_without_recordings(lab):
    lab.record(pre(), hook="a")
    report = lab.replay({"a": "cat", "dropped": "cat"}, {"a": "cat"})
    assert [(row.hook, row.status) for row in report.rows] == [("a", "match"), ("dropped", "mismatch")]


@pytest.mark.parametrize(
    "output",
    [{"decision": "block"}, {"continue": False}, {"permission": "deny"}, specific(permissionDecision="deny")],
)
def test_the_generic_agent_takes_any_agents_block(lab, output):
    assert lab.pair(says(output), "true").rows[0].mismatches[0] == "block"


def test_a_payload_without_an_event_name_cannot_be_checked_against_settings(lab):
    lab.record(pre(), b"not json")
    assert statuses(lab.migration([blocks()], [blocks()])) == ["match", "unchecked"]
