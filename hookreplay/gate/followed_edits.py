"""How a suite's options and its sides' edits decide which hooks must prove themselves, and what its report says."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from hookreplay.edits.bystanders import Bystanders
from hookreplay.edits.diffs import diff_of
from hookreplay.edits.finding import Edits, find_edits
from hookreplay.edits.line_trace import LineTrace
from hookreplay.gate.config_at_base import config_edits
from hookreplay.gate.planning import PlannedSuite, lower_case
from hookreplay.lines.reasons import shortened
from hookreplay.model.edit import EFFECT, Edit
from hookreplay.model.result import FLEET
from hookreplay.options import names_in
from hookreplay.plan import selection
from hookreplay.support.secrets import masked_in_code
from hookreplay.system.shell import command_line
from hookreplay.verdict.report import Search, Suite
from hookreplay.world.stage import Stage


def edits_of(suite: PlannedSuite, stage: Stage) -> Edits:
    """Returns how the sides differ, with the edits to hooks that could not be loaded."""
    found = find_edits(suite.planner, stage)
    return replace(found, others=(*found.others, *suite.unloaded))


def bystanders_of(suite: PlannedSuite, edits: Edits) -> Bystanders:
    """A baseline does not say which other files differ, so nothing excuses an answer that differs from it."""
    if suite.plan.baselines or _has_a_command_as_a_side(suite):
        return Bystanders()
    return Bystanders.among(edits, spares_none=suite.options.require_coverage)


def tolerating_the_unedited(suite: PlannedSuite, edits: Edits) -> PlannedSuite:
    """Returns the suite with criteria under which an unedited hook may fail alike on both sides."""
    if _has_a_command_as_a_side(suite):
        return suite
    tolerated = () if suite.options.require_coverage else edits.tolerated
    return replace(suite, criteria=suite.criteria.tolerating(tolerated))


def _has_a_command_as_a_side(suite: PlannedSuite) -> bool:
    """Such a command is the very thing to be compared, edited or not."""
    return not all(side.has_settings for side in suite.plan.sides.values())


def with_lines(seen: Iterable[Edit], edits: Edits, trace: LineTrace, search: Search | None) -> Iterator[Edit]:
    """Adds its diff and its changed lines to each hook's edit. Only a search can be expected to reach them all."""
    pairs = {edit.id: pair for pair, edit in edits.hooks.items()}
    for edit in seen:
        pair = pairs.get(edit.id)
        if pair is None:
            yield edit
            continue
        lines = trace.lines_of(pair)
        if trace.only_moves_code(pair):
            edit = replace(edit, gaps=edits.hooks[pair].gaps)
        if trace.runs_the_same_code(pair):
            edit = _held_only_to_starting(edit)
        if not search:
            lines = [replace(line, excuse="there was no search") if line.is_owed else line for line in lines]
        untraced = tuple(trace.untraced_files(pair))
        yield replace(edit, lines=tuple(lines), untraced=untraced, diff=diff_of(pair))


def _held_only_to_starting(edit: Edit) -> Edit:
    """Where every statement is as it was, a hook that starts and runs has shown all that the edit could break."""
    if edit.failure or not edit.events:
        return edit
    return replace(edit, unseen=tuple(need for need in edit.unseen if need != EFFECT))


def with_edits(
    heading: Suite, suite: PlannedSuite, edits: Edits, seen: Iterable[Edit], shown: Callable[[str], str]
) -> Suite:
    """`seen` has each edit with what was seen of it. `shown` makes a text fit for a report."""
    reported = [_as_reported(edit, suite, shown) for edit in seen]
    old_hooks = suite.plan.declared[FLEET]
    tolerated = [name for name, hook in old_hooks.items() if command_line(hook) in suite.criteria.tolerated]
    unedited = [pair.versions[FLEET].name for pair in edits.unedited]
    unedited += [edit.names[FLEET] for edit in reported if not edit.is_certain]
    return replace(
        heading,
        edits=(*reported, *config_edits(suite, shown)),
        unedited=tuple(unedited),
        tolerated=tuple(tolerated),
    )


def _as_reported(edit: Edit, suite: PlannedSuite, shown: Callable[[str], str]) -> Edit:
    """Hides the secrets in it, and asks nothing of what the user has left out."""
    options = suite.options
    only, skip = (
        selection.with_names(suite.plan, lower_case(names_in(given))) for given in (options.only, options.skip)
    )
    # The rest of them name suites.
    only &= suite.names | lower_case(edit.names.values())

    def is_left_out(events: Iterable[str]) -> bool:
        names, events = lower_case(edit.names.values()), lower_case(events)
        if options.until or names & skip or (events and events <= skip):
            return True
        return bool(only) and only.isdisjoint(names | events)

    edit = replace(
        edit,
        hook=shown(edit.hook),
        suite=suite.name,
        failure=shown(edit.failure),
        advice=shown(edit.advice),
        unseen=tuple(need for need in edit.unseen if not (need.event and is_left_out([need.event]))),
        lines=tuple(replace(line, condition=shortened(shown(masked_in_code(line.condition)))) for line in edit.lines),
        diff=shown(masked_in_code(edit.diff)),
        gaps=tuple(gap.edited(shown) for gap in edit.gaps),
    )
    return replace(edit, status="skipped") if is_left_out(edit.registered_on) else edit
