import msgspec
import pytest

from gateway.alerts.wording import Wording
from gateway.model.events import Event, EventKind
from gateway.model.time import HOUR, MINUTE, NEVER
from gateway.watch.rules import RulesState, RulesWatch
from tests.flats import DEVICES, at, config_of, plug

KETTLE_BY_TEN = {"rule": "nothing_by", "device": "kettle", "by": "10:00"}
DOOR_OPEN = {"rule": "left_open", "minutes": 15}
KETTLE_ON = {"rule": "left_on", "device": "kettle", "minutes": 10}
NIGHT_EXIT = {"rule": "exit_at_night"}


def time(text):
    return at(text if "-" in text else f"2026-03-{text}")


class Flat:
    """Checks only when the watch says that it is due, and notes when each finding came and went."""

    def __init__(self, *rules, start="10 00:00", devices=DEVICES):
        self.now, self.devices, self.state = time(start), devices, RulesState()
        self.open, self.opened, self.closed = {}, [], []
        self.restart(*rules)

    def restart(self, *rules):
        self.config = config_of(self.devices, rules=list(rules))
        self.state = msgspec.json.decode(msgspec.json.encode(self.state), type=RulesState)
        self.watch = RulesWatch(self.config, self.state)

    def until(self, text):
        while self.watch.due <= time(text):
            self.now = max(self.now, self.watch.due)
            found = {finding.key: finding for finding in self.watch.check(self.now)}
            assert self.watch.due > self.now
            self.opened += [self.now] * len(found.keys() - self.open.keys())
            self.closed += [self.now] * len(self.open.keys() - found.keys())
            self.open = found
        self.now = time(text)
        return self

    def at(self, text, device, kind, dated=None, undated=False):
        self.until(text)
        self.watch.observe(Event(time(dated or text), device, EventKind(kind), undated))
        return self.until(text)

    def after_ends_were_seen(self):
        for device, start, end in (("front_door", "open", "close"), ("kettle", "on", "off")):
            self.at("10 08:00", device, start).at("10 08:00", device, end)
        return self

    def message(self, language="en"):
        (finding,) = self.open.values()
        return Wording(self.config, language).sentences(finding.text)


def test_without_rules_nothing_is_ever_due():
    assert Flat().at("10 02:00", "front_door", "open").watch.due == NEVER


def test_nothing_by_opens_on_the_minute_once_and_closes_with_the_next_use():
    flat = Flat(KETTLE_BY_TEN).at("10 07:00", "kettle", "on").at("11 03:00", "kettle", "on").until("12 11:00")
    assert flat.message().startswith(
        "The kettle was not used between 04:00 and 10:00. The last time was on Wednesday 11 March at 03:00."
    )
    flat.at("12 12:00", "kettle", "on")
    assert (flat.opened, flat.closed) == ([time("11 10:00")], [time("12 12:00")])


def test_a_morning_that_was_not_watched_from_its_beginning_is_not_missed():
    assert Flat(KETTLE_BY_TEN, start="10 09:00").until("11 12:00").opened == [time("11 10:00")]


def test_time_away_is_not_missed():
    flat = Flat(KETTLE_BY_TEN).until("10 01:00")
    flat.now = time("15 16:00")
    flat.watch.resume(flat.now)
    assert flat.until("16 12:00").opened == [time("16 10:00")]


@pytest.mark.parametrize("day", ["2026-03-29", "2026-10-25"])
def test_nothing_by_follows_the_wall_clock_when_it_changes(day):
    flat = Flat({**KETTLE_BY_TEN, "after": "01:00"}, start=f"{day} 00:00").until(f"{day} 12:00")
    assert flat.opened == [time(f"{day} 10:00")]


def test_a_stretch_may_span_midnight():
    flat = Flat({"rule": "nothing_by", "room": "bedroom", "after": "20:00", "by": "01:00"})
    assert flat.at("10 23:00", "bedroom", "motion").until("12 12:00").opened == [time("12 01:00")]


def test_a_fridge_is_no_activity_in_the_kitchen():
    devices = {**DEVICES, "fridge": plug("fridge", room="kitchen")}
    flat = Flat({"rule": "nothing_by", "room": "kitchen", "by": "10:00"}, devices=devices)
    assert flat.at("10 07:00", "fridge", "on").until("10 12:00").opened == [time("10 10:00")]


def test_a_restart_with_other_rules_keeps_deadlines_and_open_alerts():
    flat = Flat(DOOR_OPEN).after_ends_were_seen().at("10 09:00", "front_door", "open").until("10 09:10")
    flat.restart(DOOR_OPEN)
    flat.until("10 09:30").restart(KETTLE_BY_TEN, DOOR_OPEN)
    assert (flat.until("10 23:00").opened, flat.closed) == ([time("10 09:15")], [])


def test_a_device_added_with_its_rule_has_missed_nothing():
    flat = Flat(devices={"hall": DEVICES["hall"]}).until("12 15:00")
    flat.devices = DEVICES
    flat.restart(KETTLE_BY_TEN)
    assert flat.until("13 12:00").opened == [time("13 10:00")]


def test_a_clock_that_is_put_back_does_not_lift_a_rule():
    flat = Flat(KETTLE_BY_TEN, start="2031-01-01 00:00").at("2031-01-01 07:00", "kettle", "on")
    flat.now = time("10 00:00")
    flat.watch.check(flat.now)
    assert flat.until("10 12:00").opened == [time("10 10:00")]


def test_a_door_left_open_is_told_and_cleared():
    flat = Flat(DOOR_OPEN).after_ends_were_seen().at("10 09:00", "front_door", "open").until("10 09:20")
    assert flat.message().startswith("The front door has been open since Tuesday 10 March at 09:00")
    flat.at("10 09:40", "front_door", "close")
    assert (flat.opened, flat.closed) == ([time("10 09:15")], [time("10 09:40")])


def test_the_end_of_an_absence_does_not_close_a_door():
    flat = Flat(DOOR_OPEN).after_ends_were_seen().at("10 09:00", "front_door", "open").until("10 09:20")
    flat.watch.resume(flat.now)
    assert flat.until("10 12:00").open


def test_a_door_that_reports_no_ends_is_never_left_open():
    assert not Flat(DOOR_OPEN).at("10 09:00", "front_door", "open").until("12 00:00").opened


def test_a_door_that_has_stopped_reporting_ends_is_not_left_open():
    flat = Flat(DOOR_OPEN).after_ends_were_seen().at("10 09:00", "front_door", "open")
    assert not flat.at("10 09:05", "front_door", "open").until("12 00:00").opened


def test_an_old_opening_from_a_backlog_does_not_reopen_the_door():
    flat = Flat(DOOR_OPEN).after_ends_were_seen().at("10 09:00", "front_door", "open", dated="10 07:00")
    assert not flat.until("11 00:00").opened


def test_an_opening_at_an_unknown_time_is_counted_from_when_it_was_heard():
    flat = Flat(DOOR_OPEN).after_ends_were_seen().at("10 12:00", "front_door", "open", "10 09:00", undated=True)
    assert flat.until("10 13:00").opened == [time("10 12:15")]


def test_an_appliance_is_left_on_only_once_it_cannot_have_ended_in_time():
    flat = Flat(KETTLE_ON, devices={**DEVICES, "kettle": plug("kettle", merge_gap_s=120)}).after_ends_were_seen()
    flat.at("10 09:00", "kettle", "on").at("10 09:11", "kettle", "off", dated="10 09:09")
    assert flat.at("10 10:00", "kettle", "on").until("10 11:00").opened == [time("10 10:00") + 12 * MINUTE]


def test_an_exit_by_day_is_nothing():
    flat = Flat(NIGHT_EXIT).at("10 05:00", "front_door", "open")
    assert not flat.at("10 22:59", "front_door", "open").opened


def test_a_night_of_openings_is_one_notice_that_lasts_into_the_day():
    flat = Flat(NIGHT_EXIT).at("10 23:30", "front_door", "open").at("11 00:30", "bedroom", "motion")
    flat.at("11 04:00", "front_door", "open").at("11 23:10", "front_door", "open")
    assert (flat.opened, flat.closed) == ([time("10 23:30"), time("11 23:10")], [time("11 05:00") + 6 * HOUR])


def test_an_urgent_exit_stays_open_until_someone_is_in():
    flat = Flat({**NIGHT_EXIT, "severity": "urgent"}).at("10 03:00", "front_door", "open")
    flat.at("10 03:01", "hall", "motion").at("10 14:00", "kitchen", "motion")
    assert (flat.opened, flat.closed) == ([time("10 03:00")], [time("10 14:00")])


def test_going_out_and_coming_back_is_one_urgent_alert():
    flat = Flat({**NIGHT_EXIT, "severity": "urgent"}).at("10 03:00", "front_door", "open")
    flat.at("10 03:03", "kitchen", "motion").at("10 03:05", "front_door", "open").at("10 03:06", "bedroom", "motion")
    assert (flat.until("10 12:00").opened, flat.closed) == ([time("10 03:00")], [time("10 03:15")])


@pytest.mark.parametrize("language", ["en", "de"])
def test_every_rule_can_be_worded(language):
    places = [{}, {"room": "kitchen"}, {"device": "kettle"}, {"device": "hall"}, {"device": "front_door"}]
    rules = [{"rule": "nothing_by", "by": "10:00", **place} for place in places]
    flat = Flat(*rules, DOOR_OPEN, KETTLE_ON, NIGHT_EXIT, {**NIGHT_EXIT, "severity": "urgent"}).after_ends_were_seen()
    flat.at("11 01:00", "kettle", "on").at("11 02:00", "front_door", "open").until("11 10:30")
    wording = Wording(flat.config, language)
    texts = {wording.sentences([*each.text, *each.why, *filter(None, [each.all_clear])]) for each in flat.open.values()}
    assert len(texts) == 9
    assert not any("_" in text for text in texts)
