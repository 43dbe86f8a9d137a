from lab import blocks, pre


def test_hooks_for_an_agent_without_events_are_named_once_and_do_not_fail_coverage(lab):
    lab.record(pre())
    lab.settings(".claude/settings.json", blocks())
    hooks = [{"command": "sh audit.sh"}, {"command": "sh format.sh"}]
    lab.write(".cursor/hooks.json", {"version": 1, "hooks": {"beforeShellExecution": hooks}})
    report = lab.replay(".", ".", require_coverage=True)
    assert report.exit_code == 0 and len(report.coverage) == 1
    assert [warning.code for warning in report.warnings if "Cursor" in warning.message] == ["agent-not-compared"]
    assert lab.replay(".", ".", skip="audit").exit_code == 0
