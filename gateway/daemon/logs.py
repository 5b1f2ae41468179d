"""Keeps a fault that repeats from flooding the journal, and with it the SD card."""

import logging
import time

from gateway.model.time import HOUR

LINES_AN_HOUR = 10


class Throttle(logging.Filter):
    """Lets through a few lines an hour from each place in the code, and then says how many it left out."""

    def __init__(self) -> None:
        super().__init__()
        self._windows: dict[tuple[str, int], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place, now = (record.pathname, record.lineno), time.monotonic()
        began, count = self._windows.get(place, (now, 0))
        if now - began > HOUR:
            if count > LINES_AN_HOUR:
                record.msg = f"{record.msg} ({count - LINES_AN_HOUR} such lines were left out.)"
            began, count = now, 0
        self._windows[place] = began, count + 1
        return count < LINES_AN_HOUR


def log_for_years() -> None:
    logging.getLogger("gateway").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    for handler in logging.getLogger().handlers:
        handler.addFilter(Throttle())
