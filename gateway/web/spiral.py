"""The "last clock": a 24-hour dial with midnight at the top, and one turn outwards for each day."""

from collections.abc import Iterator
from datetime import date
from math import cos, sin, tau
from typing import NamedTuple

from gateway.config.settings import Config
from gateway.model.time import DAY, MINUTE, dates
from gateway.store.reader import Reader
from gateway.web.activity import Gaps, seconds_by_device
from gateway.web.plot import runs

DAYS = 42
"""As many turns as a phone can show apart."""
INNER, OUTER = 380, 1560
TICK_S = 10 * MINUTE
TICKS = DAY // TICK_S
LONGEST_ARC_S = DAY // 8
"""A circular arc this short cannot be told from the spiral."""


class Spiral(NamedTuple):
    first: date
    last: date
    active: str
    unseen: str
    width: int
    busiest_s: int | None
    """The start of the hour with the most activity, for those who cannot see the picture."""


def spiral(config: Config, reader: Reader, devices: list[str], first: date, last: date, now: float) -> Spiral:
    days = dates(first, last)
    pitch = (OUTER - INNER) / max(len(days), DAYS // 3)
    gaps = Gaps(reader, first, last, config.zone, now)
    unseen: list[str] = []
    active, by_hour = [], [0] * 24
    for turn, day in enumerate(days):
        seconds = seconds_by_device(reader, day, config.zone)
        ticks = {second // TICK_S for key in devices for second in seconds.get(key, ())}
        for tick in ticks:
            by_hour[tick * 24 // TICKS] += 1
        radius = OUTER - (len(days) - turn) * pitch
        active.append("".join(part for a, b in runs(ticks) for part in _arcs(radius, pitch, a * TICK_S, b * TICK_S)))
        for start, end in gaps.on(day, devices if len(devices) == 1 else ()):
            unseen += _arcs(radius, pitch, start, end)
    busiest_s = by_hour.index(max(by_hour)) * DAY // 24 if any(by_hour) else None
    return Spiral(first, last, "".join(active), "".join(unseen), round(pitch * 0.8), busiest_s)


def _arcs(radius_at_midnight: float, pitch: float, start: int, end: int) -> Iterator[str]:
    def point(second: int) -> tuple[int, str]:
        radius, angle = radius_at_midnight + pitch * second / DAY, tau * second / DAY
        return round(radius), f"{radius * sin(angle):.0f} {-radius * cos(angle):.0f}"

    yield f"M{point(start)[1]}"
    for second in (*range(start + LONGEST_ARC_S, end, LONGEST_ARC_S), end):
        radius, place = point(second)
        yield f"A{radius} {radius} 0 0 1 {place}"
