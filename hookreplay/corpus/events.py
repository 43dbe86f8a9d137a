"""Deliveries become events, and events conversations."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import xxhash

from hookreplay.corpus.journal import Delivery
from hookreplay.corpus.payload import CONVERSATION_KEYS, TRANSCRIPT_KEYS, cwd_of, fields_of
from hookreplay.shim.names import payload_uid
from hookreplay.support.jsonvalue import text_at
from hookreplay.support.notices import Notice
from hookreplay.support.spool import Spool


@dataclass(frozen=True)
class Event:
    """One occurrence of a payload, however many hooks got it."""

    uid: str
    occurrence: int
    """1 for the first event with these bytes, 2 for its repeat."""
    deliveries: tuple[tuple[int, Delivery], ...]
    """Each with its place among all the deliveries of the corpus."""
    conversation: str
    name: str
    tool: str
    cwd: str
    transcript_path: str
    store: Sequence[bytes] = field(compare=False, repr=False)
    """Holds the payload, at `slot`, so that a large corpus need not be in memory."""
    slot: int = 0
    agent_transcript_path: str = ""

    @classmethod
    def of(cls, payload: bytes, delivery: Delivery, order: int = 0) -> "Event":
        """An event that belongs to no corpus."""
        fields = fields_of(payload)
        return cls(
            uid=payload_uid(payload),
            occurrence=1,
            deliveries=((order, delivery),),
            conversation=text_at(fields, *CONVERSATION_KEYS),
            name=text_at(fields, "hook_event_name") or delivery.event,
            tool=text_at(fields, "tool_name", "toolName"),
            cwd=cwd_of(fields),
            transcript_path=text_at(fields, *TRANSCRIPT_KEYS),
            store=(payload,),
            agent_transcript_path=text_at(fields, "agent_transcript_path"),
        )

    @property
    def payload(self) -> bytes:
        return self.store[self.slot]

    @property
    def key(self) -> str:
        return event_key(self.uid, self.occurrence)

    @property
    def conversation_key(self) -> tuple[str, str]:
        """Shared by the events of one conversation. An event without a conversation stands alone."""
        return self.conversation, "" if self.conversation else self.key

    @property
    def first(self) -> Delivery:
        return self.deliveries[0][1]

    @property
    def is_written(self) -> bool:
        """Made up, and not recorded: no hook can be expected to cope with it."""
        # It is asked often, and `marks` takes longer.
        return "written" in self.first.marks.split(",")

    @property
    def is_searched(self) -> bool:
        """Whether a search wrote it, as one of very many."""
        return self.is_written and self.conversation.startswith("search-")

    @property
    def marks(self) -> tuple[str, ...]:
        return tuple(filter(None, self.first.marks.split(",")))

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(filter(None, self.first.tags.split(",")))


@dataclass
class Corpus:
    """Holds its own copy of every payload, so that eviction during a replay takes nothing away."""

    events: list[Event] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    _payloads: Spool[bytes] = field(default_factory=Spool)
    _places: dict[tuple[str, int], int] = field(default_factory=dict)
    _delivered: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    _deliveries: int = 0

    def add(self, delivery: Delivery, payload: bytes) -> None:
        uid = payload_uid(payload)
        to_this_hook = (uid, delivery.hook, delivery.command_id)
        self._delivered[to_this_hook] += 1
        occurrence = self._delivered[to_this_hook]
        placed = (self._deliveries, delivery)
        self._deliveries += 1
        place = self._places.setdefault((uid, occurrence), len(self.events))
        if place < len(self.events):
            self.events[place] = replace(self.events[place], deliveries=(*self.events[place].deliveries, placed))
        elif occurrence > 1:
            self.events.append(replace(self.events[self._places[uid, 1]], occurrence=occurrence, deliveries=(placed,)))
        else:
            event = Event.of(payload, delivery, order=placed[0])
            self.events.append(replace(event, store=self._payloads, slot=self._payloads.add(payload)))

    def identity(self) -> str:
        digest = xxhash.xxh64()
        for event in self.events:
            digest.update(ascii([event.key, *(each.hook for _, each in event.deliveries)]).encode())
        return digest.hexdigest()


def in_order(events: Iterable[Event]) -> list[tuple[Event, Delivery]]:
    placed = {}
    for event in events:
        for order, delivery in event.deliveries:
            placed[order] = (event, delivery)
    return [placed[order] for order in sorted(placed)]


def event_key(uid: str, occurrence: int) -> str:
    return uid if occurrence == 1 else f"{uid}.{occurrence}"


def conversations(events: Iterable[Event]) -> list[list[Event]]:
    grouped: dict[tuple[str, str], list[Event]] = {}
    for event in events:
        grouped.setdefault(event.conversation_key, []).append(event)
    return list(grouped.values())
