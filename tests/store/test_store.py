import random
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gateway.model.changes import Changes
from gateway.model.errors import InputError
from gateway.model.events import Event, EventKind
from gateway.model.history import RecordedHistory
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import DAY, HOUR, local_date
from gateway.store import importing, schema
from gateway.store.database import DamagedError, connect, create, is_current
from gateway.store.migrate import migrate
from gateway.store.retention import expire
from gateway.store.writer import Store
from tests.flats import ZONE, at, config_of

START = at("2026-01-01")


def random_events(seed, count=400, span_s=600):
    chance = random.Random(seed)
    times = sorted(START + chance.randrange(span_s) for _ in range(count))
    return [Event(time, chance.choice("abc"), chance.choice(list(EventKind)), chance.random() < 0.1) for time in times]


def bring_in(store, events, tmp_path):
    importing.stage(events, tmp_path / "staged")
    with store.writing():
        return importing.add_history(store, importing.staged(tmp_path / "staged"))


def test_the_migrations_build_the_schema_that_the_queries_assume(tmp_path):
    migrate(tmp_path / "db")
    assert is_current(tmp_path / "db")
    with connect(tmp_path / "db") as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_database_from_a_later_release_is_refused(tmp_path):
    migrate(tmp_path / "db")
    with connect(tmp_path / "db") as connection, connection.begin():
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="later release"):
        migrate(tmp_path / "db")


@pytest.mark.parametrize("seed", range(3))
def test_the_store_answers_as_a_history_in_memory_does(seed):
    events, store = random_events(seed), Store.in_memory()
    for first in range(0, len(events), 70):
        store.commit(Changes(events=events[first : first + 70]))
    plain = RecordedHistory(events)
    assert list(store.events()) == events
    assert store.first_starts() == plain.first_starts()
    for time in (START - 1, START + 100, START + 333.5, START + 9999):
        assert store.starts(time, time + 50) == plain.starts(time, time + 50)
        assert store.last_start_before(time) == plain.last_start_before(time)
        assert store.first_start_from(time) == plain.first_start_from(time)


@pytest.mark.parametrize("seed", range(3))
def test_an_import_adds_only_what_is_missing(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 20)
    events, store = random_events(seed), Store.in_memory()
    known = [event for index, event in enumerate(events) if index % 3]
    store.commit(Changes(events=list(known)))
    assert [bring_in(store, events, tmp_path) for _ in range(2)] == [len(events) - len(known), 0]


def test_an_event_that_another_program_dated_a_moment_later_is_the_same_event(tmp_path):
    store = Store.in_memory()
    store.commit(Changes(events=[Event(START + 0.98, "a", EventKind.ON)]))
    assert bring_in(store, [Event(START + 1.02, "a", EventKind.ON)], tmp_path) == 0


def test_a_failed_import_changes_nothing(tmp_path):
    def breaking():
        yield random_events(0)
        raise OSError("no room")

    migrate(tmp_path / "db")
    with closing(Store(connect(tmp_path / "db"))) as store:
        with pytest.raises(OSError, match="no room"), store.writing():
            importing.add_history(store, breaking())
        assert list(store.events()) == []
        store.commit(Changes(events=random_events(1)))
        assert list(store.events()) == random_events(1)


def test_an_import_fills_an_outage_and_respects_a_pause(tmp_path):
    store = Store.in_memory()
    outage, pause = (
        Period(PeriodKind.UNSEEN, START, START + DAY),
        Period(PeriodKind.PAUSED, START + HOUR, START + 2 * HOUR),
    )
    store.commit(Changes(periods=[outage, pause]))
    assert bring_in(store, [Event(START + hours * HOUR, "a", EventKind.ON) for hours in (0, 1.5, 20)], tmp_path) == 2
    assert sum(each.end - each.start for each in store.periods() if each.kind == "unseen") == 4 * HOUR


def test_retention_deletes_old_history_but_for_the_reference():
    store, config = Store.in_memory(), config_of(retention_days=120, analysis={"reference_months": ["2026-02"]})
    store.commit(Changes(events=[Event(at(f"2026-{month:02}-15"), "a", EventKind.ON) for month in range(1, 13)]))
    expire(store, config, at("2026-12-31"))
    assert [local_date(event.time, ZONE).month for event in store.events()] == [2, 9, 10, 11, 12]


def test_state_that_is_damaged_inside_its_row_counts_as_damage():
    store = Store.in_memory()
    store.commit(Changes(state={"alive": 1.5, "other": "kept"}))
    store.commit(Changes(state={"alive": 2.5}))
    assert store.state() == {"alive": b"2.5", "other": b'"kept"'}
    store.connection.exec_driver_sql("UPDATE state SET document = substr(document, 1, 12)")
    with pytest.raises(DamagedError):
        store.state()


def test_a_database_made_without_alembic_is_one_that_alembic_can_migrate(tmp_path):
    create(path := tmp_path / "new.db")
    assert is_current(path)
    migrate(path)
    with connect(path) as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
