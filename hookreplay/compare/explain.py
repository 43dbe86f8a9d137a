"""Why the dispatcher differs, where its runs or its settings tell."""

from dataclasses import replace

from hookreplay.compare.model import Difference
from hookreplay.compare.outputs import what
from hookreplay.model.result import Result
from hookreplay.model.step import Step

# These differences speak for themselves.
_OF_THE_PROCESS = ("failure", "stdout", "stderr", "files", "findings")
_VERDICTS = {
    ("none", "allow"): "an explicit allow skips the permission prompt that the user would have seen",
    ("ask", "allow"): "the user would no longer be asked",
    ("ask", "none"): "the hook no longer makes the agent ask",
}
# One line of the report holds them all.
_MOST_REJECTIONS = 3


def explained(difference: Difference, step: Step, fleet: Result, dispatcher: Result) -> Difference:
    if difference.explanation or difference.field in _OF_THE_PROCESS:
        return difference
    why = _by_failure(difference, step, fleet, dispatcher)
    if not why and difference.field != "exit_code":
        why = _by_selection(step, fleet, dispatcher) or _by_output(difference, fleet, dispatcher)
    return replace(difference, explanation=why)


def _by_failure(difference: Difference, step: Step, fleet: Result, dispatcher: Result) -> str:
    fail_in_fleet = {run.command for run in fleet.runs if run.failed}
    for run in dispatcher.runs:
        if run.timed_out is not None and run.own_limit:
            return f"the dispatcher was stopped by {step.agent.explain_timeout(run.timed_out)}"
        if run.failed and run.command not in fail_in_fleet:
            return f"the dispatcher {what(run)}" + _dropped(difference.field, dispatcher, "; the dispatcher's ")
    return ""


def _by_selection(step: Step, fleet: Result, dispatcher: Result) -> str:
    if step.rejected:
        return "; ".join(step.rejected[:_MOST_REJECTIONS])
    if not dispatcher.runs:
        return "no hook of the dispatcher is selected for this event"
    if not fleet.runs:
        return "no hook of the fleet is selected for this event"
    return ""


def _by_output(difference: Difference, fleet: Result, dispatcher: Result) -> str:
    why = _dropped(difference.field, dispatcher, "the dispatcher's ")
    is_new = difference.change == "added" or difference.fleet in ("none", False)
    if not why and is_new:
        why = _dropped(difference.field, fleet, "the fleet's ")
    if not why and difference.field == "verdict":
        why = _VERDICTS.get((difference.fleet, difference.dispatcher), "")
    return why


def _dropped(field: str, result: Result, whose: str) -> str:
    """Why the agent ignores what one of the side's hooks gave for this field."""
    # A reason goes where its verdict goes.
    keys = (field, "verdict", "*") if field == "reasons" else (field, "*")
    for key in keys:
        for answer in result.answers:
            if key in answer.dropped:
                return whose + answer.dropped[key]
    return ""
