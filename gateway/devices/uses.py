"""A plug's wattages into uses of its appliance.

A use starts with one reading at or above the threshold, since a polled plug may give no second one. It ends when the
wattage has stayed below for the merge gap. Plugs also go on repeating a wattage after the load has gone, so the relay
going off, the current falling to zero and a long time without a new wattage end a use too, and the same wattage then
starts no other.
"""

from gateway.config.settings import Config
from gateway.devices.tracker import Tracker
from gateway.model.events import Event, EventKind
from gateway.model.readings import DeviceState, Reading
from gateway.model.time import HOUR, MINUTE, NEVER

KEEP_WARM_AFTER_S = 10 * MINUTE
KEEP_WARM_SHARE = 0.75
"""Of the last use's peak. In the tracebase recordings a coffee maker brews at 1,200 W and keeps warm at 680 W."""
NULL_ENDS_AFTER_S = 2 * HOUR
"""Plugs report a steady load at least hourly."""
BRIEF_USE_S = HOUR
DRIFT_SHARE = 0.03
MEASURABLE_WATTS = 50
"""Below this, a meter's current may round to zero."""


def on_watts(config: Config, key: str) -> float:
    return config.devices[key].on_watts or config.appliance(key).on_watts


class UseTracker(Tracker):
    def __init__(self, key: str, state: DeviceState, changed: set[str], config: Config) -> None:
        super().__init__(key, state, changed, EventKind.ON, EventKind.OFF)
        device, appliance = config.devices[key], config.appliance(key)
        self._on_watts = on_watts(config, key)
        self._merge_gap = config.merge_gap_s(key)
        self._keep_warm_gap = appliance.keep_warm_gap_s if device.merge_gap_s is None else 0
        self._longest = appliance.longest_use_s

    @property
    def due(self) -> float:
        return min(super().due, self._end_due()) if self.state.active else super().due

    def advance(self, now: float) -> list[Event]:
        super().advance(now)
        state = self.state
        if not state.active or now < (due := self._end_due()):
            return []
        if state.paused is not None:
            return self._end(state.paused, state.pause_undated)
        if state.null_since is not None:
            return self._end(state.null_since, False)
        state.frozen_watts = state.watts
        return self._end(due, False)

    def take(self, reading: Reading) -> list[Event]:
        state = self.state
        events = self.advance(reading.time)
        if reading.no_watts and state.active and state.null_since is None:
            state.null_since = reading.time
            self._touch()
        is_new = reading.watts is not None and reading.watts != state.watts
        timed_out_at = state.frozen_watts if state.paused is None and state.relay is not False else None
        if reading.watts is not None:
            state.watts = reading.watts
        self._follow_relay(reading, is_new)
        self._follow_current(reading, is_new)
        if is_new and state.relay is not False and state.watts != state.frozen_watts:
            self._freeze(None)
        if state.relay is False or state.frozen_watts is not None:
            return events + self._low(reading)
        if reading.watts is None:
            return events
        if reading.watts < self._on_watts:
            return events + self._low(reading)
        if self._keeps_warm(reading.time, reading.watts):
            return events
        # A lamp that has burnt at 40 W for a day and now reads 41 W was not switched on by anyone.
        drift = abs(reading.watts - timed_out_at) if timed_out_at else NEVER
        drifted = self._longest > BRIEF_USE_S and drift <= max(1, DRIFT_SHARE * reading.watts)
        return events + self._high(reading, is_new, counts=not (reading.stale or drifted))

    def _end_due(self) -> float:
        state = self.state
        if state.paused is not None:
            keeps_warm = state.paused - (state.since or state.paused) >= KEEP_WARM_AFTER_S
            return state.paused + max(self._merge_gap, self._keep_warm_gap * keeps_warm)
        if state.null_since is not None:
            return min(state.confirmed + self._longest, state.null_since + NULL_ENDS_AFTER_S)
        return state.confirmed + self._longest

    def _keeps_warm(self, time: float, watts: float) -> bool:
        """Whether this is a weak pulse soon after a use, or after another such pulse."""
        state = self.state
        if not self._keep_warm_gap:
            return False
        weak = watts < KEEP_WARM_SHARE * state.peak_watts
        pulse = not state.active and weak and 0 <= time - state.warm < self._keep_warm_gap
        if pulse and time // KEEP_WARM_AFTER_S != state.warm // KEEP_WARM_AFTER_S:
            self._touch()
        state.warm = time
        state.peak_watts = max(state.peak_watts, watts) if state.active or pulse else watts
        return pulse

    def _follow_relay(self, reading: Reading, is_new: bool) -> None:
        state, relay = self.state, reading.relay
        if relay is None and state.relay is False and is_new and (reading.watts or 0) >= self._on_watts:
            relay = True  # The message that said so was lost.
        if relay is None or relay is state.relay:
            return
        state.relay = relay
        self._touch()
        if not relay:
            self._freeze(state.watts)
        elif not reading.cached:
            self._freeze(None)

    def _follow_current(self, reading: Reading, is_new: bool) -> None:
        """Only a change counts: the current is cached too, and may lag behind the wattage or never be reported."""
        state = self.state
        if reading.drawing is None or reading.drawing is state.drawing:
            return
        known, state.drawing = state.drawing is not None, reading.drawing
        if (state.watts or 0) >= MEASURABLE_WATTS:
            self._touch()
            if known and not is_new and state.relay is not False:
                self._freeze(None if reading.drawing else state.watts)

    def _freeze(self, watts: float | None) -> None:
        frozen = watts if watts is not None and watts >= self._on_watts else None
        if frozen != self.state.frozen_watts:
            self.state.frozen_watts = frozen
            self._touch()

    def _low(self, reading: Reading) -> list[Event]:
        state = self.state
        if state.active is None and reading.watts is not None:
            return self._end(reading.time, reading.undated)
        if state.active and (state.paused is None or (reading.time < state.paused and not reading.undated)):
            state.paused, state.pause_undated = reading.time, reading.undated
            self._touch()
        return []

    def _high(self, reading: Reading, is_new: bool, counts: bool) -> list[Event]:
        state = self.state
        # Coarse steps, so that a wandering wattage is not a write to the card each time.
        confirms = is_new and abs(reading.time - state.confirmed) >= self._longest / 4
        events = []
        if state.active and state.paused is not None and reading.stale:
            events = self._end(state.paused, state.pause_undated)
        if not state.active:
            events += self._start(reading, counts)
        elif state.paused is None and state.null_since is None and not confirms:
            return events
        state.confirmed, state.paused, state.null_since = reading.time, None, None
        self._touch()
        return events
