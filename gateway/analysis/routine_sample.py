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
"""A burst of motion counts once in each quarter hour, so a sensor's repeat rate hardly matters."""
BINS = DAY // BIN_S
BINS_AN_HOUR = HOUR // BIN_S
ABSENCE_S = 36 * HOUR
"""So long a silence is a trip or an outage, and it cuts short the days at its ends."""
HARDLY_HOME = 0.4
"""Someone who feeds the cat leaves less than this share of a busy day's activity."""


@dataclass(frozen=True)
class Sample:
    dates: NDArray[np.datetime64]
    active: Floats
    """By day, device and quarter hour: 1 where activity began. All 0 where the device was not seen."""
    seen: Flags
    """By day and device."""

    def __len__(self) -> int:
        return len(self.dates)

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
        return Sample(self.dates[which], self.active[which], self.seen[which])

    def since(self, first: date) -> Sample:
        return self.rows(self.dates >= np.datetime64(first))

    def only(self, seen: Flags) -> Sample:
        """Keep what `seen` marks, by device or by day and device."""
        seen = self.seen & seen
        return Sample(self.dates, self.active * seen[:, :, None], seen)

    def moved(self, seconds: float) -> Sample:
        return replace(self, active=np.roll(self.active, round(seconds / BIN_S), axis=2))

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
    whole = [day for day in days if day.watched and max(day.silence_before_s, day.silence_after_s) < ABSENCE_S]
    shape = (len(whole), len(diary.devices))
    return Sample(
        np.array([day.date for day in whole], dtype="datetime64[D]"),
        np.array([_quarter_hours(day) for day in whole], dtype=np.float64).reshape(*shape, BINS),
        np.array([day.seen for day in whole], dtype=np.bool_).reshape(shape),
    )


def together(samples: Sequence[Sample]) -> Sample:
    return Sample(
        np.concatenate([sample.dates for sample in samples]),
        np.concatenate([sample.active for sample in samples]),
        np.concatenate([sample.seen for sample in samples]),
    )


@lru_cache(maxsize=512)
def _quarter_hours(day: Day) -> Flags:
    active = np.zeros((len(day.seen), BINS), dtype=np.bool_)
    active[day.device, day.second // BIN_S] = True
    active[~day.seen] = False
    return active
