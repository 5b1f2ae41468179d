"""What is known at a sign of life that bears on how soon the next will come.

The watch and the nightly learning both take their cues from here, so they cannot disagree.
"""

from bisect import bisect
from enum import IntEnum
from math import exp

from msgspec import Struct

from gateway.config.settings import Config
from gateway.model.time import HOUR, MINUTE
from gateway.model.waits import SLOTS, STEP_S


class Place(IntEnum):
    BATHROOM = 0
    BEDROOM = 1
    KITCHEN = 2
    LIVING = 3
    HALL = 4
    OTHER = 5
    EXIT = 6
    JUST_AFTER_EXIT = 7
    """Anywhere, so soon after an exit door that a sensor may be reporting someone who has left."""


JUST_AFTER_S = MINUTE
_BUSY_MEMORY_S, _ACTIVE_MEMORY_S = 15 * MINUTE, 90 * MINUTE
# Each cue is cut so that all of its classes are common in the recorded homes.
_PARTS_OF_DAY = (6 * HOUR, 10 * HOUR, 18 * HOUR)
_PAUSES_S = (3, 10, 30, 90, 300, 1200)
_BUSY = (1.2, 2, 3, 5, 8, 12)
_ACTIVE = (2, 4, 8, 16, 32, 50)
_STAYS_S = (1, 200, 600, 1800)
_SINCE_EXIT_S = (10, 30, 120, 300, 900, 3600)

CUES = {
    "place": len(Place),
    "slot": SLOTS,
    "device": 0,
    "any": 1,
    "part_of_day": len(_PARTS_OF_DAY) + 1,
    "came_from": len(Place),
    "pause": len(_PAUSES_S) + 1,
    "busy": len(_BUSY) + 1,
    "active": len(_ACTIVE) + 1,
    "stay": len(_STAYS_S) + 1,
    "since_exit": len(_SINCE_EXIT_S) + 1,
}
"""In the order of `Trail.follow`, with the number of values of each. That of `device` is the home's."""
Cues = tuple[int, ...]


def places_of(config: Config) -> dict[str, Place]:
    """The place of each device that shows life."""
    return {
        key: Place.EXIT if device.exit else Place[config.room_type(key).name]
        for key, device in config.devices.items()
        if config.shows_life(key)
    }


class Trail(Struct, array_like=True):
    """The last hours of activity, in a few numbers."""

    time: float = 0
    place: Place = Place.OTHER
    came_from: Place = Place.OTHER
    entered: float = 0
    last_exit: float = 0
    busy: float = 0
    """Signs of life, each fading within a quarter of an hour."""
    active: float = 0
    """The same, fading within an hour and a half."""

    def follow(self, time: float, second_of_day: int, device: int, place: Place) -> Cues:
        pause, since_exit = abs(time - self.time), abs(time - self.last_exit)
        self.time = time
        self.busy = 1 + self.busy * exp(-pause / _BUSY_MEMORY_S)
        self.active = 1 + self.active * exp(-pause / _ACTIVE_MEMORY_S)
        if place is not self.place:
            self.came_from, self.place, self.entered = self.place, place, time
        if place is Place.EXIT:
            self.last_exit = time
        elif since_exit < JUST_AFTER_S:
            place = Place.JUST_AFTER_EXIT
        return (
            place,
            second_of_day // STEP_S,
            device,
            0,
            bisect(_PARTS_OF_DAY, second_of_day),
            self.came_from,
            bisect(_PAUSES_S, pause),
            bisect(_BUSY, self.busy),
            bisect(_ACTIVE, self.active),
            bisect(_STAYS_S, time - self.entered),
            bisect(_SINCE_EXIT_S, since_exit),
        )
