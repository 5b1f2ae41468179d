import random

import pytest
from msgspec.structs import replace

from gateway.alerts.outbox import MAX_WAITING
from gateway.model.commands import Acknowledge, Away
from gateway.model.findings import phrase
from tests.alerts.phones import CHANGE, FAMILY, FAULT, URGENT, Phones, person

ALERT, REPEAT, SUMMARY = "Urgent, please check", "Still urgent, please check", "In the meantime"
EVERYONE = {"anna", "ben", "tech"}
USUAL = [phrase("status.as_usual")]


def test_an_urgent_alert_rings_at_night_escalates_and_all_who_were_told_get_the_all_clear():
    phones = Phones("2026-03-03 03:00")
    phones.holds(URGENT)
    phones.wait(14)
    assert (phones.titles("anna"), phones.titles("ben")) == ([ALERT], [])
    phones.wait(2)
    phones.holds()
    phones.wait()
    assert phones.titles("anna") == [ALERT, REPEAT, "All clear"]
    assert phones.titles("ben") == [ALERT, "All clear"]
    assert [letter.alarm for letter in phones.got["anna"]] == [True, True, False]
    assert not phones.got["tech"]


def test_a_notice_waits_for_each_recipients_morning_and_comes_in_their_language():
    phones = Phones("2026-03-03 04:00", [person("anna"), person("ben", quiet_hours="22:00-09:00", language="de")])
    phones.monitor.book.raise_alert(CHANGE, phones.now)
    phones.wait(179)
    assert not phones.got
    phones.wait(1)
    assert (phones.titles("anna"), phones.titles("ben")) == (["Worth knowing"], [])
    phones.wait(120)
    assert phones.titles("ben") == ["Zur Kenntnis"]


def test_a_retry_keeps_the_quiet_hours():
    phones = Phones("2026-03-03 20:55")
    phones.down = EVERYONE
    phones.holds(CHANGE)
    phones.wait(10)
    phones.down = set()
    phones.wait(9 * 60)
    assert not phones.got
    assert phones.dispatch.reaches_a_caregiver(phones.now)
    phones.wait(60)
    assert "(Written on Tuesday 3 March at 20:55.)" in phones.got["anna"][0].body


def test_an_urgent_alert_goes_on_at_once_when_its_first_recipient_is_out_of_reach():
    phones = Phones()
    phones.down = {"anna"}
    phones.holds(URGENT)
    phones.wait()
    assert phones.titles("ben") == [ALERT]
    phones.down = set()
    phones.wait(1)
    assert phones.titles("anna") == [ALERT]


def test_an_urgent_alert_that_reaches_no_caregiver_rings_the_technician_who_also_hears_its_end():
    phones = Phones("2026-03-03 03:00")
    phones.down = {"anna", "ben"}
    phones.holds(URGENT)
    phones.wait(5)
    [call] = phones.got["tech"]
    assert call.alarm
    assert "no caregiver can be reached" in call.body
    assert "no sign of life for 2 h" in call.body
    phones.holds()
    phones.wait()
    assert phones.titles("tech") == [ALERT, "All clear"]


@pytest.mark.parametrize("down_before", ["anna", "tech"])
def test_earlier_trouble_does_not_keep_the_technician_from_being_rung(down_before):
    phones = Phones("2026-03-03 20:00", [person("anna"), person("tech", audience="technician")])
    phones.down = {down_before}
    phones.holds(CHANGE, FAULT)
    phones.wait(120)
    phones.down = {"anna"}
    phones.holds(CHANGE, FAULT, URGENT)
    phones.wait(2)
    assert sum(letter.alarm for letter in phones.got["tech"]) == 1


@pytest.mark.parametrize("on_its_way", [False, True])
def test_a_call_for_help_is_not_left_standing_when_the_alert_ends(on_its_way):
    phones = Phones("2026-03-03 03:00")
    phones.holds(URGENT)
    phones.wait()
    phones.outbox.call_for_help(phones.monitor.book.open[1], phones.now)
    [call] = phones.dispatch.ready(phones.now)
    letter = phones.begin(call)
    phones.holds()
    if on_its_way:
        phones.finish(call, letter)
    phones.wait(1)
    assert phones.titles("tech") == [ALERT, "All clear"] * on_its_way


def test_no_caregiver_reads_all_clear_while_an_urgent_alert_has_not_reached_them_yet():
    phones = Phones()
    phones.holds(URGENT)
    phones.wait(16)
    phones.holds(replace(URGENT, key="another"))
    phones.wait()
    assert phones.titles("ben") == [ALERT, "Update"]


def test_an_all_clear_does_not_sit_out_the_long_pause_of_a_notice():
    phones = Phones(notify=[person("anna")])
    phones.holds(URGENT)
    phones.wait()
    phones.outbox.announce(USUAL, phones.now)
    [notice] = phones.dispatch.ready(phones.now)
    for _ in range(10):
        phones.dispatch.failed(notice, phones.now)
    phones.holds()
    phones.wait(1)
    assert "All clear" in phones.titles("anna")


def test_the_daily_and_monthly_messages_go_to_the_caregivers_who_want_them():
    phones = Phones(notify=[person("anna", daily=True), person("ben", monthly=False), FAMILY[2] | {"daily": True}])
    phones.outbox.send_daily(USUAL, phones.now)
    phones.outbox.send_monthly("2026-02", USUAL, phones.now)
    phones.wait()
    assert list(phones.got) == ["anna"]
    assert [(each.title, each.month) for each in phones.got["anna"]] == [
        ("flat: Today", None),
        ("flat: Monthly summary", "2026-02"),
    ]


def test_a_recipient_who_hangs_holds_up_nobody_else_nor_their_own_alarm():
    phones = Phones()
    phones.outbox.announce(USUAL, phones.now)
    hanging = [parcel.lane for parcel in phones.dispatch.ready(phones.now)]
    phones.holds(URGENT)
    [alarm] = phones.dispatch.ready(phones.now, hanging)
    assert alarm.lane == ("anna", True)
    phones.monitor.book.advance(phones.now + 900)
    assert [each.lane for each in phones.dispatch.ready(phones.now + 900, [*hanging, alarm.lane])] == [("ben", True)]


@pytest.mark.parametrize(("down", "titles"), [(set(), [ALERT, "All clear"]), ({"anna"}, [SUMMARY])])
def test_an_alert_that_ends_while_on_its_way_is_followed_up_truthfully(down, titles):
    phones = Phones()
    phones.holds(URGENT)
    [parcel] = phones.dispatch.ready(phones.now)
    letter = phones.begin(parcel)
    phones.holds()
    assert not phones.dispatch.ready(phones.now, [parcel.lane])
    phones.down = down
    phones.finish(parcel, letter)
    phones.down = set()
    phones.wait(1)
    assert phones.titles("anna") == titles


def test_after_an_outage_comes_what_still_matters_and_one_summary_of_the_rest():
    phones = Phones("2026-03-03 12:00")
    phones.down = EVERYONE
    phones.holds(URGENT)
    phones.wait(30)
    phones.holds(CHANGE)
    phones.monitor.obey(Away(by="ben"), "page", phones.now)
    phones.wait(240)
    phones.restart()
    phones.down = set()
    phones.wait(60)
    assert phones.titles("anna") == phones.titles("ben") == ["Worth knowing", SUMMARY]
    summary = phones.got["anna"][1]
    assert not summary.alarm
    assert summary.body.splitlines()[1] == (
        "• Tuesday 3 March at 12:00: No movement: there has been no sign of life for 2 h. "
        "All clear: there was activity in the kitchen on Tuesday 3 March at 12:30."
    )
    assert "Ben has set the resident as away" in summary.body.splitlines()[2]
    assert not phones.got["tech"]
    assert not phones.outbox.waiting


def test_nothing_that_was_held_up_reads_as_the_end_of_an_open_urgent_alert():
    phones = Phones(notify=[person("anna", daily=True)])
    phones.holds(URGENT)
    phones.wait()
    phones.down = {"anna"}
    phones.holds()
    phones.outbox.send_daily(USUAL, phones.now)
    phones.holds(replace(URGENT, key="again"))
    phones.wait(2)
    phones.down = set()
    phones.wait(2)
    assert phones.titles("anna") == [ALERT, ALERT, "Update"]
    assert phones.got["anna"][-1].body.startswith("An urgent alert is still open")


def test_someone_coming_in_is_not_headed_all_clear():
    phones = Phones()
    phones.holds(replace(URGENT, all_clear=phrase("alerts.someone_came_in", device="front_door", time=phones.now)))
    phones.wait()
    phones.holds()
    phones.wait()
    assert phones.titles("anna") == [ALERT, "Update"]


def test_a_fault_that_mends_itself_overnight_is_not_told_but_a_notice_about_the_resident_is():
    phones = Phones("2026-03-03 02:00")
    phones.holds(FAULT, CHANGE)
    phones.wait(30)
    phones.holds()
    phones.wait(6 * 60)
    assert (phones.titles("tech"), phones.titles("anna")) == ([], [SUMMARY])


def test_an_acknowledgement_tells_the_others_and_stops_the_handing_on():
    phones = Phones(notify=[person("anna"), person("ben"), person("cora")])
    phones.holds(URGENT)
    phones.wait(15)
    phones.monitor.obey(Acknowledge(by="ben"), "page", phones.now)
    phones.wait(44)
    assert phones.got["anna"][-1].body.startswith("Ben is looking into it.")
    assert (phones.titles("ben"), phones.titles("cora")) == ([ALERT], [])


def test_an_unreachable_recipient_is_reported_once_to_the_others_and_so_is_their_return():
    phones = Phones()
    phones.down = {"ben"}
    phones.holds(CHANGE)
    phones.wait(29)
    assert not phones.got["tech"]
    assert not phones.monitor.status(phones.now).unreachable
    phones.wait(120)
    phones.restart()
    assert phones.monitor.status(phones.now).unreachable == [
        "Messages have not reached ben since Tuesday 3 March at 12:00."
    ]
    phones.wait(60)
    phones.down = set()
    phones.wait(15)
    assert not phones.monitor.status(phones.now).unreachable
    for name, skip in (("anna", 1), ("tech", 0)):
        first, second = (letter.body for letter in phones.got[name][skip:])
        assert first.startswith("Messages have not reached ben since Tuesday 3 March at 12:00.")
        assert second == "Messages reach ben again."


def test_the_heartbeat_learns_when_no_caregiver_can_be_reached():
    phones = Phones()
    phones.down = {"anna", "ben"}
    phones.holds(CHANGE)
    phones.wait(29)
    assert phones.dispatch.reaches_a_caregiver(phones.now)
    phones.wait(11)
    assert not phones.dispatch.reaches_a_caregiver(phones.now)
    phones.down = {"anna"}
    phones.wait(10)
    assert phones.dispatch.reaches_a_caregiver(phones.now)


def test_an_open_alert_reaches_a_new_recipient_when_the_old_ones_leave_the_configuration():
    phones = Phones()
    phones.down = EVERYONE
    phones.holds(URGENT)
    phones.wait(1)
    phones.restart([person("cora")])
    phones.wait()
    phones.restart([person("cora")])
    assert phones.titles("cora") == [ALERT]
    assert not phones.store.deliveries()
    assert not phones.outbox.state.troubles


def test_a_long_outage_keeps_the_outbox_bounded_and_the_urgent_alerts_in_it():
    phones = Phones(notify=[person("anna", quiet_hours="00:00-00:00")])
    phones.down = EVERYONE
    phones.holds(URGENT)
    phones.holds(replace(URGENT, key="again"))
    for _ in range(3 * MAX_WAITING):
        phones.outbox.announce(USUAL, phones.now)
        phones.wait(30, step_s=900)
    assert len(phones.outbox.waiting) == MAX_WAITING + 1
    phones.down = set()
    phones.wait(8 * 60, step_s=60)
    [summary] = [letter.body for letter in phones.got["anna"] if SUMMARY in letter.title]
    assert phones.titles("anna")[0] == ALERT
    assert "No movement" in summary
    assert summary.endswith("lists all alerts.")


def test_retries_slow_down():
    phones = Phones(notify=[person("anna", quiet_hours="00:00-00:00")])
    phones.down = EVERYONE
    for _ in range(10):
        phones.outbox.announce(USUAL, phones.now)
    phones.wait(120, step_s=5)
    assert 12 <= phones.attempts <= 20


def test_a_clock_set_back_delays_no_retry():
    phones = Phones()
    phones.down = EVERYONE
    phones.holds(CHANGE)
    phones.wait()
    phones.outbox.shift(-86400)
    phones.now, phones.down = phones.now - 86400, set()
    phones.wait()
    assert phones.titles("anna") == ["Worth knowing"]


def test_an_alert_still_rings_when_its_text_is_gone_from_the_catalogue():
    phones = Phones()
    phones.holds(URGENT)
    phones.outbox.waiting[1].text = [phrase("silence.of_an_earlier_release")]
    phones.wait()
    assert phones.got["anna"][0].alarm
    assert "could not put into words" in phones.got["anna"][0].body


@pytest.mark.parametrize("seed", range(10))
def test_whatever_fails_each_urgent_alert_is_told_and_the_outbox_empties(seed):
    chance, phones = random.Random(seed), Phones()
    for _ in range(6):
        phones.down = {name for name in sorted(EVERYONE) if chance.random() < 0.6}
        phones.holds(*(each for each in (URGENT, FAULT, CHANGE) if chance.random() < 0.5))
        phones.wait(chance.choice([1, 20, 200]), step_s=60)
        if chance.random() < 0.3:
            phones.restart()
    phones.holds()
    phones.down = set()
    phones.wait(12 * 60, step_s=300)
    phones.restart()
    assert not phones.store.deliveries()
    urgent = sum(alert.urgent for alert in phones.store.alerts())
    assert sum(letter.body.count("All clear: ") for letter in phones.got["anna"]) == urgent
