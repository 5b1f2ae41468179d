"""What goes to the nightly analysis, and what comes back."""

from datetime import date

from msgspec import Struct, field

from gateway.model.days import DayMemory, DayRecord
from gateway.model.findings import Finding
from gateway.model.months import MonthRecord, RoutineMemory, Told
from gateway.model.waits import Waits


class Learnt(Struct, kw_only=True):
    """All that one night hands to the next."""

    through: date | None = None
    """The last day that has been reviewed."""
    quiet_through: date | None = None
    """Days up to this one came by import: they are learnt from, and raise no alert."""
    told_before: dict[str, Told] = {}
    """While the past is being learnt anew: the changes that the caregiver knows of."""
    waits: Waits | None = None
    days: DayMemory = field(default_factory=DayMemory)
    routine: RoutineMemory = field(default_factory=RoutineMemory)


class NightJob(Struct, frozen=True, kw_only=True):
    now: float
    through: date
    learnt: Learnt
    reporting: frozenset[str]


class NightResult(Struct, kw_only=True):
    learnt: Learnt
    days: list[DayRecord] = []
    months: list[MonthRecord] = []
    findings: list[Finding] = []
    faults: list[Finding] = []
    failed: bool = False
    """A method raised an error; the others went on."""
