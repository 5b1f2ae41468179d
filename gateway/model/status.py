"""How things stand now: the retained `status` topic, the `status` command and the top of the page."""

from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

from gateway.model.findings import AlertKind, Severity
from gateway.model.periods import PeriodKind


class State(StrEnum):
    USUAL = "as_usual"
    ATTENTION = "needs_attention"
    AWAY = "away"
    PAUSED = "paused"
    LEARNING = "learning"
    BLIND = "cannot_see"


class SignOfLife(Struct, frozen=True):
    time: datetime
    device: str


class OpenAlert(Struct, frozen=True):
    id: int
    time: datetime
    kind: AlertKind
    severity: Severity
    message: str
    acknowledged_by: str | None


class Mode(Struct, frozen=True):
    kind: PeriodKind
    since: datetime
    until: datetime


class Status(Struct, frozen=True, kw_only=True):
    home: str
    version: str
    state: State
    message: str
    """The state in one plain sentence, in the home's language."""
    seeing: bool
    last_sign_of_life: SignOfLife | None
    deadline: datetime | None
    alerts: list[OpenAlert]
    faults: list[OpenAlert]
    modes: list[Mode]
    """Those in force and those still to come."""
    learning_until: date | None
    last_backup: datetime | None
    bad_payloads: int
    unreachable: list[str] = []
    """A sentence for each recipient whom messages keep failing to reach."""
