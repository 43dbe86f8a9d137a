"""Coverage is asked of each place at which the settings name a hook."""

import hookreplay
from lab import blocks, codes, event, on, pre


def test_a_script_on_two_events_needs_an_event_of_each_also_as_a_baseline(lab):
    lab.write("guard.sh", blocks())
    lab.record(pre())
    old = lab.settings("old.json", "sh guard.sh", on=["PreToolUse", "Stop"])
    new = lab.settings("new.json", "sh guard.sh")
    hookreplay.save_baseline("base.jsonl", lab.payloads, old)
    for fleet in (old, "base.jsonl"):
        report = lab.replay(fleet, new, require_coverage=True)
        assert report.exit_code == 2 and "registration-not-guarded" in codes(report)
        assert [(counts.hook, counts.unguarded) for counts in report.coverage] == [("guard", ("Stop",))]
    lab.record(event("Stop"))
    hookreplay.save_baseline("base.jsonl", lab.payloads, old)
    assert [lab.replay(fleet, old, require_coverage=True).exit_code for fleet in (old, "base.jsonl")] == [0, 0]


def test_a_script_under_two_matchers_needs_an_event_for_each(lab):
    entries = [{"matcher": matcher, "hooks": [{"type": "command", "command": blocks()}]} for matcher in ("*", "Bash")]
    fleet = lab.write("old.json", {"hooks": {"PreToolUse": entries}})
    lab.record(pre())
    assert lab.replay(fleet, fleet).coverage[0].unguarded == ("PreToolUse",)
    lab.record(pre(tool_name="Write"))
    assert lab.replay(fleet, fleet, require_coverage=True).exit_code == 0


def test_a_silent_registration_counts_only_before_an_event_that_its_script_guards(lab):
    fleet = lab.settings("old.json", on("PreToolUse", blocks()), on=["PreToolUse", "PostToolUse"])
    lab.record(event("PostToolUse", session="other"), pre(), event("PostToolUse"))
    assert lab.replay(fleet, fleet).coverage[0].unguarded == ("PostToolUse",)
    lab.record(pre("later"))
    assert lab.replay(fleet, fleet).coverage[0].unguarded == ()
