"""Whether the day, a part of it or one appliance's habit has moved along the clock."""

from dataclasses import dataclass

import numpy as np

from gateway.analysis.routine_sample import BIN_S, BINS, BINS_AN_HOUR, Flags, Floats, Sample
from gateway.model.time import DAY, HOUR, MINUTE

WHOLE_DAY_S = 75 * MINUTE
"""More than the hour by which someone who lives by the sun moves when the clocks change."""
PART_OF_DAY_S = 90 * MINUTE
LEAST_EXPLAINED = 0.5
"""Moving the days back must remove this share of their difference from the reference."""
LEAST_DAILY_USES = 0.6
RESAMPLES = 60
DISSENTING_RESAMPLES = 3
"""Significance: at most 5% of the bootstrap's samples may find less than half the least shift."""

_STEPS = np.arange(-5 * BINS_AN_HOUR, 5 * BINS_AN_HOUR + 1)
_CLOCK = np.arange(BINS)


def _apart(first: Floats | float, second: Floats) -> Floats:
    """Hours on the clock face."""
    return np.abs((first - second + 12) % 24 - 12)


_HOURS = _CLOCK / BINS_AN_HOUR
# A Gaussian of 40 minutes: about how much a habit varies from day to day.
_BLUR = np.exp(-0.5 * (_apart(_HOURS[:, None], _HOURS) / (40 / 60)) ** 2)
_BLUR /= _BLUR.sum(axis=0)
# Morning, midday and evening, by centre and half width in hours. Their edges are soft, so no habit falls between.
_PARTS = np.array([np.clip((half - _apart(centre, _HOURS)) / 2 + 0.5, 0, 1) for centre, half in
                   ((7.5, 4), (14, 3.5), (21, 4))])  # fmt: skip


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
    misfit = _misfit(usual.profile, recent.profile)
    scopes = [np.ones_like(usual.profile), *(np.ones_like(usual.profile) * part for part in _PARTS)]
    scopes += [np.outer(np.eye(len(plugs))[plug], part) for plug in np.flatnonzero(plugs) for part in _PARTS]
    for index, scope in enumerate(scopes):
        least = scale * (PART_OF_DAY_S if index else WHOLE_DAY_S)
        curve = np.tensordot(misfit, scope)
        best, unmoved = int(curve.argmin()), len(_STEPS) // 2
        seconds = float(_STEPS[best] * BIN_S)
        if abs(seconds) < least or curve[best] >= (1 - LEAST_EXPLAINED) * curve[unmoved]:
            continue
        if index and min((each.profile * scope).sum() for each in (usual, recent)) < LEAST_DAILY_USES:
            continue
        if (resampled_shifts(usual, recent, scope) * np.sign(seconds) < least / 2).sum() > DISSENTING_RESAMPLES:
            continue
        return Shift(seconds, abs(seconds) / WHOLE_DAY_S, not index, *_source(usual, misfit, scope, best))
    return None


def resampled_shifts(usual: Sample, recent: Sample, scope: Floats) -> Floats:
    """The best shift in seconds, for each of many draws of whole days. Seeded, so that a replay repeats."""
    random = np.random.default_rng(0)

    def drawn(sample: Sample) -> Floats:
        weights = random.multinomial(len(sample), np.full(len(sample), 1 / len(sample)), RESAMPLES)
        return np.asarray(np.tensordot(weights, sample.active, 1) / np.maximum(weights @ sample.seen, 1)[:, :, None])

    curves = [np.tensordot(_misfit(*pair), scope) for pair in zip(drawn(usual), drawn(recent), strict=True)]
    return np.asarray(_STEPS[np.argmin(curves, axis=1)] * float(BIN_S))


def _misfit(usual: Floats, recent: Floats) -> Floats:
    """Squared Hellinger differences by shift, device and the reference's quarter hour, at equal amounts."""
    amount = recent.sum(axis=1, keepdims=True)
    recent = recent * usual.sum(axis=1, keepdims=True) / np.maximum(amount, 1e-9)
    before, after = np.sqrt(usual @ _BLUR) * (amount > 0), np.sqrt(recent @ _BLUR)
    # Both sides move half the way, so that a part of the day sees a habit before and after it has moved.
    back = _STEPS[:, None] // 2
    difference = after[:, (_CLOCK + _STEPS[:, None] - back) % BINS] - before[:, (_CLOCK - back) % BINS]
    return np.asarray(difference**2).swapaxes(0, 1)


def _source(usual: Sample, misfit: Floats, scope: Floats, best: int) -> tuple[int, int]:
    gain = (misfit[len(_STEPS) // 2] - misfit[best]) * scope
    device, part = np.unravel_index((gain @ _PARTS.T).argmax(), (len(gain), len(_PARTS)))
    weights = np.roll(_PARTS[part], -(_STEPS[best] // 2))
    return int(device), usual_second(usual.profile[device] * weights)


def usual_second(activity: Floats) -> int:
    """The circular mean of a day's quarter hours, in seconds since midnight."""
    angle = np.angle(activity @ np.exp(2j * np.pi * (_CLOCK + 0.5) / BINS))
    return int(angle / (2 * np.pi) * 24 * HOUR) % DAY
