"""What a payload says about itself. Any bytes are a payload, so nothing here fails."""

import re
from contextlib import suppress
from datetime import datetime

from hookreplay.support import jsonvalue
from hookreplay.support.jsonvalue import Object, object_at, text_at
from hookreplay.support.secrets import Redactor

CONVERSATION_KEYS = ("session_id", "conversation_id", "sessionId")
TRANSCRIPT_KEYS = ("transcript_path", "transcriptPath")
_SUMMARY = 80
_SALVAGED = re.compile(
    r'"(session_id|conversation_id|sessionId|hook_event_name|tool_name|cwd|(?:agent_)?transcript_path)"'
    r'\s*:\s*"([^"\\]*)"'
)


def fields_of(payload: bytes) -> Object:
    """The payload's object or, if it is damaged, the few fields that place it."""
    text = payload.decode(errors="replace").lstrip("\ufeff")
    fields = jsonvalue.parse_object(text)
    return dict(reversed(_SALVAGED.findall(text))) if fields is None else fields


def cwd_of(fields: Object) -> str:
    roots = fields.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots else None
    return text_at(fields, "cwd") or (first if isinstance(first, str) else "")


def time_of(fields: Object) -> float | None:
    stamp = next((fields[key] for key in ("timestamp", "ts", "time") if key in fields), "")
    with suppress(ValueError, OverflowError, TypeError):
        seconds = float(stamp) if jsonvalue.is_number(stamp) else datetime.fromisoformat(stamp).timestamp()
        seconds = seconds / 1000 if seconds >= 1e11 else seconds
        return seconds if 0 <= seconds < 1e11 else None
    return None


def subject_of(fields: Object) -> str:
    """The event's command, path or prompt."""
    arguments = object_at(fields, "tool_input") or object_at(fields, "toolArgs")
    arguments = arguments or jsonvalue.parse_object(text_at(fields, "toolArgs")) or fields
    return text_at(arguments, "command", "file_path", "path", "pattern", "url", "prompt", "source")


def summary_of(fields: Object) -> str:
    """A few words by which a person knows the event."""
    words = " ".join(Redactor().text(subject_of(fields)[:2000]).split())
    return words if len(words) <= _SUMMARY else f"{words[: _SUMMARY - 1]}…"
