"""Which days and devices a day is held against."""

from datetime import date, timedelta

import numpy as np

from gateway.analysis.clustering import Labels
from gateway.analysis.day_gauges import Comparison
from gateway.analysis.diary import Diary
from gateway.analysis.whole_days import WholeDays
from gateway.model.days import DayMemory
from gateway.model.periods import PeriodKind
from gateway.model.time import DAY, HOUR, instant_at, local_date

USUAL_DAYS = 56
MIN_USUAL_DAYS = 10
NEW_NORMAL_DAYS = 14
"""The routine that a caregiver accepts is that of so many days before."""


def accepted_days(diary: Diary, day: date, memory: DayMemory) -> set[date]:
    """The odd days that a caregiver has called fine, or has accepted as part of a new normal."""
    fine = [period for period in diary.periods_of(PeriodKind.FINE) if period.note == "unusual_day"]
    renewed = _accepted_on(diary, day)
    accepted = set()
    for odd in memory.odd_days if fine or renewed else []:
        start = instant_at(odd.day, 0, diary.config.zone)
        called_fine = any(period.overlap(start, start + DAY) > 2 * HOUR for period in fine)
        if called_fine or (renewed and 0 <= (renewed - odd.day).days <= NEW_NORMAL_DAYS):
            accepted.add(odd.day)
    return accepted


def usual_rows(diary: Diary, whole: WholeDays, day: date, memory: DayMemory, accepted: set[date]) -> list[int]:
    """The days before `day` that count as usual. Unusual ones stay out, or a bad week would hide the next."""
    since = memory.usual_since or date.min
    if renewed := _accepted_on(diary, day):
        since = max(since, renewed - timedelta(days=NEW_NORMAL_DAYS))
    unusual = {odd.day for odd in memory.odd_days if odd.unusual} - accepted
    rows = [row for row, each in enumerate(whole.dates) if each < day and each not in unusual]
    recent = sum(whole.days[row].date >= since for row in rows)
    return rows[-min(max(recent, MIN_USUAL_DAYS), USUAL_DAYS) :]


def compare_last_day(diary: Diary, whole: WholeDays, types: Labels, rows: list[int]) -> Comparison | None:
    """Use the devices that worked on the last day, but for those that would leave too few days to compare with."""
    used, working = whole.working[-1].copy(), whole.working[rows]
    enough = max(MIN_USUAL_DAYS, len(rows) // 3)
    while used.any() and (shared := working[:, used].all(axis=1)).sum() < enough:
        used[np.where(used, working.sum(axis=0), np.inf).argmin()] = False
    if not used.any():
        return None
    chosen = [*np.compress(shared, rows).tolist(), len(whole) - 1]
    comparison = Comparison(diary, whole.take(chosen), types[chosen], used)
    return comparison if comparison.sensors.used.any() else None


def _accepted_on(diary: Diary, day: date) -> date | None:
    dates = (local_date(period.start, diary.config.zone) for period in diary.periods_of(PeriodKind.NEW_NORMAL))
    return max((each for each in dates if each <= day + timedelta(days=1)), default=None)
