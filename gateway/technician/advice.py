"""What `doctor` says."""

from enum import StrEnum

from msgspec import Struct


class Level(StrEnum):
    PROBLEM = "problem"
    """The gateway would miss something, or could not tell anyone."""
    DOUBT = "doubt"
    """It could not be checked."""
    NOTE = "note"


class Advice(Struct, frozen=True):
    check: str
    cause: str
    fix: str
    device: str | None = None
    level: Level = Level.PROBLEM
