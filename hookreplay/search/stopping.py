"""Telling when a search has nothing left to learn."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from hookreplay.search.study import Lead, Study

# Both are shares of the budget, so that a larger one also makes a search more patient.
_PATIENCE = 0.1
_PATIENCE_WHILE_SOMETHING_IS_OWED = 0.4
_LEAST_PATIENCE = 80
# A change in logic has no words of its own, so only chance finds it. Each changed line buys so many more events.
_EVENTS_FOR_A_LINE = 10
# A side with more changed patterns was rewritten, and its plan alone fills the budget.
_MOST_PATTERNS = 60
# After so many differences that were all known, as from a hook that was emptied, more events only repeat them.
_MOST_KNOWN_DIFFERENCES = 50


class Stopping:
    """A search ends a while after its last news. That while is longer as long as a part of the edit was not seen.

    Once a difference is seen, all else can wait until that is mended or accepted. From then on, only another kind of
    difference is news, unless a replay shows that they were all noise.
    """

    def __init__(self, budget: int, studies: Iterable[Study], changed_lines: int, is_owed: Callable[[], bool]) -> None:
        """`is_owed` tells whether a changed line has yet to run, or an edited hook to be seen at work."""
        self._is_owed = is_owed
        self._least_patience = max(round(budget * _PATIENCE), _LEAST_PATIENCE)
        self._patience = self._least_patience + changed_lines * _EVENTS_FOR_A_LINE
        self._long_patience = max(round(budget * _PATIENCE_WHILE_SOMETHING_IS_OWED), 3 * _LEAST_PATIENCE)
        self._untried: dict[Study, set[tuple[Lead, bool]]] = {}
        """Each changed pattern, with whether it has yet to find a text or to miss one."""
        for study in studies:
            patterns = study.changed_patterns[:_MOST_PATTERNS]
            self._untried[study] = {(lead, finds) for lead in patterns for finds in (True, False)}
        self._trusts_differences = True
        self._tried = 0
        self._last_news = 0
        self._differences: set[Hashable] = set()
        self._repeats_since_a_new_kind = 0

    def note(self, tried: int, study: Study, texts: Sequence[str], *, is_new: bool) -> None:
        """Takes in an event with those texts, which was the search's `tried`th."""
        self._tried = tried
        untried = self._untried[study]
        for lead, should_find in list(untried):
            if any(map(lead.fits, texts)) == should_find:
                untried.remove((lead, should_find))
        if is_new and not self._differences:
            self._last_news = tried

    def note_a_difference(self, kind: Hashable) -> None:
        if not self._trusts_differences:
            return
        self._repeats_since_a_new_kind += 1
        if kind not in self._differences:
            self._differences.add(kind)
            self._repeats_since_a_new_kind = 0
            self._last_news = self._tried

    @property
    def has_a_difference(self) -> bool:
        return bool(self._differences)

    def forget_differences(self) -> bool:
        """None was confirmed, so none may shorten the search. Returns whether any had."""
        had_any = bool(self._differences)
        self._differences.clear()
        self._repeats_since_a_new_kind = 0
        self._trusts_differences = False
        self._last_news = self._tried
        return had_any

    def end(self, called_for: int = 0, follow_ups: int = 0) -> int:
        """Returns after how many events the search is over, if nothing new turns up.

        `called_for` and `follow_ups` count the trials that are still waiting.
        """
        is_owed = any(self._untried.values()) or self._is_owed()
        if self._repeats_since_a_new_kind >= _MOST_KNOWN_DIFFERENCES:
            return self._tried
        if self._differences:
            patience = min(self._patience, self._least_patience * (2 if is_owed else 1))
            return max(self._last_news + patience, self._tried + called_for)
        shorter, longer = sorted((self._patience, self._long_patience))
        patience = longer if is_owed else shorter
        return max(self._last_news + patience, self._tried + called_for + follow_ups)
