"""The time, and whether it can be trusted. A Pi has no battery: it boots in the past, and jumps once it is online."""

import time

from msgspec import Struct

JUMP_S = 60


class Clock:
    def now(self) -> float:
        return time.time()

    def uptime(self) -> float:
        return time.monotonic()


class Jump(Struct, frozen=True):
    before: float
    after: float
    unreal_s: float
    """The part that must not count as waiting for a sign of life."""


class JumpDetector:
    def __init__(self, clock: Clock, last_alive: float | None) -> None:
        self._clock = clock
        now = clock.now()
        # A start before the last stop is a jump back that happened while the gateway was off.
        self._offset = max(now, last_alive or now) - clock.uptime()
        self._set_back_s = 0.0

    def check(self, now: float, armed_on_this_clock: bool) -> Jump | None:
        """A deadline from before the start was set by a right clock, and a jump forward is then time that passed."""
        offset = now - self._clock.uptime()
        step, self._offset = offset - self._offset, offset
        if abs(step) < JUMP_S:
            return None
        unreal_s = step if step < 0 or armed_on_this_clock else min(step, self._set_back_s)
        self._set_back_s = max(0.0, self._set_back_s - unreal_s)
        return Jump(now - step, now, unreal_s)
