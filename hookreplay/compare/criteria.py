"""What counts as a difference: --compare, --ignore and --mask."""

import copy
import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from hookreplay.agents.env_script import ENV_FILE
from hookreplay.agents.model import Answer
from hookreplay.compare import effects, noise, raw_output, rulings, values
from hookreplay.compare.difference import Difference
from hookreplay.compare.placeholders import MASKED
from hookreplay.errors import HookreplayError
from hookreplay.model.fields import FIELDS, ITEMS, RANK
from hookreplay.model.file_kinds import shape_of
from hookreplay.model.result import Result
from hookreplay.model.step import Step
from hookreplay.support import jsonvalue
from hookreplay.support.timed_regex import Pattern

# One with quotes on both sides is a whole JSON string.
_MARK_WITHIN_A_TEXT = re.compile(f'(?<!"){MASKED}|{MASKED}(?!")')


class Criteria:
    """Finds the differences between two results, with and without what the user has set aside."""

    def __init__(
        self, compare: str = "effect", ignore: Iterable[str] = (), masks: Iterable[str] = (), trusts_noise: bool = True
    ) -> None:
        """`trusts_noise` is false where a side's second run can find what its first one left."""
        self.compare = compare
        self.masks = tuple(masks)
        self.trusts_noise = trusts_noise
        self.tolerated: frozenset[str] = frozenset()
        """The commands whose failures keep no row from matching, as long as both sides fail alike."""
        self.private_files: set[str] = set()
        """The shapes of the paths that hooks were found to read back. Any thread may add to it."""
        self._patterns = [Pattern(source, f"--mask {source!r}") for source in self.masks]
        self._ignored_fields: set[str] = set()
        self._ignored_paths: list[tuple[str, str]] = []
        for field, path in map(_parse_ignore, ignore):
            if path:
                self._ignored_paths.append((field, path))
            else:
                self._ignored_fields.add(field)
        self.sets_aside = bool(self._ignored_fields or self._ignored_paths or self.masks)

    def tolerating(self, commands: Iterable[str]) -> "Criteria":
        twin = copy.copy(self)
        twin.tolerated = frozenset(commands)
        return twin

    def comparing(self, compare: str) -> "Criteria":
        twin = copy.copy(self)
        twin.compare = compare
        return twin

    def differences(self, step: Step, fleet: Result, dispatcher: Result) -> list[Difference]:
        """Every difference, those in ignored fields too, the worst first."""
        found = self._differences(step, fleet, dispatcher)
        if not (found and self.masks):
            return found
        # A mask may fit on one side only, as where a dispatcher puts the hook's name before each text.
        unmarked = self._differences(step, _without_marks(fleet), _without_marks(dispatcher))
        fewest: list[Difference] = []
        for field in dict.fromkeys(difference.field for difference in found):
            with_marks = [difference for difference in found if difference.field == field]
            without_marks = [difference for difference in unmarked if difference.field == field]
            # Where both say as much, the first is kept: acceptances hold hashes of its texts.
            is_about_a_mark = any(difference.dispatcher == MASKED for difference in with_marks)
            fewest += without_marks if is_about_a_mark or len(without_marks) < len(with_marks) else with_marks
        return fewest

    def _differences(self, step: Step, fleet: Result, dispatcher: Result) -> list[Difference]:
        fleet_can_do = effects.under_rules(step, fleet)
        dispatcher_can_do = effects.under_rules(step, dispatcher)
        found = effects.differences(fleet_can_do, dispatcher_can_do, fleet.answers)
        return self._with_the_rest(rulings.attributed(found, step, fleet), fleet, dispatcher)

    def any_counts(self, in_effects: Sequence[Difference], fleet: Result, dispatcher: Result) -> bool:
        """Whether the results differ in a field that is not ignored, given the differences in their effects."""
        found = self._with_the_rest(in_effects, fleet, dispatcher)
        return any(difference.field not in self._ignored_fields for difference in found)

    def _with_the_rest(self, in_effects: Sequence[Difference], fleet: Result, dispatcher: Result) -> list[Difference]:
        found = list(in_effects)
        for field in ITEMS:
            found += values.in_items(field, fleet, dispatcher)
        found += raw_output.in_failures(fleet.runs, dispatcher.runs)
        if self.compare != "effect":
            found += raw_output.differences(fleet.runs, dispatcher.runs, self.compare == "bytes")
        if fleet.files is not None and dispatcher.files is not None:
            found += values.in_files(fleet.files, dispatcher.files, fleet.in_any_order or dispatcher.in_any_order)
        return sorted(found, key=lambda difference: RANK[difference.field])

    def counted(self, step: Step, fleet: Result, dispatcher: Result) -> list[Difference]:
        """Those in the fields that are not ignored."""
        found = self.differences(step, fleet, dispatcher)
        return [difference for difference in found if difference.field not in self._ignored_fields]

    def without_state(self, result: Result) -> Result:
        """Private state is judged only by what it later makes hooks do."""
        if not (result.files and self.private_files):
            return result
        kept = {path: text for path, text in result.files.items() if shape_of(path) not in self.private_files}
        return replace(result, files=kept)

    def counted_files(self, paths: Iterable[str]) -> list[str]:
        """Those that are not ignored."""
        if "files" in self._ignored_fields:
            return []
        return list(self.cleaned(Result(files=dict.fromkeys(paths))).files or ())

    def in_unknown_keys(self, fleet: Sequence[Result], dispatcher: Result) -> list[Difference]:
        """`fleet` has one or more runs of it, which tell its noise. A comparison of output sees every key anyway."""
        answers = (*fleet[0].answers, *dispatcher.answers)
        if self.compare != "effect" or "unknown_output" in self._ignored_fields:
            return []
        if not any(answer.unknown_output for answer in answers):
            return []
        expected = noise.template(list(map(self.cleaned, fleet)), exact_stdout=False)
        return effects.in_unknown_keys(expected.answers, self.cleaned(dispatcher).answers)

    def cleaned(self, result: Result) -> Result:
        """Without what is masked, and without the ignored paths."""
        cleaned = result
        for field, path in self._ignored_paths:
            cleaned = _pruned(cleaned, field, path)
        cleaned = self.masked(cleaned)
        return replace(cleaned, answers=tuple(map(_with_keys_set_aside, result.answers, cleaned.answers)))

    def masked(self, result: Result) -> Result:
        if not self.masks:
            return result
        return result.edited(self._masked_strings, self._masked_stdout)

    def _masked_text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.replace(text, MASKED)
        return text

    def _masked_strings(self, value: Any) -> Any:
        return jsonvalue.map_strings(value, self._masked_text)

    def _masked_stdout(self, text: str) -> str:
        """Within JSON's values if that finds anything, where a greedy mask cannot swallow a neighbour."""
        if self.compare != "bytes":
            value = jsonvalue.parse_structure(text)
            masked = self._masked_numbers(self._masked_strings(value))
            if masked != value:
                return jsonvalue.as_output(masked)
        return self._masked_text(text)

    def _masked_numbers(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._masked_numbers(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._masked_numbers, value))
        if jsonvalue.is_number(value):
            masked = self._masked_text(str(value))
            if MASKED in masked:
                return masked
        return value


def _without_marks(result: Result) -> Result:
    return result.edited(lambda value: jsonvalue.map_strings(value, _unmarked), _unmarked)


def _unmarked(text: str) -> str:
    """A text that is masked from end to end keeps its mark, so that its loss still shows."""
    rest = _MARK_WITHIN_A_TEXT.sub("", text)
    return rest if rest.strip() else text


def _with_keys_set_aside(whole: Answer, cleaned: Answer) -> Answer:
    """Without them the agent would reject the rewrite, and that block would hide all else on both sides."""
    if not isinstance(whole.updated_input, dict):
        return cleaned
    with_texts = [key for key, value in whole.updated_input.items() if isinstance(value, str)]
    taken_out = [key for key in with_texts if key not in cleaned.updated_input]
    return replace(cleaned, keys_set_aside=(*whole.keys_set_aside, *taken_out))


def _parse_ignore(text: str) -> tuple[str, str]:
    """The field, and the path within it if there is one."""
    field, has_path, path = text.strip().partition(":")
    ignorable = [name for name, entry in FIELDS.items() if entry.ignore != "never"]
    with_paths = [name for name, entry in FIELDS.items() if entry.ignore == "paths"]
    if field in ("block", *FIELDS) and field not in ignorable:
        raise HookreplayError(f"--ignore {field}: that is never ignored; `hookreplay accept` takes one such change")
    if field not in FIELDS:
        raise HookreplayError(f"--ignore {text!r}: the field must be one of {', '.join(ignorable)}")
    if has_path and not (field in with_paths and values.parse_path(path)):
        raise HookreplayError(f"--ignore {text!r}: a path names a key or file within {', '.join(with_paths)}")
    return field, path


def _pruned(result: Result, field: str, path: str) -> Result:
    if field == "files":
        return _without_files(result, path)
    keys = values.parse_path(path)
    if field == "stdout":
        runs = [replace(run, stdout=_pruned_text(run.stdout, keys)) for run in result.runs]
        return replace(result, runs=tuple(runs))
    if field in ITEMS:
        starts_with_index = keys[0] == "*" or keys[0].isdigit()
        if not starts_with_index:
            keys = ["*", *keys]
        runs = [replace(run, **{field: values.pruned(getattr(run, field), keys)}) for run in result.runs]
        return replace(result, runs=tuple(runs))
    answers = [replace(answer, **{field: values.pruned(getattr(answer, field), keys)}) for answer in result.answers]
    if field == "other_output" and keys[0] == ENV_FILE:
        # A script is a list of statements, each with one variable's name.
        name = keys[1:] or ["*"]
        answers = [replace(answer, env_script=values.pruned(answer.env_script, ["*", *name])) for answer in answers]
    return replace(result, answers=tuple(answers))


def _without_files(result: Result, pattern: str) -> Result:
    if result.files is None:
        return result
    kept = {path: text for path, text in result.files.items() if not fnmatch.fnmatchcase(f"/{path}", f"*/{pattern}")}
    return replace(result, files=kept)


def _pruned_text(text: str, keys: Sequence[str]) -> str:
    value = jsonvalue.parse_structure(text)
    if value is None:
        return text
    return jsonvalue.as_output(values.pruned(value, keys))
