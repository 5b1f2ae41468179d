from datetime import date, datetime
from functools import cache
from random import Random

import msgspec
import pytest

from gateway.alerts.wording import Wording
from gateway.analysis.diary import Diary
from gateway.analysis.waits import learn_waits
from gateway.demo import resident
from gateway.model.events import Event, EventKind
from gateway.model.findings import AlertKind, Severity
from gateway.model.history import RecordedHistory
from gateway.model.time import DAY, HOUR, MINUTE
from gateway.model.waits import EDITION, Waits
from gateway.watch.prior import Layout, layout_of, shipped_priors
from gateway.watch.silence import SHORTEST_WAIT_S, SilenceState, SilenceWatch
from tests.flats import DEVICES, ZONE, at, config_of, motion, plug

NOON = at("2026-03-03 12:00")
PLUGS = {"kettle": plug("kettle"), "washing_machine": plug("washing_machine")}


@cache
def learnt():
    events = resident.live(date(2026, 1, 20), date(2026, 3, 2), ZONE)
    diary = Diary(config_of(resident.DEVICES), RecordedHistory(events))
    diary.advance(at("2026-03-03 04:00"))
    return learn_waits(diary, date(2026, 3, 3))


def watching(devices=DEVICES, waits=None, **settings):
    state = SilenceState()
    watch = SilenceWatch(config_of(devices, watch=settings), state)
    watch.waits = waits
    return watch, state


def moved(time, room="kitchen", **fields):
    return Event(time, room, EventKind.MOTION, **fields)


def wait_after(*events, **settings):
    watch, state = watching(**settings)
    for event in events:
        watch.observe(event)
    return state.deadline - events[-1].time


def message_after(*events, devices=resident.DEVICES, language="en", **settings):
    watch, state = watching(devices, **settings)
    for event in events:
        watch.observe(event)
    (finding,) = watch.check(state.deadline)
    wording = Wording(config_of(devices), language)
    assert wording.sentences(finding.why)
    return wording.sentences(finding.text)


def test_the_first_check_arms_a_deadline_before_any_event():
    watch, state = watching()
    assert watch.check(NOON) == []
    assert NOON < state.deadline == watch.due <= NOON + DAY
    (finding,) = watch.check(state.deadline)
    assert finding.since == NOON
    assert "since the watch began on Tuesday 3 March at 12:00" in Wording(config_of()).sentences(finding.text)


def test_the_finding_holds_from_the_deadline_until_the_next_sign_of_life():
    watch, state = watching()
    watch.observe(moved(NOON))
    assert watch.check(state.deadline - 1) == []
    (finding,) = watch.check(state.deadline)
    assert (finding.kind, finding.severity, finding.since) == (AlertKind.SILENCE, Severity.URGENT, NOON)
    assert watch.check(NOON + 3 * DAY) == [finding]
    watch.observe(moved(NOON + 4 * DAY))
    assert watch.due <= NOON + 4 * DAY
    assert watch.check(NOON + 4 * DAY) == []
    assert watch.check(state.deadline)[0].key != finding.key


def test_an_earlier_deadline_brings_the_next_check_forward():
    watch, state = watching()
    watch.observe(Event(NOON, "front_door", EventKind.OPEN))
    watch.check(NOON)
    while_out = watch.due
    watch.observe(moved(NOON + 10 * MINUTE))
    assert watch.due == state.deadline < while_out


def test_neither_a_restart_nor_new_tables_move_the_deadline():
    watch, state = watching(resident.DEVICES)
    watch.observe(moved(NOON))
    restored = msgspec.json.decode(msgspec.json.encode(state), type=SilenceState)
    restarted = SilenceWatch(config_of(resident.DEVICES), restored)
    restarted.waits = learnt()
    restarted.check(NOON + HOUR)
    assert restored == state


@pytest.mark.parametrize(
    "event",
    [
        Event(NOON + HOUR, "kettle", EventKind.OFF),
        Event(NOON + HOUR, "front_door", EventKind.CLOSE),
        Event(NOON + HOUR, "washing_machine", EventKind.ON),
        moved(NOON + HOUR, "cat_room"),
        moved(NOON + HOUR, "removed"),
        moved(NOON - HOUR),
    ],
)
def test_what_does_not_show_life_now_changes_nothing(event):
    watch, state = watching(DEVICES | PLUGS | {"cat_room": motion("cat_room", sign_of_life=False)})
    watch.observe(moved(NOON))
    before = msgspec.json.encode(state)
    watch.observe(event)
    assert msgspec.json.encode(state) == before


def test_an_undated_event_counts_from_the_start_of_its_outage_and_never_shortens_the_wait():
    watch, state = watching()
    watch.observe(Event(NOON, "front_door", EventKind.OPEN))
    before = state.deadline
    watch.observe(moved(NOON + MINUTE, undated=True))
    assert before <= state.deadline <= NOON + MINUTE + DAY
    (finding,) = watch.check(NOON + 2 * DAY)
    assert "during an outage that began on Tuesday 3 March at 12:01" in Wording(config_of()).sentences(finding.text)


def test_resuming_gives_a_fresh_wait_that_an_old_event_cannot_take_back():
    watch, state = watching()
    watch.observe(moved(NOON))
    watch.resume(NOON + 7 * DAY)
    watch.observe(moved(NOON + DAY))
    assert watch.check(NOON + 7 * DAY + HOUR) == []
    assert watch.check(state.deadline)[0].since == NOON


def test_resuming_after_the_clock_went_back_takes_events_again():
    watch, state = watching()
    watch.observe(moved(NOON + 400 * DAY))
    watch.resume(NOON)
    watch.observe(moved(NOON + MINUTE))
    assert state.last_life.time == NOON + MINUTE
    assert state.deadline < NOON + DAY


def test_the_prior_waits_longer_at_bedtime_and_after_going_out():
    by_day = wait_after(moved(NOON - 5 * MINUTE), moved(NOON))
    assert wait_after(moved(at("2026-03-03 22:30"), "bedroom")) > by_day + 3 * HOUR
    assert wait_after(Event(NOON, "front_door", EventKind.OPEN)) > by_day + 3 * HOUR


def test_sensitivity_orders_the_waits():
    high, normal, low = (wait_after(moved(NOON), sensitivity=each) for each in ("high", "normal", "low"))
    assert high < normal < low


def test_a_close_call_lengthens_the_next_days_waits_a_little():
    event, wait = moved(NOON + DAY), wait_after(moved(NOON))
    calm, wary = (wait_after(moved(NOON), moved(NOON + share * wait), event) for share in (0.75, 0.9))
    assert calm < wary < 1.25 * calm


def test_tables_of_another_edition_give_way_to_the_prior():
    assert wait_after(moved(NOON), waits=Waits(edition=EDITION + 1, steps=b"?")) == wait_after(moved(NOON))


def test_a_device_added_since_the_last_night_gets_a_deadline():
    devices = resident.DEVICES | {"study": motion("study")}
    assert SHORTEST_WAIT_S <= wait_after(moved(NOON, "study"), devices=devices, waits=learnt()) < 12 * HOUR


@pytest.mark.parametrize("cap", [0.5, 6, 24])
@pytest.mark.parametrize("first", ["2026-03-27", "2026-10-23"])
def test_no_wait_passes_the_cap_or_a_day_on_the_wall_clock(first, cap):
    random, time = Random(1), at(first)
    watch, state = watching(PLUGS, max_wait_hours=cap, sensitivity="low")
    longest = 0
    while time < at(first) + 4 * DAY:
        time += random.expovariate(1 / HOUR)
        watch.observe(Event(time, "kettle", EventKind.ON))
        on_the_wall = datetime.fromtimestamp(state.deadline, ZONE) - datetime.fromtimestamp(time, ZONE)
        assert on_the_wall.total_seconds() <= DAY + 0.001
        longest = max(longest, state.deadline - time)
    assert longest == pytest.approx(cap * HOUR)


def test_the_night_on_which_the_clocks_go_back_is_an_hour_longer():
    ordinary, longer = (wait_after(moved(at(f"2026-10-{day} 22:30"), "bedroom")) for day in (17, 24))
    assert longer == ordinary + HOUR


def test_each_layout_ships_a_prior_of_this_edition():
    three = {room: motion(room) for room in ("bedroom", "bathroom", "kitchen")}
    assert [layout_of(config_of(devices), devices) for devices in (DEVICES, three, PLUGS)] == list(Layout)
    assert [shipped_priors().layouts[layout].waits.edition for layout in Layout] == [EDITION] * 3


def test_a_night_in_the_bedroom_reads_as_not_up():
    text = message_after(moved(at("2026-03-03 22:30"), "bedroom"), waits=learnt())
    assert text.startswith("Not up yet")
    assert "The last movement was in the bedroom on Tuesday 3 March at 22:30. The day usually begins by 07:" in text


def test_a_night_that_ends_in_the_bathroom_does_not_read_as_not_up():
    assert message_after(moved(at("2026-03-04 03:00"), "bathroom"), waits=learnt()).startswith("No movement")


def test_the_hall_just_after_the_door_reads_as_not_back_but_the_bathroom_does_not():
    opened = Event(NOON, "front_door", EventKind.OPEN)
    assert message_after(opened).startswith("Not back home")
    assert message_after(opened, moved(NOON + 9, "hall")).startswith("Not back home")
    assert message_after(opened, moved(NOON + 30, "bathroom")).startswith("No movement")


def test_a_new_gateway_does_not_claim_to_know_what_is_usual():
    assert "still learning" in message_after(moved(NOON))


def test_a_short_cap_does_not_call_an_ordinary_night_unusual():
    text = message_after(moved(at("2026-03-03 22:30"), "bedroom"), waits=learnt(), max_wait_hours=1)
    assert "does happen at this time of day" in text


def test_a_flat_with_only_plugs_names_the_appliance_in_german():
    text = message_after(Event(NOON, "kettle", EventKind.ON), devices=PLUGS, language="de")
    assert "Zuletzt wurde der Wasserkocher am Dienstag, 3. März, um 12:00 Uhr eingeschaltet." in text
