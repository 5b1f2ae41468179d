"""Faults of the process, the broker, the disk and the clock. Each compares what is stored with what was sent."""

import os
import random
import resource
import signal
import threading
import time
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from gateway.devices.tracker import MOST_STARTS
from gateway.model.time import DAY, HOUR, MINUTE, iso
from tests.daemons import TOPIC, Daemon
from tests.flats import ZONE, at, motion
from tests.mosquitto import Mosquitto, free_port, wait_until

MORNING = at("2026-03-02T08:00")
ROOMS = {f"room{number}": motion(f"room{number}") for number in range(5)}
NO_PAGE = {"web": {"enabled": False}}


@pytest.fixture(params=["packaged", "2.0.20 or later"])
def any_broker(request, tmp_path_factory):
    binary = None
    if request.param != "packaged":
        binary = os.environ.get("NEWER_MOSQUITTO") or pytest.skip(
            "set NEWER_MOSQUITTO to a Mosquitto that enforces its in-flight limit, such as conda-forge's"
        )
    with Mosquitto(tmp_path_factory.mktemp("broker"), binary) as running:
        yield running


def through(daemon):
    return daemon.stored(lambda reader: reader.learnt().through)


def deadline(daemon):
    return at(daemon.status()["deadline"][:19])


def test_100_kills_in_a_stream_lose_and_double_no_event(tmp_path, any_broker):
    sent, done, chance = Counter(), threading.Event(), random.Random(1)
    publisher = any_broker.client()

    def stream():
        while not done.wait(0.01):
            room = chance.choice(list(ROOMS))
            for occupancy in (True, False):
                publisher.publish(f"zigbee2mqtt/{room}", {"occupancy": occupancy})
            sent[room] += 1

    with Daemon(tmp_path, any_broker, devices=ROOMS, **NO_PAGE) as daemon:
        thread = threading.Thread(target=stream)
        thread.start()
        try:
            for kill in range(50):  # On each of the two brokers.
                time.sleep(chance.expovariate(6))
                daemon.stop(kill=True)
                connections = daemon.log.count("Listening")
                daemon.start(wait=False)
                if kill % 10:  # Otherwise the next kill falls in the start itself.
                    wait_until(lambda before=connections: daemon.log.count("Listening") > before)
        finally:
            done.set()
            thread.join()
        wait_until(daemon.status)
        daemon.order("{}")
        assert Counter(event.device for event in daemon.events()) == sent


def test_a_kill_between_committing_and_acknowledging_doubles_nothing(tmp_path, any_broker):
    mute = (
        "from gateway.daemon.receipts import Receipts; settle = Receipts.settle\n"
        f"Receipts.settle = lambda *given: os.path.exists('{tmp_path}/mute') or settle(*given)"
    )
    with Daemon(tmp_path, any_broker, patch=mute) as daemon:
        daemon.order("{}")
        daemon.status()
        (tmp_path / "mute").touch()
        for _ in range(4):
            daemon.move("hall")
        assert len(daemon.events()) == 4
        daemon.stop(kill=True)
        daemon.patch = ""
        daemon.start().move("hall")
        assert len(daemon.events()) == 5


def test_a_kill_between_storing_an_alert_and_sending_it_loses_nothing(tmp_path, broker):
    die = (
        "from gateway.daemon.link import Link\n"
        "Link.publish_records = lambda link: link._host.monitor.book.open and os.kill(os.getpid(), 9)"
    )
    with Daemon(tmp_path, broker, MORNING, patch=die) as daemon:
        daemon.move("kitchen")
        daemon.set_time(deadline(daemon) + 1)
        assert daemon.process.wait(120) == -signal.SIGKILL
        assert not daemon.alerts()
        daemon.patch = ""
        daemon.start()
        assert [alert["id"] for alert in wait_until(lambda: daemon.alerts("silence"))] == [1]


def test_a_kill_during_the_analysis_leaves_each_day_done_once(tmp_path, broker):
    die = "schedule.Schedule._finish = lambda _, job, result: os.kill(os.getpid(), 9)"
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("kitchen")
        wait_until(lambda: through(daemon))
        daemon.stop()
        daemon.set_time(MORNING + 3 * DAY)
        daemon.patch = die
        assert daemon.start(wait=False).process.wait(120) == -signal.SIGKILL
        daemon.patch = ""
        daemon.start()
        wait_until(lambda: through(daemon) == date(2026, 3, 4))
        assert [each.day.day for each in daemon.stored(lambda reader: reader.days(date.min, date.max))] == [2, 3, 4]


@pytest.mark.parametrize("fault", ["time:sleep", "os:_exit"])
def test_an_analysis_that_hangs_or_dies_is_told_and_the_watch_goes_on(tmp_path, broker, fault):
    patch = f"real = schedule.run_child; schedule.run_child = lambda *_, **__: real({fault!r}, 99, timeout_s=1)"
    with Daemon(tmp_path, broker, MORNING, patch=patch) as daemon:
        daemon.move("kitchen")
        daemon.set_time(MORNING + DAY)
        daemon.move("kitchen")
        wait_until(lambda: "analysis failed" in daemon.log)
        wait_until(lambda: daemon.set_time(daemon.now + MINUTE) or daemon.alerts("blind"))
        assert "could not review" in daemon.alerts("blind")[0]["message"]
        daemon.set_time(daemon.now + DAY)
        wait_until(lambda: "silence" in [alert["kind"] for alert in daemon.status()["alerts"]])


def test_a_backlog_is_dated_by_the_device_or_kept_out_of_the_routines(tmp_path, any_broker):
    with Daemon(tmp_path, any_broker, MORNING) as daemon:
        daemon.stop()
        daemon.client.publish("zigbee2mqtt/kitchen", {"occupancy": True})
        daemon.client.publish("zigbee2mqtt/hall", {"occupancy": True, "last_seen": iso(MORNING + 11 * HOUR, ZONE)})
        daemon.set_time(MORNING + 12 * HOUR)
        daemon.start().move("bedroom")
        assert [(event.device, event.time - MORNING, event.undated) for event in daemon.events()] == [
            ("kitchen", 0, True),
            ("hall", 11 * HOUR, False),
            ("bedroom", 12 * HOUR, False),
        ]
        assert not daemon.alerts("silence")


def test_a_broker_that_restarts_costs_no_message_and_a_long_absence_is_told(tmp_path, any_broker):
    with Daemon(tmp_path, any_broker, MORNING) as daemon:
        daemon.move("hall")
        any_broker.stop()
        wait_until(lambda: not daemon.status()["seeing"])
        daemon.set_time(MORNING + 15 * MINUTE)
        assert [alert["kind"] for alert in daemon.status()["alerts"]] == ["blind"]
        any_broker.start()
        any_broker.client().publish("zigbee2mqtt/kitchen", {"occupancy": True})
        wait_until(lambda: daemon.status()["seeing"] and len(daemon.events()) > 1)
        assert [event.device for event in daemon.events()] == ["hall", "kitchen"]
        outages = daemon.stored(lambda reader: reader.periods())
        assert sum(period.end - period.start for period in outages) == 15 * MINUTE


def test_a_killed_broker_that_replays_dated_messages_doubles_nothing(tmp_path, any_broker):
    with Daemon(tmp_path, any_broker, MORNING) as daemon:
        daemon.stop()
        for second, occupancy in enumerate([True, False, True, False], 10):
            daemon.client.publish(
                "zigbee2mqtt/hall", {"occupancy": occupancy, "last_seen": iso(MORNING + second, ZONE)}
            )
        any_broker.stop()
        any_broker.start()
        daemon.set_time(MORNING + HOUR)
        daemon.start()
        assert len(daemon.events()) == 2
        any_broker.stop(kill=True)
        wait_until(lambda: not daemon.status()["seeing"])
        any_broker.start()
        wait_until(lambda: daemon.status()["seeing"])
        assert len(daemon.events()) == 2


def test_a_broker_that_goes_silent_with_the_socket_open_is_noticed(tmp_path, broker):
    with Daemon(tmp_path, broker, patch="from gateway.daemon import broker; broker.KEEPALIVE_S = 2") as daemon:
        broker.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: not daemon.status()["seeing"])
        broker.process.send_signal(signal.SIGCONT)
        wait_until(lambda: daemon.status()["seeing"])
        daemon.move("hall")
        assert len(daemon.events()) == 1


def test_when_zigbee2mqtt_goes_away_both_are_told_and_its_resent_cache_is_no_activity(tmp_path, broker):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("hall")
        daemon.send("zigbee2mqtt/bridge/state", {"state": "offline"})
        daemon.status()
        daemon.set_time(MORNING + HOUR)
        wait_until(lambda: len(daemon.alerts()) == 2)
        assert {alert["kind"] for alert in daemon.alerts()} == {"blind", "device_fault"}
        daemon.send("zigbee2mqtt/bridge/state", {"state": "online"})
        daemon.send("zigbee2mqtt/hall", {"occupancy": True})
        assert len(daemon.events()) == 1


def test_bad_payloads_and_a_flood_stop_nothing_and_fill_no_log(tmp_path, any_broker):
    bad = [b"\xff\xfe", b"[" * 100_000, b'{"occupancy":NaN}', b'{"x":"' + b"x" * 5_000_000 + b'"}']
    with Daemon(tmp_path, any_broker) as daemon:
        for payload in bad:
            daemon.send("zigbee2mqtt/hall", payload)
            assert daemon.order(payload)["ok"] is False
        for number in range(2 * MOST_STARTS + 400):
            daemon.client.paho.publish("zigbee2mqtt/bedroom", f'{{"occupancy":{("true", "false")[number % 2]}}}', 1)
        daemon.move("kitchen")
        counts = Counter(event.device for event in daemon.events())
        assert (counts["kitchen"], counts["hall"]) == (1, 0)
        assert counts["bedroom"] == MOST_STARTS
        assert daemon.status()["bad_payloads"] == len(bad)
        assert len(daemon.log.splitlines()) < 20


def test_alerts_go_out_while_nothing_can_be_written_and_the_store_catches_up(tmp_path, broker):
    patch = "from gateway.daemon import keeper; keeper.RETRY_S = 0.2"
    with Daemon(tmp_path, broker, MORNING, patch=patch) as daemon:
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        for _ in range(30):
            daemon.move("kitchen")
        daemon.set_time(deadline(daemon) + 1)
        wait_until(lambda: daemon.alerts("silence"))
        assert any("cannot write" in alert["message"] for alert in daemon.alerts("device_fault"))
        assert daemon.events() == []
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        wait_until(lambda: len(daemon.events()) == 30)
        assert "silence" in [alert.finding.kind for alert in daemon.stored(lambda reader: reader.open_alerts())]


def test_it_starts_and_watches_with_no_room_to_write(tmp_path, broker):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("kitchen")
        due = deadline(daemon)
        wait_until(lambda: daemon.status()["last_backup"])
        daemon.stop()
        daemon.patch = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))"
        daemon.start().set_time(due + 1)
        wait_until(lambda: daemon.alerts("silence"))


@pytest.mark.parametrize("when", ["stopped", "running"])
def test_a_damaged_database_is_set_aside_for_the_last_backup(tmp_path, broker, when):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("hall")
        daemon.set_time(MORNING + 21 * HOUR)
        daemon.move("bedroom")
        wait_until(lambda: (daemon.status()["last_backup"] or "").startswith("2026-03-03"))
        daemon.stop()
        if when == "running":
            daemon.start()
        with (daemon.data_dir / "gateway.db").open("r+b") as file:
            file.write(random.Random(0).randbytes(len(Path(file.name).read_bytes())))
        if when == "stopped":
            daemon.start()
        daemon.set_time(MORNING + 45 * HOUR)
        wait_until(lambda: [each for each in daemon.alerts("device_fault") if "taken up the backup" in each["message"]])
        daemon.move("kitchen")
        assert [event.device for event in daemon.events()] == ["hall", "bedroom", "kitchen"]
        assert len(list(daemon.data_dir.glob("set-aside-*/gateway.db"))) == 1


@pytest.mark.parametrize("seconds", [-400 * DAY, -6 * HOUR, 9 * HOUR, 30 * DAY])
def test_a_jump_of_the_clock_neither_shortens_nor_lengthens_the_wait(tmp_path, broker, seconds):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("kitchen")
        wait_s = deadline(daemon) - MORNING
        daemon.jump(seconds)
        assert daemon.status()["alerts"] == []
        assert deadline(daemon) - daemon.now == wait_s
        daemon.set_time(daemon.now + wait_s + 1)
        wait_until(lambda: daemon.alerts("silence"))


def test_a_start_in_the_past_keeps_the_true_deadline_once_the_clock_is_right(tmp_path, broker):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("kitchen")
        due = deadline(daemon)
        daemon.stop()
        daemon.jump(-40 * MINUTE)
        daemon.start().jump(100 * MINUTE)
        assert (deadline(daemon), daemon.status()["alerts"]) == (due, [])


@pytest.mark.parametrize("first", ["2026-03-28", "2026-10-24"])
def test_each_day_is_done_once_across_a_change_of_daylight_saving_and_a_jump_back(tmp_path, broker, first):
    start = at(f"{first}T08:00")
    with Daemon(tmp_path, broker, start) as daemon:
        for hours in range(0, 49, 2):
            daemon.set_time(start + hours * HOUR)
            daemon.move("bedroom")
            if hours == 24:
                wait_until(lambda: str(through(daemon)) == first)
                daemon.jump(-10 * HOUR)
                daemon.status()
                daemon.jump(10 * HOUR)
        days = wait_until(lambda: len(found := daemon.client.records(f"{TOPIC}/day")) > 1 and found)
        assert [day["day"] for day in days] == [first, iso(start + DAY, ZONE)[:10]]
        assert not daemon.alerts("silence")


def test_an_emptied_database_is_replaced_by_the_backup_without_its_absence(tmp_path, broker):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.move("hall")
        daemon.order({"command": "away"})
        daemon.set_time(MORNING + DAY)
        wait_until(lambda: (daemon.status()["last_backup"] or "").startswith("2026-03-03"))
        daemon.stop()
        (daemon.data_dir / "gateway.db").write_bytes(b"")
        daemon.start()
        assert (len(daemon.events()), daemon.status()["modes"]) == (1, [])
        assert daemon.status()["deadline"]


def test_a_store_that_cannot_be_read_does_not_stop_the_alert(tmp_path, broker):
    patch = "from gateway.store import reader; import sqlalchemy; reader._STARTS = sqlalchemy.text('nonsense')"
    notify = [{"name": "son", "url": f"json://127.0.0.1:{free_port()}"}]
    with Daemon(tmp_path, broker, MORNING, patch=patch, notify=notify) as daemon:
        daemon.move("kitchen")
        due = deadline(daemon)
        daemon.set_time(MORNING + 2 * HOUR)
        wait_until(lambda: "could not be read" in daemon.log)
        daemon.set_time(due + 1)
        wait_until(lambda: daemon.alerts("silence"))


def test_a_backlog_that_drains_slowly_is_a_backlog_to_its_end_and_its_commands_are_not_obeyed(tmp_path, any_broker):
    patch = (
        "import time; from gateway.daemon import backlog; from gateway.monitor.core import Monitor as M\n"
        "backlog.MARKER_WAIT_S = 2; hear = M.hear; M.hear = lambda *a: time.sleep(0.01) or hear(*a)"
    )
    with Daemon(tmp_path, any_broker, MORNING, patch=patch) as daemon:
        daemon.stop()
        for number in range(600):
            daemon.client.paho.publish("zigbee2mqtt/hall", f'{{"occupancy":{("true", "false")[number % 2]}}}', 1)
        daemon.client.publish(f"{TOPIC}/command", {"command": "pause"})
        daemon.set_time(MORNING + 25 * HOUR)
        daemon.start()
        assert [event.undated for event in daemon.events()] == [True] * 300
        wait_until(lambda: daemon.alerts("silence"))


def test_after_a_boot_with_a_stale_clock_the_backlog_is_not_the_present(tmp_path, broker):
    with Daemon(tmp_path, broker, MORNING) as daemon:
        daemon.stop()
        daemon.client.publish("zigbee2mqtt/kitchen", {"occupancy": True})
        daemon.patch = "from gateway.daemon.service import Service; Service.just_booted = True"
        daemon.set_time(MORNING + 20)
        daemon.start().jump(25 * HOUR)
        wait_until(lambda: daemon.alerts("silence"))
