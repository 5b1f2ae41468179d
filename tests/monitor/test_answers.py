from datetime import date

import pytest

from gateway.model.commands import Acknowledge, Away, Back, Fine, Name, NewNormal, Pause, Visitors
from gateway.model.events import Event, EventKind
from gateway.model.time import DAY, HOUR, MINUTE
from tests.flats import DEVICES, at, config_of, motion
from tests.replays import FAMILY, Flat


def gone_away():
    flat = Flat(notify=FAMILY)
    flat.act("kitchen")
    assert flat.obey(Away(until=date(2026, 3, 6), by="son")).ok
    return flat


def test_away_lifts_the_watch_until_its_end_also_across_a_restart():
    flat = gone_away()
    flat.wait(2 * DAY)
    flat.restart()
    flat.replay.run_until(at("2026-03-06T23:59"))
    assert (flat.status.modes[0].kind, flat.status.deadline, flat.alerts("silence")) == ("away", None, [])
    flat.wait(DAY + MINUTE)
    assert len(flat.alerts("silence")) == 1


def test_an_absence_that_ended_while_the_gateway_was_off_starts_a_fresh_wait():
    flat = gone_away()
    flat.restart(after_s=10 * DAY)
    assert not flat.alerts("silence")
    assert flat.monitor.watches.deadline > flat.now


def test_a_mode_is_announced_to_all_caregivers_and_is_on_record():
    flat = gone_away()
    for name in ("daughter", "son"):
        assert any("Son has set the resident as away" in text for text in flat.told(name))
    assert [answer.command.by for answer in flat.store.answers()] == ["son"]


def test_watering_the_plants_does_not_end_an_absence():
    flat = gone_away()
    for _ in range(6):
        flat.wait(12 * HOUR - 20 * MINUTE)
        for _ in range(4):
            flat.act("kitchen")
            flat.wait(5 * MINUTE)
    assert flat.status.state == "away"


@pytest.mark.parametrize(("gone_s", "back"), [(DAY, True), (0, False)])
def test_steady_activity_ends_an_absence_unless_the_resident_has_yet_to_leave(gone_s, back):
    flat = gone_away()
    flat.wait(gone_s)
    for _ in range(10):
        flat.act("kitchen")
        flat.wait(20 * MINUTE)
    assert (flat.status.deadline is not None) == back
    assert any("Is the resident back?" in text for text in flat.told("daughter")) == back


def test_an_absence_can_be_shortened():
    flat = gone_away()
    flat.wait(HOUR)
    flat.obey(Away(until=date(2026, 3, 3)))
    assert max(period.end for period in flat.store.periods()) == at("2026-03-04T00:00")


def test_back_re_arms_the_watch():
    flat = gone_away()
    flat.wait(DAY)
    flat.obey(Back())
    assert flat.monitor.watches.deadline > flat.now


@pytest.mark.parametrize(
    "command", [Visitors(until=date(2026, 3, 9)), Away(since=date(2026, 2, 1), until=date(2026, 2, 9)), NewNormal()]
)
def test_visitors_past_absences_and_a_new_normal_leave_the_deadline_alone(command):
    flat = Flat()
    flat.act("kitchen")
    assert flat.obey(command).ok
    flat.wait(DAY)
    assert [alert["time"] for alert in flat.alerts("silence")] == [flat.records[0]["deadline"]]
    assert len(flat.store.periods()) == 1


def test_a_pause_records_nothing_and_ends_by_itself():
    flat = Flat()
    flat.obey(Pause(hours=2))
    flat.act("kitchen")
    flat.wait(2 * HOUR)
    flat.act("hall")
    assert [event.device for event in flat.store.events()] == ["hall"]


def test_a_door_left_open_is_told_during_an_absence_and_a_missed_breakfast_is_not():
    flat = Flat(rules=[{"rule": "nothing_by", "by": "10:00"}, {"rule": "left_open", "minutes": 10}])
    flat.obey(Away())
    for kind in ("open", "close", "open"):
        flat.act("front_door", kind)
        flat.wait(5)
    flat.wait(3 * DAY)
    assert [alert.get("device") for alert in flat.alerts("rule")] == ["front_door"]


@pytest.mark.parametrize(
    "command",
    [
        Away(until=date(2026, 3, 1)),
        Away(until=date.max),
        Away(since=date.min),
        Pause(hours=0),
        Pause(hours=1e300),
        Back(),
        Acknowledge(),
        Fine(alert=10**30),
        Name(name="ill"),
        Name(name="ill", day_type=3),
    ],
)
def test_a_senseless_answer_is_refused_and_changes_nothing(command):
    flat = Flat()
    assert not flat.obey(command).ok
    assert not flat.store.periods()


def test_a_sensor_put_in_another_room_loses_its_past_as_evidence():
    flat = Flat()
    flat.restart(config=config_of(DEVICES | {"hall": motion("lounge", name="hall")}))
    assert [(period.kind, period.device) for period in flat.store.periods()] == [("moved", "hall")]


def test_the_daily_message_takes_a_trip_to_the_bathroom_for_no_rising():
    flat = Flat("2026-03-02T04:30", notify=FAMILY)
    flat.act("bathroom")
    flat.replay.run_until(at("2026-03-02T07:40"))
    for _ in range(15):
        flat.act("kitchen")
        flat.wait(10 * MINUTE)
    assert flat.told("son")[-1].startswith("Up at 07:40.")


def test_what_was_switched_off_during_a_pause_is_not_left_on():
    flat = Flat(rules=[{"rule": "left_on", "minutes": 30}])
    for kind in ("on", "off", "on"):
        flat.act("kettle", kind)
        flat.wait(5)
    flat.obey(Pause(hours=1))
    flat.act("kettle", "off")
    flat.wait(3 * HOUR)
    assert not flat.alerts("rule")


@pytest.mark.parametrize("cause", ["suspended", "changed or removed"])
def test_a_rule_that_is_lifted_or_removed_does_not_claim_to_be_met(cause):
    flat = Flat("2026-03-02T03:00", rules=[{"rule": "nothing_by", "device": "kettle", "by": "09:00"}])
    flat.wait(7 * HOUR)
    if cause == "suspended":
        flat.obey(Away())
    else:
        flat.restart(config=config_of())
    assert cause in flat.updates(flat.alerts("rule")[0])[-1]["message"]


def test_an_absence_corrected_to_have_ended_re_arms_the_watch():
    flat = gone_away()
    flat.wait(3 * DAY)
    flat.obey(Away(since=date(2026, 3, 2), until=date(2026, 3, 3)))
    assert flat.status.deadline is not None


def test_extending_an_absence_from_its_last_day_keeps_the_days_before():
    flat = gone_away()
    flat.obey(Away(since=date(2026, 3, 6), until=date(2026, 3, 12)))
    flat.wait(9 * DAY)
    assert not flat.alerts("silence")


@pytest.mark.parametrize("since", [None, date(2026, 3, 3)])
def test_waking_at_home_on_the_day_of_leaving_is_no_return(since):
    flat = Flat("2026-03-02T21:00")
    flat.act("bedroom")
    flat.obey(Away(since=since))
    flat.replay.run_until(at("2026-03-03T07:00"))
    for _ in range(12):
        flat.act("kitchen")
        flat.wait(20 * MINUTE)
    flat.wait(2 * DAY)
    assert flat.status.deadline is None


def test_a_queued_event_from_within_a_pause_that_is_over_is_not_recorded():
    flat = Flat()
    flat.obey(Pause(hours=2))
    flat.restart(after_s=3 * HOUR)
    flat.monitor.take([Event(flat.now - 2 * HOUR, "hall", EventKind.MOTION)], flat.now)
    flat.wait(0)
    assert list(flat.store.events()) == []


def test_the_daily_message_does_not_reassure_about_someone_who_never_stayed_up():
    flat = Flat("2026-03-02T05:50", notify=FAMILY)
    flat.act("bathroom")
    flat.replay.run_until(at("2026-03-02T10:00"))
    assert flat.told("son")[-1].startswith("Not seen up yet")


def test_nothing_by_says_when_the_gateway_could_not_see():
    flat = Flat("2026-03-02T03:00", rules=[{"rule": "nothing_by", "by": "10:00"}])
    flat.monitor.lose_sight(flat.now)
    flat.wait(8 * HOUR)
    assert "could not see" in flat.alerts("rule")[0]["message"]


def test_the_daily_message_names_what_needs_attention():
    flat = Flat("2026-03-02T03:00", notify=FAMILY, rules=[{"rule": "nothing_by", "room": "kitchen", "by": "09:00"}])
    flat.replay.run_until(at("2026-03-02T10:00"))
    assert "needs your attention. There was no activity in the kitchen" in flat.told("son")[-1]
