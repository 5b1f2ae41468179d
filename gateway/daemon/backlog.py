"""Tells what the broker had queued from what is happening now, by a marker that the gateway sends to itself."""

import secrets
import time

from gateway.model.time import MINUTE

AS_GOOD_AS_LIVE_S = 2 * MINUTE
"""After so short a gap, the time of arrival is close enough for any routine."""
MARKER_WAIT_S, LONGEST_S = 10, 5 * MINUTE
"""A full queue drops the marker, and an ACL may forbid it: a backlog also ends when its messages stop."""
PATIENCE_S = 30
"""How long a deadline waits for the broker, whose backlog may hold a sign of life."""


class Backlog:
    def __init__(self) -> None:
        self.queued_since: float | None = None
        self._marker: bytes | None = None
        self._began = self._last_message = 0.0
        self._awaited_since: float | None = time.monotonic()

    @property
    def holds_the_watch(self) -> bool:
        """Counted from the first try, so that a connection that comes and goes cannot hold it for ever."""
        if self._awaited_since is None:
            return False
        now = time.monotonic()
        draining = now - self._last_message < MARKER_WAIT_S
        return now - self._awaited_since < (LONGEST_S if draining else PATIENCE_S)

    @property
    def lasts(self) -> bool:
        return self._marker is not None

    @property
    def overdue(self) -> bool:
        now = time.monotonic()
        return self._marker is not None and (now - self._last_message > MARKER_WAIT_S or now - self._began > LONGEST_S)

    def begin(self, unseen_since: float, gap_s: float) -> bytes:
        """Returns the marker to publish."""
        self.queued_since = unseen_since if gap_s > AS_GOOD_AS_LIVE_S else None
        self._began = self._last_message = time.monotonic()
        self._awaited_since = self._awaited_since or self._began
        self._marker = secrets.token_hex(8).encode()
        return self._marker

    def note_message(self) -> None:
        if self._marker:
            self._last_message = time.monotonic()

    def ends_with(self, payload: bytes) -> bool:
        return payload == self._marker

    def end(self) -> None:
        self.queued_since, self._marker, self._awaited_since = None, None, None
