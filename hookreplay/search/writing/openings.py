"""Which trials begin with the start of a session: those whose hooks may read what a hook leaves at that moment."""

from collections.abc import Callable, Collection, Sequence

from hookreplay.edits import footprints
from hookreplay.search.targets import Target


def openings_of(targets: Sequence[Target], written_on: Callable[[Target], Collection[str]]) -> dict[Target, Target]:
    """Returns, for each target that needs one, the target whose plain event comes first.

    `written_on` runs a target's plain event, and returns the paths that its hooks wrote.
    """
    openings: dict[Target, Target] = {}
    for agent in dict.fromkeys(target.plain.agent for target in targets):
        own_targets = [target for target in targets if target.plain.agent is agent]
        start = next((target for target in own_targets if target.is_a_start), None)
        later = [target for target in own_targets if not target.is_a_start]
        written = written_on(start) if start and later else ()
        if not (start and written):
            continue
        left_behind = footprints.of_a_run(written, ())
        for target in later:
            is_edited = start.study.differs or target.study.differs
            if is_edited and left_behind.leaves_a_file_for(footprints.of_code(target.study.code)):
                openings[target] = start
    return openings
