"""Adding a recording to the history: all of it or nothing, and nothing twice."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gateway.model.changes import Changes
from gateway.model.events import Event
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import NEVER
from gateway.store.writer import Store

BATCH = 2000
SAME_EVENT_S = 1
"""Two programs that hear the same message date it this far apart at most."""


def stage(events: Sequence[Event], path: Path) -> None:
    """Write events in batches, so that the daemon can take years of them in without growing."""
    with path.open("wb") as file:
        start = 0
        for end in range(1, len(events) + 1):
            apart = end - start >= BATCH and end < len(events) and events[end].time - events[end - 1].time > 3
            if apart or end == len(events):
                rows = [(event.time, event.device, event.kind, event.undated) for event in events[start:end]]
                file.write(msgspec.json.encode(rows) + b"\n")
                start = end


class _Row(Event, frozen=True, array_like=True):
    pass


def staged(path: Path) -> Iterator[Sequence[Event]]:
    with path.open("rb") as file:
        yield from map(msgspec.json.Decoder(list[_Row]).decode, file)


def add_history(store: Store, batches: Iterable[Sequence[Event]]) -> int:
    """Call within `store.writing()`. Returns how many events were new."""
    added, first, last = 0, NEVER, -NEVER
    filled: set[Period] = set()
    for batch in batches:
        periods = store.periods(batch[0].time, batch[-1].time + 1)
        pauses = [period for period in periods if period.kind is PeriodKind.PAUSED]
        new = [event for event in _not_stored(store, batch) if not (pauses and any(_in(p, event) for p in pauses))]
        store.write(Changes(events=new))
        outages = (p for p in periods if p.kind is PeriodKind.UNSEEN and not p.device and p.end < NEVER)
        filled |= {outage for outage in outages if any(_in(outage, event) for event in new)}
        added, first, last = added + len(new), min(first, batch[0].time), batch[-1].time
    # Another recorder saw what the gateway missed, so only the ends that it does not cover stay unseen.
    before = [replace(outage, end=max(outage.start, first)) for outage in filled]
    store.write(Changes(periods=before + [replace(outage, start=last) for outage in filled if outage.end > last]))
    return added


def _in(period: Period, event: Event) -> bool:
    return period.start <= event.time < period.end


def _not_stored(store: Store, batch: Sequence[Event]) -> Sequence[Event]:
    around = store.events(int(batch[0].time) - SAME_EVENT_S, int(batch[-1].time) + SAME_EVENT_S + 1)
    stored = Counter((int(event.time), event.device, event.kind) for event in around)
    for offset in (0, -SAME_EVENT_S, SAME_EVENT_S) if stored else ():
        unmatched = []
        for event in batch:
            key = (int(event.time) + offset, event.device, event.kind)
            if stored[key]:
                stored[key] -= 1
            else:
                unmatched.append(event)
        batch = unmatched
    return batch
