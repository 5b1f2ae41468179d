"""What the monthly test reports, and what it keeps from one night to the next."""

from msgspec import Struct

from gateway.model.findings import Phrase
from gateway.model.time import DAY


class Slot(Struct, frozen=True):
    """A stretch of the day in which a device is regularly used: wall-clock seconds, both ends included.

    It spans midnight where `end` is less than `start`.
    """

    device: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return (self.end - self.start) % DAY


class Reference(Struct, frozen=True, kw_only=True):
    """The routine that later days are compared with."""

    months: list[str]
    """The calendar months that its days lie in."""
    slots: list[Slot]
    explanation: Phrase
    """Which was chosen, and why."""
    first_day: str
    last_day: str
    """ISO dates. A routine that a caregiver accepted need not begin or end with a month."""
    joined: dict[str, str] = {}
    """For a device that was added, moved or out of order then: the later month that stands in for it."""

    @property
    def accepted(self) -> bool:
        """Whether it is a new normal that a caregiver accepted."""
        return self.explanation.key == "months.reference_accepted"

    @property
    def needed_months(self) -> set[str]:
        """The months whose events must outlast the retention period."""
        return {*self.months, *self.joined.values()}


class MonthRecord(Struct, frozen=True, kw_only=True):
    month: str
    chi2: float | None = None
    """The published statistic. It, `df` and `threshold` are None where there was nothing to compare."""
    df: int | None = None
    threshold: float | None = None
    significant: bool = False
    confident: bool = False
    changed: bool | None = None
    """The verdict against the reference, whether or not it has been told; None for too little data."""
    reference_months: list[str] = []
    slots: list[Slot] = []
    """The columns of the matrix. Its rows have one more, the last, for all uses outside the slots."""
    reference_counts: list[int] = []
    counts: list[int] = []
    contributions: list[float] = []
    """Each column's part of `chi2`."""
    driver: Phrase | None = None
    """A sentence on the slot or device that drove `chi2`."""
    merged_months: list[str] = []
    """Where this month alone gave low confidence: all the months that `counts` adds up, this one last."""
    left_out: list[str] = []
    """Devices that are not in the matrix, as they were not seen for enough of the month or of the reference."""
    days: int = 0
    """How many days of the month were watched."""
    verdict: list[Phrase] = []
    """The result in sentences for a caregiver."""


class Told(Struct, frozen=True):
    """A change that the caregiver knows of."""

    day: str
    strength: float
    """Its size, in multiples of the least that is told."""


class RoutineMemory(Struct, kw_only=True):
    references: list[Reference] = []
    """From the first to the present one."""
    given_months: list[str] = []
    """`analysis.reference_months` when the first reference was settled."""
    basis: str = ""
    """The settings and devices that the slots were found under."""
    told: dict[str, Told] = {}
    levels: list[float] = []
    """The amount of activity in each of the last months, as a share of the present reference's."""
    unused: dict[str, str] = {}
    """The devices that have fallen silent, each with its first day without use."""
