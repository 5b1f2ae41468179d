"""The periods that are in force or still to come: modes that a caregiver set, and time in which nothing is seen."""

from collections import deque
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from gateway.model.changes import Changes
from gateway.model.periods import MODES, Period, PeriodKind
from gateway.model.time import HOUR, NEVER, Hours, second_of_day

STEADY_HALF_HOURS, STEADY_WITHIN_S = 5, 16 * HOUR
"""Watering the plants touches two half hours, and feeding a cat morning and evening four."""
LEFT_AFTER_QUIET_S, LEFT_AT_LATEST_S = 3 * HOUR, 24 * HOUR
LEAVING_HOURS = Hours(6 * HOUR, 19 * HOUR)
"""An absence is often set before the resident leaves, and neither packing nor waking up at home is a return."""


class Calendar:
    def __init__(self, periods: Iterable[Period], changes: Changes) -> None:
        periods = list(periods)
        self.modes = [period for period in periods if period.kind in MODES]
        self._unseen = {p.device: p for p in periods if p.kind is PeriodKind.UNSEEN and p.end == NEVER}
        self._past_pauses: deque[Period] = deque(maxlen=4)
        self._changes = changes

    def in_force(self, now: float, *kinds: PeriodKind) -> Period | None:
        return next((p for kind in kinds for p in self.modes if p.kind is kind and p.start <= now < p.end), None)

    def next_change(self, now: float) -> float:
        return min((period.start if period.start > now else period.end for period in self.modes), default=NEVER)

    def set_mode(self, mode: Period, now: float) -> None:
        """A mode takes the place of one of its kind that it overlaps, so that an end can be corrected either way."""
        for other in [p for p in self.modes if p.kind is mode.kind and p.overlap(mode.start, mode.end)]:
            self.end_mode(other, mode.start, now)
        if mode.end > now:
            self.modes.append(mode)
        self._changes.periods.append(mode)

    def end_mode(self, mode: Period, end: float, now: float) -> None:
        shortened = replace(mode, end=max(mode.start, end))
        self.modes.remove(mode)
        if shortened.end > max(now, mode.start):
            self.modes.append(shortened)
        self._changes.periods.append(shortened)

    def was_paused(self, time: float) -> bool:
        """Also for a pause that is over, since a backlog may bring events from within it."""
        return any(pause.start <= time < pause.end for pause in self._past_pauses) or bool(
            self.in_force(time, PeriodKind.PAUSED)
        )

    def under_way(self) -> list[Period]:
        return [*self.modes, *self._unseen.values()]

    def take_ended(self, now: float) -> list[Period]:
        ended = [period for period in self.modes if period.end <= now]
        self.modes = [period for period in self.modes if period.end > now]
        self._past_pauses += [period for period in ended if period.kind is PeriodKind.PAUSED]
        return ended

    def unseen_since(self, device: str = "") -> float | None:
        return self._unseen[device].start if device in self._unseen else None

    def lose_sight(self, since: float, device: str = "") -> None:
        if device not in self._unseen:
            self._unseen[device] = Period(PeriodKind.UNSEEN, since, NEVER, device)
            self._changes.periods.append(self._unseen[device])

    def regain_sight(self, now: float, device: str = "") -> None:
        if period := self._unseen.pop(device, None):
            self._changes.periods.append(replace(period, end=max(now, period.start)))

    def mark_unseen(self, devices: frozenset[str], now: float) -> None:
        for device in devices:
            self.lose_sight(now, device)
        for device in self._unseen.keys() - devices - {""}:
            self.regain_sight(now, device)


def steady_since(recent: list[float], away: Period, previous: float, time: float, zone: ZoneInfo) -> float | None:
    """Add a sign of life during an absence to `recent`; return when it began, once it looks like living there."""
    quiet_since = max(previous, away.start)
    went_out = time - quiet_since >= LEFT_AFTER_QUIET_S and second_of_day(quiet_since, zone) in LEAVING_HOURS
    left = went_out or time - away.start >= LEFT_AT_LATEST_S
    recent[:] = [each for each in recent if each >= max(away.start, time - STEADY_WITHIN_S)]
    if (recent and time // (HOUR / 2) != recent[-1] // (HOUR / 2)) or (left and not recent):
        recent.append(time)
    return recent[0] if len(recent) >= STEADY_HALF_HOURS else None
