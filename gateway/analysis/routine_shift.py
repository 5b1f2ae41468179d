"""Whether the day, a part of it or one appliance's habit has moved along the clock."""

from dataclasses import dataclass

import numpy as np

from gateway.analysis.routine_sample import BIN_S, BINS, BINS_AN_HOUR, Flags, Floats, Sample
from gateway.model.time import DAY, HOUR, MINUTE

WHOLE_DAY_S = 75 * MINUTE
"""More than the hour by which someone who lives by the sun moves when the clocks change."""
PART_OF_DAY_S = 90 * MINUTE
PART_OF_DAY_MOST_S = 3 * HOUR
"""Further than this, breakfast would be matched with lunch."""
WHOLE_DAY_EXPLAINED, PART_OF_DAY_EXPLAINED = 0.25, 0.7
"""Moving the days back must remove this share of their difference from the reference."""
HABIT_MISFIT = 0.25
"""One appliance's habit must have left its place by this Hellinger distance, and not just have lost a hump."""
LEAST_SHARE_OF_DAYS = 0.75
RESAMPLES = 60
DISSENTING_RESAMPLES = 3
"""Significance: at most 5% of the bootstrap's samples may find less than half the least shift."""

_STEPS = np.arange(-5 * BINS_AN_HOUR, 5 * BINS_AN_HOUR + 1)
_FLAT_SCOPES = 3
_UNMOVED = len(_STEPS) // 2
_CLOCK = np.arange(BINS)
# Both sides move half the way, so that a part of the day sees a habit before and after it has moved.
_BACK = (_CLOCK - _STEPS[:, None] // 2) % BINS
_FORTH = (_BACK + _STEPS[:, None]) % BINS


def _apart(first: Floats | float, second: Floats) -> Floats:
    """Hours on the clock face."""
    return np.abs((first - second + 12) % 24 - 12)


_HOURS = _CLOCK / BINS_AN_HOUR
# A Gaussian of 40 minutes: about how much a habit varies from day to day.
_BLUR = np.exp(-0.5 * (_apart(_HOURS[:, None], _HOURS) / (40 / 60)) ** 2)
_BLUR /= _BLUR.sum(axis=0)


def _around(centre: float, half_width: float) -> Floats:
    """Weights for a part of the day, given in hours. The edges are soft, so that no habit is cut in two."""
    return np.clip((half_width - _apart(centre, _HOURS)) / 2 + 0.5, 0, 1)


_MORNING, _MIDDAY, _EVENING = _PARTS = np.array([_around(7.5, 4), _around(14, 3.5), _around(21, 4)])


@dataclass(frozen=True)
class Shift:
    seconds: float
    """Positive for later."""
    strength: float
    whole_day: bool
    device: int
    second: int
    """The device at which, and the reference's time of day at which, it shows most."""


def find_shift(usual: Sample, recent: Sample, plugs: Flags, scale: float) -> Shift | None:
    """The widest shift that holds: of the whole day, else of a part of it, else of one appliance in a part."""
    before, after = _aligned(usual.profile, recent.profile)
    scopes = _scopes(usual, plugs)
    for index, curve in enumerate(_misfits(before, after, scopes).T):
        scope, whole_day = scopes[index], index == 0
        least = scale * (WHOLE_DAY_S if whole_day else PART_OF_DAY_S)
        left = 1 - WHOLE_DAY_EXPLAINED if whole_day else (1 - PART_OF_DAY_EXPLAINED) / scale**2
        best = int(curve.argmin())
        seconds = float(_STEPS[best] * BIN_S)
        if abs(seconds) < least or curve[best] >= left * curve[_UNMOVED]:
            continue
        if index >= _FLAT_SCOPES and curve[_UNMOVED] < HABIT_MISFIT:
            continue
        if not whole_day and not _is_one_habit(usual, recent, scope, _STEPS[best]):
            continue
        if (resampled_shifts(usual, recent, scope) * np.sign(seconds) < least / 2).sum() > DISSENTING_RESAMPLES:
            continue
        gain = ((after - before)[_UNMOVED] ** 2 - (after - before)[best] ** 2) * scope
        device, part = np.unravel_index((gain @ _PARTS.T).argmax(), (len(gain), len(_PARTS)))
        weights = np.roll(_PARTS[part] if whole_day else scope[device], -(_STEPS[best] // 2))
        second = usual_second(usual.profile[device] * weights)
        if whole_day:
            # While the change is young, the older of the recent days hide its size.
            lately = alignment(usual, recent.rows(slice(len(recent) // 2, None)))
            seconds = lately if (lately - seconds) * np.sign(seconds) > BIN_S else seconds
        return Shift(seconds, abs(seconds) / WHOLE_DAY_S, whole_day, int(device), second)
    return None


def _scopes(usual: Sample, plugs: Flags) -> Floats:
    """Weights by device and quarter hour: the whole flat first, then each appliance to either side of its peaks."""
    # Rising and bedtime give the whole flat an edge to match. Midday has none.
    scopes = [np.ones_like(usual.profile) * part for part in (1, _MORNING, _EVENING)]
    smooth = usual.profile @ _BLUR
    peaks = (smooth > np.roll(smooth, 1, axis=1)) & (smooth >= np.roll(smooth, -1, axis=1)) & plugs[:, None]
    for plug, peak in np.argwhere(peaks):
        scopes += [np.outer(np.eye(len(plugs))[plug], _around(_HOURS[peak] + side, 1.5)) for side in (-1, 1)]
    return np.array(scopes)


def alignment(usual: Sample, recent: Sample) -> float:
    """The seconds by which the whole day has moved, however few; 0 where no move explains the difference."""
    curve = _misfits(*_aligned(usual.profile, recent.profile), np.ones_like(usual.profile)[None])[:, 0]
    return float(_STEPS[curve.argmin()] * BIN_S) if curve.min() < (1 - WHOLE_DAY_EXPLAINED) * curve[_UNMOVED] else 0.0


def resampled_shifts(usual: Sample, recent: Sample, scope: Floats) -> Floats:
    """The best shift in seconds, for each of many draws of whole days. Seeded, so that a replay repeats."""
    random = np.random.default_rng(0)
    devices = scope.any(axis=1)

    def drawn(sample: Sample) -> Floats:
        weights = random.multinomial(len(sample), np.full(len(sample), 1 / len(sample)), RESAMPLES)
        days = np.maximum(weights @ sample.seen[:, devices], 1)
        return np.asarray(np.tensordot(weights, sample.active[:, devices], 1) / days[:, :, None])

    pairs = zip(drawn(usual), drawn(recent), strict=True)
    best = [_misfits(*_aligned(*pair), scope[None, devices]).argmin() for pair in pairs]
    return np.asarray(_STEPS[best] * float(BIN_S))


def _aligned(usual: Floats, recent: Floats) -> tuple[Floats, Floats]:
    """The roots of two smoothed profiles at equal amounts, by shift, device and quarter hour."""
    amount = recent.sum(axis=1, keepdims=True)
    recent = recent * usual.sum(axis=1, keepdims=True) / np.maximum(amount, 1e-9)
    before, after = np.sqrt(usual @ _BLUR) * (amount > 0), np.sqrt(recent @ _BLUR)
    return before[:, _BACK].swapaxes(0, 1), after[:, _FORTH].swapaxes(0, 1)


def _misfits(before: Floats, after: Floats, scopes: Floats) -> Floats:
    """Squared Hellinger distances by shift and scope. They are relative, or two empty stretches would match best."""
    apart, mass = (
        np.tensordot(each, scopes, ((1, 2), (1, 2))) for each in ((after - before) ** 2, before**2 + after**2)
    )
    return np.asarray((apart + 1e-6) / (mass + 1e-6))


def _is_one_habit(usual: Sample, recent: Sample, scope: Floats, step: int) -> bool:
    """Whether what is matched happens on most days, before and after, and is near enough to be the same thing."""
    if abs(step) * BIN_S > PART_OF_DAY_MOST_S:
        return False
    sides = ((usual, -(step // 2)), (recent, step - step // 2))
    days = [
        np.tensordot(sample.active, np.roll(scope, by, axis=1))[sample.seen @ scope.any(axis=1)] for sample, by in sides
    ]
    return all(len(each) and (each >= 0.5).mean() >= LEAST_SHARE_OF_DAYS for each in days)


def usual_second(activity: Floats) -> int:
    """The circular mean of a day's quarter hours, in seconds since midnight."""
    angle = np.angle(activity @ np.exp(2j * np.pi * (_CLOCK + 0.5) / BINS))
    return int(angle / (2 * np.pi) * 24 * HOUR) % DAY
