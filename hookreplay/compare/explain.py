"""Why the dispatcher differs, where its runs or its settings tell."""

from dataclasses import replace

from hookreplay.compare.model import Difference
from hookreplay.compare.outputs import what
from hookreplay.model.result import Result
from hookreplay.plan.plan import Step

_OF_THE_PROCESS = ("failure", "stdout", "stderr", "files", "findings")
_VERDICTS = {
    ("none", "allow"): "an explicit allow skips the permission prompt that the user would have seen",
    ("ask", "allow"): "the user would no longer be asked",
    ("ask", "none"): "the hook no longer makes the agent ask",
}


def explained(difference: Difference, step: Step, fleet: Result, dispatcher: Result) -> Difference:
    return replace(difference, explanation=difference.explanation or _why(difference, step, fleet, dispatcher))


def _why(difference: Difference, step: Step, fleet: Result, dispatcher: Result) -> str:
    field = difference.field
    if field in _OF_THE_PROCESS:
        return ""
    for run in dispatcher.runs:
        if run.timed_out is not None and run.own_limit:
            return f"the dispatcher was stopped by {step.agent.explain_timeout(run.timed_out)}"
        if run.failed and not any(each.failed and each.command == run.command for each in fleet.runs):
            return f"the dispatcher {what(run)}" + _dropped(field, dispatcher, "; the dispatcher's ")
    if field == "exit_code":
        return ""
    if step.rejected:
        return "; ".join(step.rejected[:3])
    if not dispatcher.runs:
        return "no hook of the dispatcher is selected for this event"
    if not fleet.runs:
        return "no hook of the fleet is selected for this event"
    dropped = _dropped(field, dispatcher, "the dispatcher's ")
    if not dropped and (difference.change == "added" or difference.fleet in ("none", False)):
        dropped = _dropped(field, fleet, "the fleet's ")
    if not dropped and field == "verdict":
        return _VERDICTS.get((difference.fleet, difference.dispatcher), "")
    return dropped


def _dropped(field: str, result: Result, whose: str) -> str:
    keys = (field, "verdict", "*") if field == "reasons" else (field, "*")
    return next((whose + each.dropped[key] for key in keys for each in result.answers if key in each.dropped), "")
