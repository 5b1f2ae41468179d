import msgspec
import pytest

from gateway.alerts.wording import Wording
from gateway.model.events import Event, EventKind
from gateway.model.findings import AlertKind, Severity
from gateway.model.time import DAY, HOUR, MINUTE
from gateway.model.waits import Waits
from gateway.watch.long_stay import LongStayState, LongStayWatch
from tests.flats import DEVICES, at, config_of, motion, plug

NOON = at("2026-03-03 12:00")
LEARNT = Waits(days=30, long_stays_s={"bathroom day": 25 * MINUTE})


def watching(devices=DEVICES, waits=LEARNT, state=None, **settings):
    watch = LongStayWatch(config_of(devices, watch=settings), state or LongStayState())
    watch.waits = waits
    return watch


def minutes_until_told(watch, room="bathroom", every=5, start=NOON, most=720):
    for minute in range(0, most + 1, every):
        time = start + minute * MINUTE
        watch.observe(Event(time, room, EventKind.MOTION))
        if watch.due <= time and watch.check(time):
            return minute
    return None


@pytest.mark.parametrize(("room", "minutes"), [("bathroom", 75), ("hall", 120), ("kitchen", None), ("bedroom", None)])
def test_only_a_bathroom_or_hall_has_a_limit(room, minutes):
    assert minutes_until_told(watching(), room) == minutes


def test_the_message_says_where_since_when_and_what_is_usual():
    watch = watching()
    minutes_until_told(watch)
    (finding,) = watch.check(NOON + 2 * HOUR)
    assert (finding.kind, finding.severity, finding.since) == (AlertKind.LONG_STAY, Severity.URGENT, NOON)
    assert Wording(config_of()).sentences(finding.text) == (
        "Since Tuesday 3 March at 12:00 there has been movement in the bathroom and nowhere else, most recently at "
        "13:15. A stay there seldom lasts more than 25 min. "
        "Please call, and if there is no answer, have someone look in."
    )
    assert "nur im Bad" in Wording(config_of(), "de").sentences(finding.text + finding.why)


def test_someone_who_stirs_only_once_an_hour_is_still_noticed():
    assert minutes_until_told(watching(), every=60) == 300


def test_three_night_visits_past_a_dead_bedroom_sensor_are_no_long_stay():
    watch = watching()
    for hour in (23, 26, 29):
        assert minutes_until_told(watch, every=2, start=at("2026-03-03") + hour * HOUR, most=8) is None


def test_it_protects_before_anything_is_learnt():
    assert minutes_until_told(watching(waits=None)) == 115


def test_a_habit_of_long_baths_raises_the_limit_for_that_part_of_the_day_only():
    waits = Waits(days=30, long_stays_s={"bathroom night": 100 * MINUTE})
    assert minutes_until_told(watching(waits=waits), start=at("2026-03-03 20:00")) == 150
    assert minutes_until_told(watching(waits=waits)) == 75


def test_sensitivity_orders_the_limits():
    assert [minutes_until_told(watching(sensitivity=each)) for each in ("high", "normal", "low")] == [60, 75, 100]


@pytest.mark.parametrize(
    ("event", "ends"),
    [
        (Event(NOON + 2 * HOUR, "kitchen", EventKind.MOTION), True),
        (Event(NOON + 2 * HOUR, "kettle", EventKind.ON), True),
        (Event(NOON + 2 * HOUR, "front_door", EventKind.OPEN), True),
        (Event(NOON + 2 * HOUR, "kettle", EventKind.OFF), False),
        (Event(NOON + 2 * HOUR, "fridge", EventKind.ON), False),
        (Event(NOON - HOUR, "kitchen", EventKind.MOTION), False),
    ],
)
def test_only_a_later_sign_of_life_elsewhere_ends_it(event, ends):
    watch = watching(DEVICES | {"fridge": plug("fridge")})
    minutes_until_told(watch)
    watch.observe(event)
    assert (watch.due <= event.time) is ends
    assert bool(watch.check(NOON + DAY)) is not ends


def test_a_flat_whose_only_motion_sensor_is_in_the_hall_has_no_long_stays():
    assert minutes_until_told(watching({"hall": motion("hall"), "kettle": plug("kettle")}), "hall") is None


def test_a_stay_goes_on_across_a_restart():
    state = LongStayState()
    minutes_until_told(watching(state=state), most=60)
    restored = msgspec.json.decode(msgspec.json.encode(state), type=LongStayState)
    assert minutes_until_told(watching(state=restored), start=NOON + 65 * MINUTE) == 10


def test_a_stay_ends_when_its_sensor_is_removed():
    state = LongStayState()
    minutes_until_told(watching(state=state))
    assert watching({"kitchen": motion("kitchen")}, state=state).check(NOON + DAY) == []


def test_a_stay_can_still_end_after_the_clock_went_back():
    watch = watching()
    minutes_until_told(watch)
    assert watch.check(NOON - DAY)
    watch.observe(Event(NOON - DAY + MINUTE, "kitchen", EventKind.MOTION))
    assert watch.check(NOON - DAY + MINUTE) == []


def test_resuming_starts_afresh():
    watch = watching()
    minutes_until_told(watch)
    watch.resume(NOON + DAY)
    assert minutes_until_told(watch, start=NOON + DAY) == 75
