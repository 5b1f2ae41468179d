"""The daemon's one deciding thread. Other threads never touch the monitor; they hand work to this loop."""

import logging
import select
import socket
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
CALL_TIMEOUT_S = 20

log = logging.getLogger(__name__)


class Loop:
    def __init__(self) -> None:
        self._work: deque[Callable[[], object]] = deque()
        self._wake, self._waker = socket.socketpair()
        self._waker.setblocking(False)

    def post(self, work: Callable[[], object]) -> None:
        """Safe from any thread, and from a signal handler."""
        self._work.append(work)
        with suppress(BlockingIOError):
            self._waker.send(b"\0")

    def call(self, work: Callable[[], T], timeout_s: float | None = CALL_TIMEOUT_S) -> T:
        """From another thread. After a `TimeoutError` the work is not done, unless it had already begun."""
        future: Future[T] = Future()

        def fulfil() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)

        self.post(fulfil)
        try:
            return future.result(timeout_s)
        finally:
            future.cancel()

    def wait(self, readable: list[Any], writable: list[Any], timeout_s: float) -> None:
        """Sleep until a socket is ready or work is posted, and do that work."""
        if self._wake in select.select([self._wake, *readable], writable, [], timeout_s)[0]:
            self._wake.recv(4096)
        for _ in range(len(self._work)):
            try:
                self._work.popleft()()
            except Exception:
                log.exception("A task failed; the watch goes on.")
