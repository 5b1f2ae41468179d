"""One device's readings into events: a start is a change to active, never a repeat of it."""

from gateway.model.events import Event, EventKind
from gateway.model.readings import DeviceState, Reading
from gateway.model.time import MINUTE, NEVER

FLOOD_WINDOW_S = 10 * MINUTE
BUSY_STARTS = 200
"""In one window: a start every 3 s, which nobody keeps up."""
BUSY_WINDOWS = 3
MOST_STARTS = 12_000
"""In one window. Far above any real sensor, so that a backlog of weeks still gets through."""


class Tracker:
    """Follows a motion sensor or a door. It adds its key to `changed` when the state must be stored."""

    def __init__(
        self, key: str, state: DeviceState, changed: set[str], start: EventKind, end: EventKind | None = None
    ) -> None:
        self.key, self.state = key, state
        self._changed = changed
        self._start_kind, self._end_kind = start, end

    @property
    def due(self) -> float:
        return self.state.window + FLOOD_WINDOW_S if self.state.flooding else NEVER

    def take(self, reading: Reading) -> list[Event]:
        if reading.active is None or reading.active is self.state.active:
            return []
        if reading.active:
            return self._start(reading, counts=not reading.stale)
        return self._end(reading.time, reading.undated)

    def advance(self, now: float) -> list[Event]:
        if self.state.flooding:
            self._turn_window(now)
        return []

    def _touch(self) -> None:
        if not self.state.flooding:
            self._changed.add(self.key)

    def _start(self, reading: Reading, counts: bool) -> list[Event]:
        state = self.state
        counts = counts and self._within_budget(reading.time)
        state.active, state.since, state.counted = True, reading.time, counts
        self._touch()
        return [Event(reading.time, self.key, self._start_kind, reading.undated)] if counts else []

    def _end(self, time: float, undated: bool) -> list[Event]:
        state = self.state
        counted, state.active, state.counted = state.counted, False, False
        self._touch()
        if not counted or self._end_kind is None:
            return []
        return [Event(max(time, state.since or time), self.key, self._end_kind, undated)]

    def _within_budget(self, time: float) -> bool:
        state = self.state
        self._turn_window(time)
        state.window_starts += 1
        if state.window_starts > (BUSY_STARTS if state.busy_windows >= BUSY_WINDOWS - 1 else MOST_STARTS):
            self._touch()
            state.flooding = True
        return not state.flooding

    def _turn_window(self, time: float) -> None:
        state = self.state
        age = time - state.window
        if 0 <= age < FLOOD_WINDOW_S:
            return
        busy = state.window_starts > BUSY_STARTS and 0 <= age < 2 * FLOOD_WINDOW_S
        state.busy_windows = state.busy_windows + 1 if busy else 0
        state.window, state.window_starts = time, 0
        if state.flooding and not busy:
            state.flooding = False
            self._touch()
