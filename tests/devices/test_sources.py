import pytest
from paho.mqtt.client import topic_matches_sub

from tests.devices.ears import Ear, stamp, tasmota
from tests.flats import door, motion, plug

HALL = {"hall": motion("hall")}
BOIL = {"ENERGY": {"Power": 2000}}
FULL_TOPICS = [
    "tele/tas/SENSOR",
    "tas/tele/SENSOR",
    "flat/tele/tas/SENSOR",
    "tele/flat/tas/SENSOR",
    "tas/kitchen/tele/SENSOR",
    "home/floor/kitchen/tas/tele/SENSOR",
]


def test_motion_just_after_a_bridge_start_counts_when_last_seen_shows_radio_contact():
    ear = Ear(HALL)
    ear.send(0, "zigbee2mqtt/bridge/state", "online")
    ear.zigbee(10, "hall", occupancy=True, last_seen=stamp(10))
    assert ear.starts == [10]


def test_only_the_first_message_after_a_bridge_start_is_its_cache():
    ear = Ear(HALL)
    ear.send(0, "zigbee2mqtt/bridge/state", "online")
    ear.zigbee(1, "hall", occupancy=False)
    assert ear.listener.states["hall"].last_heard is None
    ear.zigbee(5, "hall", occupancy=True)
    assert ear.starts == [5]


def test_a_retained_bridge_state_announces_no_resend():
    ear = Ear(HALL)
    ear.send(0, "zigbee2mqtt/bridge/state", "online", retained=True)
    ear.zigbee(1, "hall", occupancy=True)
    assert ear.starts == [1]


@pytest.mark.parametrize(("known", "starts"), [(False, []), (True, [130])])
def test_after_home_assistant_starts_only_a_change_from_a_known_state_counts(known, starts):
    ear = Ear(HALL)
    if known:
        ear.zigbee(0, "hall", occupancy=False)
    ear.send(100, "homeassistant/status", "online")
    ear.zigbee(130, "hall", occupancy=True)
    assert ear.starts == starts


def test_the_cache_that_follows_a_rename_is_no_motion():
    ear = Ear(HALL)
    ear.send(0, "zigbee2mqtt/bridge/devices", [{"friendly_name": "0x01"}], retained=True)
    assert ear.listener.unseen == {"hall"}
    ear.send(60, "zigbee2mqtt/bridge/devices", [{"friendly_name": "hall", "definition": None}])
    ear.zigbee(60, "hall", occupancy=True)
    assert (ear.starts, ear.listener.unseen) == ([], set())


def test_an_old_last_seen_marks_a_resend_but_a_wrong_clock_hides_nothing():
    ear = Ear(HALL)
    for second, occupied in ((0, True), (100, False), (200, True)):
        ear.zigbee(second, "hall", occupancy=occupied, last_seen=stamp(second - 9000))
    assert ear.starts == [200]


def test_presence_may_be_text():
    ear = Ear(HALL)
    for second, word in enumerate(["none", "large_motion", "static", "none", "presence"]):
        ear.zigbee(second, "hall", presence_state=word)
    assert ear.starts == [1, 4]


def test_a_sensor_with_two_properties_is_read_by_one_of_them():
    ear = Ear(HALL)
    for second in range(3):
        ear.send(second, "zigbee2mqtt/hall/occupancy", "false")
        ear.send(second, "zigbee2mqtt/hall/presence", "true")
    assert ear.starts == []


def test_field_and_invert_read_an_unusual_sensor():
    ear = Ear({"door": door("door", field="state", invert=True)})
    ear.zigbee(0, "door", state="ON")
    ear.zigbee(9, "door", state="OFF")
    assert ear.events == [(0, "open"), (9, "close")]


@pytest.mark.parametrize("topic", FULL_TOPICS)
def test_each_full_topic_is_heard_through_exactly_one_subscription(topic):
    ear = Ear({"kettle": tasmota("plug"), "tv": tasmota("plug", "other"), "lamp": plug("lamp")})
    ear.send(0, topic, BOIL)
    assert [event.device for event in ear.heard] == ["kettle"]
    assert sum(topic_matches_sub(each, topic) for each in ear.listener.subscriptions) == 1


@pytest.mark.parametrize("topic", ["adl-gateway/flat/status", "adl-gateway/flat/command/result", "tele/else/SENSOR"])
def test_no_subscription_covers_our_own_topics_or_unmapped_plugs(topic):
    subscriptions = Ear({"kettle": tasmota("plug", "flat"), **HALL}).listener.subscriptions
    assert not any(topic_matches_sub(each, topic) for each in subscriptions)


@pytest.mark.parametrize("topic", ["cmnd/tas/SENSOR", "tele/tas2/SENSOR", "flat/tas/other/tele/SENSOR"])
def test_a_topic_that_only_resembles_a_devices_is_not_its_own(topic):
    ear = Ear({"kettle": tasmota("plug")})
    ear.send(0, topic, BOIL)
    assert ear.events == []


@pytest.mark.parametrize(
    ("suffix", "on", "off"),
    [
        ("RESULT", {"Switch1": {"Action": "ON"}}, {"Switch1": {"Action": "OFF"}}),
        ("RESULT", {"Switch1": {"Action": "TOGGLE"}}, {"Switch1": {"Action": "TOGGLE"}}),
        ("MOTION", "1", "0"),
        ("STATUS10", {"StatusSNS": {"Switch1": "ON"}}, {"StatusSNS": {"Switch1": "OFF"}}),
    ],
)
def test_each_way_to_wire_a_motion_sensor_gives_one_motion_a_visit(suffix, on, off):
    ear = Ear({"hall": tasmota("motion")})
    for second, payload in enumerate([on, off, on, off]):
        ear.send(second, f"stat/tas/{suffix}", payload)
    assert ear.starts == [0, 2]


def test_renamed_words_and_switches_are_learnt_from_discovery():
    ear = Ear({"hall": tasmota("motion")})
    config = {"t": "tas", "state": ["UIT", "AAN", "WISSEL", "VAST"], "swn": ["Gang", None], "ofln": "Weg"}
    ear.send(0, "tasmota/discovery/AABB/config", config, retained=True)
    ear.send(5, "tele/tas/SENSOR", {"Gang": "AAN"})
    ear.send(9, "tele/tas/LWT", "Weg")
    assert (ear.starts, ear.listener.unseen) == ([5], {"hall"})


def test_a_wired_sensor_that_reads_high_as_it_boots_saw_nobody():
    ear = Ear({"hall": tasmota("motion")})
    ear.send(0, "tele/tas/LWT", "Offline")
    ear.send(100, "tele/tas/LWT", "Online")
    ear.send(105, "tele/tas/SENSOR", {"Switch1": "ON"})
    assert ear.starts == []


@pytest.mark.parametrize(
    ("topic", "payload", "starts"),
    [
        ("tele/tas/ZbReceived", {"ZbReceived": {"0x1A2B": {"Occupancy": 1}}}, [0]),
        ("tele/tas/SENSOR", {"ZbReceived": {"Device": "0x1A2B", "Occupancy": 1}}, [0]),
        ("tele/tas/SENSOR", {"ZbReceived": {"hall": {"Device": "0x1a2b", "Occupancy2": 1}}}, [0]),
        ("tele/tas/1A2B/SENSOR", {"Occupancy": 1}, [0]),
        ("tele/tas/1A2B_1/SENSOR", {"ZbReceived": {"Occupancy": 1}}, [0]),
        ("tas/1A2B/1/tele/SENSOR", {"Occupancy": 1}, [0]),
        ("tele/tas/SENSOR", {"ZbReceived": {"Time": "2026-03-10T08:00:00", "0x1A2B": {"Occupancy": 1}}}, [0]),
        ("tele/tas/SENSOR", {"ZbInfo": {"0x1A2B": {"Device": "0x1A2B", "Occupancy": 1}}}, []),
        ("tele/tas/1A2B/SENSOR", {"ZbInfo": {"0x1A2B": {"Device": "0x1A2B", "Occupancy": 1}}}, []),
        ("tele/tas/7E7E/SENSOR", {"Occupancy": 1}, []),
    ],
)
def test_a_tasmota_bridge_is_understood_in_each_layout(topic, payload, starts):
    ear = Ear({"hall": tasmota("motion", zigbee="0x1A2B")})
    ear.send(0, topic, payload)
    assert ear.starts == starts


@pytest.mark.parametrize("attributes", [{"ActivePower2": 2000}, {"ActivePower": 2000, "Endpoint": 2}])
def test_a_channel_picks_an_endpoint_behind_a_tasmota_bridge(attributes):
    ear = Ear({key: tasmota("plug", zigbee="twin", channel=number) for number, key in enumerate(("tv", "kettle"), 1)})
    ear.send(0, "tele/tas/SENSOR", {"ZbReceived": {"twin": attributes}})
    assert [event.device for event in ear.heard] == ["kettle"]
