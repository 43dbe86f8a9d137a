"""Each stage's share of the options. `gate/` makes these, so that nothing below it takes `Options`."""

from dataclasses import dataclass, field
from pathlib import Path

from hookreplay.sandbox.back_ends import Sandbox


@dataclass(frozen=True)
class WorldOptions:
    """What worlds are made of."""

    project: Path
    """With its symlinks resolved."""
    project_as_given: str = "."
    in_place: bool = False
    home_seeds: tuple[Path, ...] = ()
    mapped_folders: dict[str, Path] = field(default_factory=dict)
    """By recorded path: the folder to copy in its place."""
    passed_variables: dict[str, str] = field(default_factory=dict)
    recorded_clock: bool = False
    sandbox: Sandbox | None = None
    payload_dir: Path | None = None
    has_a_search: bool = False

    @property
    def can_mount(self) -> bool:
        """Whether a copy can be shown at the real path. If not, that path has to be replaced wherever it stands."""
        return self.sandbox is not None and self.sandbox.can_mount


@dataclass(frozen=True)
class SearchOptions:
    """How far a search goes, and where."""

    budget: int
    seed: int
    shard: tuple[int, int] = (1, 1)
    """Its number, from 1, and their count."""
    save_found: Path | None = None
    only: frozenset[str] = frozenset()
    """Names of hooks and events, in lower case, as are those in `skip`."""
    skip: frozenset[str] = frozenset()


@dataclass(frozen=True)
class RunOptions:
    """How hooks are run in them."""

    timeout: float = 30
    """In seconds, for a hook that has no limit of its own."""
    jobs: int | None = None
    """None is a worker for each core."""
    reads_files: bool = False
    """Whether a result holds the contents of the files that were written."""
    warm: bool = False
    """Whether Python hooks may be forks of an interpreter that has already started."""
