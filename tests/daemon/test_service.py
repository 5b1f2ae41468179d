import json
import os
import signal
import socket
import subprocess
from datetime import date

import pytest

from gateway.demo import resident
from gateway.demo.messages import messages_for
from gateway.model.time import DAY, HOUR, iso, local_date, next_time_of_day
from gateway.monitor.nights import NIGHT_RUN_S
from gateway.recordings.events import write_events
from tests.certificates import self_signed
from tests.daemons import TOPIC, Daemon
from tests.flats import DEVICES, ZONE, at, motion
from tests.mosquitto import Mosquitto, program, wait_until

ANALYSIS_IN_PROCESS = """
from gateway.daemon import jobs
schedule.run_child = lambda _, *arguments, timeout_s: jobs.analyse_night(*arguments)
schedule.Schedule._backup_is_due = lambda _: False
"""


def live_through(daemon, messages, end):
    """Send the messages, with the daemon's clock stopping at each deadline and each night on the way."""
    night = next_time_of_day(messages[0].time, NIGHT_RUN_S, ZONE)
    for time, message in [*((each.time, each) for each in messages), (end, None)]:
        while True:
            deadline = at(daemon.status()["deadline"][:19]) + 0.999
            stop = min(night, deadline if deadline > daemon.now else time, time)
            daemon.set_time(stop)
            if stop == night:
                yesterday = local_date(night - DAY, ZONE)
                wait_until(lambda day=yesterday: daemon.stored(lambda reader: reader.learnt().through) == day)
                night += DAY
            if stop == time:
                break
        if message:
            daemon.send(message.topic, message.payload)


def test_messages_across_a_months_end_alert_a_second_client_as_they_do_in_replay(tmp_path, broker):
    def habits(day):
        return resident.Habits(shift_s=3 * HOUR if day.month == 2 else 0)

    devices = {key: resident.DEVICES[key] for key in ("kettle", "toaster")}
    days = resident.live(date(2026, 1, 1), date(2026, 2, 28), ZONE, habits=habits)
    messages = list(messages_for(event for event in days if event.device in devices))
    analysis, end = {"reference_months": ["2026-01"], "verdict": "chi2"}, at("2026-03-01T12:00")
    with Daemon(tmp_path, broker, messages[0].time, devices, ANALYSIS_IN_PROCESS, analysis=analysis) as daemon:
        live_through(daemon, messages, end)
        wait_until(lambda: daemon.alerts("routine_change"))
        month = wait_until(lambda: daemon.client.records(f"{TOPIC}/month"))
        stored = [(iso(event.time, ZONE), event.device) for event in daemon.events() if event.kind == "on"]

    lines = [{"tst": iso(m.time, ZONE), "topic": m.topic, "retain": 0, "payload": m.payload.decode()} for m in messages]
    (tmp_path / "capture.jsonl").write_text("\n".join(map(json.dumps, lines)))
    replayed = daemon.command("replay", tmp_path / "capture.jsonl", "--json", "--until", iso(end, ZONE))
    records = [json.loads(line) for line in replayed.stdout.splitlines()]
    assert stored == [(each["time"], each["device"]) for each in records if each.get("event") == "on"]
    assert month == [each for each in records if each["type"] == "month"]
    assert daemon.client.records(f"{TOPIC}/day") == [each for each in records if each["type"] == "day"]
    assert daemon.alerts() == [each for each in records if each["type"] == "alert"]
    assert month[0]["significant"]


def test_it_tells_systemd_it_is_ready_and_waits_for_a_broker_that_is_not_there_yet(tmp_path):
    broker = Mosquitto(tmp_path)
    daemon = Daemon(tmp_path, broker)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        daemon.start(wait=False, env=os.environ | {"NOTIFY_SOCKET": str(tmp_path / "notify")})
        try:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            assert daemon.status()["state"] == "cannot_see"
            with broker:
                wait_until(lambda: daemon.client.payloads(f"{TOPIC}/availability") == [b"online"])
                daemon.stop(kill=True)
                wait_until(lambda: daemon.client.payloads(f"{TOPIC}/availability")[-1] == b"offline")
        finally:
            daemon.stop(kill=True)


def test_it_logs_in_over_tls_and_names_a_refused_login_without_the_password(tmp_path):
    key, certificate, logins = (tmp_path / name for name in ("key.pem", "certificate.pem", "logins"))
    self_signed(certificate, key)
    passwd = program("mosquitto_passwd", "apt-get install mosquitto")
    subprocess.run([passwd, "-c", "-b", logins, "gateway", "right-horse"], check=True)
    with Mosquitto(
        tmp_path, allow_anonymous="false", password_file=logins, certfile=certificate, keyfile=key
    ) as broker:
        mqtt = {
            "host": "127.0.0.1",
            "port": broker.port,
            "tls": True,
            "ca_file": str(certificate),
            "username": "gateway",
        }
        daemon = Daemon(tmp_path, broker, mqtt=mqtt | {"password": "wrong-horse"}).start(wait=False)
        try:
            wait_until(lambda: "refuses the connection" in daemon.log)
            assert not daemon.status()["seeing"]
            daemon.write_settings(mqtt=mqtt | {"password": "right-horse"})
            daemon.process.send_signal(signal.SIGHUP)
            wait_until(lambda: daemon.status()["seeing"])
            assert "horse" not in daemon.log
            assert "marker" not in daemon.log
        finally:
            daemon.stop(kill=True)


def test_a_command_is_obeyed_unless_it_was_retained(tmp_path, broker):
    broker.client().publish(f"{TOPIC}/command", {"command": "away"}, retain=True)
    with Daemon(tmp_path, broker) as daemon:
        daemon.client.publish(f"{TOPIC}/command", {"command": "pause"}, retain=True)
        assert "retained" in wait_until(lambda: daemon.client.records(f"{TOPIC}/command/result"))[0]["message"]
        daemon.send(f"{TOPIC}/command", "")
        assert daemon.status()["modes"] == []
        assert daemon.order({"command": "leave"})["ok"] is False
        assert daemon.order({"command": "away"})["ok"] is True
        wait_until(lambda: [each for each in daemon.client.records(f"{TOPIC}/status") if each["state"] == "away"])


def test_a_reload_in_a_stream_of_messages_loses_none(tmp_path, broker):
    with Daemon(tmp_path, broker) as daemon:
        daemon.write_settings(devices=DEVICES | {"lounge": motion("lounge")})
        for number in range(200):
            daemon.client.publish("zigbee2mqtt/hall", {"occupancy": number % 2 == 0}, qos=0)
            if number % 40 == 20:
                daemon.process.send_signal(signal.SIGHUP)
        assert daemon.command("reload").returncode == 0
        daemon.move("lounge")
        assert [event.device for event in daemon.events()] == ["hall"] * 100 + ["lounge"]


def test_a_bad_edit_leaves_the_last_good_configuration_in_force_also_after_a_reboot(tmp_path, broker):
    with Daemon(tmp_path, broker) as daemon:
        daemon.path.write_text(daemon.path.read_text() + "\tnotify: [")
        refused = daemon.command("reload")
        assert (refused.returncode, "home.yaml:" in refused.stderr) == (2, True)
        daemon.stop()
        daemon.start().move("hall")
        assert len(daemon.events()) == 1
        assert ["last good" in fault["message"] for fault in daemon.status()["faults"]] == [True]
        daemon.write_settings()
        assert daemon.command("reload").returncode == 0
        assert daemon.status()["faults"] == []


def test_a_second_daemon_on_the_same_data_is_refused(tmp_path, broker):
    with Daemon(tmp_path, broker) as daemon:
        second = daemon.command("run")
        assert (second.returncode, "Another adl-gateway" in second.stderr) == (1, True)


def test_a_page_whose_port_is_taken_is_a_fault_and_the_watch_goes_on(tmp_path, broker):
    with Daemon(tmp_path, broker, web={"port": broker.port}) as daemon:
        assert ["cannot serve its page" in fault["message"] for fault in daemon.status()["faults"]] == [True]


@pytest.mark.parametrize("running", [True, False])
def test_an_import_is_learnt_from_adds_nothing_twice_and_alerts_nobody(tmp_path, broker, running):
    ill = resident.Habits(shift_s=3 * HOUR, night_visits=9)
    habits = {"habits": lambda day: ill if day > date(2026, 2, 10) else resident.Habits()}
    events = list(resident.live(date(2026, 1, 1), date(2026, 3, 1), ZONE, **habits))
    with (tmp_path / "old.csv").open("w") as file:
        write_events(events, file, ZONE)
    daemon = Daemon(tmp_path, broker, devices=resident.DEVICES)
    try:
        if running:
            daemon.start()
        added = [json.loads(daemon.command("import", tmp_path / "old.csv", "--json").stdout)["added"] for _ in "12"]
        wait_until(lambda: daemon.stored(lambda reader: reader.months()))
    finally:
        if running:
            daemon.stop()
    assert added == [len(events), 0]
    assert daemon.command("export").stdout == (tmp_path / "old.csv").read_text()
    assert daemon.stored(lambda reader: reader.alerts()) == []
    assert "Time slots" in daemon.command("status", "--learnt").stdout


def test_the_summary_for_a_care_provider_does_not_follow_the_residents_moves(tmp_path, broker):
    with Daemon(tmp_path, broker) as daemon:
        wait_until(lambda: [each for each in daemon.client.records(f"{TOPIC}/summary") if each["last_backup"]])
        before = daemon.client.payloads(f"{TOPIC}/summary")
        daemon.move("hall")
        wait_until(lambda: daemon.client.records(f"{TOPIC}/status")[-1]["last_sign_of_life"])
        daemon.order("{}")
        assert daemon.client.payloads(f"{TOPIC}/summary") == before
