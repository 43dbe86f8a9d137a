"""Adding written conversations to a payload folder. Nothing is evicted, and nothing is added twice."""

from collections.abc import Sequence
from pathlib import Path

from hookreplay.corpus.journal import Delivery
from hookreplay.shim.folder import Folder
from hookreplay.support import files


def add_conversations(target: Path, conversations: Sequence[Sequence[tuple[Delivery, bytes]]]) -> int:
    """Returns how many events were new. A written payload holds its conversation's id, so its name tells."""
    folder = Folder(str(target))
    # Unlike recordings, these hold nothing private and are meant to be committed, so git is not told to ignore them.
    target.mkdir(parents=True, exist_ok=True)
    folder.create()
    added = 0
    with files.locked(Path(folder.lock)):
        for conversation in conversations:
            if all((target / delivery.file).exists() for delivery, _ in conversation):
                continue
            for delivery, payload in conversation:
                folder.add(delivery.file, payload, delivery.line())
            added += len(conversation)
    return added
