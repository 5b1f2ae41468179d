"""Which devices have gone silent while the others show a lived-in flat. It needs nothing but starts of activity."""

from collections.abc import Collection
from datetime import timedelta
from math import ceil, log

from msgspec import Struct

from gateway.config.settings import Config
from gateway.model.time import instant_at, local_date

CHANCE = 0.0005
"""A run of unused days is told when it is this unlikely: by chance, about once in five years for each device."""
MEMORY = 0.98
"""Each day's weight against the next, so that about seven weeks count."""
FEWEST_DAYS = 2
NEVER_USED_DAYS = 14
_LEARNING_DAYS = 4


class Usage(Struct, omit_defaults=True):
    days: float = 0
    unused_days: float = 0
    run: int = 0
    """Lived-in days since it was last used."""
    longest_run: float = 0
    last_used: float | None = None
    """Its first start on the last day that had one."""

    @property
    def is_daily(self) -> bool:
        return self.days > 0 and self.unused_days < self.days / 4 and not self.is_silent

    @property
    def patience(self) -> int:
        """Real habits come in spells, so a run must also be well beyond the longest one seen."""
        if self.days < _LEARNING_DAYS:
            return NEVER_USED_DAYS
        unused = (self.unused_days + 0.5) / (self.days + 1)
        return max(FEWEST_DAYS, ceil(log(CHANCE) / log(unused)), ceil(2 * self.longest_run))

    @property
    def is_silent(self) -> bool:
        return self.run >= self.patience


class UsageState(Struct, omit_defaults=True):
    day_start: float = 0
    day_end: float = 0
    devices: dict[str, Usage] = {}


class UsageBook:
    """Its state changes at each device's first start of a day, and at midnight."""

    def __init__(self, config: Config, state: UsageState) -> None:
        self._zone, self._state = config.zone, state
        self.devices = state.devices = {key: state.devices.get(key) or Usage() for key in config.devices}
        self._witnesses = [key for key in config.devices if config.shows_life(key)]

    @property
    def day_end(self) -> float:
        return self._state.day_end

    def note_start(self, key: str, time: float) -> bool:
        """Return whether this ends a run of unused days."""
        usage = self.devices[key]
        if self._used_today(usage):
            return False
        run = min(usage.run, usage.patience) if usage.last_used is not None else 0
        weight = MEMORY ** (run + 1)
        usage.days = usage.days * weight + run + 1
        usage.unused_days = usage.unused_days * weight + run
        usage.longest_run = max(usage.longest_run * MEMORY, run)
        ended, usage.run, usage.last_used = usage.run > 0, 0, max(time, self._state.day_start)
        return ended

    def turn_day(self, now: float, unseen: Collection[str]) -> None:
        state = self._state
        if state.day_start <= now < state.day_end:
            return
        used = {key for key, usage in self.devices.items() if self._used_today(usage)}
        if now >= state.day_end:
            daily = {key for key in self._witnesses if self.devices[key].is_daily}
            for key in self.devices.keys() - used - set(unseen):
                others = daily - {key}
                # Someone who waters the plants, or an hour of recording, does not make a lived-in day.
                if others and 2 * len(others & used) >= len(others):
                    self.devices[key].run += 1
        today = local_date(now, self._zone)
        state.day_start = instant_at(today, 0, self._zone)
        state.day_end = instant_at(today + timedelta(days=1), 0, self._zone)

    def forget_runs(self, keep: Collection[str]) -> None:
        for key in self.devices.keys() - set(keep):
            self.devices[key].run = 0

    def _used_today(self, usage: Usage) -> bool:
        return usage.last_used is not None and self._state.day_start <= usage.last_used < self._state.day_end
