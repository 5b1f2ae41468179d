"""What the gateway hears, and what it makes of it."""

from enum import StrEnum

from msgspec import Struct


class Message(Struct, frozen=True, gc=False):
    """An MQTT message as it arrived."""

    time: float
    topic: str
    payload: bytes
    retained: bool = False
    queued_since: float | None = None
    """Set for a message from the broker's backlog: it was published at some time between this and `time`."""
    after_gap: bool = False
    """It came with a new connection, however short the gap, so it may have been delivered before."""


class EventKind(StrEnum):
    ON = "on"
    OFF = "off"
    MOTION = "motion"
    OPEN = "open"
    CLOSE = "close"


STARTS = frozenset({EventKind.ON, EventKind.MOTION, EventKind.OPEN})


class Event(Struct, frozen=True, gc=False):
    time: float
    device: str
    kind: EventKind
    undated: bool = False
    """It fell somewhere in an outage that began at `time`, so it stays out of the routines."""
