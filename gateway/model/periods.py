"""Stretches of time that are not ordinary watched life."""

from enum import StrEnum

from msgspec import Struct


class PeriodKind(StrEnum):
    UNSEEN = "unseen"
    """The gateway could not see: nothing at all or, where `device` is set, that device."""
    MOVED = "moved"
    """`device` stood elsewhere, so what it saw then says nothing about its present place."""
    AWAY = "away"
    VISITORS = "visitors"
    PAUSED = "paused"
    FINE = "fine"
    """A caregiver said that an alert about this time was needless; `note` is the alert's kind."""
    NAMED = "named"
    """A caregiver gave these days the name in `note`, and wants to hear when such days return."""
    NEW_NORMAL = "new_normal"
    """A caregiver accepted the routine as it was at `start`."""


MODES = (PeriodKind.PAUSED, PeriodKind.AWAY, PeriodKind.VISITORS)


class Period(Struct, frozen=True):
    """Known by kind, start and device: storing it again moves its end. One that still lasts ends at `NEVER`."""

    kind: PeriodKind
    start: float
    end: float
    device: str = ""
    note: str = ""

    def overlap(self, start: float, end: float) -> float:
        return max(0.0, min(self.end, end) - max(self.start, start))
