"""The signs of life that may be learnt from, each with its cues and the silence that followed."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

import numpy as np

from gateway.analysis.diary import Day, Diary
from gateway.analysis.factors import Columns, Floats, Ints
from gateway.model.periods import MODES, Period, PeriodKind
from gateway.model.time import DAY, HOUR, MINUTE
from gateway.watch.cues import CUES, Place, Trail, places_of
from gateway.watch.long_stay import LongStayState, passing_rooms, stay_name

WINDOW_DAYS = 84
RESTART_S = 5 * MINUTE
"""A shorter outage hides next to nothing, and leaving its silence out would leave out mostly the long ones."""
_EVENING_S = 18 * HOUR
"""A day's first cues follow on from the evening before."""
_QUARTER_S = 15 * MINUTE


@dataclass(frozen=True)
class Stay:
    name: str
    since: float
    until: float
    moving_s: float


@dataclass(frozen=True)
class Silences:
    devices: tuple[str, ...]
    days: int
    time: Floats
    cues: Columns
    length_s: Floats
    weight: Floats
    """Its share of a quarter hour of activity: a collapse is as likely in any, however many events it holds."""
    stays: list[Stay]


@dataclass(frozen=True)
class _Signs:
    time: Floats
    cues: Ints
    weight: Floats
    stays: dict[float, Stay]


_Sensors = tuple[tuple[int, int, Place, str | None], ...]
"""For each device in use: its position in the diary, its number as a cue, its place, and its room if one of passage."""


def silences_of(diary: Diary, today: date, window_days: int = WINDOW_DAYS) -> Silences:
    places = places_of(diary.config)
    devices = _working(diary, tuple(places))
    rooms = passing_rooms(diary.config, devices)
    sensors = tuple((diary.devices.index(key), n, places[key], rooms.get(key)) for n, key in enumerate(devices, 1))
    first = min(max(today - timedelta(days=window_days), diary.first_day or today), today)
    days = diary.days(first - timedelta(days=1), today)
    signs = [_signs(days[index], day, sensors) for index, day in enumerate(days[1:])]

    time = np.concatenate([each.time for each in signs])
    length = np.diff(time, append=np.inf)
    # Past a day it was a trip or an outage, and no wait would have spared that alert.
    ordinary = length <= DAY
    unwatched = _unwatched(diary, devices, since=diary.now - (window_days + 1) * DAY)
    for period in unwatched:
        ordinary[max(np.searchsorted(time, period.start, "right") - 1, 0) : np.searchsorted(time, period.end)] = False
    rows = np.flatnonzero(ordinary)
    stays = {since: stay for each in signs for since, stay in each.stays.items()}
    return Silences(
        devices=devices,
        days=int(np.count_nonzero(np.diff((time[rows] - diary.now) // DAY, prepend=np.inf))),
        time=time[rows],
        cues=dict(zip(CUES, np.concatenate([each.cues for each in signs], axis=1).take(rows, axis=1), strict=True)),
        length_s=length[rows],
        weight=np.concatenate([each.weight for each in signs])[rows],
        stays=[stay for stay in stays.values() if not any(p.overlap(stay.since, stay.until) for p in unwatched)],
    )


def _working(diary: Diary, devices: tuple[str, ...]) -> tuple[str, ...]:
    """A sensor that has been dead for a day leaves the past too, which then shows what to expect without it."""
    outages = diary.periods_of(PeriodKind.UNSEEN)
    dead = {period.device for period in outages if period.start < diary.now - DAY and period.end >= diary.now}
    working = tuple(key for key in devices if key not in dead)
    # Where most are gone it is their bridge, and they will all be back at once.
    return working if 2 * len(working) > len(devices) else devices


def _unwatched(diary: Diary, devices: tuple[str, ...], since: float) -> list[Period]:
    return [
        period
        for period in diary.periods_of(PeriodKind.UNSEEN, *MODES)
        if period.device in ("", *devices) and period.end > since and period.end - period.start > RESTART_S
    ]


@lru_cache(maxsize=WINDOW_DAYS + 8)
def _signs(before: Day, day: Day, sensors: _Sensors) -> _Signs:
    known = {position: (number, place, room) for position, number, place, room in sensors}
    trail, stay = Trail(), LongStayState()
    times, cues, stays = [], [], {}
    name = ""
    for part, rows in (before, before.second >= _EVENING_S), (day, slice(None)):
        columns = (column[rows].tolist() for column in (part.time, part.second, part.device))
        for time, second, position in zip(*columns, strict=True):
            if position not in known:
                continue
            number, place, room = known[position]
            found = trail.follow(time, second, number, place)
            stay.follow(time, "", room)
            if room and not stay.moving_s:
                name = stay_name(room, second)
            if part is day:
                times.append(time)
                cues.append(found)
                if stay.moving_s:
                    stays[stay.since] = Stay(name, stay.since, time, stay.moving_s)
    _, quarter, size = np.unique(np.array(times) // _QUARTER_S, return_inverse=True, return_counts=True)
    table = np.array(cues, dtype=np.int64).reshape(-1, len(CUES)).T.copy()
    return _Signs(np.array(times), table, 1 / size[quarter], _longest_of_each_kind(stays))


def _longest_of_each_kind(stays: dict[float, Stay]) -> dict[float, Stay]:
    longest = {stay.name: stay for stay in sorted(stays.values(), key=lambda stay: stay.moving_s)}
    return {stay.since: stay for stay in longest.values()}
