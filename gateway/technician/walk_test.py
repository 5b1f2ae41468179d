"""What the technician learns by walking through the flat and trying each appliance."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from msgspec import Struct

from gateway.config.settings import Config, DeviceKind
from gateway.devices.uses import on_watts
from gateway.model.events import STARTS, Event
from gateway.model.readings import Reading

RESTING_S = 30
"""A low wattage that holds for less is a step on the way up or down, not standby."""
MARGIN = 1.2
LEAST_STEP_WATTS = 2


class Levels(NamedTuple):
    rest: float
    use: float

    @property
    def threshold(self) -> float:
        """As far in ratio from the one as from the other."""
        return round(sqrt(max(self.rest, 1) * self.use), 0 if self.use > 20 else 1)

    def fits(self, watts: float) -> bool:
        return self.rest * MARGIN < watts < self.use / MARGIN


class Outcome(Struct, tag_field="type", tag="summary"):
    device: str
    starts: int
    message: str
    suggested_on_watts: float | None = None


def levels_of(held_s: dict[float, float]) -> Levels | None:
    """From the seconds for which each wattage held. Use is whatever reaches a third of the peak."""
    peak = max(held_s, default=0)
    low = [watts for watts in held_s if watts < peak / 3]
    if not low or peak - min(low) < LEAST_STEP_WATTS:
        return None
    rest = max([min(low), *(watts for watts in low if held_s[watts] >= RESTING_S)])
    return Levels(max(rest, 0), min(held_s.keys() - low))


class WalkTest:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._starts = Counter[str]()
        self._heard: set[str] = set()
        self._understood: set[str] = set()
        self._held_s: dict[str, dict[float, float]] = defaultdict(lambda: defaultdict(float))
        self._last: dict[str, tuple[float, float]] = {}

    def note(self, reading: Reading, events: list[Event]) -> None:
        key = reading.device
        self._starts.update(event.device for event in events if event.kind in STARTS)
        if not reading.stale and reading.online is None and reading.listed is None:
            self._heard.add(key)
        if reading.watts is not None or reading.active is not None:
            self._understood.add(key)
        if reading.watts is not None:
            self._hold(key, reading.time)
            self._last[key] = (reading.time, round(reading.watts, 1))
            self._hold(key, reading.time)

    def outcomes(self, now: float) -> Iterator[Outcome]:
        for key, device in self._config.devices.items():
            self._hold(key, now)
            starts, levels = self._starts[key], levels_of(self._held_s[key])
            if key not in self._heard:
                yield Outcome(key, 0, "not heard. Set it off; if it stays silent, run 'adl-gateway doctor'.")
            elif key not in self._understood:
                yield Outcome(key, 0, "heard, but without the expected value. Set it off, or set 'field' or 'channel'.")
            elif levels:
                yield self._plug_outcome(key, levels)
            elif device.kind is DeviceKind.PLUG:
                peak = max(self._held_s[key], default=0)
                yield Outcome(key, starts, f"stayed near {peak:g} W. Let it rest, use it, and let it rest again.")
            else:
                yield Outcome(key, starts, f"works ({starts}×)." if starts else "heard, but it was not set off.")

    def _plug_outcome(self, key: str, levels: Levels) -> Outcome:
        present, seen = on_watts(self._config, key), f"rests at {levels.rest:g} W, in use from {levels.use:g} W"
        if levels.fits(present):
            return Outcome(key, self._starts[key], f"{seen}; the threshold of {present:g} W fits.")
        advice = f"the threshold of {present:g} W does not fit. Set 'on_watts: {levels.threshold:g}'."
        return Outcome(key, self._starts[key], f"{seen}; {advice}", levels.threshold)

    def _hold(self, key: str, until: float) -> None:
        if key in self._last:
            since, watts = self._last[key]
            self._held_s[key][watts] += until - since
            self._last[key] = (until, watts)


def described(reading: Reading, kind: DeviceKind) -> str:
    active, idle = ("open", "closed") if kind is DeviceKind.CONTACT else ("occupied", "clear")
    flags = (
        (reading.active, active, idle),
        (reading.relay, "relay on", "relay off"),
        (reading.online, "online", "offline"),
        (reading.listed, "", "not in Zigbee2MQTT's device list"),
        (reading.battery_low, "battery low", ""),
    )
    parts = [] if reading.watts is None else [f"{reading.watts:g} W"]
    parts += [yes if flag else no for flag, yes, no in flags if flag is not None]
    parts += [] if reading.battery is None else [f"battery {reading.battery:g}%"]
    text = ", ".join(filter(None, parts))
    if reading.listed:
        return ""
    return (text or "a message without the expected value") + (" (an old value)" if reading.stale else "")
