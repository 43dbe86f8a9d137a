"""Leaving the user's prompts out of a report, except where they explain a change."""

import re
from dataclasses import replace

from hookreplay.model.fields import names
from hookreplay.support import jsonvalue
from hookreplay.support.spool import HELD_BYTES_OF_ROWS, Spool
from hookreplay.verdict.report import Report, Row, SideView

_PROMPT_EVENT = re.compile(r"prompt|^Before(?:Agent|Model|ToolSelection)$|^$", re.IGNORECASE)
_SUBAGENT_TOOLS = ("task", "agent", "spawn_agent")
_LEFT_OUT = "(left out, since it quotes a prompt)"
# A text that has so many words of a prompt in a row is taken to quote it.
_QUOTED_WORDS = 3
_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nrt]")


def without_idle_prompts(report: Report) -> Report:
    """A row that matched keeps its prompt only if a change needs it as history. Ids and counts stay as they are."""
    if not any(map(_is_about_a_prompt, report.rows)):
        return report
    history = {(row.suite, earlier.key) for row in report.rows for earlier in row.needs or ()}
    rows = Spool[Row](held_bytes=HELD_BYTES_OF_ROWS)
    for row in report.rows:
        if row.match and _is_about_a_prompt(row) and (row.suite, row.key) not in history:
            fleet, dispatcher = _without_quotes(row.fleet, row.about), _without_quotes(row.dispatcher, row.about)
            rows.add(replace(row, about="", subject="", fleet=fleet, dispatcher=dispatcher))
        else:
            rows.add(row)
    return replace(report, rows=rows)


def _is_about_a_prompt(row: Row) -> bool:
    if not row.about:
        return False
    if row.tool.lower() in _SUBAGENT_TOOLS:
        return True
    return bool(_PROMPT_EVENT.search(row.event)) and bool(row.event or not row.tool)


def _without_quotes(side: SideView, prompt: str) -> SideView:
    words = _words(prompt)
    starts = range(max(len(words) - _QUOTED_WORDS, 0) + 1)
    phrases = [" ".join(words[start : start + _QUOTED_WORDS]) for start in starts]

    def shown(text: str) -> str:
        said = f" {' '.join(_words(text))} "
        return _LEFT_OUT if text and any(f" {phrase} " in said for phrase in phrases) else text

    runs = []
    for run in side.runs:
        failure = run.failure and shown(run.failure)
        runs.append(
            replace(run, stdout_text=shown(run.stdout_text), stderr_text=shown(run.stderr_text), failure=failure)
        )
    texts = {name: jsonvalue.map_strings(getattr(side, name), shown) for name in names("texts", "json", "items")}
    return replace(side, runs=tuple(runs), **texts)


def _words(text: str) -> list[str]:
    """The same whether or not the text has JSON's escapes."""
    unescaped = _ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), text)
    return re.findall(r"\w+", unescaped.lower())
