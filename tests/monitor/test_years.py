"""Five simulated years with holidays, outages and dead batteries."""

import gc
import sys
from collections import Counter
from datetime import date, timedelta

from gateway.demo.resident import DEVICES, live
from gateway.model.commands import Away
from gateway.model.time import DAY, dates
from gateway.recordings.replay import Replay
from gateway.store.database import DATABASE, connect
from gateway.store.migrate import migrate
from gateway.store.retention import expire
from gateway.store.writer import Store
from tests.flats import ZONE, at, config_of
from tests.replays import FAMILY


def test_five_years_leave_memory_flat_and_files_bounded_and_do_each_day_once(tmp_path):
    config = config_of(DEVICES, retention_days=365, notify=FAMILY)
    migrate(tmp_path / DATABASE)
    store, told = Store(connect(tmp_path / DATABASE)), Counter()
    store.connection.connection.execute("PRAGMA synchronous = OFF")

    def count(record):
        if record["type"] != "event":
            told[record.get("kind") or record.get("day") or record.get("month") or "update"] += 1

    replay, blocks, sizes = Replay(config, store, at("2026-01-01"), count), [], []
    for year in range(2026, 2031):

        def lived(first, last, without=None, year=year):
            events = live(date(year, *first), date(year, *last), ZONE, seed=year)
            return (event for event in events if event.device != without)

        replay.play(lived((1, 1), (4, 30)))
        replay.play(lived((5, 1), (5, 10), without="bathroom"))
        replay.play(lived((5, 11), (7, 31)))
        replay.obey(Away(until=date(year, 8, 14)), at(f"{year}-08-01T00:30"))
        replay.play(lived((8, 15), (10, 9)))
        replay.monitor.lose_sight(replay.now)
        replay.run_until(at(f"{year}-10-13"))
        replay.monitor.regain_sight(replay.now)
        replay.play(lived((10, 13), (12, 31)))
        replay.commit()
        expire(store, config, replay.now)
        gc.collect()
        blocks.append(sys.getallocatedblocks())
        sizes.append(store.connection.connection.execute("PRAGMA page_count").fetchone()[0])
    replay.run_until(replay.now + DAY / 3)

    assert blocks[-1] < 1.03 * blocks[2]
    assert sizes[-1] < 1.1 * sizes[1]
    assert (tmp_path / f"{DATABASE}-wal").stat().st_size < 5e6
    assert len(replay.monitor.outbox.waiting) < 200, "nobody could be reached in all this time"
    assert {told[str(day)] for day in dates(date(2026, 1, 1), date(2031, 1, 1) - timedelta(days=2))} == {1}
    assert {told[f"{year}-{month:02}"] for year in range(2027, 2030) for month in range(1, 13)} == {1}
    assert told["blind"] == 5
    assert 5 <= told["silence"] <= 10
    assert told["device_fault"] >= 5
    assert told["routine_change"] <= 1
