"""The history, one local day at a time, so that no page holds more than a day's events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gateway.config.settings import Config, DeviceKind
from gateway.model.periods import MODES, Period, PeriodKind
from gateway.model.time import DAY, HOUR, dates, instant_at, local_date, second_of_day
from gateway.store.reader import Reader
from gateway.web.rendering import Words

_BLANK = (PeriodKind.UNSEEN, PeriodKind.PAUSED)


class Place(NamedTuple):
    """A room with all its motion sensors, an appliance, or a door."""

    label: str
    devices: list[str]
    is_room: bool

    def among(self, seconds: dict[str, list[int]]) -> list[int]:
        return [second for key in self.devices for second in seconds.get(key, ())]


def places(config: Config, words: Words) -> list[Place]:
    rooms: dict[str, Place] = {}
    others = []
    for key, device in config.devices.items():
        if not config.shows_routine(key):
            continue
        if device.kind is DeviceKind.MOTION:
            label = words.capital(words.room(device.room or key))
            rooms.setdefault(label, Place(label, [], True)).devices.append(key)
        else:
            others.append(Place(words.name(key), [key], False))
    return [*rooms.values(), *others]


def first_day(reader: Reader, zone: ZoneInfo) -> date | None:
    first = reader.first_start_from(0)
    return None if first is None else local_date(first, zone)


def bounds(first: date, last: date, zone: ZoneInfo) -> tuple[float, float]:
    return instant_at(first, 0, zone), instant_at(last, DAY, zone)


def set_aside(reader: Reader, first: date, last: date, zone: ZoneInfo) -> dict[date, PeriodKind]:
    """The days of absences, visits and pauses. A day's own record cannot know of those that were set afterwards."""
    return {
        day: mode.kind
        for mode in reader.periods(*bounds(first, last, zone), MODES)
        for day in dates(local_date(mode.start, zone), local_date(mode.end, zone))
        if mode.overlap(*bounds(day, day, zone)) > HOUR
    }


def seconds_by_device(reader: Reader, day: date, zone: ZoneInfo) -> dict[str, list[int]]:
    """The wall-clock second of each start of activity."""
    start, end = bounds(day, day, zone)
    clock_changed = end - start != DAY
    seconds = defaultdict(list)
    for time, device in reader.starts(start, end):
        seconds[device].append(second_of_day(time, zone) if clock_changed else int(time - start))
    return seconds


class Gaps:
    """The time in which nothing could be recorded."""

    def __init__(self, reader: Reader, first: date, last: date, zone: ZoneInfo, now: float) -> None:
        before_history = Period(PeriodKind.UNSEEN, 0, reader.first_start_from(0) or 0)
        self._periods = [before_history, *reader.periods(*bounds(first, last, zone), _BLANK)]
        self._zone, self._now = zone, now

    def on(self, day: date, devices: Sequence[str] = ()) -> Iterator[tuple[int, int]]:
        """In wall-clock seconds: for the whole home, or for any of `devices`."""
        start, end = bounds(day, day, self._zone)
        for period in self._periods:
            if (not period.device or period.device in devices) and period.overlap(start, min(end, self._now)):
                until = min(period.end, self._now)
                first = second_of_day(max(period.start, start), self._zone)
                yield first, DAY if until >= end else max(first, second_of_day(until, self._zone))
