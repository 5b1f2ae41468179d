import os
import shutil
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from gateway.config.loading import load_config
from gateway.model.events import Message
from gateway.model.time import DAY, HOUR
from gateway.monitor.core import Monitor
from gateway.store.database import DATABASE, connect
from gateway.store.migrate import migrate
from gateway.store.writer import Store
from gateway.technician import settings_checks
from tests.flats import config_of, motion, plug
from tests.mosquitto import free_port
from tests.technician.installation import announcement, listed


@pytest.fixture(autouse=True)
def timedatectl(tmp_path, monkeypatch):
    script = tmp_path / "timedatectl"
    script.write_text("#!/bin/sh\necho yes\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return script


def problems(site):
    """But for the backup: a test has no second disk."""
    site.save()
    site.power_up()
    assert site.run("doctor", "--json") == 1
    found = {(each["check"], each["device"]): each for each in site.records if each["level"] != "note"}
    assert found.pop(("backup", None))
    return found


def test_a_sound_installation_has_no_problem_and_keeps_no_session_of_ours(site):
    assert problems(site) == {}
    site.broker.stop()
    assert b"adl-tool" not in (site.broker.folder / "mosquitto.db").read_bytes()
    site.broker.start()


def test_with_backups_on_another_disk_the_exit_status_is_zero(site):
    if os.stat("/dev/shm").st_dev == site.path.parent.stat().st_dev:  # noqa: PTH116
        pytest.skip("needs a temporary folder that is not on /dev/shm")
    site.settings["backup"] = {"directory": "/dev/shm/not-written-by-doctor"}
    site.save()
    site.power_up()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gateway.technician.machine_checks.LEAST_FREE_BYTES", 1)
        assert site.run("doctor") == 0
    assert site.out.endswith("Problems: none found.\n")


def test_faults_of_zigbee_devices_are_found_each_with_its_fix(site):
    site.zigbee[2] = listed("Diele Bewegung", "occupancy")
    del site.reports["zigbee2mqtt/Flur Bewegung"], site.reports["zigbee2mqtt/front_door"]
    site.reports["zigbee2mqtt/kitchen/kettle"]["state"] = "OFF"
    site.bridge |= {"availability": {"enabled": False}, "advanced": {"last_seen": "disable"}, "device_options": {}}
    fixes = {
        ("renamed", "hall"): '"Diele Bewegung"',
        ("never_heard", "door"): "adl-gateway watch",
        ("polled", "kettle"): "measurement_poll_interval: 10",
        ("relay_off", "kettle"): "button",
        ("availability", None): "enabled: true",
        ("last_seen", None): "ISO_8601",
    }
    found = problems(site)
    assert set(found) == set(fixes)
    assert [place for place, fix in fixes.items() if fix not in found[place]["fix"]] == []


def test_a_wrong_channel_an_offline_sensor_and_a_weak_battery_are_found(site):
    site.settings["devices"]["kettle"]["channel"] = "l1"
    site.retained["zigbee2mqtt/front_door/availability"] = "offline"
    del site.reports["zigbee2mqtt/front_door"]
    site.reports["zigbee2mqtt/Flur Bewegung"]["battery"] = 5
    assert set(problems(site)) == {
        ("field", "kettle"),
        ("no_field", "kettle"),
        ("offline", "door"),
        ("battery", "hall"),
    }


def test_a_wrong_base_topic_is_found(site):
    site.settings["mqtt"]["zigbee2mqtt_topic"] = "zigbee"
    assert "'zigbee2mqtt'" in problems(site)["bridge", None]["fix"]


@pytest.mark.parametrize(
    ("period", "delta", "cause"), [(300, 110, "TelePeriod is 300"), (60, 0, "off"), (10, 101, "fine")]
)
def test_tasmota_telemetry_that_is_too_slow_or_too_fine_is_found(site, period, delta, cause):
    site.answers["stat/tv_plug/STATUS3"]["StatusLOG"]["TelePeriod"] = period
    site.answers["stat/tv_plug/STATUS9"]["StatusPTH"]["PowerDelta"] = delta
    (advice,) = problems(site).values()
    assert cause in advice["cause"]
    assert advice["fix"].endswith("Backlog TelePeriod 60; PowerDelta 110")


def test_tasmota_devices_that_the_gateway_would_not_hear_are_found(site):
    wired = {"kind": "motion", "source": "tasmota"}
    site.settings["devices"] |= {key: wired | {"name": key} for key in ("pir", "other_words", "tv_plg")}
    site.settings["devices"]["bathroom"]["zigbee"] = "0x9999"
    site.retained["tasmota/discovery/BB/config"] = announcement("pir", swc=[0])
    site.retained["tasmota/discovery/CC/config"] = announcement("other_words", tp=["c", "s", "t"])
    site.answers.pop("stat/tv_plug/STATUS3")
    found = problems(site)
    assert {("switch_mode", "pir"), ("prefix", "other_words"), ("renamed", "bathroom")} <= set(found)
    assert "Did you mean 'tv_plug'?" in found["unknown_device", "tv_plg"]["fix"]
    assert found["telemetry", "tv"]["level"] == "doubt"


@pytest.mark.parametrize(
    ("setting", "fix"),
    [({"upgrade_outgoing_qos": "false"}, "upgrade_outgoing_qos true"), ({"max_queued_messages": 1000}, "100000")],
)
def test_a_broker_that_will_not_queue_for_us_is_found(site, setting, fix):
    site.broker.stop()
    site.broker.settings |= setting
    site.broker.start()
    found = problems(site)
    assert set(found) == {("queue", None)}
    assert fix in found["queue", None]["fix"]


def test_without_a_broker_the_rest_is_still_checked(site, timedatectl, monkeypatch):
    site.settings["mqtt"]["port"] = free_port()
    site.settings["backup"] = {"directory": "beside-the-data"}
    del site.settings["notify"], site.settings["heartbeat"]
    timedatectl.write_text("#!/bin/sh\necho no\n")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    assert {check for check, _ in problems(site)} == {"broker", "recipient", "heartbeat", "clock", "disk"}


def test_a_stopped_gateway_and_a_clock_that_differs_from_the_devices_are_found(site):
    site.retained["adl-gateway/flat/availability"] = "offline"
    site.answers["stat/tv_plug/STATUS7"]["StatusTIM"]["UTC"] = f"{datetime.now(UTC) + timedelta(hours=1):%FT%TZ}"
    found = problems(site)
    assert set(found) == {("daemon", None), ("clock", None)}
    assert "60 min behind" in found["clock", None]["cause"]


def remember(site, *messages):
    """As the running gateway would have."""
    site.save()
    config = load_config(site.path)
    config.data_dir.mkdir()
    migrate(config.data_dir / DATABASE)
    with closing(Store(connect(config.data_dir / DATABASE))) as store:
        monitor = Monitor(config, store, time.time())
        for message in messages:
            monitor.hear(message)
        store.commit(monitor.checkpoint(time.time()))


def test_sleeping_sensors_are_judged_by_what_the_gateway_has_heard(site):
    del site.reports["zigbee2mqtt/front_door"], site.reports["zigbee2mqtt/Flur Bewegung"]
    remember(
        site,
        Message(time.time() - 3 * DAY, "zigbee2mqtt/Flur Bewegung", b'{"occupancy":false}'),
        Message(time.time() - HOUR, "zigbee2mqtt/front_door", b'{"contact":true}'),
    )
    assert set(problems(site)) == {("mute", "hall")}


def test_a_clock_behind_the_last_event_is_found(site):
    remember(site, Message(time.time() + DAY, "zigbee2mqtt/front_door", b'{"contact":false}'))
    assert set(problems(site)) == {("clock", None)}


def test_a_damaged_database_is_found(site):
    remember(site)
    (site.path.parent / "data" / DATABASE).write_bytes(b"rubbish" * 1000)
    assert set(problems(site)) == {("database", None)}


def unfed(devices):
    return [each for each in settings_checks.check(config_of(devices)) if each.check == "detector"]


def test_the_detectors_that_a_flat_cannot_feed_are_listed():
    causes = " ".join(each.cause for each in unfed({"kettle": plug("kettle"), "hall": motion("hall")}))
    assert "long stay in the bathroom" in causes
    assert "not back home" in causes
    assert "kitchen" not in causes


def test_a_flat_in_which_nothing_shows_life_is_a_problem():
    assert [each.level for each in unfed({"fridge": plug("fridge")})] == ["problem"]
