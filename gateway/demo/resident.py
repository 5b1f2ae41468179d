"""An invented resident, who lives through seeded days in a flat with sensors. All habits here are made up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from gateway.model.events import Event, EventKind
from gateway.model.time import HOUR, MINUTE, dates, instant_at

ROOMS = ("bedroom", "bathroom", "kitchen", "lounge", "hall")
DEVICES: dict[str, dict[str, Any]] = {
    "kettle": {"kind": "plug", "source": "zigbee2mqtt", "name": "kitchen/kettle", "appliance": "kettle"},
    "toaster": {"kind": "plug", "source": "zigbee2mqtt", "name": "kitchen/toaster", "appliance": "toaster"},
    "tv": {"kind": "plug", "source": "tasmota", "name": "tv_plug", "appliance": "tv", "room": "lounge"},
    **{room: {"kind": "motion", "source": "zigbee2mqtt", "name": f"{room}/motion", "room": room} for room in ROOMS},
    "front_door": {"kind": "contact", "source": "zigbee2mqtt", "name": "hall/door", "room": "hall", "exit": True},
}
SENSOR_HOLD_S = 60
"""A motion sensor stays on for this long, and so reports no new motion."""

_CHANCE_OF_GOING_OUT = (0.1, 0.9, 0.1, 0.1, 0.9, 0.6, 0.1)  # Monday first: a day centre twice a week, and the market
_BUSY_S, _POTTERING_S, _SITTING_S, _DOZING_S = 50, 110, 330, 2400  # mean time between movements


@dataclass(frozen=True)
class Habits:
    shift_s: float = 0
    """The whole day runs this much later."""
    activity: float = 1
    """Scales movement and the use of appliances."""
    breakfast: bool = True
    night_visits: float = 1
    """The mean number of trips to the bathroom in the night before this day."""
    bathroom_visits: float = 5
    """The mean number by day, besides washing in the morning and the evening."""
    in_bed: bool = False
    """Ill: up only for the bathroom and a little to drink."""
    goes_out: bool | None = None
    """Default: by the day of the week, and by chance."""
    away: bool = False
    """Not at home at all. The resident leaves by the door the day before, and comes back by it the day after."""


def usual_habits(day: date) -> Habits:
    return Habits()


def live(
    first: date, last: date, zone: ZoneInfo, seed: int = 0, habits: Callable[[date], Habits] = usual_habits
) -> Iterator[Event]:
    """The events of these days, both included, in order. A day comes out the same in any range that holds it."""
    latest = float("-inf")
    for day in dates(first, last):
        if habits(day).away:
            continue
        before, after = (habits(date.fromordinal(day.toordinal() + offset)) for offset in (-1, 1))
        lived = _Day(day, zone, Random(f"{seed}/{day}"), habits(day), not_before=latest + 2 * SENSOR_HOLD_S)
        lived.live(returns=before.away, leaves=after.away)
        lived.events.sort(key=lambda event: event.time)
        latest = lived.events[-1].time
        yield from lived.events


class _Day:
    """From the small hours to bedtime. Plans go by the wall clock, and what follows from them by elapsed time."""

    def __init__(self, day: date, zone: ZoneInfo, random: Random, habits: Habits, not_before: float) -> None:
        self.events: list[Event] = []
        self._day, self._zone, self._random, self._habits = day, zone, random, habits
        self._now = not_before
        self._room = "bedroom"
        self._free_from: dict[str, float] = {}
        self._lateness = habits.shift_s + random.gauss(0, 12 * MINUTE)
        self._energy = habits.activity * random.lognormvariate(0, 0.1)
        self._bathroom_times = sorted(self._at(random.uniform(9, 21.5)) for _ in self._times(habits.bathroom_visits))

    def live(self, returns: bool, leaves: bool) -> None:
        chance = _CHANCE_OF_GOING_OUT[self._day.weekday()]
        goes_out = self._random.random() < chance if self._habits.goes_out is None else self._habits.goes_out
        if returns:
            self._come_home(self._at(16.5, 30))
        elif self._habits.in_bed and not leaves:
            self._night()
            self._stay_in_bed()
            return
        else:
            self._night()
            self._morning()
            if goes_out or leaves:
                self._pass_time(self._at(9.6, 15))
                self._use_door()
                if leaves:
                    return
                self._come_home(self._at(15.6, 30))
            else:
                self._day_at_home()
        self._evening()

    def _night(self) -> None:
        rising = self._at(7.1, 12)
        visits = [(self._random.uniform(0.7, 6.2), True) for _ in self._times(self._habits.night_visits)]
        turns = [(self._random.uniform(0.3, 6.5), False) for _ in self._times(3)]
        for hours_left, gets_up in sorted(visits + turns, reverse=True):
            self._now = max(self._now, rising - hours_left * HOUR)
            self._stay("bedroom", 0.3, _BUSY_S)
            if gets_up:
                self._stay("bathroom", 4, _BUSY_S)
                self._stay("bedroom", 1, _BUSY_S)
        self._now = max(self._now, rising)

    def _morning(self) -> None:
        self._stay("bedroom", 5, _BUSY_S)
        self._stay("bathroom", 14, _BUSY_S)
        if self._habits.breakfast:
            self._make_tea(0.97)
            self._use("toaster", 0.85, self._random.uniform(100, 170))
            self._stay("kitchen", 28, _BUSY_S)
        self._stay("bedroom", 12, _BUSY_S)

    def _day_at_home(self) -> None:
        self._pass_time(self._at(10.4, 18))
        self._make_tea(0.8)
        if self._random.random() < 0.35:
            self._use_door()
            self._come_home(self._now + self._random.uniform(20, 65) * MINUTE)
        self._pass_time(self._at(12.3, 15))
        self._stay("kitchen", 50, _BUSY_S)
        if self._random.random() < 0.6:
            self._stay(self._random.choice(("bedroom", "lounge")), 50, _DOZING_S)
        self._pass_time(self._at(15.7, 18))

    def _evening(self) -> None:
        self._make_tea(0.9)
        self._pass_time(self._at(18, 15))
        self._stay("kitchen", 42, _BUSY_S)
        self._pass_time(self._at(19.4, 14))
        self._stay("lounge", 1, _BUSY_S)
        switched_on = self._now
        self._pass_time(self._at(21.8, 20), restless=False)
        if self._random.random() < 0.95 * self._habits.activity and self._now > switched_on + MINUTE:
            self._record("tv", EventKind.ON, switched_on)
            self._record("tv", EventKind.OFF, self._now)
        self._stay("kitchen", 4, _BUSY_S)
        self._stay("bathroom", 12, _BUSY_S)
        self._stay("bedroom", 10, _POTTERING_S)

    def _stay_in_bed(self) -> None:
        for hour in (10.5, 17):
            self._rest("bedroom", self._at(hour, 40), _DOZING_S / 2)
            self._make_tea(0.4)
        self._rest("bedroom", self._at(22, 20), _DOZING_S / 2)

    def _pass_time(self, until: float, restless: bool = True) -> None:
        """Sit in the lounge, with a chore now and then."""
        while self._now < until:
            self._rest("lounge", min(until, self._now + self._random.uniform(15, 55) * MINUTE), _SITTING_S)
            if restless and until - self._now > 10 * MINUTE and self._random.random() < 0.8 * self._energy:
                self._stay(self._random.choice(("kitchen", "kitchen", "bedroom", "lounge", "hall")), 9, _BUSY_S)

    def _rest(self, room: str, until: float, pace_s: float) -> None:
        while self._bathroom_times and self._bathroom_times[0] < until:
            self._stay_until(room, self._bathroom_times.pop(0), pace_s)
            self._stay("bathroom", 4, _BUSY_S)
        self._stay_until(room, until, pace_s)

    def _make_tea(self, chance: float) -> None:
        self._stay("kitchen", 0.6, _BUSY_S)
        self._use("kettle", chance, self._random.uniform(110, 200))
        self._stay("kitchen", 6, _BUSY_S)

    def _use(self, appliance: str, chance: float, seconds: float) -> None:
        if self._random.random() < chance * self._habits.activity and self._now >= self._free_from.get(appliance, 0):
            self._record(appliance, EventKind.ON, self._now)
            self._record(appliance, EventKind.OFF, self._now + seconds)
            self._free_from[appliance] = self._now + seconds + 10 * MINUTE

    def _use_door(self, leaving: bool = True) -> None:
        if leaving:
            self._stay("hall", 3, _BUSY_S)
        self._record("front_door", EventKind.OPEN, self._now)
        self._now += self._random.uniform(6, 25)
        self._record("front_door", EventKind.CLOSE, self._now)

    def _come_home(self, time: float) -> None:
        self._now = max(time, self._now + 10 * MINUTE)
        self._bathroom_times = [visit for visit in self._bathroom_times if visit > self._now]
        self._room = "hall"
        self._use_door(leaving=False)
        self._stay("hall", 2, _BUSY_S)

    def _stay(self, room: str, minutes: float, pace_s: float) -> None:
        self._stay_until(room, self._now + minutes * MINUTE * self._random.lognormvariate(0, 0.25), pace_s)

    def _stay_until(self, room: str, until: float, pace_s: float) -> None:
        if room != self._room:
            self._move("hall")
            self._now += self._random.uniform(5, 14)
            self._room = room
        self._move(room)
        rate = max(self._energy, 0.01) / pace_s
        while (time := self._now + self._random.expovariate(rate)) < until:
            self._now = time
            self._move(room)
        self._now = max(self._now + 2, until)

    def _move(self, room: str) -> None:
        if self._now >= self._free_from.get(room, 0):
            self._record(room, EventKind.MOTION, self._now)
            self._free_from[room] = self._now + SENSOR_HOLD_S + 2

    def _record(self, device: str, kind: EventKind, time: float) -> None:
        self.events.append(Event(time // 1, device, kind))

    def _at(self, hour: float, spread_minutes: float = 0) -> float:
        second = hour * HOUR + self._lateness + self._random.gauss(0, spread_minutes * MINUTE)
        return instant_at(self._day, second, self._zone)

    def _times(self, mean: float) -> range:
        """A count that varies less than Poisson's, as bodily habits do."""
        return range(int(mean * self._random.uniform(0.5, 1.5) + self._random.random()))
