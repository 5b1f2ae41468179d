import json
import random

import msgspec
import pytest

from gateway.model.readings import DeviceState
from gateway.model.time import HOUR
from tests.devices.ears import START, Ear, stamp, tasmota
from tests.flats import door, motion, plug

HALL = {"hall": motion("hall")}


def test_a_backlog_is_dated_by_last_seen_and_its_uses_are_told_apart():
    ear = Ear({"kettle": plug("p")})
    for second, watts in ((100, 2000), (160, 0), (170, 1990), (200, 0), (3000, 2001), (3100, 0)):
        ear.zigbee(9000, "p", queued_since=0, power=watts, last_seen=stamp(second))
    ear.wait(9010)
    assert ear.events == [(100, "on"), (200, "off"), (3000, "on"), (3100, "off")]
    assert not any(event.undated for event in ear.heard)


@pytest.mark.parametrize("time", [None, "2026-03-10T08:10:00", "1970-01-01T00:10:00+00:00", stamp(99999)])
def test_a_backlog_without_a_believable_time_is_undated(time):
    ear = Ear({"kettle": tasmota("plug")})
    ear.send(9000, "tele/tas/SENSOR", {"Time": time, "ENERGY": {"Power": 2000}}, queued_since=0)
    assert [(event.time, event.undated) for event in ear.heard] == [(START, True)]


def test_a_tasmota_time_with_an_offset_dates_a_backlog():
    ear = Ear({"kettle": tasmota("plug")})
    ear.send(9000, "tele/tas/SENSOR", {"Time": "2026-03-10T08:10:00+01:00", "ENERGY": {"Power": 2000}}, queued_since=0)
    assert ear.events == [(600, "on")]


def test_old_messages_that_a_killed_broker_delivers_again_are_not_counted_twice():
    ear = Ear(HALL)
    visits = [(0, True), (90, False), (200, True), (290, False)]
    for second, occupied in visits:
        ear.zigbee(second, "hall", occupancy=occupied, last_seen=stamp(second))
    for second, occupied in visits:
        ear.zigbee(400, "hall", queued_since=300, occupancy=occupied, last_seen=stamp(second))
    assert ear.starts == [0, 200]


def test_a_device_is_unseen_while_it_or_its_bridge_is_offline():
    ear = Ear({**HALL, "door": door("door"), "kettle": tasmota("plug")})
    ear.send(0, "zigbee2mqtt/door/availability", {"state": "offline"})
    unseen = ear.listener.unseen
    ear.zigbee(1, "hall", occupancy=True)
    assert ear.listener.unseen is unseen
    assert unseen == {"door"}
    ear.send(2, "zigbee2mqtt/bridge/state", "offline")
    assert ear.listener.unseen == {"door", "hall"}
    ear.zigbee(3, "door", retained=True, contact=True)
    assert ear.listener.unseen == {"door", "hall"}
    ear.zigbee(4, "door", contact=True)
    assert ear.listener.unseen == set()


def test_only_live_messages_show_that_a_device_reports():
    ear = Ear({**HALL, "door": door("door")})
    ear.zigbee(0, "door", retained=True, contact=True)
    ear.zigbee(0, "hall", battery=80)
    assert ear.listener.reporting(START + 60) == {"hall"}
    assert ear.listener.reporting(START + 26 * HOUR) == set()


def test_new_hardware_under_the_same_key_ends_the_old_use_and_starts_afresh():
    old = Ear({"tv": plug("old")})
    old.zigbee(0, "old", power=90, state="ON")
    old.send(10, "zigbee2mqtt/old/availability", "offline")
    new = Ear({"tv": tasmota("plug")}, old.listener.states)
    assert new.listener.unseen == set()
    new.send(HOUR, "tele/tas/SENSOR", {"ENERGY": {"Power": 90}})
    assert [kind for _, kind in new.events] == ["off", "on"]


def test_a_burst_of_twenty_thousand_toggles_is_kept_whole():
    ear = Ear(HALL)
    for index in range(20_000):
        ear.zigbee(index / 5000, "hall", occupancy=index % 2 == 0)
    assert len(ear.starts) == 10_000


def test_a_sensor_that_chatters_on_is_cut_off_until_it_calms_down():
    ear = Ear(HALL)
    for second in range(2 * HOUR):
        ear.zigbee(second, "hall", occupancy=second % 2 == 0)
    assert max(ear.starts) < HOUR / 2
    assert ear.listener.unseen == {"hall"}
    ear.wait(2 * HOUR + 700)
    ear.wait(2 * HOUR + 1400)
    assert ear.listener.unseen == set()
    ear.zigbee(3 * HOUR, "hall", occupancy=True)
    assert ear.starts[-1] == 3 * HOUR


@pytest.mark.parametrize(
    "payload",
    [b'{"power":"secret"}', b'{"secret":' * 5000, b'{"secret":"' + b"x" * 70_000 + b'"}', b'{"secret":"\xff"}', b"NaN"],
    ids=["wrong type", "deep", "huge", "not UTF-8", "NaN"],
)
def test_a_bad_payload_is_counted_and_not_quoted(payload):
    ear = Ear({"kettle": plug("p")})
    ear.send(0, "zigbee2mqtt/p", payload)
    assert (ear.events, ear.listener.bad_payloads) == ([], 1)
    assert ear.listener.last_bad.startswith("kettle: ")
    assert "secret" not in ear.listener.last_bad


KEYS = """power state current occupancy presence presence_state contact battery battery_low last_seen ENERGY Power POWER
Time StatusSNS Switch1 Action ZbReceived 0x1A2B Device Name Endpoint Occupancy ActivePower t swn onln friendly_name"""
ATOMS = [None, True, False, 0, 1, -5, 2000, 1e308, 10**400, "", "ON", "OFF", "TOGGLE", "online", "tas", "0x1A2B"]
TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", stamp(0), "\ud800"]
TOPICS = [
    *(
        f"zigbee2mqtt/{name}"
        for name in ["p", "p/power", "p/state", "hall", "hall/occupancy", "door", "door/availability"]
    ),
    *(f"zigbee2mqtt/bridge/{name}" for name in ("state", "devices")),
    *(f"tele/tas/{suffix}" for suffix in ["SENSOR", "RESULT", "LWT", "POWER", "PIR1", "STATUS8", "1A2B_1/SENSOR"]),
    "tasmota/discovery/AA/config",
    "homeassistant/status",
    "",
]


def any_json(chance, depth=0):
    roll = chance.random()
    if depth > 3 or roll < 0.1 + 0.25 * depth:
        return chance.choice(ATOMS + TIMES)
    if roll > 0.85:
        return [any_json(chance, depth + 1) for _ in range(chance.randrange(3))]
    return {key: any_json(chance, depth + 1) for key in chance.sample(KEYS.split(), chance.randrange(9))}


def test_no_payload_raises_breaks_the_state_or_gives_an_end_without_a_start():
    chance = random.Random(1)
    devices = {"kettle": plug("p"), "door": door("door"), "tv": tasmota("plug"), "pir": tasmota("motion"), **HALL}
    ear = Ear(devices | {"lamp": tasmota("plug", zigbee="0x1A2B"), "porch": tasmota("motion", zigbee="0x1A2B")})
    for index in range(15_000):
        sound = {"contact": chance.random() < 0.5, "power": chance.choice([0, 2000])}
        payload = bytearray(json.dumps(sound if chance.random() < 0.1 else any_json(chance)).encode())
        if chance.random() < 0.1:
            payload[chance.randrange(len(payload))] = chance.randrange(256)
        queued_since = index * 20 - 500 if chance.random() < 0.1 else None
        ear.send(index * 20, chance.choice(TOPICS), bytes(payload), chance.random() < 0.1, queued_since)
    states = ear.listener.states
    assert msgspec.json.decode(msgspec.json.encode(states), type=dict[str, DeviceState]) == states
    for device, pair in (("kettle", ["on", "off"]), ("door", ["open", "close"])):
        kinds = [event.kind for event in ear.heard if event.device == device]
        assert kinds[:2] == pair
        assert kinds == (pair * len(kinds))[: len(kinds)]
