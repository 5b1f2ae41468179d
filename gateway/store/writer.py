"""The one writer."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, Self

import msgspec
from sqlalchemy import Connection, Insert, Table, delete, func, insert, select, update

from gateway.model.changes import Changes
from gateway.model.events import STARTS, Event
from gateway.store import schema
from gateway.store.database import connect
from gateway.store.packed_state import pack
from gateway.store.reader import Reader, milliseconds
from gateway.store.schema import devices

_SERIAL = "serial"
_encode = msgspec.json.Encoder().encode


@cache
def _replace(table: Table) -> Insert:
    return insert(table).prefix_with("OR REPLACE")


class Store(Reader):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._written: dict[str, bytes] = {}
        self._devices: dict[str, tuple[int, int | None]] = {}
        self._stale = True
        self._insert_event = str(insert(schema.events).compile(connection))
        self._replace_state = str(_replace(schema.state).compile(connection))

    @classmethod
    def in_memory(cls) -> Self:
        connection = connect(None)
        with connection.begin():
            schema.metadata.create_all(connection)
        return cls(connection)

    def commit(self, changes: Changes) -> None:
        """Write all of it or, raising, none. On success `changes` is empty."""
        with self.writing():
            self.write(changes)
        changes.clear()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. If it fails, what is remembered of the tables is read again before the next."""
        stale, self._stale = self._stale, True
        with self.connection.begin():
            if stale:
                self._written = self.state()
                self._devices = {key: (number, first) for number, key, first in self._rows(select(devices))}
            yield
        self._stale = False

    def reconnect(self, connection: Connection) -> None:
        self.close()
        self.connection, self._stale = connection, True

    def write(self, changes: Changes) -> None:
        state = {key: _encode(document) for key, document in changes.state.items()}
        if changes.events:
            state[_SERIAL] = _encode(self._add_events(changes.events, int(self._written.get(_SERIAL, 0))))
        if not state.items() <= self._written.items():
            self._put_state(self._written | state)
        self._put(schema.periods, [msgspec.structs.asdict(period) for period in changes.periods])
        alerts = changes.alerts.values()
        self._put(schema.alerts, [_row(each.id, each, opened=each.opened, closed=each.closed) for each in alerts])
        self._put(schema.answers, [_row(None, answer, time=answer.time) for answer in changes.answers])
        self._put(schema.days, [_row(str(record.day), record) for record in changes.days])
        self._put(schema.months, [_row(record.month, record) for record in changes.months])
        self._put(schema.learnt, [_row(1, learnt) for learnt in changes.learnt[-1:]])
        self._queue(schema.deliveries, changes.deliveries)
        self._queue(schema.publications, changes.publications)

    def forget_state(self, names: Container[str]) -> None:
        self._put_state({name: document for name, document in self._written.items() if name not in names})

    def _put_state(self, documents: dict[str, bytes]) -> None:
        self.connection.exec_driver_sql(self._replace_state, (1, pack(documents)))
        self._written = documents

    def _add_events(self, events: Iterable[Event], serial: int) -> int:
        rows = []
        for event in events:
            serial += 1
            time_ms = milliseconds(event.time)
            number, first_ms = self._devices.get(event.device) or self._add_device(event.device)
            if (first_ms is None or time_ms < first_ms) and event.kind in STARTS and not event.undated:
                self.connection.execute(update(devices).where(devices.c.id == number).values(first_start_ms=time_ms))
                self._devices[event.device] = number, time_ms
            rows.append((time_ms, serial, number, schema.KIND_CODES[event.kind], event.undated))
        self.connection.exec_driver_sql(self._insert_event, rows)
        return serial

    def _add_device(self, key: str) -> tuple[int, None]:
        number = (self.connection.scalar(select(func.max(devices.c.id))) or 0) + 1
        self.connection.execute(insert(devices).values(id=number, key=key))
        self._devices[key] = number, None
        return number, None

    def _put(self, table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(_replace(table), rows)

    def _queue(self, table: Table, entries: Mapping[int, object | None]) -> None:
        self._put(table, [_row(key, entry) for key, entry in entries.items() if entry is not None])
        if done := [key for key, entry in entries.items() if entry is None]:
            self.connection.execute(delete(table).where(table.c.key.in_(done)))


def _row(key: int | str | None, document: object, **columns: float | None) -> dict[str, Any]:
    return {"key": key, "document": _encode(document), **columns}
