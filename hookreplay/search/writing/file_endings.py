"""Drafts for formatters and linters, which act only on files with certain endings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from hookreplay.search.drafts import Draft
from hookreplay.search.study import Study
from hookreplay.search.targets import Target
from hookreplay.search.writing.everyday import everyday

# As in `*.tsx`, `".tsx"` and `\.(ts|tsx)$`; or a bare `tsx`, which a hook compares with the ending that it has cut off.
_ENDINGS = re.compile(r"(?:\.|^)(?:\((?:\?:)?)?([a-z][a-z0-9|?]*)\)?\$?(?=$|[|,)])")
_CUTS_OFF_AN_ENDING = re.compile(
    r"""##\*\.|splitext|suffix|extname|(?:split|rpartition|IndexOf)\(["']\.|\bext""", re.IGNORECASE
)
_LONGEST_ENDING = 8
_MOST_ENDINGS = 60
_LEAST_OTHERS = 4


def files_of_each_ending(target: Target) -> Iterator[Draft]:
    """Yields an edit of a file for each ending that the hooks name, if they run after the edit."""
    if target.kind not in ("write", "edit") or not re.search("(?i)post|after", target.plain.event):
        return
    for ending in endings_in(target.study)[:_MOST_ENDINGS]:
        # A hook may act only within the package that has such files.
        own_files = [path for path in target.own_files if path.endswith(f".{ending}")]
        for path in (f"src/app.{ending}", *own_files):
            yield replace(target.plain.with_action(path=path), present=(path,))


@lru_cache(maxsize=64)
def endings_in(study: Study) -> list[str]:
    """Returns the endings of files that the hooks may name: first the usual ones, and then the weightiest."""
    leads = study.leads
    if not _CUTS_OFF_AN_ENDING.search(study.code):
        leads = [lead for lead in leads if "." in lead.clue.text]
    endings = []
    for lead in sorted(leads, key=lambda lead: (-lead.weight, "." not in lead.clue.text)):
        for choices in _ENDINGS.findall(lead.clue.text):
            for choice in choices.split("|"):
                # `tsx?` stands for both `tsx` and `ts`.
                endings += [choice.replace("?", ""), re.sub(r".\?", "", choice)]
    endings = [ending for ending in dict.fromkeys(endings) if 0 < len(ending) <= _LONGEST_ENDING]
    usual = [ending for ending in endings if ending in everyday().endings]
    others = [ending for ending in endings if ending not in usual]
    # Most of the others are ordinary words. Beside a list of real endings, though, many are rare ones.
    return usual + others[: _LEAST_OTHERS + len(usual)]
