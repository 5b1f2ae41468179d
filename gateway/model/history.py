"""The past, as the analysis may ask for it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Protocol

from gateway.model.events import STARTS, Event
from gateway.model.periods import Period


class History(Protocol):
    """Holds the starts of activity whose time is known, as pairs of time and device, in order."""

    def starts(self, start: float, end: float) -> Sequence[tuple[float, str]]: ...

    def last_start_before(self, time: float) -> float | None: ...

    def first_start_from(self, time: float) -> float | None: ...

    def first_starts(self) -> dict[str, float]:
        """When each device was first active."""

    def periods(self) -> Sequence[Period]: ...


class RecordedHistory:
    """A history that is held in memory."""

    def __init__(self, events: Iterable[Event], periods: Iterable[Period] = ()) -> None:
        dated = ((event.time, event.device) for event in events if event.kind in STARTS and not event.undated)
        self._starts = sorted(dated, key=lambda start: start[0])
        self._times = [time for time, _ in self._starts]
        self._first = {device: time for time, device in reversed(self._starts)}
        self._periods = list(periods)

    def starts(self, start: float, end: float) -> Sequence[tuple[float, str]]:
        return self._starts[bisect_left(self._times, start) : bisect_left(self._times, end)]

    def last_start_before(self, time: float) -> float | None:
        index = bisect_left(self._times, time)
        return self._times[index - 1] if index else None

    def first_start_from(self, time: float) -> float | None:
        index = bisect_left(self._times, time)
        return self._times[index] if index < len(self._times) else None

    def first_starts(self) -> dict[str, float]:
        return self._first

    def periods(self) -> Sequence[Period]:
        return self._periods
