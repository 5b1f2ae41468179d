"""Recorded homes put through the nightly review of days, as lived or with changes made to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from random import Random

from gateway.analysis.day_review import review_day
from gateway.analysis.diary import Diary
from gateway.config.loading import load_config
from gateway.config.settings import Config, DeviceKind
from gateway.model.days import DayMemory, DayRecord
from gateway.model.events import STARTS, Event, EventKind
from gateway.model.findings import Finding
from gateway.model.history import RecordedHistory
from gateway.model.rooms import RoomType
from gateway.model.time import DAY, HOUR, MINUTE, dates, instant_at, local_date
from gateway.recordings.events import read_events

WARM_UP_DAYS = 21


@dataclass(frozen=True)
class Home:
    folder: Path
    config: Config
    events: list[Event]

    @property
    def days(self) -> list[date]:
        return dates(*(local_date(self.events[end].time, self.config.zone) for end in (0, -1)))

    def devices(self, *rooms: RoomType) -> list[str]:
        """The motion sensors in rooms of these types."""
        motion = (key for key, device in self.config.devices.items() if device.kind is DeviceKind.MOTION)
        return [key for key in motion if self.config.room_type(key) in rooms]

    def only(self, keys: list[str]) -> "Home":
        return replace(self, events=[event for event in self.events if event.device in keys])

    def changed(self, days: list[date], change: "Change") -> "Home":
        by_day: dict[date, list[Event]] = {}
        for event in self.events:
            by_day.setdefault(local_date(event.time, self.config.zone), []).append(event)
        for day in days:
            midnight = instant_at(day, 0, self.config.zone)
            by_day[day] = change(self, by_day.get(day, []), midnight, Random(f"{self.folder.name}/{day}"))
        events = [event for events in by_day.values() for event in events]
        return replace(self, events=sorted(events, key=lambda event: event.time))

    def nights(self) -> Iterator[tuple[DayRecord, list[Finding]]]:
        diary, memory = Diary(self.config, RecordedHistory(self.events)), DayMemory()
        for day in self.days:
            diary.advance(instant_at(day, DAY + 4 * HOUR, self.config.zone))
            yield review_day(diary, day, memory, thorough=False)

    def told(self) -> dict[date, bool]:
        """For each whole day after the warm-up, whether it raised an alert."""
        return {record.day: bool(found) for record, found in list(self.nights())[WARM_UP_DAYS:] if record.seen}


def load_homes(folder: Path) -> list[Home]:
    homes = []
    for path in sorted(folder.glob("*/home.yaml")):
        config = load_config(path)
        events = read_events(next(path.parent.glob("events.csv*")), config)
        homes.append(Home(path.parent, config, [event for event in events if event.kind in STARTS]))
    return homes


Change = Callable[[Home, list[Event], float, Random], list[Event]]
"""Takes a day's events and its midnight, and gives the events that it has instead."""


def _moves(times_and_devices: list[tuple[float, str]]) -> list[Event]:
    return [Event(time, device, EventKind.MOTION) for time, device in times_and_devices]


def wandering(first_hour: float, last_hour: float, hours: float) -> Change:
    """From room to room every three minutes on average, beginning at some time between the two hours."""

    def change(home: Home, events: list[Event], midnight: float, random: Random) -> list[Event]:
        start, rooms = midnight + random.uniform(first_hour, last_hour) * HOUR, home.devices(*RoomType)
        times = [start + random.uniform(0, hours * HOUR) for _ in range(round(20 * hours))]
        return events + _moves([(time, random.choice(rooms)) for time in times])

    return change


def more_visits(count: int, first_hour: float, last_hour: float) -> Change:
    """At random times, each by way of the hall."""

    def change(home: Home, events: list[Event], midnight: float, random: Random) -> list[Event]:
        bathroom, hall = home.devices(RoomType.BATHROOM)[:1], home.devices(RoomType.HALL)[:1]
        starts = [midnight + random.uniform(first_hour, last_hour) * HOUR for _ in range(count)]
        way = hall + bathroom + bathroom + hall
        return events + _moves([(start + step * MINUTE, key) for start in starts for step, key in enumerate(way)])

    return change


def in_bed(until_hour: float, trips: int) -> Change:
    """Turning over three times an hour, with some ten-minute trips, until an hour of the day."""

    def change(home: Home, events: list[Event], midnight: float, random: Random) -> list[Event]:
        start, end = midnight + 4 * HOUR, midnight + until_hour * HOUR
        kept = [event for event in events if not start <= event.time < end]
        turns = [random.uniform(start, end) for _ in range(round(3 * (until_hour - 4)))]
        rooms = home.devices(RoomType.HALL, RoomType.BATHROOM, RoomType.KITCHEN)
        ups = [random.uniform(start, end - HOUR) for _ in range(trips)]
        moves = [(up + random.uniform(0, 10 * MINUTE), key) for up in ups for key in rooms]
        return kept + _moves(moves + [(time, key) for time in turns for key in home.devices(RoomType.BEDROOM)[:1]])

    return change


def in_armchair(home: Home, events: list[Event], midnight: float, random: Random) -> list[Event]:
    """From 09:00 to 21:00 nobody goes out, and three hours in four see only a stir in the living room."""
    start, end = midnight + 9 * HOUR, midnight + 21 * HOUR
    up, motion = random.sample(range(12), 3), home.devices(*RoomType)
    kept = [e for e in events if not start <= e.time < end or (e.device in motion and (e.time - start) // HOUR in up)]
    stirs = [random.uniform(start, end) for _ in range(24)]
    return kept + _moves([(time, key) for time in stirs for key in home.devices(RoomType.LIVING)[:1]])


def device_dies(home: Home, events: list[Event], midnight: float, random: Random) -> list[Event]:
    """One motion sensor is dead from some hour to the end of the day."""
    key, start = random.choice(home.devices(*RoomType)), midnight + random.uniform(0, 18) * HOUR
    return [event for event in events if event.device != key or event.time < start]
