"""Days to which a caregiver has given a name, and later days that are like them."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from gateway.analysis.day_gauges import Comparison, root
from gateway.analysis.diary import Diary
from gateway.analysis.whole_days import counts_by_place, whole_days
from gateway.model.days import DayMemory
from gateway.model.periods import PeriodKind
from gateway.model.time import HOUR, dates, local_date

MAX_NAMES, MAX_DAYS_A_NAME = 8, 40
"""The latest are used, which bounds a night's work."""
MIN_OTHER_DAYS = 5
MIN_REACH = 0.6
"""A like day has gone at least this share of the way from the other days to the named ones..."""
MIN_COSINE = 0.5
"""...in nearly their direction..."""
MIN_SPREADS = 3
"""...and further than the other days scatter that way, so that naming ordinary days matches nothing."""
RETURN_AFTER_DAYS = 7
"""Such days return only after a longer break than this: a weekly outing is not news every week."""


def named_days(diary: Diary, until: date) -> dict[date, str]:
    """A day is named by a period that covers over an hour of it; where two do, by the one that starts later."""
    zone, by_name = diary.config.zone, dict[str, list[date]]()
    for period in sorted(diary.periods_of(PeriodKind.NAMED), key=lambda period: period.start):
        last = min(until, local_date(max(min(period.end, diary.now) - HOUR, HOUR), zone))
        first = max(local_date(max(period.start, 0) + HOUR, zone), last - timedelta(days=MAX_DAYS_A_NAME))
        if period.note and period.end > period.start:
            by_name[period.note] = by_name.pop(period.note, []) + dates(first, last)
    return {day: name for name, days in list(by_name.items())[-MAX_NAMES:] for day in days[-MAX_DAYS_A_NAME:]}


def resembled_name(comparison: Comparison, names: dict[date, str]) -> str | None:
    today = comparison.whole.days[-1].date
    if today in names:
        return names[today]
    likeness = {
        name: _likeness(comparison, sorted(day for day in names if names[day] == name))
        for name in dict.fromkeys(names.values())
    }
    return max((name for name in likeness if likeness[name] >= MIN_COSINE), key=likeness.__getitem__, default=None)


def has_returned(name: str, day: date, names: dict[date, str], memory: DayMemory) -> bool:
    """Note a day that resembles those of this name, and say whether it is the first for a while."""
    last = max(memory.last_resembled.get(name, date.min), *(each for each in names if names[each] == name))
    memory.last_resembled = {old: when for old, when in memory.last_resembled.items() if old in names.values()}
    memory.last_resembled[name] = day
    return (day - last).days > RETURN_AFTER_DAYS


def _likeness(comparison: Comparison, days: list[date]) -> float:
    """The cosine between the last day's departure from the others and that of `days`, or 0 if it falls short."""
    diary, groups = comparison.diary, list(comparison.places.values())
    named = whole_days(diary, [diary.day(day) for day in days])
    others = np.array([day not in days for day in comparison.whole.dates[:-1]])
    seen = np.array([day.seen for day in named.days]).reshape(named.working.shape)
    shared = [index for index, group in enumerate(groups) if seen[:, group].all()]
    if not len(named) or not shared or others.sum() < MIN_OTHER_DAYS:
        return 0
    points = root(comparison.counts[:, shared]).reshape(len(comparison.counts), -1)
    # A room that stood empty on the named days is part of what they were like, and is not filled in as a dead sensor.
    theirs = counts_by_place(replace(named, working=seen), [groups[index] for index in shared])
    usual = points[:-1][others]
    centre, spread = np.median(usual, axis=0), np.sqrt(usual.var(axis=0) + 0.25)
    way, step = (root(theirs).mean(axis=0).ravel() - centre) / spread, (points[-1] - centre) / spread
    along = (usual - centre) / spread @ way
    # Like days that nobody named may be among the others, so their scatter is taken robustly (1.48 MAD is one sigma).
    scatter = 1.48 * np.median(abs(along - np.median(along)))
    if step @ way <= max(MIN_REACH * way @ way, np.median(along) + MIN_SPREADS * scatter):
        return 0
    return float(step @ way / np.sqrt((step @ step) * (way @ way)))
