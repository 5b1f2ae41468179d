"""The simulated flat's events, as its devices would publish them."""

import heapq
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from gateway.demo.resident import DEVICES, SENSOR_HOLD_S
from gateway.model.events import Event, EventKind, Message

_WATTS = {"kettle": (0, 2140), "toaster": (0, 860), "tv": (1, 74)}  # at rest, in use


def messages_for(events: Iterable[Event]) -> Iterator[Message]:
    """In order. Each device first reports that it is at rest, and a motion sensor clears after its hold time."""
    clearings: list[tuple[float, str]] = []
    for count, event in enumerate(events):
        if count == 0:
            yield from (report(key, event.time - 1, active=False) for key in DEVICES)
        while clearings and clearings[0][0] <= event.time:
            time, key = heapq.heappop(clearings)
            yield report(key, time, active=False)
        yield report(event.device, event.time, active=event.kind not in (EventKind.OFF, EventKind.CLOSE))
        if event.kind is EventKind.MOTION:
            heapq.heappush(clearings, (event.time + SENSOR_HOLD_S, event.device))
    yield from (report(key, time, active=False) for time, key in sorted(clearings))


def report(key: str, time: float, active: bool) -> Message:
    """One message with the whole state of a device."""
    device = DEVICES[key]
    stamp = datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
    state: dict[str, object]
    if device["source"] == "tasmota":
        state = {"Time": stamp, "ENERGY": {"Power": _WATTS[key][active], "Voltage": 231}}
        return Message(time, f"tele/{device['name']}/SENSOR", json.dumps(state).encode())
    if device["kind"] == "plug":
        state = {"state": "ON", "power": _WATTS[key][active], "voltage": 231}
    elif device["kind"] == "motion":
        state = {"occupancy": active, "battery": 87}
    else:
        state = {"contact": not active, "battery": 91}
    state |= {"linkquality": 120, "last_seen": stamp}
    return Message(time, f"zigbee2mqtt/{device['name']}", json.dumps(state).encode())
