"""Tells what the broker had queued from what is happening now, by a marker that the gateway sends to itself."""

import secrets
import time

from gateway.model.time import MINUTE

AS_GOOD_AS_LIVE_S = 2 * MINUTE
"""After so short a gap, the time of arrival is close enough for any routine."""
MARKER_WAIT_S = 10
"""A full queue drops the marker, and an ACL may forbid it."""
PATIENCE_S = 30
"""How long a deadline waits for a backlog that may hold a sign of life."""


class Backlog:
    def __init__(self) -> None:
        self.queued_since: float | None = None
        self._marker: bytes | None = None
        self._began = 0.0
        self._hold_until: float | None = time.monotonic() + PATIENCE_S

    @property
    def holds_the_watch(self) -> bool:
        return self._hold_until is not None and time.monotonic() < self._hold_until

    @property
    def overdue(self) -> bool:
        return self._marker is not None and time.monotonic() - self._began > MARKER_WAIT_S

    def begin(self, unseen_since: float, now: float) -> bytes:
        """Returns the marker to publish."""
        self.queued_since = unseen_since if now - unseen_since > AS_GOOD_AS_LIVE_S else None
        # A connection that comes and goes must not hold the watch for ever.
        self._hold_until = self._hold_until or time.monotonic() + PATIENCE_S
        self._marker, self._began = secrets.token_hex(8).encode(), time.monotonic()
        return self._marker

    def ends_with(self, payload: bytes) -> bool:
        return payload == self._marker

    def end(self) -> None:
        self.queued_since, self._marker, self._hold_until = None, None, None
