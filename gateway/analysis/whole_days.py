"""Which recent days were seen from end to end, and which devices worked on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gateway.analysis.day_features import Mask
from gateway.analysis.diary import Day, Diary
from gateway.config.settings import DeviceKind
from gateway.model.rooms import plain_name
from gateway.model.time import DAY, HOUR

PERIODS = 4
"""The paper's six-hour periods."""
LONG_SILENCE_S = 14 * HOUR
LONG_SILENCE_FACTOR = 1.6
"""An unmarked outage or absence outlasts any night, and by this factor the flat's usual longest silence of a day."""
IDLE_DAYS, IDLE_USES = 3, 12
"""A plug or a door counts as dead after so many days without an event, if it would have had so many in them."""


@dataclass(frozen=True)
class WholeDays:
    days: list[Day]
    counts: NDArray[np.float64]
    """Events by day, device and period."""
    working: Mask
    """By day and device."""

    def __len__(self) -> int:
        return len(self.days)

    @property
    def dates(self) -> list[date]:
        return [day.date for day in self.days]

    def take(self, rows: Sequence[int]) -> "WholeDays":
        rows = list(rows)
        return WholeDays([self.days[row] for row in rows], self.counts[rows], self.working[rows])

    def ending_with(self, day: Day) -> "WholeDays":
        """The same, with this day in place of the last."""
        counts = np.concatenate([self.counts[:-1], _counts(day).reshape(1, -1, PERIODS)])
        return WholeDays([*self.days[:-1], day], counts, self.working)

    def last(self, count: int) -> "WholeDays":
        return self.take(range(len(self))[-count:])


def whole_days(diary: Diary, days: Sequence[Day]) -> WholeDays:
    """The paper drops days with less than 24 hours of data. Silence stands in for its electricity meter."""
    watched = [day for day in days if day.watched]
    silences = [_longest_silence(day) for day in watched]
    usual = sorted(silences)[len(silences) // 2] if silences else 0
    limit = max(LONG_SILENCE_S, LONG_SILENCE_FACTOR * min(usual, DAY))
    whole = [day for day, silence in zip(watched, silences, strict=True) if silence <= limit]
    shape = (len(whole), len(diary.devices))
    counts = np.array([_counts(day) for day in whole]).reshape(*shape, PERIODS)
    seen = np.array([day.seen for day in whole], dtype=np.bool_).reshape(shape)
    return WholeDays(whole, counts, seen & ~_dead(counts.sum(axis=2), seen, _kinds(diary) == DeviceKind.MOTION))


def places(diary: Diary, used: Mask) -> dict[str, list[int]]:
    """The devices to count together, by the key of the first: each room's motion sensors, and each plug alone.

    Doors, which the paper did not have, count only in a flat without motion sensors.
    """
    kinds = _kinds(diary)
    if (used & (kinds == DeviceKind.MOTION)).any():
        used = used & (kinds != DeviceKind.CONTACT)
    groups: dict[tuple[str, str], list[int]] = {}
    for position in np.flatnonzero(used).tolist():
        key = diary.devices[position]
        device = diary.config.devices[key]
        name = plain_name(device.room or key) if device.kind is DeviceKind.MOTION else key
        groups.setdefault((device.kind, name), []).append(position)
    return {diary.devices[group[0]]: group for group in groups.values()}


def counts_by_place(whole: WholeDays, groups: Sequence[Sequence[int]]) -> NDArray[np.float64]:
    """By day, place and period. A device that did not work gets its mean, so that its fault makes no type of day."""
    working = whole.working[:, :, None]
    mean = (whole.counts * working).sum(axis=0) / np.maximum(working.sum(axis=0), 1)
    members = np.zeros((len(groups), whole.counts.shape[1]))
    for row, group in enumerate(groups):
        members[row, group] = 1
    return members @ np.where(working, whole.counts, mean)


def _dead(totals: NDArray[np.float64], seen: Mask, motion: Mask) -> Mask:
    """The runs of days on which a device was too silent to have worked.

    Motion sensors that fall silent together are not counted: that is what a day in bed looks like.
    """
    silent = totals == 0
    rows = np.arange(len(totals))[:, None]
    before = np.maximum.accumulate(np.where(silent, -1, rows), axis=0)
    after = np.minimum.accumulate(np.where(silent, len(totals), rows)[::-1], axis=0)[::-1]
    run = after - before - 1
    active_days = (~silent).sum(axis=0)
    idle = (run >= IDLE_DAYS) & (run * totals.sum(axis=0) >= IDLE_USES * active_days)
    began = before + 1
    in_daily_use = motion & (active_days >= 0.5 * seen.sum(axis=0)) & (active_days > 0)
    falling = (silent & seen & in_daily_use & (began == rows) & (rows > 0)).sum(axis=1)
    together = in_daily_use & (falling[np.minimum(began, len(totals) - 1)] > 1)
    dead: Mask = silent & np.where(motion, ~together, idle)
    return dead


@lru_cache(maxsize=4)
def _kinds(diary: Diary) -> NDArray[np.str_]:
    return np.array([diary.config.devices[key].kind.value for key in diary.devices], dtype=np.str_)


@lru_cache(maxsize=512)
def _longest_silence(day: Day) -> float:
    return float(max(day.silence_before_s, day.silence_after_s, np.diff(day.time).max(initial=0)))


@lru_cache(maxsize=512)
def _counts(day: Day) -> NDArray[np.float64]:
    cells = day.device * PERIODS + day.second * PERIODS // DAY
    return np.bincount(cells, minlength=len(day.seen) * PERIODS).astype(np.float64)
