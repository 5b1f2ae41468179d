"""A day that runs early or late as a whole. Its night is as long as ever, and only lies elsewhere on the clock."""

from dataclasses import replace
from datetime import timedelta
from math import copysign

import numpy as np

from gateway.analysis.day_features import TICK_S, profile_of
from gateway.analysis.day_gauges import Comparison
from gateway.analysis.diary import Day
from gateway.model.time import DAY, HOUR, MINUTE

LEAST_SHIFT_S, MOST_SHIFT_S = 45 * MINUTE, 4.5 * HOUR
"""For each end of the day. Less is ordinary scatter, and more is no longer the same routine at another hour."""
LATEST_BEDTIME_S = 3 * HOUR
"""After midnight. The review at 04:00 can see this far."""
RETIRING_TICKS = 3
"""Getting ready for bed takes so many active ticks within an hour; a bathroom visit takes fewer."""
RECENT_DAYS, ALIKE = 3, 2 / 3
"""A shift goes on if one of so many days before had at least this share of it."""


class Lateness:
    """How much later than usual the last days both began and ended. Earlier is negative; 0 unless both ends moved."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        usual = np.array([self._ends(day) for day in comparison.whole.days[:-1]])
        known = usual[~np.isnan(usual).any(axis=1)]
        self._usual = np.median(known, axis=0) if len(known) else np.full(2, np.nan)
        self._days = [self._after(comparison.whole.days[-1], -ago) for ago in range(RECENT_DAYS + 2)]
        self._seconds = [self._of(day) for day in self._days]

    def goes_on(self, days_ago: int = 0) -> bool:
        late, *before = self._seconds[days_ago : days_ago + RECENT_DAYS + 1]
        return bool(late) and any(each / late >= ALIKE for each in before)

    def moved_back(self) -> Comparison | None:
        """The comparison with the last day and its eve put back to the usual hours, or None if neither needs it."""
        late = self._seconds[0]
        # What comes before this second is the end of the eve. One late eve by itself may well be a restless night.
        turn = max(late, self._seconds[1] * self.goes_on(days_ago=1))
        if not late and not turn:
            return None
        day, eve = self._days[:2]
        second = np.concatenate([eve.second - DAY, day.second])
        time, device = np.concatenate([eve.time, day.time]), np.concatenate([eve.device, day.device])

        def cut(like: Day, start: int, midnight: int) -> Day:
            kept = (start <= second) & (second < midnight + DAY)
            return replace(like, time=time[kept], second=second[kept] - midnight, device=device[kept])

        whole = self._comparison.whole.ending_with(cut(day, turn, late))
        return replace(self._comparison, whole=whole, eve=cut(eve, turn - DAY, turn - DAY))

    def _of(self, day: Day) -> int:
        morning, evening = (self._ends(day) - self._usual).tolist()
        less, more = sorted((abs(morning), abs(evening)))
        if day.watched and morning * evening > 0 and less >= LEAST_SHIFT_S and more <= MOST_SHIFT_S:
            return round(copysign(min((less + more) / 2, 2 * less), morning))
        return 0

    def _ends(self, day: Day) -> tuple[float, float]:
        """The times of rising and of the last activity that lasted, each NaN if there was none."""
        sensors = self._comparison.sensors
        own, following = profile_of(day, sensors), profile_of(self._after(day, 1), sensors)
        ticks = np.flatnonzero(np.concatenate([own.awake, following.awake[: LATEST_BEDTIME_S // TICK_S]]))
        if sensors.motion.any():
            within_hour = np.arange(1, len(ticks) + 1) - np.searchsorted(ticks, ticks - HOUR // TICK_S, "right")
            ticks = ticks[within_hour >= RETIRING_TICKS]
        return own.rising_s, float(ticks[-1] * TICK_S) if len(ticks) else float("nan")

    def _after(self, day: Day, days: int) -> Day:
        return self._comparison.diary.day(day.date + timedelta(days=days))
