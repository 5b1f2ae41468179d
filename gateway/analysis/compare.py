"""Clustering whole homes, as the day-types paper does before it turns to days."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from gateway.analysis.clustering import Clustering, Floats, cluster
from gateway.analysis.day_types import CLUSTERED_DAYS, MIN_DAYS, cluster_days, day_counts
from gateway.analysis.diary import Diary
from gateway.analysis.move_in import move_in
from gateway.analysis.whole_days import whole_days
from gateway.config.settings import Config, DeviceKind
from gateway.model.appliances import UNKNOWN
from gateway.model.errors import InputError
from gateway.model.rooms import RoomType, plain_name
from gateway.model.time import local_date

MAX_K = 6
"""As in the paper."""
SEARCHED_DAYS = 730


@dataclass(frozen=True)
class HomeDays:
    name: str
    dates: list[date]
    counts: dict[str, Floats]
    """For each kind of room or appliance, the events by day and period."""


@dataclass(frozen=True)
class HomeComparison:
    days: int
    places: list[str]
    filled_in: list[list[str]]
    """For each home, the places in which it has no working sensor and is given the mean of the others."""
    homes: Clustering
    routines: list[Clustering]
    """Each home's own days, clustered."""


def home_days(name: str, diary: Diary) -> HomeDays:
    """The home's latest whole days since move-in."""
    last = local_date(diary.now, diary.config.zone)
    first = move_in(diary)
    if first is None:
        raise InputError(f"{name}: the recording has no week of daily use, so nobody seems to have moved in.")
    whole = whole_days(diary, diary.days(max(first, last - timedelta(days=SEARCHED_DAYS)), last)).last(CLUSTERED_DAYS)
    if len(whole) < MIN_DAYS:
        raise InputError(f"{name}: {len(whole)} whole days from move-in on {first}; comparing needs {MIN_DAYS}.")
    keys, table = day_counts(diary, whole)
    counts: dict[str, Floats] = {}
    for column, key in enumerate(keys):
        place = _common_name(diary.config, key)
        counts[place] = counts.get(place, 0) + table[:, column]
    return HomeDays(name, whole.dates, counts)


def compare_homes(homes: Sequence[HomeDays]) -> HomeComparison:
    """Each home is one point: its counts on as many of its latest days as the shortest recording has."""
    days = min(len(home.dates) for home in homes)
    having = Counter(place for home in homes for place in home.counts)
    shared = sorted(place for place, count in having.items() if 2 * count > len(homes))
    for home in homes:
        if not set(home.counts).intersection(shared):
            raise InputError(
                f"{home.name}: none of its rooms or appliances ({', '.join(home.counts)}) is in most of the homes; "
                "compare homes with like devices."
            )
    means = {
        place: np.mean([home.counts[place][-days:] for home in homes if place in home.counts], axis=0)
        for place in shared
    }
    points = np.array([[(means | home.counts)[place][-days:] for place in shared] for home in homes])
    return HomeComparison(
        days=days,
        places=shared,
        filled_in=[[place for place in shared if place not in home.counts] for home in homes],
        homes=cluster(points.reshape(len(homes), -1), MAX_K),
        routines=[cluster_days(np.stack(list(home.counts.values()), axis=1)[-days:]) for home in homes],
    )


def _common_name(config: Config, key: str) -> str:
    """A name that is the same in every home, whatever each calls its lounge."""
    device = config.devices[key]
    if device.kind is DeviceKind.PLUG:
        known = config.appliance(key)
        return plain_name(device.appliance or key) if known is UNKNOWN else known.name
    if device.kind is DeviceKind.CONTACT:
        return "exit_door" if device.exit else plain_name(key)
    room = config.room_type(key)
    return plain_name(device.room or key) if room is RoomType.OTHER else room.value
