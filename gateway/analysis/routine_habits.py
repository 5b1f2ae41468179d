"""Habits that one run of days has and another lacks."""

from dataclasses import dataclass
from math import comb, log

import numpy as np

from gateway.analysis.routine_sample import BINS, BINS_AN_HOUR, Flags, Floats, Sample
from gateway.analysis.routine_shift import usual_second

SPANS = ((24, 0.5), (6, 1 / 3), (3, 0.85))
"""A habit is a stretch of so many hours with use on this share of days. Narrow ones drift, so must be firmer."""
REMNANT = 0.18
"""A habit is gone when no more than this share of its activity is left."""
CHANCE = 1e-3
"""For Fisher's exact test on days with and without it; small, since many stretches are tried."""
MARGIN_HOURS = 0.5
"""The stretch is taken this much wider where the habit is missed, so that it cannot just slip over the edge."""
FLANK_HOURS = 2.5
"""A habit of which half turns up this near its old place has moved, and is not gone."""


@dataclass(frozen=True)
class Habit:
    device: int
    bins: Flags
    second: int
    """Its usual time of day."""
    share_of_days: float
    remnant: float

    @property
    def all_day(self) -> bool:
        return bool(self.bins.all())


def _stretches(hours: int, margin: float = 0) -> Floats:
    """By quarter hour, a column for each half hour at which a stretch may start."""
    starts = np.arange(0, BINS, 2) if hours < 24 else np.zeros(1)
    offset = (np.arange(BINS)[:, None] - starts + margin * BINS_AN_HOUR) % BINS
    return (offset < (hours + 2 * margin) * BINS_AN_HOUR).astype(np.float64)


_INSIDE = np.hstack([_stretches(hours) for hours, _ in SPANS])
_WIDER = np.hstack([_stretches(hours, MARGIN_HOURS) for hours, _ in SPANS])
_FLANKS = np.hstack([_stretches(hours, FLANK_HOURS) for hours, _ in SPANS]) - _INSIDE
_FIRMNESS = np.concatenate([np.full(_stretches(hours).shape[1], share) for hours, share in SPANS])


def lost_habits(having: Sample, lacking: Sample, level: float, scale: float) -> list[Habit]:
    """For each device its largest habit in `having` that `lacking` has not, beyond their ratio `level` over all."""
    before, after = having.profile @ _INSIDE, lacking.profile @ _WIDER
    remnant = after / np.maximum(before * min(level, 1), 1e-9)
    moved = lacking.profile @ _FLANKS - max(level, 1) * (having.profile @ _FLANKS)
    gone = (before >= _FIRMNESS) & (log(REMNANT) * scale >= np.log(remnant + 1e-9)) & (moved < (before - after) / 2)
    habits = []
    for device in np.flatnonzero(gone.any(axis=1)):
        had, has = ((each.active[:, device] @ _INSIDE > 0).sum(axis=0) for each in (having, lacking))
        days_before, days_after = int(having.days_seen[device]), int(lacking.days_seen[device])
        firm = np.flatnonzero(gone[device] & (had >= _FIRMNESS * days_before))
        for stretch in sorted(firm, key=lambda each: 2 * after[device, each] - before[device, each]):
            if _fisher(int(had[stretch]), days_before, int(has[stretch]), days_after) < CHANCE**scale:
                bins = _INSIDE[:, stretch] > 0
                second = usual_second(having.profile[device] * bins)
                share = float(had[stretch] / days_before)
                habits.append(Habit(int(device), bins, second, share, float(remnant[device, stretch])))
                break
    return sorted(habits, key=lambda habit: -habit.share_of_days)


def _fisher(had: int, days_before: int, has: int, days_after: int) -> float:
    """One-sided: the chance that so few of the days with the habit fall among the later ones."""
    ways = sum(comb(days_after, each) * comb(days_before, had + has - each) for each in range(has + 1))
    return ways / comb(days_before + days_after, had + has)
