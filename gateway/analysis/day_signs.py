"""The signs of an unusual day, and how strongly a day shows each."""

from dataclasses import dataclass, replace

import numpy as np

from gateway.analysis.clustering import Floats
from gateway.analysis.day_constants import LIMITS, SPREADS
from gateway.analysis.day_gauges import Comparison, root
from gateway.analysis.day_shift import Lateness
from gateway.model.time import DAY

PRIOR_DAYS = 10
"""The spread over all homes counts as much as so many of this home's days on the same side of its median."""
CLIP = 3
"""One wild day widens the spread no more than one that lies this many common spreads out."""
SECOND_HABIT = 0.85
"""Days that lie far out are a habit, and not wild, if they reach down to this quantile: about one day a week."""
YOUNG_DAYS = 6
"""With n usual days, scores shrink by sqrt(1 + 6 / n): their median and spread are still rough."""
WITHOUT_MOTION = {"night": 0.3}
"""Spreads shrink by this where only plugs and doors count, which give a few ticks where motion gives many."""
WORTH_CHECKING = 0.6
ODD_RATIO = 1.5
"""A device is suspect if its count is this far from its usual one, and from what the others would suggest."""


@dataclass(frozen=True)
class Sign:
    gauges: tuple[str, ...]
    """Averaged. The sign needs the first, and takes the others where the flat has them."""
    less: bool = False
    one_device_can_fake: bool = True
    may_be_weekly: bool = True


SIGNS = {
    "night": Sign(("night",), one_device_can_fake=False, may_be_weekly=False),
    "out_at_night": Sign(("out_at_night",), one_device_can_fake=False, may_be_weekly=False),
    "bathroom_more": Sign(
        ("bathroom_visits", "bathroom_weighed", "bathroom_pace"), one_device_can_fake=False, may_be_weekly=False
    ),
    "bathroom_night": Sign(("bathroom_night",), one_device_can_fake=False, may_be_weekly=False),
    "bathroom_less": Sign(("bathroom_share",), less=True),
    "up_less": Sign(("up",), less=True),
    "bedroom_more": Sign(("bedroom",), one_device_can_fake=False),
    "kitchen_less": Sign(("kitchen_share",), less=True),
    "kitchen_more": Sign(("kitchen",)),
    "rising_late": Sign(("rising",)),
    "rising_early": Sign(("rising",), less=True),
    "out_more": Sign(("out",)),
    "restless": Sign(("room_changes", "room_changes_in_spell")),
    "distance": Sign(("distance",)),
}


def scores(comparison: Comparison) -> dict[str, float]:
    """Each sign that the devices allow, strongest first, as a multiple of its limit.

    A day that ran early or late as a whole must show a sign at its own hours too. Only the time of rising tells of the
    shift, and only at first: a shift that lasts is a change of routine, and is told as one.
    """
    found = _checked_scores(comparison)
    if max(found.values()) > WORTH_CHECKING and (moved := (lateness := Lateness(comparison)).moved_back()):
        for name, score in _checked_scores(moved).items():
            if name in found and (lateness.goes_on() or "rising" not in SIGNS[name].gauges):
                found[name] = min(found[name], score)
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _checked_scores(comparison: Comparison) -> dict[str, float]:
    """No higher than without the device that may be at fault."""
    found = _scores(comparison)
    doubted = [name for name, score in found.items() if score > WORTH_CHECKING and SIGNS[name].one_device_can_fake]
    if doubted and (suspect := _suspect(comparison)) is not None:
        others = comparison.used & (np.arange(len(comparison.used)) != suspect)
        without = _scores(replace(comparison, used=others))
        alive = _fired_early_and_late(comparison, suspect)
        for name in doubted:
            found[name] = min(found[name], without.get(name, found[name] if alive else 0))
    return found


def deviations(values: Floats, spreads: Floats) -> Floats:
    """How far the last row lies above and below the others, in spreads of that side alone.

    Outings and outages only ever take activity away. One spread for both sides would let them hide a busy day.
    """
    usual = np.sort(values[:-1], axis=0)
    count = len(usual)
    median = (usual[count // 2] + usual[(count - 1) // 2]) / 2
    sides = np.array([usual - median, (median - usual)[::-1]])
    clip = np.maximum(CLIP * spreads, sides[:, int(SECOND_HABIT * count)])
    squares = (np.clip(sides, 0, clip[:, None]) ** 2).sum(axis=1)
    variance = (squares + PRIOR_DAYS * spreads**2) / (count / 2 + PRIOR_DAYS) * (1 + YOUNG_DAYS / count)
    found: Floats = np.array([values[-1] - median, median - values[-1]]) / np.sqrt(variance)
    return found


def _scores(comparison: Comparison) -> dict[str, float]:
    gauges = comparison.gauges()
    widths = [values.shape[1] for values in gauges.values()]
    shrink = {} if comparison.sensors.motion.any() else WITHOUT_MOTION
    spreads = np.repeat([SPREADS[name] * shrink.get(name, 1) for name in gauges], widths)
    sides = deviations(np.hstack(list(gauges.values())), spreads)
    largest = dict(zip(gauges, np.maximum.reduceat(sides, np.cumsum(widths) - widths, axis=1).T.tolist(), strict=True))
    found = {}
    for name, sign in SIGNS.items():
        if sign.gauges[0] in largest:
            parts = [largest[gauge][sign.less] for gauge in sign.gauges if gauge in largest]
            found[name] = sum(parts) / len(parts) / LIMITS[name]
    return found


def _suspect(comparison: Comparison) -> int | None:
    """The device that is most out of step with the rest, as one that has died, come back or been moved would be."""
    used = np.flatnonzero(comparison.sensors.used)
    if len(used) < 2:
        return None
    totals = comparison.whole.counts.sum(axis=2)[:, used]
    today, usual = totals[-1], totals[:-1].mean(axis=0)
    expected = usual * (today.sum() - today + 1) / (usual.sum() - usual + 1)
    against_others, against_itself = np.log((today + 1) / (np.array([expected, usual]) + 1))
    odd = (abs(against_others) > np.log(ODD_RATIO)) & (np.sign(against_others) * against_itself > np.log(ODD_RATIO))
    return int(used[(odd * abs(root(today) - root(expected))).argmax()]) if odd.any() else None


def _fired_early_and_late(comparison: Comparison, device: int) -> bool:
    day = comparison.whole.days[-1]
    seconds = day.second[day.device == device]
    return bool((seconds < DAY / 2).any() and (seconds > DAY * 2 / 3).any())
