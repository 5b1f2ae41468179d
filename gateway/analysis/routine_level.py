"""Whether there is less or more activity over all."""

from dataclasses import dataclass
from math import log

import numpy as np

from gateway.analysis.routine_sample import Flags, Floats, Sample

# `tools/measure_routine.py fit` finds 0.71 to 0.74 for plugs and 0.71 to 0.81 for sensors, leaving homes or months out.
LESS_BY_PLUGS = 0.74
LESS_BY_SENSORS = 0.78
"""The share of the reference's activity that counts as less. Appliances follow the seasons more than movement does."""
MORE_TIMES_LESS = 1.6
"""On a log scale a rise must be this much larger than a fall: it says less, and winter brings one."""
LEAST_Z = 2.58
"""Welch's test on whole days, two-sided at 1%."""
PLUG_SATURATION = 3.0
"""Past about so many uses a day an appliance's own drift outweighs its counting noise, so more add little weight."""
LEAST_DAYS = 7
SLOW_MONTHS, SLOW_STRENGTH, SLOW_STEADINESS = 5, 0.65, 0.6
"""After so many months this share of the least fall counts, if month and level are so well correlated."""
STEADIER_STRENGTH, STEADIER = 0.5, 0.75
"""With plugs a single month is too rough to go by, so a steadier fall may be smaller. No long recording of motion was
at hand to try the same on."""


@dataclass(frozen=True)
class Level:
    ratio: float
    """Recent activity as a share of the reference's."""
    error: float
    """The standard error of `ratio`."""
    by_plugs: bool
    device: int
    device_ratio: float
    """The device that accounts for most of the difference, and its own share."""

    @property
    def significant(self) -> bool:
        return abs(self.ratio - 1) > LEAST_Z * self.error

    @property
    def strength(self) -> float:
        fall = log(max(self.ratio, 0.01)) / log(LESS_BY_PLUGS if self.by_plugs else LESS_BY_SENSORS)
        return max(fall, -fall / MORE_TIMES_LESS)


def measure_level(usual: Sample, recent: Sample, plugs: Flags, counted: Flags | bool = True) -> Level | None:
    """`counted` picks devices' quarter hours. An appliance counts once in each, however often it is switched."""
    before, after = (
        (np.where(plugs[:, None], each.active, each.steps) * counted).sum(axis=2) for each in (usual, recent)
    )
    mean_before = before.sum(axis=0) / np.maximum(usual.days_seen, 1)
    mean_after = after.sum(axis=0) / np.maximum(recent.days_seen, 1)
    weights = np.where(plugs, 1 / (1 + mean_before / PLUG_SATURATION), 1.0)
    expected = weights * mean_before

    def shares(amounts: Floats, seen: Flags) -> Floats:
        """Each day's activity against what the devices seen on it usually show, if they are most of the flat."""
        covered = seen @ expected
        enough = covered > expected.sum() / 2
        return np.asarray((amounts @ weights)[enough] / covered[enough])

    old, new = shares(before, usual.seen), shares(after, recent.seen)
    if len(new) < LEAST_DAYS:
        return None
    # Where devices joined at different times, no one day of the reference may have seen most of them.
    spread = old if len(old) >= LEAST_DAYS else new
    ratio = float(new.mean())
    device = int(((weights * mean_after - expected) * np.sign(ratio - 1) - (expected == 0) * 1e9).argmax())
    return Level(
        ratio=ratio,
        error=float(np.sqrt(spread.var(ddof=1) / len(spread) + new.var(ddof=1) / len(new))),
        by_plugs=bool(expected[plugs].sum() > expected.sum() / 2),
        device=device,
        device_ratio=float(mean_after[device] / mean_before[device]),
    )


def slow_decline(level: Level, monthly: list[float], scale: float) -> bool:
    """Whether activity has fallen month after month: `monthly` are the last months' ratios, `level`'s the last."""
    if level.ratio >= 1 or not level.significant or len(monthly) < SLOW_MONTHS or np.ptp(monthly) == 0:
        return False
    steadiness = -float(np.corrcoef(np.arange(len(monthly)), monthly)[0, 1])
    least = STEADIER_STRENGTH if level.by_plugs and steadiness >= STEADIER else SLOW_STRENGTH
    return steadiness >= SLOW_STEADINESS and level.strength >= least * scale
