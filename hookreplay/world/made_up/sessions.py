"""A second session in the world that the first has left behind."""

import os
from dataclasses import replace

from hookreplay.corpus.events import Event
from hookreplay.corpus.surroundings import Surrounding
from hookreplay.model.step import Step

NEXT_SESSION = Surrounding("session", "another session", "has begun")


def in_its_session(step: Step) -> Step:
    """Gives the event another session's id, if it asks for that. It is stored with the first, so they share a world."""
    conversation = step.event.conversation
    if NEXT_SESSION not in step.delivery.surroundings or not conversation:
        return step
    # Hooks often keep only the start of an id.
    payload = step.event.payload.replace(os.fsencode(f'"{conversation}"'), os.fsencode(f'"next-{conversation}"'))
    return replace(step, event=Event.of(payload, step.delivery))
