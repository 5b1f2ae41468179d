"""Questions to the database. A `Reader` is also the analysis's `History`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, Executable, bindparam, func, select

from gateway.model.alerts import Alert, Delivery, Publication
from gateway.model.commands import Answer
from gateway.model.days import DayRecord
from gateway.model.events import Event
from gateway.model.months import MonthRecord
from gateway.model.night import Learnt
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import NEVER, Month
from gateway.store import schema
from gateway.store.database import DATABASE, connect
from gateway.store.packed_state import unpack
from gateway.store.schema import alerts, devices, events, periods

T = TypeVar("T")
_KINDS = {code: kind for kind, code in schema.KIND_CODES.items()}
_LIMIT_S = 1e12
_is_start = (events.c.kind <= schema.LAST_START_CODE) & (events.c.undated == 0)
_within = (events.c.time_ms >= bindparam("start")) & (events.c.time_ms < bindparam("end"))
_in_order = (events.c.time_ms, events.c.serial)
_STARTS = select(events.c.time_ms, events.c.device).where(_within, _is_start).order_by(*_in_order)
_EVENTS = select(events.c.time_ms, events.c.device, events.c.kind, events.c.undated).where(_within).order_by(*_in_order)
_FIRST_START = select(events.c.time_ms).where(_within, _is_start).order_by(events.c.time_ms).limit(1)
_LAST_START = select(events.c.time_ms).where(_within, _is_start).order_by(events.c.time_ms.desc()).limit(1)
_DEVICES = select(devices)


def milliseconds(time: float) -> int:
    return round(max(-_LIMIT_S, min(time, _LIMIT_S)) * 1000)


class Reader:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def close(self) -> None:
        self.connection.close()

    def starts(self, start: float, end: float) -> Sequence[tuple[float, str]]:
        rows, keys = self._rows(_STARTS, _span(start, end)), self._device_keys()
        return [(time_ms / 1000, keys[device]) for time_ms, device in rows]

    def last_start_before(self, time: float) -> float | None:
        return next((row[0] / 1000 for row in self._rows(_LAST_START, _span(-NEVER, time))), None)

    def first_start_from(self, time: float) -> float | None:
        return next((row[0] / 1000 for row in self._rows(_FIRST_START, _span(time, NEVER))), None)

    def first_starts(self) -> dict[str, float]:
        return {key: first_ms / 1000 for _, key, first_ms in self._rows(_DEVICES) if first_ms is not None}

    def events(self, start: float = -NEVER, end: float = NEVER) -> Iterator[Event]:
        with self._reading():
            keys = self._device_keys()
            for time_ms, device, kind, undated in self.connection.execute(_EVENTS, _span(start, end)).yield_per(2000):
                yield Event(time_ms / 1000, keys[device], _KINDS[kind], bool(undated))

    def periods(self, start: float = -NEVER, end: float = NEVER, kinds: Sequence[PeriodKind] = ()) -> list[Period]:
        query = select(periods.c.kind, periods.c.start, periods.c.end, periods.c.device, periods.c.note)
        query = query.where(periods.c.kind.in_(kinds)) if kinds else query
        rows = self._rows(query.where(periods.c.end >= start, periods.c.start < end).order_by(periods.c.start))
        return [Period(PeriodKind(kind), *rest) for kind, *rest in rows]

    def open_alerts(self) -> list[Alert]:
        return self._documents(select(alerts.c.document).where(alerts.c.closed.is_(None)), Alert)

    def alerts(self, limit: int = 50, before_id: int | None = None) -> list[Alert]:
        """The latest first."""
        query = select(alerts.c.document).order_by(alerts.c.key.desc()).limit(limit)
        return self._documents(query if before_id is None else query.where(alerts.c.key < before_id), Alert)

    def alert(self, alert_id: int) -> Alert | None:
        query = select(alerts.c.document).where(alerts.c.key == alert_id)
        return next(iter(self._documents(query, Alert)), None) if 0 < alert_id < 2**63 else None

    def last_alert_id(self) -> int:
        return self._rows(select(func.max(alerts.c.key)))[0][0] or 0

    def answers(self, limit: int = 50) -> list[Answer]:
        """The latest first."""
        query = select(schema.answers.c.document).order_by(schema.answers.c.key.desc()).limit(limit)
        return self._documents(query, Answer)

    def deliveries(self) -> list[Delivery]:
        return self._documents(select(schema.deliveries.c.document).order_by("key"), Delivery)

    def publications(self) -> list[Publication]:
        return self._documents(select(schema.publications.c.document).order_by("key"), Publication)

    def days(self, first: date, last: date) -> list[DayRecord]:
        query = select(schema.days.c.document).where(schema.days.c.key.between(str(first), str(last)))
        return self._documents(query.order_by("key"), DayRecord)

    def months(self, limit: int | None = None) -> list[MonthRecord]:
        """The last `limit` of them, in order of time."""
        query = select(schema.months.c.document).order_by(schema.months.c.key.desc()).limit(limit)
        return self._documents(query, MonthRecord)[::-1]

    def months_from(self, first: Month, last: Month) -> Iterator[MonthRecord]:
        """Decoded one at a time, since a report may span twenty years."""
        query = select(schema.months.c.document).where(schema.months.c.key.between(str(first), str(last)))
        with self._reading():
            for document in self.connection.scalars(query.order_by("key")):
                yield msgspec.json.decode(document, type=MonthRecord)

    def learnt(self) -> Learnt:
        return next(iter(self._documents(select(schema.learnt.c.document), Learnt)), None) or Learnt()

    def state(self) -> dict[str, bytes]:
        return next((unpack(packed) for (packed,) in self._rows(select(schema.state.c.document))), {})

    def _device_keys(self) -> dict[int, str]:
        return {number: key for number, key, _ in self._rows(_DEVICES)}

    def _documents(self, query: Executable, kind: type[T]) -> list[T]:
        return [msgspec.json.decode(document, type=kind) for (document,) in self._rows(query)]

    def _rows(self, query: Executable, parameters: dict[str, int] | None = None) -> Sequence[Sequence[Any]]:
        with self._reading():
            return self.connection.execute(query, parameters).all()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if self.connection.in_transaction():
            yield
        else:
            with self.connection.begin():
                yield


def _span(start: float, end: float) -> dict[str, int]:
    return {"start": milliseconds(start), "end": milliseconds(end)}


@contextmanager
def reading(data_dir: Path) -> Iterator[Reader]:
    """One consistent view of the database, from any thread or process, while the writer goes on."""
    with closing(Reader(connect(data_dir / DATABASE, read_only=True))) as reader, reader.connection.begin():
        yield reader
