"""The faults that show in what a device last reported, and how long each must last before anyone is told."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from gateway.config.settings import Config, DeviceKind
from gateway.devices.listener import LONGEST_HEARTBEAT_S
from gateway.devices.uses import on_watts
from gateway.model.readings import DeviceState
from gateway.model.rooms import RoomType
from gateway.model.time import DAY, HOUR, MINUTE

OFFLINE_WAIT_S = 30 * MINUTE
BATTERY_LOW_PERCENT = 15
BATTERY_FRESH_PERCENT = 35
"""A tired battery's reading wanders with the temperature, so the all-clear needs clearly more."""
REGULAR_GAP_S = 2 * HOUR


class Fault(StrEnum):
    """In the order in which one explains the next."""

    BRIDGE_DOWN = "bridge_down"
    ALL_MUTE = "all_mute"
    UNLISTED = "unlisted"
    OFFLINE = "offline"
    FLOODING = "flooding"
    UNHEARD = "unheard"
    MUTE = "mute"
    NO_FIELD = "no_field"
    RELAY_OFF = "relay_off"
    FROZEN = "frozen"
    STUCK_OCCUPIED = "stuck_occupied"
    STUCK_OPEN = "stuck_open"
    STUCK_ON = "stuck_on"
    NEVER_USED = "never_used"
    SILENT = "silent"
    BATTERY = "battery"


class Symptom(NamedTuple):
    fault: Fault
    subject: str
    """A device's key, or a bridge's name."""
    wait_s: float = 0
    since: float | None = None
    """Where the state does not tell, it counts from when it was first noticed."""

    @property
    def key(self) -> str:
        return f"{self.fault}:{self.subject}"


def reports_regularly(kind: DeviceKind, state: DeviceState) -> bool:
    """A sensor may speak only when someone moves, so it must have been heard through a night."""
    if state.first_heard is None or state.last_heard is None:
        return False
    known_for = state.last_heard - state.first_heard
    return 0 < state.usual_gap <= REGULAR_GAP_S and known_for >= (2 * HOUR if kind is DeviceKind.PLUG else DAY)


def symptoms(config: Config, key: str, state: DeviceState, told: set[str]) -> Iterator[Symptom]:
    kind = config.devices[key].kind
    if state.unlisted:
        yield Symptom(Fault.UNLISTED, key, OFFLINE_WAIT_S)
    if state.online is False:
        yield Symptom(Fault.OFFLINE, key, OFFLINE_WAIT_S)
    if state.flooding:
        yield Symptom(Fault.FLOODING, key)
    if state.last_heard is None:
        yield Symptom(Fault.UNHEARD, key, 3 * HOUR if kind is DeviceKind.PLUG else LONGEST_HEARTBEAT_S)
    elif state.active is None:
        # Behind a Tasmota bridge a door says nothing of its contact until somebody opens it.
        yield Symptom(Fault.NO_FIELD, key, 3 * DAY if kind is DeviceKind.CONTACT else DAY, state.first_heard)
    if kind is DeviceKind.PLUG:
        yield from _plug_symptoms(config, key, state, told)
    elif state.active and kind is DeviceKind.MOTION:
        # A radar sensor rightly holds its level for as long as someone sits or sleeps.
        wait = 14 * HOUR if config.room_type(key) is RoomType.BEDROOM else 8 * HOUR
        yield Symptom(Fault.STUCK_OCCUPIED, key, wait, state.since)
    elif state.active and config.devices[key].exit:
        yield Symptom(Fault.STUCK_OPEN, key, DAY, state.since)
    limit = BATTERY_FRESH_PERCENT if Symptom(Fault.BATTERY, key).key in told else BATTERY_LOW_PERCENT
    if state.battery_low or (state.battery is not None and state.battery <= limit):
        yield Symptom(Fault.BATTERY, key, 2 * HOUR)


def _plug_symptoms(config: Config, key: str, state: DeviceState, told: set[str]) -> Iterator[Symptom]:
    appliance = config.appliance(key)
    if state.relay is False:
        # People switch a lamp or a television at the plug overnight, but not a kettle or a fridge.
        yield Symptom(Fault.RELAY_OFF, key, OFFLINE_WAIT_S if appliance.room is RoomType.KITCHEN else 2 * DAY)
    if not config.shows_routine(key):
        return
    # A plug that freezes after every use is one fault, until it has once reported the load gone.
    still_high = Symptom(Fault.FROZEN, key).key in told and (state.watts or 0) >= on_watts(config, key)
    if still_high or (state.frozen_watts is not None and state.relay is not False):
        yield Symptom(Fault.FROZEN, key, 2 * HOUR)
    if state.active:
        yield Symptom(Fault.STUCK_ON, key, 2 * DAY, state.since)
