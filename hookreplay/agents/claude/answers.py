"""What Claude Code takes from one hook's run."""

from dataclasses import replace

from hookreplay.agents.answer_reading import NESTED, PERMISSIONS, preview, trimmed
from hookreplay.agents.claude.channels import WAKES
from hookreplay.agents.claude.events import EVENTS, MODEL_SWITCH, PERMISSION, PRE, STOPS, EventTraits
from hookreplay.agents.claude.stdout import Output, classify
from hookreplay.agents.model import Answer, Hook, Run, Trigger, Verdict
from hookreplay.support.jsonvalue import Object, object_at, parse_object, text_at

_SIZE_LIMIT = 10_000
OUTPUT_KEYS = frozenset(
    {
        *("continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "terminalSequence"),
        *("async", "asyncTimeout", NESTED, "hookEventName", "additionalContext", "classifierContext"),
        *("permissionDecision", "permissionDecisionReason", "updatedInput", "updatedToolOutput"),
        *("updatedMCPToolOutput", "behavior", "message", "interrupt", "updatedPermissions", "retry"),
        *("sessionTitle", "initialUserMessage", "watchPaths", "reloadSkills", "suppressOriginalPrompt"),
        *("action", "content", "displayContent", "worktreePath"),
    }
)
_MISSING_SCRIPT = ("No such file", "can't open")
# Leaving one of these out is the same as giving false, or nothing.
_IDLE_IF_EMPTY = ("reloadSkills", "suppressOriginalPrompt", "classifierContext")


def read(hook: Hook, run: Run, trigger: Trigger, known_keys: frozenset[str]) -> Answer:
    """On an event whose own output keys are not known, each of `known_keys` counts."""
    traits = EVENTS.get(trigger.event) or EventTraits()
    if traits.other_keys is None:
        traits = replace(traits, other_keys=tuple(sorted(known_keys - {"hookEventName", "additionalContext"})))
    answer = _of_output(hook, run, trigger, traits)
    if run.env_script:
        # The script counts however the hook ended, even at its timeout.
        return replace(answer, env_script=run.env_script)
    return answer


def _of_output(hook: Hook, run: Run, trigger: Trigger, traits: EventTraits) -> Answer:
    stdout = "" if run.stopped else trimmed(run.stdout)
    first_line, _, rest = stdout.partition("\n")
    goes_async = (parse_object(first_line) or {}).get("async") is True
    output = classify(trimmed(rest) if goes_async else stdout, trigger.event)
    if hook.is_async or goes_async:
        return _async(hook, run, output, trigger, traits)
    rejected = _rejection(output, trigger) if run.exit_code == 0 else ""
    failure = run.exit_code not in (0, 2) or rejected
    if failure and hook.fails_closed and traits.can_fail_closed:
        cause = "timed out" if run.timed_out else "failed"
        stock = f'{cause}; blocking because onFailure is "block"\n{trimmed(run.stderr)}'
        return Answer(hook.name, "block", stock_reason=stock.strip(), rejected=rejected)
    if run.timed_out and trigger.event == MODEL_SWITCH:
        return Answer(hook.name, "block", stock_reason="timed out")
    if trigger.event == PERMISSION:
        answer = _permission(hook, output.json)
    else:
        answer = _applied(hook, output.json, trigger, traits)
        if run.exit_code == 2:
            answer = _exit_2(answer, run, output, trigger)
        elif run.exit_code == 0 and traits.plain_is_context and output.text:
            answer = replace(answer, context=output.text, is_plain=True)
    if not traits.blocks:
        answer = replace(answer, verdict="none", reason="", stock_reason="")
    dropped = _dropped(output, run, trigger, traits)
    other = _other_output(answer, output.json)
    if answer.other_output or other or dropped or rejected:
        answer = replace(answer, other_output=other, dropped=dropped, rejected=rejected)
    return _sized(answer)


def _other_output(answer: Answer, output: Object) -> Object:
    other = {key: value for key, value in answer.other_output.items() if value or key not in _IDLE_IF_EMPTY}
    if answer.verdict != "block":
        other.pop("suppressOriginalPrompt", None)
    if output.get("terminalSequence"):
        other["terminalSequence"] = output["terminalSequence"]
    return other


def _rejection(output: Output, trigger: Trigger) -> str:
    if output.other_event:
        return f"it names {output.other_event} on {trigger.event}"
    return output.invalid


def _async(hook: Hook, run: Run, output: Output, trigger: Trigger, traits: EventTraits) -> Answer:
    texts = (text_at(output.json.get(NESTED), "additionalContext"), text_at(output.json, "systemMessage"))
    why = "hook is async, so Claude Code does not wait for it and it cannot block"
    if_awaited = _applied(hook, output.json, trigger, traits)
    unjudged: Object = {}
    if hook.wakes and if_awaited.decides:
        # A plain `claude -p` waits for such a hook and obeys it. A session that stays open does not.
        unjudged["asyncRewake"] = output.json
    if run.exit_code == 2:
        if_awaited = replace(if_awaited, verdict="block")
    dropped = dict.fromkeys(if_awaited.fields, why)
    answer = Answer(hook.name, async_context="\n".join(filter(None, texts)), unjudged_output=unjudged, dropped=dropped)
    if run.exit_code != 2:
        return answer
    if hook.wakes:
        feedback = trimmed(run.stderr) or trimmed(run.stdout)
        return replace(answer, async_feedback=feedback, other_output={WAKES: True})
    return replace(answer, async_feedback=trimmed(run.stderr))


def _applied(hook: Hook, output: Object, trigger: Trigger, traits: EventTraits) -> Answer:
    nested = object_at(output, NESTED)
    verdict, reason = _decision(output, nested, trigger.event)
    halt = traits.halts and output.get("continue") is False
    other = {key: nested[key] for key in traits.other_keys or () if key in nested}
    if not trigger.tool.startswith("mcp__"):
        other.pop("updatedMCPToolOutput", None)
        if not isinstance(other.get("updatedToolOutput"), dict):
            other.pop("updatedToolOutput", None)
    return Answer(
        hook.name,
        verdict=verdict,
        reason=reason,
        stock_reason="Blocked by hook" if verdict == "block" and not reason else "",
        halt=halt,
        stop_reason=text_at(output, "stopReason") if halt else "",
        context=text_at(nested, "additionalContext"),
        message=text_at(output, "systemMessage"),
        updated_input=nested.get("updatedInput") if trigger.event == PRE else None,
        other_output=other,
    )


def _decision(output: Object, nested: Object, event: str) -> tuple[Verdict, str]:
    permission = text_at(nested, "permissionDecision") if event in (PRE, MODEL_SWITCH) else ""
    if permission == "deny":
        return "block", text_at(nested, "permissionDecisionReason") or text_at(output, "reason")
    if output.get("decision") == "block":
        return "block", text_at(output, "reason")
    if permission:
        return PERMISSIONS[permission], text_at(nested, "permissionDecisionReason") if permission == "ask" else ""
    return "allow" if event == PRE and output.get("decision") == "approve" else "none", ""


def _exit_2(answer: Answer, run: Run, output: Output, trigger: Trigger) -> Answer:
    if answer.verdict == "block":
        return answer
    if output.other_event:
        stock = "blocked (exit 2); its output could not be processed"
        return replace(answer, verdict="block", stock_reason=stock) if trigger.event == PRE else answer
    if _taken_for_missing(run, trigger):
        return answer
    return replace(answer, verdict="block", reason=trimmed(run.stderr), stock_reason="No stderr output")


def _taken_for_missing(run: Run, trigger: Trigger) -> bool:
    silent_stop = trigger.event in STOPS and run.exit_code == 2 and not trimmed(run.stdout)
    return silent_stop and any(words in run.stderr for words in _MISSING_SCRIPT)


def _permission(hook: Hook, output: Object) -> Answer:
    decision = object_at(output.get(NESTED), "decision")
    if decision.get("behavior") == "allow":
        other = {key: decision[key] for key in ("updatedPermissions",) if key in decision}
        return Answer(hook.name, "allow", updated_input=decision.get("updatedInput"), other_output=other)
    if decision.get("behavior") == "deny":
        halt = decision.get("interrupt") is True
        stock = "The user doesn't want to proceed" if halt else "Permission denied by PermissionRequest hook"
        return Answer(hook.name, "block", "" if halt else text_at(decision, "message"), stock, halt)
    return Answer(hook.name)


def _sized(answer: Answer) -> Answer:
    for field, shown in (("context", "context"), ("message", "messages")):
        text = getattr(answer, field)
        if len(text.encode("utf-16-le", "surrogatepass")) > 2 * _SIZE_LIMIT:
            why = f"{field} is over 10,000 characters, so Claude Code delivers only a preview of it"
            answer = replace(answer, dropped=answer.dropped | {shown: why}, **{field: preview(text)})  # type: ignore[arg-type]
    return answer


def _dropped(output: Output, run: Run, trigger: Trigger, traits: EventTraits) -> dict[str, str]:
    event, dropped = trigger.event, {}
    if output.invalid:
        dropped["*"] = f"whole output is dropped by Claude Code: {output.invalid}"
    elif output.other_event:
        dropped["*"] = f"output names {output.other_event} on {event}, so Claude Code drops it"
    elif "{" in output.text:
        dropped["*"] = "output is not one JSON object alone, so Claude Code reads it as plain text"
    elif output.text and not traits.plain_is_context:
        dropped["context"] = f"output is plain text, which Claude Code ignores on {event}"
    if output.json.keys() & {"additionalContext", "additional_context"}:
        dropped["context"] = "context is under a top-level key, which Claude Code ignores"
    if output.json.keys() & {"permissionDecision", "permission"}:
        dropped["verdict"] = "decision is under a top-level key, which Claude Code ignores"
    if "updatedInput" in output.json:
        dropped["updated_input"] = "rewrite is under a top-level key, which Claude Code ignores"
    if event in STOPS and output.json.get("continue") is False:
        dropped["verdict"] = dropped["halt"] = "`continue: false` beats a block: the turn ends instead of going on"
    if event == PERMISSION and (run.exit_code == 2 or "decision" in output.json):
        dropped["verdict"] = f"exit 2 or top-level `decision` is ignored on {event}"
    if _taken_for_missing(run, trigger):
        dropped["verdict"] = "stderr reads like a missing script's, so Claude Code does not block"
    return dropped
