"""The history cut into local days, each marked with how well it was seen."""

from collections import OrderedDict
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from gateway.config.settings import Config
from gateway.model.history import History
from gateway.model.periods import MODES, Period, PeriodKind
from gateway.model.time import DAY, HOUR, NEVER, dates, instant_at, local_date, second_of_day

TOLERATED_GAP_S = HOUR
"""A restart or an upgrade takes less, and does not void a day."""
ADDED_LATER_S = 14 * DAY
"""A device whose first event comes this long after the home's was not there before."""
CACHED_DAYS = 800
_UNWATCHED = (PeriodKind.UNSEEN, *MODES)


@dataclass(frozen=True, eq=False)
class Day:
    """One local day's starts of activity. Compared by identity, so `lru_cache` can keep what is derived from it."""

    date: date
    time: NDArray[np.float64]
    second: NDArray[np.int64]
    """Wall-clock seconds since midnight."""
    device: NDArray[np.int64]
    """Positions in `Diary.devices`."""
    watched: bool
    """It has events, and no known outage, absence, visit or pause took much of it."""
    seen: NDArray[np.bool_]
    """For each device: installed, in its present place, and not known to have been offline for much of the day."""
    silence_before_s: float
    """The whole silence that ended with the day's first event. A long one is an unmarked outage or absence."""
    silence_after_s: float
    """The silence that began with its last event, as far as it is known by now."""


class Diary:
    """Shows the history up to `now`, and nothing later."""

    def __init__(self, config: Config, history: History) -> None:
        self.config = config
        self.devices = tuple(key for key in config.devices if config.shows_routine(key))
        self.now = -NEVER
        self.first_day: date | None = None
        self.periods: list[Period] = []
        self._history = history
        self._position = {key: position for position, key in enumerate(self.devices)}
        self._installed: dict[str, float] = {}
        self._settled: OrderedDict[date, Day] = OrderedDict()
        self._unsettled: dict[date, Day] = {}

    def advance(self, now: float) -> None:
        self.now = now
        self._unsettled.clear()
        first = {key: time for key, time in self._history.first_starts().items() if time < now}
        began = min(first.values(), default=now)
        self.first_day = local_date(began, self.config.zone) if first else None
        installed = {key: self._installed_at(key, first.get(key, NEVER), began) for key in self.devices}
        periods = list(self._history.periods())
        if installed != self._installed:
            self._settled.clear()
        elif periods != self.periods:
            self._forget_days_under(set(periods) ^ set(self.periods))
        self._installed, self.periods = installed, periods

    def day(self, day: date) -> Day:
        found = self._settled.get(day) or self._unsettled.get(day)
        return found or self._read(day)

    def days(self, first: date, last: date) -> list[Day]:
        """Every day from `first` to `last`, watched or not."""
        return [self.day(day) for day in dates(first, last)]

    def periods_of(self, *kinds: PeriodKind) -> list[Period]:
        return [period for period in self.periods if period.kind in kinds and period.start < self.now]

    def _installed_at(self, key: str, first_event: float, began: float) -> float:
        if moved := self.config.devices[key].moved:
            return instant_at(moved + timedelta(days=1), 0, self.config.zone)
        return first_event if min(first_event, self.now) - began > ADDED_LATER_S else -NEVER

    def _forget_days_under(self, periods: set[Period]) -> None:
        zone = self.config.zone
        for period in periods:
            first, last = local_date(max(period.start, 0), zone), local_date(min(period.end, self.now), zone)
            for day in [day for day in self._settled if first <= day <= last]:
                del self._settled[day]

    def _read(self, day: date) -> Day:
        zone = self.config.zone
        start, end = instant_at(day, 0, zone), instant_at(day, DAY, zone)
        rows = [row for row in self._history.starts(start, min(end, self.now)) if row[1] in self._position]
        time = np.array([row[0] for row in rows], dtype=np.float64)
        clock_changed = end - start != DAY
        second = np.array([second_of_day(each, zone) for each in time]) if clock_changed else time - start
        before, after = self._history.last_start_before(start), self._history.first_start_from(end)
        touching = [period for period in self.periods if period.start < end and period.end > start]

        def lost(device: str, *kinds: PeriodKind) -> bool:
            periods = (period for period in touching if period.device == device and period.kind in kinds)
            return sum(period.overlap(start, end) for period in periods) > TOLERATED_GAP_S

        seen = [
            self._installed[key] <= start and not lost(key, PeriodKind.UNSEEN, PeriodKind.MOVED) for key in self.devices
        ]
        found = Day(
            date=day,
            time=time,
            second=second.astype(np.int64),
            device=np.array([self._position[row[1]] for row in rows], dtype=np.int64),
            watched=bool(rows) and end <= self.now and not lost("", *_UNWATCHED),
            seen=np.array(seen, dtype=np.bool_),
            silence_before_s=(rows[0][0] if rows else end) - (-NEVER if before is None else before),
            silence_after_s=min(self.now, NEVER if after is None else after) - (rows[-1][0] if rows else start),
        )
        if after is not None and after < self.now:
            self._settled[day] = found
            if len(self._settled) > CACHED_DAYS:
                self._settled.popitem(last=False)
        else:
            self._unsettled[day] = found
        return found
