"""One day as figures, half hour by half hour, as a given set of devices saw it."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gateway.analysis.diary import Day, Diary
from gateway.config.settings import DeviceKind
from gateway.model.days import Measures
from gateway.model.rooms import RoomType, plain_name
from gateway.model.time import DAY, HOUR, MINUTE

Mask = NDArray[np.bool_]

SLOT_S = 30 * MINUTE
SLOTS = DAY // SLOT_S
TICK_S = 5 * MINUTE
"""Activity is counted in ticks with any event, which hardly depends on how often a sensor may fire."""
NIGHT_END_S = 5 * HOUR
EARLIEST_RISING_S = 4 * HOUR
RISEN_TICKS = 4
"""Being up takes so many active ticks within an hour, or one less in the kitchen; a bathroom visit takes fewer."""
VISIT_GAP_S = 10 * MINUTE
SHORTEST_OUTING_S = 20 * MINUTE
AT_THE_DOOR_S = 5 * MINUTE
"""The hall sensor may fire this long after the door has shut, or before its contact is heard."""
UNACCOUNTED_S = 4 * HOUR
"""Motion sensors that are all silent for this long may be seeing an absence or an outage, but for a rest in bed."""


class Track(IntEnum):
    ACTIVE = 0
    """Active ticks, as are the next five."""
    UP = 1
    BEDROOM = 2
    BATHROOM = 3
    KITCHEN = 4
    EXITS = 5
    VISITS = 6
    ROOM_CHANGES = 7
    OUT = 8
    """The share of the slot between leaving and coming back."""
    UNACCOUNTED = 9
    """The share of the slot in which the resident may not have been there to be seen."""


@dataclass(frozen=True, eq=False)
class Sensors:
    """The roles of the devices in use. Each mask has a place for every device of the diary."""

    used: Mask
    motion: Mask
    bedroom: Mask
    bathroom: Mask
    kitchen: Mask
    exits: Mask
    room: NDArray[np.intp]

    @property
    def rooms(self) -> int:
        return len(set(self.room[self.motion].tolist()))

    @property
    def sees_beyond_bedroom(self) -> bool:
        return bool((self.used & ~self.bedroom & ~self.exits).any())

    @property
    def sees_outings(self) -> bool:
        return bool(self.exits.any() and self.motion.any())


def sensors_of(diary: Diary, in_use: Mask) -> Sensors:
    """The same object for the same devices, so that the profiles made with it are found again."""
    return _sensors_of(diary, tuple(in_use.tolist()))


@lru_cache(maxsize=64)
def _sensors_of(diary: Diary, in_use: tuple[bool, ...]) -> Sensors:
    config, keys = diary.config, diary.devices
    devices = [config.devices[key] for key in keys]
    # An appliance with a timer may start at night with nobody up.
    used = np.array(in_use) & [config.shows_life(key) for key in keys]
    motion = used & [device.kind is DeviceKind.MOTION for device in devices]
    exits = used & [device.exit for device in devices]
    types = np.array([config.room_type(key) for key in keys])
    rooms = [plain_name(device.room or key) for key, device in zip(keys, devices, strict=True)]
    return Sensors(
        used=used,
        motion=motion,
        bedroom=used & ~exits & (types == RoomType.BEDROOM),
        bathroom=used & ~exits & (types == RoomType.BATHROOM) & [d.kind is not DeviceKind.PLUG for d in devices],
        kitchen=used & ~exits & (types == RoomType.KITCHEN),
        exits=exits,
        room=np.unique(rooms, return_inverse=True)[1],
    )


@dataclass(frozen=True, eq=False)
class Profile:
    tracks: NDArray[np.float64]
    """A row for each `Track`, a column for each slot."""
    awake: Mask
    """The ticks in which the resident was seen to be up."""
    rising_s: float
    """NaN where the resident was never seen to be up."""
    bathroom_interval_s: float
    """The length of the stretch without a visit in which a moment of the day lay, on average."""


@lru_cache(maxsize=1024)
def profile_of(day: Day, sensors: Sensors) -> Profile:
    order = np.flatnonzero(sensors.used[day.device])
    order = order[day.second[order].argsort(kind="stable")]  # The repeated hour in autumn runs backwards.
    second, device = day.second[order], day.device[order]
    ticks = np.zeros((len(sensors.used), DAY // TICK_S))
    ticks[device, second // TICK_S] = 1
    up = sensors.used & ~sensors.bedroom
    groups = np.array([sensors.used, up, sensors.bedroom, sensors.bathroom, sensors.kitchen, sensors.exits])
    active = groups @ ticks > 0
    tracks = np.zeros((len(Track), SLOTS))
    tracks[: len(groups)] = active.reshape(len(groups), SLOTS, -1).sum(axis=2)

    bathroom = second[sensors.bathroom[device]]
    pauses = np.diff(np.concatenate([[0], bathroom, [DAY]]))
    begins = (pauses[:-1] > VISIT_GAP_S) | (np.arange(len(bathroom)) == 0)
    tracks[Track.VISITS] = np.bincount(bathroom[begins] // SLOT_S, minlength=SLOTS)

    moving = sensors.motion[device]
    changes = second[moving][1:][np.diff(sensors.room[device[moving]]) != 0]
    tracks[Track.ROOM_CHANGES] = np.bincount(changes // SLOT_S, minlength=SLOTS)
    if sensors.motion.any():
        tracks[Track.OUT], tracks[Track.UNACCOUNTED] = _absences(second, device, sensors)
    awake = active[Track.UP if sensors.sees_beyond_bedroom else Track.ACTIVE]
    return Profile(tracks, awake, _rising(awake, active, sensors), float(pauses @ pauses / DAY))


def measures_of(day: Day, sensors: Sensors) -> Measures:
    profile = profile_of(day, sensors)
    totals = profile.tracks.sum(axis=1).tolist()
    night = float(profile.tracks[Track.ACTIVE, : NIGHT_END_S // SLOT_S].sum())
    sees_both = (sensors.bedroom & sensors.motion).any() and (~sensors.bedroom & sensors.motion).any()
    return Measures(
        rising_s=None if np.isnan(profile.rising_s) else profile.rising_s,
        night_movement_s=night * TICK_S if sensors.used.any() else None,
        bathroom_visits=totals[Track.VISITS] if sensors.bathroom.any() else None,
        kitchen_use_s=totals[Track.KITCHEN] * TICK_S if sensors.kitchen.any() else None,
        out_of_bedroom_s=totals[Track.UP] * TICK_S if sees_both else None,
        out_of_flat_s=round(totals[Track.OUT] * SLOT_S) if sensors.sees_outings else None,
        restlessness=totals[Track.ROOM_CHANGES] if sensors.rooms > 1 else None,
    )


def _rising(awake: Mask, active: Mask, sensors: Sensors) -> float:
    """The first activity that lasts or leads out of the door; failing that, or with plugs alone, the first at all."""
    ticks = np.flatnonzero(awake)
    ticks = ticks[ticks >= EARLIEST_RISING_S // TICK_S]
    if not len(ticks):
        return float("nan")
    if sensors.motion.any():
        ahead = np.searchsorted(ticks, ticks + HOUR // TICK_S)
        weights = 1 + active[Track.KITCHEN, ticks] / 2 + RISEN_TICKS * active[Track.EXITS, ticks]
        running = np.concatenate([[0], np.cumsum(weights)])
        ticks = ticks[(running[ahead] - running[:-1] >= RISEN_TICKS).argmax() :]
    return float(ticks[0] * TICK_S)


def _absences(second: NDArray[np.int64], device: NDArray[np.int64], sensors: Sensors) -> NDArray[np.float64]:
    """The tracks OUT and UNACCOUNTED."""
    edges, exits = np.concatenate([[0], second, [DAY]]), second[sensors.exits[device]]
    gaps = np.flatnonzero(np.diff(edges) > SHORTEST_OUTING_S)
    start, end = edges[gaps], edges[gaps + 1]
    left = np.searchsorted(exits, start, "right") > np.searchsorted(exits, start - AT_THE_DOOR_S)
    came_back = np.searchsorted(exits, end + AT_THE_DOOR_S, "right") > np.searchsorted(exits, end)
    slots = np.arange(SLOTS) * SLOT_S
    shares = np.maximum(np.minimum(end[:, None], slots + SLOT_S) - np.maximum(start[:, None], slots), 0) / SLOT_S
    in_bedroom = np.concatenate([[True], sensors.bedroom[device], [True]])
    resting = in_bedroom[gaps] | in_bedroom[gaps + 1] if sensors.exits.any() else in_bedroom[gaps]
    kinds = np.array(
        [left & came_back, left | came_back | ((end - start > UNACCOUNTED_S) & ~resting)], dtype=np.float64
    )
    tracks: NDArray[np.float64] = kinds @ shares
    return tracks
