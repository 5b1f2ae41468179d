"""Learns how long to wait for the next sign of life.

Two rates describe a resident: the odds that a quiet spell begins after a sign of life, and the rate at which it then
ends. Each is the prior's times this home's own factors. The best wait is the one that minimises

    wait + price of a false alarm × odds of a quiet spell × chance that the spell outlasts the wait.

The terms and their strengths were chosen by the likelihood of later days in homes left out of the prior.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from msgspec.structs import replace

from gateway.analysis.day_features import profile_of, sensors_of
from gateway.analysis.diary import Diary
from gateway.analysis.factors import Columns, Factors, Floats, Ints, Term, combined, fit, rates
from gateway.analysis.silences import Silences, Stay, silences_of
from gateway.model.findings import AlertKind
from gateway.model.periods import PeriodKind
from gateway.model.waits import EDITION, ODDS_PER_DOUBLING, ODDS_ZERO, SLOTS, STAKES, STEP_S, Waits
from gateway.watch.cues import CUES, Place
from gateway.watch.prior import Prior, Priors, shipped_priors
from gateway.watch.silence import LEARNT_AFTER_DAYS

PRIOR_ODDS = (
    Term("any any", 0.1),
    Term("any slot", 2, (0, 1.5)),
    Term("place slot", 20, (0, 1.5)),
    Term("place busy", 40),
    Term("place pause", 40),
)
HOME_ODDS = (
    Term("any slot", 3, (0, 0.8)),
    Term("place slot", 2, (0, 2)),
    Term("device came_from", 5),
    Term("part_of_day busy", 15),
    Term("part_of_day active", 10),
    Term("device active", 12),
    Term("device pause", 4),
    Term("device stay", 6),
    Term("device since_exit", 8),
)
PRIOR_ENDINGS = (Term("any", 0.1), Term("clock", 4, (1.5,)), Term("posture age", 30, (0, 2)))
HOME_ENDINGS = (
    Term("clock", 8, (0.8,)),
    Term("clock age", 1.5, (3, 2)),
    Term("age", 0.4, (2,)),
    Term("posture slot age", 3, (0, 2, 2)),
    Term("place age", 20, (0, 1)),
)
RISK_OUTSIDE = 0.25
"""A judgement: waiting costs less once the resident has gone out, where a fall is likely to be seen by someone."""
USUAL_SHARE = 0.9
RISING_DAYS = 21
FINE_REACH_SLOTS, FINE_STRETCH = 2, 2
"""A silence that was called fine is waited for within an hour of its time of day, but at most twice as long."""

_POSTURES = np.array([0, 1, 0, 2, 0, 2, 3, 4])
"""By place: on one's feet, in bed, seated, out, perhaps out. Places of one posture share their evidence."""
_STEPS = SLOTS - 1
_AGES = np.digitize(np.arange(_STEPS), [*range(1, 13), 14, 16, 18, 20, 24, 28, 32, 38])
"""A spell's age in steps, more coarsely where spells are rare."""
_SIZES = CUES | {"clock": SLOTS, "posture": int(_POSTURES.max()) + 1, "age": int(_AGES.max()) + 1}


def learn_waits(diary: Diary, today: date, priors: Priors | None = None) -> Waits:
    silences = silences_of(diary, today)
    prior = (priors or shipped_priors()).of(diary.config, silences.devices)
    odds, endings = _odds_of(prior), _endings_of(prior)

    sizes = _SIZES | {"device": len(silences.devices) + 1}
    expected = silences.weight * rates(odds, silences.cues)
    odds = combined(odds, fit(HOME_ODDS, sizes, silences.cues, _quiet_spells(silences), expected))
    rows, ended, exposure = _spell_steps(silences)
    endings = combined(endings, fit(HOME_ENDINGS, sizes, rows, ended, exposure * rates(endings, rows)))

    fine = diary.periods_of(PeriodKind.FINE)
    fine_silences = _called_fine(silences, [period.start for period in fine if period.note == AlertKind.SILENCE])
    fine_stays = [period.start for period in fine if period.note == AlertKind.LONG_STAY]
    return replace(
        _tables(odds, endings, fine_silences),
        days=silences.days,
        price=prior.waits.price,
        devices=silences.devices,
        up_by_s=_up_by(diary, today),
        long_stays_s=_long_stays(silences.stays, fine_stays),
    )


def learn_prior(silences: Silences) -> Prior:
    """From the silences of many homes together. The price is the caller's to set."""
    odds = fit(PRIOR_ODDS, _SIZES, silences.cues, _quiet_spells(silences), silences.weight, sweeps=4)
    endings = fit(PRIOR_ENDINGS, _SIZES, *_spell_steps(silences), sweeps=4)
    return Prior(_tables(odds, endings), {axes: table.round(4).ravel().tolist() for axes, table in endings.items()})


def _odds_of(prior: Prior) -> Factors:
    return {
        axes: _shaped(axes, 2 ** ((np.array(list(table)) - ODDS_ZERO) / ODDS_PER_DOUBLING))
        for axes, table in prior.waits.odds.items()
    }


def _endings_of(prior: Prior) -> Factors:
    return {axes: _shaped(axes, np.array(table)) for axes, table in prior.endings.items()}


def _shaped(axes: str, values: Floats) -> Floats:
    return values.reshape([_SIZES[axis] for axis in axes.split()])


def _quiet_spells(silences: Silences) -> Ints:
    return np.flatnonzero(silences.length_s > STEP_S)


def _spell_steps(silences: Silences) -> tuple[Columns, Ints, Floats]:
    """A row for each step of each quiet spell, the rows in which one ended, and how much of each step it lasted."""
    spells = _quiet_spells(silences)
    lasted = silences.length_s[spells] / STEP_S - 1
    counts = np.ceil(lasted).astype(np.int64)
    ends = np.cumsum(counts)
    step = np.arange(counts.sum()) - np.repeat(ends - counts, counts)
    place, slot = (np.repeat(silences.cues[cue][spells], counts) for cue in ("place", "slot"))
    return _step_columns(place, slot, step), ends - 1, np.minimum(np.repeat(lasted, counts) - step, 1)


def _step_columns(place: Ints, slot: Ints, step: Ints) -> Columns:
    # A spell starts in the middle of its slot on average, and its first step is not counted.
    clock = (slot + step + 2) % SLOTS
    return {
        "any": 0 * step,
        "place": place,
        "posture": _POSTURES[place],
        "slot": slot,
        "clock": clock,
        "age": _AGES[step],
    }


def _called_fine(silences: Silences, starts: Sequence[float]) -> list[tuple[int, int, float]]:
    spells = _quiet_spells(silences)
    fine = spells[(np.abs(np.subtract.outer(silences.time[spells], starts)) <= 1).any(axis=1)]
    return [(silences.cues["place"][row], silences.cues["slot"][row], silences.length_s[row]) for row in fine]


def _tables(odds: Factors, endings: Factors, fine: Sequence[tuple[int, int, float]] = ()) -> Waits:
    every_step = _step_columns(*np.indices((len(Place), SLOTS, _STEPS), sparse=True))
    outlasts = np.exp(-np.cumsum(np.pad(rates(endings, every_step), ((0, 0), (0, 0), (1, 0))), axis=2))
    hours = np.arange(1, SLOTS + 1) * 24 / SLOTS
    risk = np.where(np.arange(len(Place)) == Place.EXIT, RISK_OUTSIDE, 1)
    delay = np.multiply.outer(risk, hours)[:, None, :]
    best = np.stack([(delay + 2**stake * outlasts).argmin(axis=2) + 1 for stake in STAKES], axis=2)

    steps = best.copy()
    for place, slot, length_s in fine:
        near = np.arange(slot - FINE_REACH_SLOTS, slot + FINE_REACH_SLOTS + 1) % SLOTS
        wanted = np.minimum(np.ceil(length_s / STEP_S), FINE_STRETCH * best[place, near])
        steps[place, near] = np.maximum(steps[place, near], wanted)
    return Waits(
        edition=EDITION,
        odds={axes: _bytes(ODDS_ZERO + ODDS_PER_DOUBLING * np.log2(table)) for axes, table in odds.items()},
        steps=_bytes(steps),
        usual_steps=_bytes((outlasts > 1 - USUAL_SHARE).sum(axis=2) + 1),
    )


def _bytes(table: Floats | Ints) -> bytes:
    return table.round().clip(0, 255).astype(np.uint8).tobytes()


def _up_by(diary: Diary, today: date) -> int | None:
    days = diary.days(today - timedelta(days=RISING_DAYS), today - timedelta(days=1))
    risings = np.array([profile_of(day, sensors_of(diary, day.seen)).rising_s for day in days if day.watched])
    risings = np.sort(risings[~np.isnan(risings)])
    return int(risings[round(USUAL_SHARE * (len(risings) - 1))]) if len(risings) >= LEARNT_AFTER_DAYS else None


def _long_stays(stays: Sequence[Stay], fine_starts: Sequence[float]) -> dict[str, int]:
    """The second longest of each kind, so that one real emergency does not slow the alert for the next."""
    lengths: defaultdict[str, list[int]] = defaultdict(list)
    for stay in stays:
        called_fine = any(stay.since - 1 <= start <= stay.until for start in fine_starts)
        lengths[stay.name] += [round(stay.moving_s)] * (2 if called_fine else 1)
    return {name: sorted(found)[-2] for name, found in lengths.items() if len(found) > 1}
