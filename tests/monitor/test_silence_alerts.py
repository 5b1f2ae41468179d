import random
from datetime import datetime

import pytest

from gateway.model.commands import Acknowledge, Fine
from gateway.model.events import Event, EventKind
from gateway.model.time import DAY, HOUR, MINUTE
from gateway.watch.health import HealthWatch
from gateway.watch.long_stay import LongStayWatch
from tests.replays import FAMILY, Flat


def seconds(record, field="time"):
    return datetime.fromisoformat(record[field]).timestamp()


def test_the_alert_opens_at_the_deadline_that_the_event_showed():
    flat = Flat()
    flat.act("kitchen")
    flat.wait(DAY)
    (alert,) = flat.alerts("silence")
    assert alert["time"] == flat.records[0]["deadline"]
    assert (alert["audience"], alert["severity"]) == ("caregiver", "urgent")


def test_a_flat_in_which_nothing_ever_happens_is_alerted_about():
    flat = Flat()
    flat.wait(DAY)
    assert len(flat.alerts("silence")) == 1


@pytest.mark.parametrize("seed", range(3))
def test_restarts_neither_move_the_deadline_nor_open_the_alert_again(seed):
    flat, chance = Flat(), random.Random(seed)
    flat.act("kitchen")
    for _ in range(12):
        flat.wait(chance.uniform(2, 4) * HOUR)
        flat.restart()
    assert [alert["time"] for alert in flat.alerts("silence")] == [flat.records[0]["deadline"]]


def test_an_urgent_alert_goes_on_to_the_next_person_and_is_then_repeated():
    flat = Flat(notify=FAMILY)
    flat.fall_silent()
    assert not any("No movement" in text for text in flat.told("son"))
    flat.wait(30 * MINUTE)
    assert [update["state"] for update in flat.updates(flat.alerts("silence")[0])] == ["escalated", "repeated"]
    assert any("No movement" in text for text in flat.told("son"))


def test_acknowledging_holds_an_alert_for_45_minutes_and_no_longer():
    flat = Flat()
    flat.fall_silent()
    flat.obey(Acknowledge(by="son"))
    flat.wait(50 * MINUTE)
    acknowledged, repeated = flat.updates(flat.alerts("silence")[0])
    assert (acknowledged["state"], repeated["state"]) == ("acknowledged", "repeated")
    assert seconds(repeated) - seconds(acknowledged) == 45 * MINUTE


@pytest.mark.parametrize(
    ("device", "kind", "words"), [("bedroom", "motion", "All clear"), ("front_door", "open", "Someone came in")]
)
def test_the_all_clear_says_where_the_movement_began(device, kind, words):
    flat = Flat()
    flat.fall_silent()
    flat.wait(MINUTE)
    flat.act(device, kind)
    (closed,) = flat.updates(flat.alerts("silence")[0])
    assert closed["state"] == "closed"
    assert words in closed["message"]


def test_an_appliance_switching_off_does_not_close_the_alert():
    flat = Flat()
    flat.fall_silent()
    flat.act("kettle", "off")
    assert flat.status.state == "needs_attention"


def test_that_was_fine_closes_the_alert_and_the_watch_goes_on():
    flat = Flat()
    flat.fall_silent()
    flat.obey(Fine())
    assert not flat.status.alerts
    assert [(period.kind, period.note) for period in flat.store.periods()] == [("fine", "silence")]
    flat.wait(DAY)
    assert len(flat.alerts("silence")) == 2


@pytest.mark.parametrize("moves", [True, False])
def test_the_resident_is_asked_first_and_any_movement_cancels_the_alert(moves):
    flat = Flat(watch={"ask_resident": {"topic": "chime/set", "payload": "ring"}})
    flat.act("kitchen")
    flat.replay.run_until(flat.monitor.watches.deadline - 4 * MINUTE)
    assert [each.payload for each in flat.monitor.publications.waiting.values()] == ["ring"]
    if moves:
        flat.act("hall")
    flat.wait(5 * MINUTE)
    assert len(flat.alerts("silence")) == (not moves)


def test_an_outage_is_added_to_the_text_and_does_not_replace_the_alert():
    flat = Flat()
    flat.act("kitchen")
    flat.monitor.lose_sight(flat.now)
    flat.wait(HOUR)
    assert flat.status.state == "cannot_see"
    flat.wait(DAY)
    assert "could not see" in flat.alerts("silence")[0]["message"]
    assert len(flat.alerts("blind")) == 1


def test_a_failing_detector_is_reported_and_the_others_go_on(monkeypatch):
    monkeypatch.setattr(LongStayWatch, "observe", lambda *_: 1 / 0)
    monkeypatch.setattr(HealthWatch, "suspects", lambda *_: 1 / 0)
    flat = Flat()
    flat.act("kitchen")
    assert flat.status.state == "cannot_see"
    flat.wait(DAY)
    assert len(flat.alerts("silence")) == 1


def test_the_all_clear_goes_by_the_first_of_several_events_that_arrive_together():
    flat = Flat()
    flat.fall_silent()
    flat.monitor.take(
        [Event(flat.now, "front_door", EventKind.OPEN), Event(flat.now, "hall", EventKind.MOTION)], flat.now
    )
    flat.wait(0)
    assert "Someone came in" in flat.updates(flat.alerts("silence")[0])[-1]["message"]
