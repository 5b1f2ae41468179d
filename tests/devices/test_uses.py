import pytest

from gateway.alerts.wording import subject
from gateway.model.appliances import KNOWN_APPLIANCES, appliance_named
from gateway.model.time import DAY, HOUR
from tests.devices.ears import Ear, tasmota
from tests.flats import plug


def fed(appliance, *readings, **settings):
    ear = Ear({appliance: plug("p", **settings)})
    for second, fields in readings:
        ear.zigbee(second, "p", **(fields if isinstance(fields, dict) else {"power": fields}))
    ear.wait(readings[-1][0] + 2 * DAY)
    return ear


def test_a_use_ends_when_the_wattage_fell_and_not_when_that_became_certain():
    assert fed("kettle", (0, 2000), (100, 0), (110, 0)).events == [(0, "on"), (100, "off")]


def test_a_false_zero_does_not_split_a_use():
    assert fed("tv", (0, 90), (500, 0), (560, 91), (900, 1)).events == [(0, "on"), (900, "off")]


def test_the_merge_gap_can_be_set():
    assert fed("tv", (0, 90), (500, 0), (560, 91), merge_gap_s=30).starts == [0, 560]


def test_a_frozen_wattage_ends_the_use_and_starts_no_other():
    ear = fed("kettle", *[(hour * HOUR, 2000) for hour in range(30)], (31 * HOUR, 1990))
    assert ear.events[:3] == [(0, "on"), (900, "off"), (31 * HOUR, "on")]


def test_a_current_that_falls_to_zero_ends_a_use_whose_wattage_stays():
    on, gone = {"power": 90, "current": 0.4}, {"power": 90, "current": 0}
    ear = fed("tv", (0, on), (600, gone), (4000, gone), (9000, on))
    assert ear.events[:3] == [(0, "on"), (600, "off"), (9000, "on")]


def test_a_current_that_is_always_zero_hides_no_use():
    assert fed("kettle", *[(t, {"power": w, "current": 0}) for t, w in ((0, 0), (60, 2000), (70, 2000))]).starts == [60]


@pytest.mark.parametrize(("appliance", "later"), [("kettle", HOUR), ("tv", 5 * HOUR)])
def test_a_plug_that_sends_null_for_no_load_still_gives_separate_uses(appliance, later):
    assert fed(appliance, (0, 200), (120, None), (later, 200)).events[:3] == [(0, "on"), (120, "off"), (later, "on")]


def test_an_appliance_left_on_for_days_is_one_use_that_goes_on():
    ear = fed("tv", *[(hour * HOUR, 80 + hour % 7) for hour in range(72)], (72 * HOUR, 1))
    assert ear.events == [(0, "on"), (72 * HOUR, "off")]


def test_a_steady_lamp_that_drifts_by_a_watt_after_a_day_was_not_switched_on():
    assert fed("lamp", *[(hour * HOUR, 40) for hour in range(24)], (25 * HOUR, 41)).starts == [0]


def test_a_television_is_watched_again_after_its_wattage_froze_for_a_day():
    assert fed("tv", *[(hour * HOUR, 85) for hour in range(24)], (25 * HOUR, 97)).starts == [0, 25 * HOUR]


def test_a_use_counts_after_a_relay_that_was_off_from_the_start():
    assert fed("tv", (0, {"power": 85, "state": "OFF"}), (900, {"power": 86, "state": "ON"})).starts == [900]


def test_a_relay_switched_on_with_the_old_wattage_cached_is_no_use():
    states = [(0, 85, "ON"), (600, 85, "OFF"), (5000, 85, "ON"), (5010, 0, "ON")]
    assert fed("tv", *[(t, {"power": w, "state": s}) for t, w, s in states]).events == [(0, "on"), (600, "off")]


def test_keeping_warm_is_no_use_but_a_second_brew_is():
    pulses = [(t + offset, w) for t in range(600, 7000, 900) for offset, w in ((0, 680), (6, 2))]
    assert fed("coffee", (0, 1200), (100, 2), *pulses, (7500, 1190), (7600, 2)).starts == [0, 7500]


def test_a_washing_programme_with_a_long_soak_is_one_use():
    assert fed("washer", (0, 2000), (1200, 3), (2700, 2000), (3000, 0)).events == [(0, "on"), (3000, "off")]


@pytest.mark.parametrize(("appliance", "watts"), [("microwave", 21), ("tv", 28), ("coffee", 4)])
def test_what_an_appliance_draws_by_itself_is_no_use(appliance, watts):
    assert fed(appliance, (0, 0), (60, watts)).events == []


def test_a_tasmota_relay_ends_a_use_and_the_same_wattage_may_start_the_next():
    ear = Ear({"tv": tasmota("plug")})
    ear.send(0, "tele/tas/SENSOR", {"ENERGY": {"Power": 85}})
    ear.send(600, "stat/tas/POWER", "OFF")
    ear.send(5000, "stat/tas/RESULT", {"POWER": "ON"})
    ear.send(5010, "tele/tas/SENSOR", {"ENERGY": {"Power": 85}})
    assert ear.events == [(0, "on"), (600, "off"), (5010, "on")]


def test_a_load_outweighs_the_memory_of_a_relay_that_was_off():
    ear = Ear({"kettle": tasmota("plug")})
    ear.send(0, "stat/tas/POWER", "OFF")
    ear.send(600, "tele/tas/SENSOR", {"ENERGY": {"Power": 2000}})
    assert ear.starts == [600]


def test_a_wandering_wattage_asks_for_no_write():
    ear = Ear({"tv": plug("p")})
    ear.zigbee(0, "p", power=90)
    ear.listener.changed.clear()
    for minute in range(1, 200):
        ear.zigbee(minute * 60, "p", power=90 + minute % 9)
    assert ear.listener.changed == set()


def test_every_known_appliance_has_its_wording_and_other_names():
    assert {appliance.name for appliance in KNOWN_APPLIANCES.values()} == set(subject("appliances"))
    assert appliance_named("Wasserkocher") is appliance_named("Electric kettle") is KNOWN_APPLIANCES["kettle"]
