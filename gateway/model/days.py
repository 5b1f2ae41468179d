"""What the nightly review of a day leaves behind: a record of the day, and what it has learnt."""

from datetime import date
from enum import StrEnum

from msgspec import Struct

from gateway.model.findings import Phrase


class Measures(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A day in figures. Each is None where the flat's devices, or those that worked that day, cannot tell."""

    rising_s: float | None = None
    """Wall-clock seconds since midnight at which the day began in earnest."""
    night_movement_s: float | None = None
    """Time with activity between midnight and 05:00."""
    bathroom_visits: float | None = None
    kitchen_use_s: float | None = None
    """Time with activity in the kitchen."""
    out_of_bedroom_s: float | None = None
    """Time with activity anywhere but in the bedroom."""
    out_of_flat_s: float | None = None
    """Time between the use of an exit door and the next sign of life."""
    restlessness: float | None = None
    """Changes of room."""


class DayRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    day: date
    seen: bool = False
    """The day was lived at home and watched from end to end. Other days have no type and no measures."""
    day_type: int | None = None
    """The `id` of a `DayType`; None while there are no types, and for a day that fits none."""
    unusual: bool = False
    measures: Measures = Measures()
    differed: list[Phrase] = []
    """Sentences on what made the day unusual."""
    resembles: str | None = None
    """The name that a caregiver gave to earlier days like this one."""


class RoutineStrength(StrEnum):
    """The mean silhouette in words, after Kaufman and Rousseeuw, Finding Groups in Data (1990)."""

    NONE = "none"
    WEAK = "weak"
    CLEAR = "clear"
    STRONG = "strong"


class DayType(Struct, frozen=True, kw_only=True):
    id: int
    """Stays with the type from night to night, and is never given to another."""
    description: Phrase
    """Reads like "days with more activity in the kitchen in the morning"."""
    days: int
    silhouette: float
    name: str | None = None


class ClusteredDay(Struct, frozen=True, array_like=True):
    day: date
    day_type: int
    silhouette: float


class Merge(Struct, frozen=True, array_like=True):
    """One step of Ward's method. Of n leaves, 0 to n - 1 are the leaves and n + i is the result of step i."""

    left: int
    right: int
    height: float
    size: int


class OddDay(Struct, frozen=True, array_like=True):
    """A recent day that was unusual, or not far from it."""

    day: date
    scores: dict[str, float]
    """The signs that stood out, strongest first. A score of 1 is enough for an alert."""
    unusual: bool
    told: bool


class DayMemory(Struct, kw_only=True):
    """Kept between nights as JSON."""

    move_in: date | None = None
    learning_until: date | None = None
    """The first day that can be called unusual, if every day until then is seen. None before the first review and
    once learning is over."""
    summary: list[Phrase] = []
    """Sentences on the day types, or on why there are none."""
    types: list[DayType] = []
    """The largest first. Where `strength` is NONE they are only the best split there is, and `summary` says so."""
    clustered: list[ClusteredDay] = []
    """The days of the last clustering in order of date, which are also the leaves of `merges`."""
    silhouettes: dict[int, float] = {}
    """The mean silhouette of k-means for each k that was tried."""
    silhouette: float | None = None
    """That of the chosen k."""
    strength: RoutineStrength | None = None
    merges: list[Merge] = []
    ward_agreement: float | None = None
    """The share of days that Ward's method, cut at the same k, puts in the same type."""
    next_type_id: int = 1
    former_types: dict[int, list[date]] = {}
    """The days of types that have lately gone, so that one which comes back is known again."""
    odd_days: list[OddDay] = []
    usual_since: date | None = None
    """Earlier days are no longer the measure: a change has lasted, and the caregiver was told so."""
    last_resembled: dict[str, date] = {}
    """For each name that a caregiver has given, the last day that was like those days."""
