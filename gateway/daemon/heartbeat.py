"""Tells a service outside the flat that the gateway works. Silence is the alarm, so any doubt means no beat."""

import logging
import threading
import time
from collections.abc import Callable

from gateway.config.settings import Heartbeat
from gateway.daemon.outbound import RequestError, request
from gateway.model.time import MINUTE

TIMEOUT_S = 20
RETRY_S = MINUTE

log = logging.getLogger(__name__)


class Heart:
    def __init__(self, settings: Heartbeat, works: Callable[[float], bool]) -> None:
        self._url, self._every_s, self._works = settings.url, settings.minutes * MINUTE, works
        self._due = 0.0
        self._thread: threading.Thread | None = None

    def tick(self, now: float) -> None:
        """Only the loop calls this, so a loop that is stuck sends nothing."""
        if time.monotonic() >= self._due and not (self._thread and self._thread.is_alive()) and self._works(now):
            self._due = time.monotonic() + self._every_s
            self._thread = threading.Thread(target=self._beat, daemon=True)
            self._thread.start()

    def _beat(self) -> None:
        try:
            with request(self._url, TIMEOUT_S):
                pass
        except RequestError as error:
            log.warning("The heartbeat failed: %s.", error)
            self._due = min(self._due, time.monotonic() + RETRY_S)
