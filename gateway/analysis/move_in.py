"""The first day on which the flat counts as lived in."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from gateway.analysis.diary import Day, Diary
from gateway.config.settings import DeviceKind
from gateway.model.rooms import RoomType
from gateway.model.time import local_date

RUN_DAYS = 6
HALL_FIRINGS = 20
"""The day-types paper: six days running, each with more than 20 firings in the hall. Builders work five."""
HALL_PATIENCE_DAYS = 7
"""A flat in daily use whose hall is still not busy after so many more days merely has a quiet hall."""
SEARCHED_DAYS = 180


def move_in(diary: Diary) -> date | None:
    """The day after the first six days running of life in the flat, which may have been those of the movers.

    Life is a busy hall or, where that does not follow soon, any activity at all. None until such a run is over.
    """
    if diary.first_day is None:
        return None
    config = diary.config
    hall = np.array(
        [
            config.devices[key].kind is DeviceKind.MOTION and config.room_type(key) is RoomType.HALL
            for key in diary.devices
        ],
        dtype=np.bool_,
    )
    yesterday = local_date(diary.now, config.zone) - timedelta(days=1)
    last_searched = diary.first_day + timedelta(days=SEARCHED_DAYS)
    days: list[Day] = []
    in_use: date | None = None
    day = diary.first_day
    while day <= min(yesterday, in_use + timedelta(days=HALL_PATIENCE_DAYS) if in_use else last_searched):
        days.append(diary.day(day))
        day += timedelta(days=1)
        run = days[-RUN_DAYS:]
        if len(run) == RUN_DAYS and all(hall[each.device].sum() > HALL_FIRINGS for each in run):
            return day
        if in_use is None and _in_daily_use(days):
            in_use = day
    if in_use is None and yesterday >= last_searched:
        return diary.first_day + timedelta(days=RUN_DAYS)
    return in_use


def _in_daily_use(days: Sequence[Day]) -> bool:
    """Six of the last seven days: one appliance may rest for a day, but builders rest for two."""
    return sum(len(day.time) > 0 for day in days[-RUN_DAYS - 1 :]) >= RUN_DAYS
