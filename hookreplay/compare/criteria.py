"""What counts as a difference: --compare, --ignore and --mask."""

import fnmatch
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from hookreplay.compare import effects, outputs, values
from hookreplay.compare.model import FIELDS, Difference
from hookreplay.compare.placeholders import MASKED
from hookreplay.errors import HookreplayError
from hookreplay.model.result import Result
from hookreplay.plan.plan import Step
from hookreplay.support import jsonvalue
from hookreplay.support.patterns import Pattern

_NEVER_IGNORED = ("verdict", "block", "failure", "command")
_WITH_PATHS = ("stdout", "findings", "updated_input", "other_output", "files")


class Rules:
    def __init__(self, compare: str, ignore: Iterable[str], masks: Iterable[str]) -> None:
        self.compare = compare
        self._masks = [Pattern(source, f"--mask {source!r}") for source in masks]
        parsed = [_parse_ignore(each) for each in ignore]
        self._fields = {field for field, path in parsed if not path}
        self._paths = [(field, path) for field, path in parsed if path]
        self.sets_aside = bool(parsed or self._masks)

    def differences(self, step: Step, fleet: Result, dispatcher: Result) -> list[Difference]:
        """Every difference, those in ignored fields too, the worst first."""
        folded = [effects.outcomes(side.answers, step.agent, step.occasion) for side in (fleet, dispatcher)]
        found = effects.differences(folded[0], folded[1], fleet.answers)
        found += outputs.in_findings(fleet.runs, dispatcher.runs)
        found += outputs.in_failures(fleet.runs, dispatcher.runs)
        if self.compare != "effect":
            found += outputs.differences(fleet.runs, dispatcher.runs, self.compare == "bytes")
        if fleet.files is not None and dispatcher.files is not None:
            found += values.in_files(fleet.files, dispatcher.files, fleet.in_any_order or dispatcher.in_any_order)
        return sorted(found, key=lambda each: FIELDS.index(each.field))

    def counted(self, step: Step, fleet: Result, dispatcher: Result) -> list[Difference]:
        return [each for each in self.differences(step, fleet, dispatcher) if each.field not in self._fields]

    def cleaned(self, result: Result) -> Result:
        """Without what is masked, and without the ignored paths."""
        for field, path in self._paths:
            result = _pruned(result, field, path)
        return self.masked(result)

    def masked(self, result: Result) -> Result:
        return result.edited(self._masked_value, self._masked_stdout) if self._masks else result

    def _masked(self, text: str) -> str:
        for mask in self._masks:
            text = mask.replace(text, MASKED)
        return text

    def _masked_value(self, value: Any) -> Any:
        return jsonvalue.map_strings(value, self._masked)

    def _masked_stdout(self, text: str) -> str:
        """Within JSON's strings if that finds anything, where a greedy mask cannot swallow a neighbour."""
        value = None if self.compare == "bytes" else jsonvalue.parse_structure(text)
        if value is not None and (masked := self._masked_value(value)) != value:
            return jsonvalue.as_output(self._masked_numbers(masked))
        if value is not None and (masked := self._masked_numbers(value)) != value:
            return jsonvalue.as_output(masked)
        return self._masked(text)

    def _masked_numbers(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._masked_numbers(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._masked_numbers, value))
        return self._masked(str(value)) if jsonvalue.is_number(value) and MASKED in self._masked(str(value)) else value


def _parse_ignore(text: str) -> tuple[str, str]:
    field, has_path, path = text.strip().partition(":")
    if field in _NEVER_IGNORED:
        raise HookreplayError(f"--ignore {field}: that is never ignored; `hookreplay accept` takes one such change")
    if field not in FIELDS:
        known = ", ".join(each for each in FIELDS if each not in _NEVER_IGNORED)
        raise HookreplayError(f"--ignore {text!r}: the field must be one of {known}")
    if has_path and not (field in _WITH_PATHS and values.parse_path(path)):
        raise HookreplayError(f"--ignore {text!r}: a path names a key or file within {', '.join(_WITH_PATHS)}")
    return field, path


def _pruned(result: Result, field: str, path: str) -> Result:
    keys = values.parse_path(path)
    if field == "files":
        kept = {
            name: it for name, it in (result.files or {}).items() if not fnmatch.fnmatchcase(f"/{name}", f"*/{path}")
        }
        return result if result.files is None else replace(result, files=kept)
    if field == "stdout":
        runs = [replace(run, stdout=_pruned_text(run.stdout, keys)) for run in result.runs]
    elif field == "findings":
        inner = keys if keys[0] == "*" or keys[0].isdigit() else ["*", *keys]
        runs = [replace(run, findings=values.pruned(run.findings, inner)) for run in result.runs]
    else:
        answers = (replace(it, **{field: values.pruned(getattr(it, field), keys)}) for it in result.answers)
        return replace(result, answers=tuple(answers))
    return replace(result, runs=tuple(runs))


def _pruned_text(text: str, keys: Sequence[str]) -> str:
    value = jsonvalue.parse_structure(text)
    return text if value is None else jsonvalue.as_output(values.pruned(value, keys))
