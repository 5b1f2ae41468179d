"""Days as quarter hours of activity for each device, without the days and devices that say nothing of the routine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from gateway.analysis.diary import Day, Diary
from gateway.model.time import DAY, HOUR, MINUTE

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BIN_S = 15 * MINUTE
"""For times and habits, a burst of motion counts once in each quarter hour."""
STEP_S = 90
"""For the amount, it counts once in each such step: most sensors hold that long, so their make hardly matters."""
BINS = DAY // BIN_S
BINS_AN_HOUR = HOUR // BIN_S
ABSENCE_S = 36 * HOUR
"""So long a silence is a trip or an outage, and it cuts short the days at its ends."""
SPARSE_EVENTS = 4
"""Where most days have fewer events, an empty day is ordinary, and it takes twice the silence."""
HARDLY_HOME = 0.4
"""Someone who feeds the cat leaves less than this share of a busy day's activity."""


@dataclass(frozen=True)
class Sample:
    dates: NDArray[np.datetime64]
    steps: Floats
    """By day, device and quarter hour: the steps in which activity began. All 0 where the device was not seen."""
    seen: Flags
    """By day and device."""

    def __len__(self) -> int:
        return len(self.dates)

    @cached_property
    def active(self) -> Floats:
        return np.minimum(self.steps, 1)

    @cached_property
    def amounts(self) -> Floats:
        """Active quarter hours by day and device."""
        return np.asarray(self.active.sum(axis=2))

    @cached_property
    def days_seen(self) -> NDArray[np.int64]:
        return np.asarray(self.seen.sum(axis=0))

    @cached_property
    def profile(self) -> Floats:
        """The average day, by device and quarter hour."""
        return np.asarray(self.active.sum(axis=0) / np.maximum(self.days_seen, 1)[:, None])

    def rows(self, which: Flags | NDArray[np.int64] | slice) -> Sample:
        return Sample(self.dates[which], self.steps[which], self.seen[which])

    def since(self, first: date) -> Sample:
        return self.rows(self.dates >= np.datetime64(first))

    def only(self, seen: Flags) -> Sample:
        """Keep what `seen` marks, by device or by day and device."""
        seen = self.seen & seen
        return Sample(self.dates, self.steps * seen[:, :, None], seen)

    def moved(self, seconds: float) -> Sample:
        return replace(self, steps=np.roll(self.steps, round(seconds / BIN_S), axis=2))

    def at_home(self) -> Sample:
        """Without undeclared absences. Days are judged by each other, so an even decline loses none."""
        if not len(self):
            return self
        # A silent device is left out of the expectation, or one dead sensor would look like an absence.
        busy = (self.amounts > 0) @ np.quantile(self.amounts, 0.75, axis=0)
        # Among an appliance's few uses a day, anything within three Poisson deviations is chance.
        least = np.minimum(HARDLY_HOME * busy, busy - 3 * np.sqrt(busy))
        return self.rows(self.amounts.sum(axis=1) >= least)


def sample_of(diary: Diary, days: Iterable[Day]) -> Sample:
    watched = [day for day in days if day.watched]
    sparse = 2 * sum(len(day.time) < SPARSE_EVENTS for day in watched) > len(watched)
    absence_s = 2 * ABSENCE_S if sparse else ABSENCE_S
    whole = [day for day in watched if max(day.silence_before_s, day.silence_after_s) < absence_s]
    shape = (len(whole), len(diary.devices))
    return Sample(
        np.array([day.date for day in whole], dtype="datetime64[D]"),
        np.array([_steps(day) for day in whole], dtype=np.float64).reshape(*shape, BINS),
        np.array([day.seen for day in whole], dtype=np.bool_).reshape(shape),
    )


def together(samples: Sequence[Sample]) -> Sample:
    return Sample(
        np.concatenate([sample.dates for sample in samples]),
        np.concatenate([sample.steps for sample in samples]),
        np.concatenate([sample.seen for sample in samples]),
    )


@lru_cache(maxsize=512)
def _steps(day: Day) -> NDArray[np.uint8]:
    active = np.zeros((len(day.seen), DAY // STEP_S), dtype=np.bool_)
    active[day.device, day.second // STEP_S] = day.seen[day.device]
    return np.asarray(active.reshape(len(day.seen), BINS, BIN_S // STEP_S).sum(axis=2, dtype=np.uint8))
