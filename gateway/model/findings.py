"""What a detector has noticed, in a form that any language can word."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct


class Phrase(Struct, frozen=True):
    """An entry of the catalogue, and the values for its blanks."""

    key: str
    values: dict[str, str | int | float | Phrase | list[Phrase]] = {}


def phrase(key: str, /, **values: str | float | Phrase | list[Phrase]) -> Phrase:
    return Phrase(key, dict(values))


class AlertKind(StrEnum):
    SILENCE = "silence"
    LONG_STAY = "long_stay"
    RULE = "rule"
    UNUSUAL_DAY = "unusual_day"
    ROUTINE_CHANGE = "routine_change"
    BLIND = "blind"
    DEVICE_FAULT = "device_fault"


class Audience(StrEnum):
    CAREGIVER = "caregiver"
    TECHNICIAN = "technician"


class Severity(StrEnum):
    NOTICE = "notice"
    URGENT = "urgent"


class Finding(Struct, frozen=True, kw_only=True):
    kind: AlertKind
    key: str
    """Names the condition: while an alert with this key is open, the finding opens no other."""
    text: list[Phrase]
    """Sentences that stand alone: what happened, what is usual, what one might do."""
    why: list[Phrase] = []
    """The evidence, with figures, for those who ask."""
    all_clear: Phrase | None = None
    """What those who were told hear when it is over. Without one, the alert closes quietly."""
    severity: Severity = Severity.NOTICE
    since: float | None = None
    """When the behaviour or the fault began."""
    device: str | None = None
    day: str | None = None
    """The ISO date on which the behaviour fell."""

    @property
    def audience(self) -> Audience:
        return Audience.TECHNICIAN if self.kind is AlertKind.DEVICE_FAULT else Audience.CAREGIVER
