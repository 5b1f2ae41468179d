"""An alert, and the messages that carry it."""

from enum import StrEnum

from msgspec import Struct

from gateway.model.findings import Finding, Phrase, Severity
from gateway.model.time import NEVER


class Alert(Struct, kw_only=True):
    id: int
    source: str
    """The detector whose findings keep it open. Empty for a notice about something that is already over."""
    finding: Finding
    opened: float
    closed: float | None = None
    outcome: Phrase | None = None
    acknowledged_by: str | None = None
    rounds: int = 1
    """How often it has been sent. Each round of an urgent alert reaches one more person."""
    next_step: float | None = None
    """When it is repeated, or lapses."""
    told: list[str] = []

    @property
    def urgent(self) -> bool:
        return self.finding.severity is Severity.URGENT

    @property
    def due(self) -> float:
        return NEVER if self.next_step is None else self.next_step


class Purpose(StrEnum):
    ALERT = "alert"
    REPEAT = "repeat"
    ALL_CLEAR = "all_clear"
    ANNOUNCEMENT = "announcement"
    DAILY = "daily"
    MONTHLY = "monthly"
    SUMMARY = "summary"


class Delivery(Struct, kw_only=True):
    """A message for one recipient, kept until it has been delivered."""

    id: int
    recipient: str
    purpose: Purpose
    text: list[Phrase]
    created: float
    due: float
    urgent: bool = False
    alert: int | None = None
    month: str | None = None
    """The month whose report goes with it."""
    failures: int = 0


class Publication(Struct, frozen=True):
    """A record for MQTT, kept until the broker has it. The topic lies under the home's."""

    id: int
    topic: str
    payload: str
    retain: bool
