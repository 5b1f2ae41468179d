"""Holds a deadline after every sign of life, and says so when it has passed."""

from msgspec import Struct

from gateway.config.settings import Config
from gateway.model.events import STARTS, Event
from gateway.model.findings import AlertKind, Finding, Severity, phrase
from gateway.model.time import HOUR, NEVER
from gateway.model.waits import Waits


class SilenceState(Struct):
    last_life: Event | None = None
    deadline: float | None = None
    armed: float = 0.0
    """When the deadline was set: at the last sign of life, or when the watch began."""


class SilenceWatch:
    def __init__(self, config: Config, state: SilenceState) -> None:
        self.waits: Waits | None = None
        self.due = -NEVER
        self._config, self._state = config, state
        self._living = {key for key in config.devices if config.shows_life(key)}

    def observe(self, event: Event) -> None:
        state = self._state
        if event.kind in STARTS and event.device in self._living and event.time >= state.armed:
            state.last_life = event
            self.resume(event.time)

    def check(self, now: float) -> list[Finding]:
        state = self._state
        if state.deadline is None:
            self.resume(now)
        assert state.deadline is not None
        self.due = state.deadline if now < state.deadline else NEVER
        if now < state.deadline:
            return []
        since = state.last_life.time if state.last_life else state.armed
        text = [phrase("silence.not_moving", since=since)]
        key = f"silence:{state.armed:.0f}"
        return [Finding(kind=AlertKind.SILENCE, key=key, text=text, severity=Severity.URGENT, since=since)]

    def resume(self, now: float) -> None:
        state = self._state
        overdue = state.deadline is not None and state.deadline <= now
        state.armed, state.deadline = now, now + min(12, self._config.watch.max_wait_hours) * HOUR
        self.due = now if overdue else min(self.due, state.deadline)
