"""Differences in JSON values, findings and files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from hookreplay.compare.model import Change, Difference
from hookreplay.compare.placeholders import has_noise, same_text, same_value
from hookreplay.support import jsonvalue

T = TypeVar("T")
_MOST_PATHS = 20
_LARGEST_DIFFED = 200_000
_CHANGES: dict[str, Change] = {"added": "added", "removed": "lost"}


def in_json(field: str, hook: str | None, fleet: Any, dispatcher: Any) -> list[Difference]:
    """`same_value` decides. DeepDiff only finds the paths, so none of its defaults can hide a difference."""
    if same_value(fleet, dispatcher):
        return []
    change: Change = "added" if fleet is None else "lost" if dispatcher is None else "altered"
    whole = Difference(field, None, hook, fleet, dispatcher, change)
    if change != "altered" or len(jsonvalue.canonical([fleet, dispatcher])) > _LARGEST_DIFFED:
        return [whole]
    return sorted(_by_path(field, hook, fleet, dispatcher), key=lambda it: str(it.path))[:_MOST_PATHS] or [whole]


def _by_path(field: str, hook: str | None, fleet: Any, dispatcher: Any) -> Iterator[Difference]:
    # It takes longer to import than a clean run of a small corpus takes.
    from deepdiff import DeepDiff

    settings: dict[str, Any] = {"zip_ordered_iterables": True, "threshold_to_diff_deeper": 0, "view": "tree"}
    for kind, levels in DeepDiff(fleet, dispatcher, ignore_private_variables=False, **settings).items():
        change = _CHANGES.get(kind.rpartition("_")[2], "altered")
        for level in levels:
            old, new = None if change == "added" else level.t1, None if change == "lost" else level.t2
            if change != "altered" or not same_value(old, new):
                yield Difference(field, level.path(), hook, old, new, change)


def in_findings(fleet: Sequence[tuple[str, Any]], dispatcher: Sequence[Any]) -> Iterator[Difference]:
    """`fleet` has each finding with its hook."""
    hooks = {jsonvalue.canonical(finding): hook for hook, finding in fleet}
    lost, added = _unmatched([finding for _, finding in fleet], dispatcher, jsonvalue.canonical, same_value)
    for finding in lost[:_MOST_PATHS]:
        yield Difference("findings", None, hooks[jsonvalue.canonical(finding)], finding, None, "lost")
    for finding in added[:_MOST_PATHS]:
        hook = hooks.get(jsonvalue.canonical(finding))
        yield Difference("findings", None, hook, None, finding, "repeated" if hook else "added")


def in_files(
    fleet: Mapping[str, str | None], dispatcher: Mapping[str, str | None], in_any_order: bool
) -> Iterator[Difference]:
    left = dict(dispatcher)
    for path, old in fleet.items():
        twin = path if path in left else next((it for it in left if it not in fleet and same_text(path, it)), None)
        if twin is None:
            yield Difference("files", path, None, _shown(old), None, "lost")
        elif not _same_contents(old, new := left.pop(twin), in_any_order):
            yield Difference("files", path, None, _shown(old), _shown(new))
    yield from (Difference("files", path, None, None, _shown(new), "added") for path, new in left.items())


def pruned(value: Any, path: Sequence[str]) -> Any:
    """Without what is at `path`, in which `*` is any key or index."""
    if not isinstance(value, dict | list | tuple):
        return value
    kept = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if path[0] not in ("*", str(key)):
            kept[key] = item
        elif path[1:]:
            kept[key] = pruned(item, path[1:])
    return kept if isinstance(value, dict) else type(value)(kept.values())


def parse_path(text: str) -> list[str]:
    """Takes `a.b[0]`, `$.a.b.0`, `/a/b/0` and, as reports write it, `root['a']['b'][0]`."""
    text = re.sub(r"^(?:\$|root(?=\[))", "", text.strip())
    steps = re.findall(r"""\['(.*?)'\]|\["(.*?)"\]|([^./\[\]]+)""", text)
    return ["".join(step) for step in steps]


def _same_contents(old: str | None, new: str | None, in_any_order: bool) -> bool:
    if old is None or new is None or old == new:
        return old == new
    lines = old.split("\n"), new.split("\n")
    if in_any_order:
        return not any(_unmatched(*lines, str, same_text))
    return len(lines[0]) == len(lines[1]) and all(map(same_text, *lines))


def _unmatched(
    expected: Sequence[T], actual: Sequence[T], key: Callable[[T], str], same: Callable[[T, T], bool]
) -> tuple[list[T], list[T]]:
    """What is left of two multisets."""
    items = {key(item): item for item in (*expected, *actual)}
    wanted, given = Counter(map(key, expected)), Counter(map(key, actual))
    lost, added = [], [items[each] for each in (given - wanted).elements()]
    for each in (wanted - given).elements():
        fitting = (at for at, item in enumerate(added) if same(items[each], item))
        if has_noise(each) and (at := next(fitting, None)) is not None:
            del added[at]
        else:
            lost.append(items[each])
    return lost, added


def _shown(contents: str | None) -> str:
    return "<removed>" if contents is None else contents
