from dataclasses import dataclass, field
from datetime import date
from functools import cache
from random import Random

import msgspec
import pytest

from gateway.alerts.wording import Wording
from gateway.analysis.diary import Diary
from gateway.analysis.month_review import review_routine
from gateway.analysis.routine_level import Level, slow_decline
from gateway.demo import resident
from gateway.model.events import Event, EventKind
from gateway.model.history import RecordedHistory
from gateway.model.months import RoutineMemory
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import DAY, HOUR, MINUTE, NEVER, dates, instant_at
from tests.flats import ZONE, at, config_of, plug

PLUGS = {key: plug(key) for key in ("kettle", "tv")}
HABITS = [("kettle", 7.5), ("kettle", 12.5), ("kettle", 18), ("tv", 10), ("tv", 14), ("tv", 16), ("tv", 20), ("tv", 22)]
JULY = {"reference_months": ["2026-07"]}
AUGUST, SEPTEMBER, OCTOBER = (date(2026, month, 1) for month in (8, 9, 10))


def unchanged(day, device, hour):
    return hour


def uses(last, change=unchanged, first="2026-07-01", habits=HABITS, stray=True):
    """A regular resident. `change` gives a use's new hour, or None to drop it."""
    events = []
    for day in dates(date.fromisoformat(first), date.fromisoformat(last)):
        random = Random(str(day))
        for device, hour in [*habits, *[("tv", random.uniform(8, 22))] * stray]:
            jitter = random.gauss(0, 12 * MINUTE)
            if (hour := change(day, device, hour)) is not None:
                events.append(Event(instant_at(day, hour * HOUR + jitter, ZONE), device, EventKind.ON))
    return events


def later(hours, since=AUGUST):
    return lambda day, device, hour: hour + hours * (day >= since)


def keeping(share):
    return lambda day, device, hour: hour if Random(f"{day}{hour}").random() < share(day) else None


def no_kettle(first, last=date.max):
    return lambda day, device, hour: None if device == "kettle" and first <= day <= last else hour


@dataclass
class Life:
    memory: RoutineMemory = field(default_factory=RoutineMemory)
    months: dict = field(default_factory=dict)
    told: list = field(default_factory=list)
    faults: dict = field(default_factory=dict)

    def live(self, events, last, first="2026-07-01", periods=(), reporting=(), thorough=True, **settings):
        config = config_of(**{"devices": PLUGS, "analysis": JULY} | settings)
        diary = Diary(config, RecordedHistory(events, periods))
        self.words, german = Wording(config), Wording(config, "de")
        for day in dates(date.fromisoformat(first), date.fromisoformat(last)):
            diary.advance(instant_at(day, DAY + 4 * HOUR, ZONE))
            review = review_routine(diary, day, self.memory, frozenset(reporting), thorough)
            self.memory = msgspec.json.decode(msgspec.json.encode(self.memory), type=RoutineMemory)
            self.months |= {record.month: record for record in review.months}
            self.told += [(day, self.words.sentences(finding.text)) for finding in review.findings]
            self.faults[day] = {fault.key: self.words.sentences(fault.text) for fault in review.faults}
            said = [each for finding in review.findings + review.faults for each in finding.text + finding.why]
            said += [each for record in review.months for each in [*record.verdict, record.driver] if each]
            assert all(german.say(each) != self.words.say(each) for each in said)
        return self

    def changed(self):
        return [record.changed for record in self.months.values()]

    def verdict(self, month):
        return self.words.sentences(self.months[month].verdict)


def live(last, change=unchanged, **settings):
    return Life().live(uses(last, change), last, **settings)


def test_each_month_after_the_reference_gets_its_matrix():
    life = live("2026-09-30")
    august = life.months["2026-08"]
    assert (list(life.months), life.changed(), life.told) == (["2026-08", "2026-09"], [False, False], [])
    assert [slot.device for slot in august.slots].count("kettle") == 3
    assert (sum(august.reference_counts), sum(august.counts)) == (31 * 9, 31 * 9)
    assert len(august.counts) == len(august.slots) + 1
    assert sum(august.contributions) == pytest.approx(august.chi2)


@pytest.mark.parametrize(("hours", "word"), [(2, "2 h later"), (-2, "2 h earlier")])
def test_a_shift_is_told_once_and_within_two_weeks(hours, word):
    life = live("2026-11-30", later(hours, date(2026, 8, 20)))
    [(day, text)] = life.told
    assert day <= date(2026, 9, 2)
    assert word in text
    assert life.changed()[1:] == [True] * 3


def test_a_shift_is_told_again_when_it_grows():
    life = live("2026-10-31", lambda day, device, hour: hour - 2 * (day >= AUGUST) - 2 * (day >= OCTOBER))
    assert [day.month for day, _ in life.told] == [8, 10]


def test_a_change_that_ended_is_news_when_it_returns():
    life = live("2026-12-31", lambda day, device, hour: hour - 2 * (day.month in (8, 12)))
    assert [day.month for day, _ in life.told] == [8, 12]


def test_one_habit_that_moves_is_named():
    life = live("2026-08-31", lambda day, device, hour: hour + 2 * (day >= AUGUST and hour == 7.5))
    [(day, text)] = life.told
    assert day <= date(2026, 8, 14)
    assert "The kettle is used about 2 h later in the morning than in July 2026." in text
    assert "rest of the day" not in text


@pytest.mark.parametrize("hours", [0.5, -0.75, 1])
def test_a_small_shift_is_significant_but_no_change(hours):
    life = live("2026-08-31", later(hours))
    assert (life.months["2026-08"].significant, life.changed(), life.told) == (True, [False], [])


def test_the_appliance_behind_the_uses_outside_the_slots_is_named():
    life = live("2026-08-31", lambda day, device, hour: hour + 2 * (day >= AUGUST and device == "kettle"))
    assert "outside the usual times, and the kettle" in life.words.say(life.months["2026-08"].driver)


def test_the_published_test_alone_can_be_made_to_alert():
    life = live("2026-09-30", later(0.5), analysis=JULY | {"verdict": "chi2"})
    assert (life.changed(), [day for day, _ in life.told]) == ([True, True], [date(2026, 8, 31)])


def test_an_even_fall_is_caught_though_the_published_test_misses_it():
    life = live("2026-08-31", keeping(lambda day: 0.5 if day >= AUGUST else 1))
    assert (life.months["2026-08"].significant, life.changed()) == (False, [True])
    assert "less activity than in July 2026" in life.told[0][1]


def test_an_even_rise_is_caught():
    life = live("2026-08-31", keeping(lambda day: 1 if day >= AUGUST else 0.5))
    assert "more activity than in July 2026" in life.told[0][1]


def test_a_decline_of_five_per_cent_a_month_is_told_within_six_months():
    life = live("2027-01-31", keeping(lambda day: 0.95 ** ((day - AUGUST).days / 30.4)))
    assert "less activity" in life.told[0][1]


@pytest.mark.parametrize(
    ("monthly", "told"), [([1, 0.97, 0.92, 0.9, 0.85], True), ([0.95, 0.88, 1, 0.86, 0.85], False)], ids=str
)
def test_with_plugs_a_small_fall_is_a_decline_only_if_it_is_very_steady(monthly, told):
    level = Level(ratio=0.85, error=0.05, by_plugs=True, device=0, device_ratio=0.85)
    assert slow_decline(level, monthly, scale=1) is told


def test_a_dropped_habit_is_named():
    life = live("2026-09-30", lambda day, device, hour: None if day >= AUGUST and hour == 7.5 else hour)
    [(_, text)] = life.told
    assert "The kettle is used rarely or never in the morning now." in text
    assert "7 days a week, around 07:30" in text


def test_a_new_habit_at_night_is_named():
    events = uses("2026-08-31") + uses("2026-08-31", first="2026-08-01", habits=[("kettle", 3)], stray=False)
    [(_, text)] = Life().live(events, "2026-08-31").told
    assert "The kettle is used around 03:00 on about 7 nights a week now." in text


@pytest.mark.parametrize("verdict", ["size_and_significance", "chi2"])
def test_the_papers_november_is_a_device_fault(verdict):
    dead = no_kettle(date(2026, 11, 1), date(2026, 11, 30))
    life = live("2026-12-31", dead, analysis=JULY | {"verdict": verdict})
    november = life.months["2026-11"]
    assert (november.counts[:3], november.significant, november.changed) == ([0, 0, 0], True, False)
    assert not [day for day, _ in life.told if day.month == 11]
    assert [day for day, faults in life.faults.items() if faults] == dates(date(2026, 11, 5), date(2026, 11, 30))
    assert "no activity since Sunday 1 November" in life.faults[date(2026, 11, 5)]["unused:kettle"]


def test_a_fault_holds_for_as_long_as_the_device_is_silent():
    life = live("2026-12-31", no_kettle(AUGUST))
    assert all(faults for day, faults in life.faults.items() if day >= date(2026, 8, 5))
    assert (life.changed(), life.told) == ([False] * 5, [])


def test_a_plug_that_reports_and_is_unused_is_a_dropped_habit():
    life = live("2026-09-30", no_kettle(AUGUST), reporting=["kettle", "tv"])
    [(_, text)] = life.told
    assert "The kettle is used rarely or never now." in text
    assert not any(life.faults.values())


def test_an_offline_plug_is_a_fault_and_leaves_the_matrix():
    offline = Period(PeriodKind.UNSEEN, at("2026-08-01T01:00"), NEVER, "kettle")
    life = live("2026-08-31", no_kettle(AUGUST), periods=[offline])
    august = life.months["2026-08"]
    assert (august.left_out, august.significant, august.changed) == (["kettle"], False, False)
    assert "offline" in life.faults[date(2026, 8, 31)]["unused:kettle"]


def test_a_plug_that_was_offline_for_ten_days_does_not_skew_the_matrix():
    offline = Period(PeriodKind.UNSEEN, at("2026-08-01T01:00"), at("2026-08-10T23:00"), "kettle")
    august = live("2026-08-31", no_kettle(AUGUST, date(2026, 8, 10)), periods=[offline]).months["2026-08"]
    assert (august.left_out, august.significant) == ([], False)
    assert sum(august.counts) == 31 * 9


def test_an_undeclared_holiday_is_no_change_and_a_month_away_has_no_verdict():
    life = live("2026-10-31", keeping(lambda day: not date(2026, 8, 18) < day < date(2026, 10, 5)))
    assert (life.changed(), life.told, life.months["2026-09"].chi2) == ([False, None, False], [], None)
    assert not any(life.faults.values())


def test_days_with_visitors_stay_out():
    visit = Period(PeriodKind.VISITORS, at("2026-08-01T00:00"), at("2026-08-20T00:00"))
    life = live("2026-08-31", lambda day, device, hour: hour - 3 * (AUGUST <= day < date(2026, 8, 20)), periods=[visit])
    assert (life.changed(), life.told, life.months["2026-08"].days) == ([False], [], 12)


def test_an_added_plug_raises_no_change_and_joins_after_a_month():
    toast = uses("2026-09-30", first="2026-08-20", habits=[("toaster", 8), ("toaster", 19)], stray=False)
    toast += uses("2026-11-30", first="2026-10-01", habits=[("toaster", 19)], stray=False)
    life = Life().live(uses("2026-08-19"), "2026-08-19")
    life.live(uses("2026-11-30") + toast, "2026-11-30", "2026-08-20", devices=PLUGS | {"toaster": plug("toaster")})
    assert life.changed() == [False, False, True, True]
    assert [record.left_out for record in life.months.values()] == [["toaster"], ["toaster"], [], []]
    assert "The toaster is used rarely or never in the morning now. In September 2026" in life.told[0][1]


def test_a_moved_plug_raises_no_change():
    events = uses("2026-10-31", lambda day, device, hour: hour + 3 * (device == "kettle" and day > date(2026, 8, 10)))
    life = Life().live(events, "2026-08-09")
    life.live(events, "2026-10-31", "2026-08-10", devices=PLUGS | {"kettle": plug("kettle", moved="2026-08-10")})
    assert (life.changed(), life.told, life.months["2026-10"].left_out) == ([False] * 3, [], [])


def test_a_removed_plug_raises_no_change():
    events = uses("2026-09-30", no_kettle(date(2026, 8, 10)))
    life = Life().live(events, "2026-08-09").live(events, "2026-09-30", "2026-08-10", devices={"tv": plug("tv")})
    assert (life.changed(), life.told, any(life.faults.values())) == ([False, False], [], False)


def test_the_first_well_observed_month_after_moving_in_is_the_reference():
    life = Life().live(uses("2026-09-30", first="2026-06-15"), "2026-09-30", "2026-06-15", analysis={})
    [reference] = life.memory.references
    assert (reference.months, list(life.months)) == (["2026-07"], ["2026-08", "2026-09"])
    assert "July 2026, the first month that was well observed" in life.words.say(reference.explanation)


def test_an_irregular_month_gets_a_second_beside_it():
    def erratic(day, device, hour):
        random = Random(f"{day}{hour}")
        return random.uniform(6, 23) if random.random() < 0.35 else None

    life = Life().live(uses("2026-09-30", erratic, "2026-06-15"), "2026-09-30", "2026-06-15", analysis={})
    [reference] = life.memory.references
    assert (reference.months, list(life.months)) == (["2026-07", "2026-08"], ["2026-09"])
    assert "too irregular" in life.words.say(reference.explanation)


def test_new_settings_are_taken_up_the_next_night():
    events = uses("2026-10-31", later(2))
    life = Life().live(events, "2026-09-10")
    life.live(events, "2026-09-11", "2026-09-11", analysis=JULY | {"slot_min_uses": 500})
    assert life.memory.references[0].slots == []
    life.live(events, "2026-10-31", "2026-09-12", analysis={"reference_months": ["2026-08"]})
    assert (life.memory.references[0].months, life.changed()) == (["2026-08"], [True, False, False])


def test_months_are_merged_for_confidence_and_then_the_caregiver_is_asked_once():
    life = Life().live(uses("2026-12-31", habits=[("kettle", 8)], stray=False), "2026-12-31")
    assert [len(record.merged_months) for record in life.months.values()] == [0, 2, 3, 3, 3]
    [(day, text)] = life.told
    assert day == date(2026, 9, 30)
    assert "Please verify" in text


def test_merging_stops_as_soon_as_it_brings_confidence():
    life = live("2026-10-31", keeping(lambda day: day < OCTOBER or day.day <= 3))
    october = life.months["2026-10"]
    assert (october.merged_months, october.confident, october.changed) == (["2026-09", "2026-10"], True, None)


def test_a_new_normal_ends_the_change_and_keeps_the_first_reference_in_view():
    accepted = Period(PeriodKind.NEW_NORMAL, at("2026-08-20T12:00"), at("2026-08-20T12:00"))
    life = live("2026-10-31", later(-2), periods=[accepted])
    assert (len(life.told), life.changed()) == (1, [False] * 3)
    assert [reference.months for reference in life.memory.references] == [["2026-07"], ["2026-08", "2026-09"]]
    assert "than in July 2026" in life.verdict("2026-10")


def test_a_change_after_a_new_normal_is_told():
    accepted = Period(PeriodKind.NEW_NORMAL, at("2026-08-20T12:00"), at("2026-08-20T12:00"))
    life = live("2026-10-31", lambda day, device, hour: hour - 2 * (AUGUST <= day < OCTOBER), periods=[accepted])
    assert "later" in life.told[1][1]
    assert "than when the new normal was accepted" in life.told[1][1]


def test_sensitivity_moves_the_least_change():
    assert live("2026-08-31", later(-1), watch={"sensitivity": "high"}).changed() == [True]
    assert live("2026-08-31", later(-1.3)).changed() == [True]
    assert live("2026-08-31", later(-1.3), watch={"sensitivity": "low"}).changed() == [False]


def test_that_was_fine_raises_the_bar_within_bounds():
    fine = [
        Period(PeriodKind.FINE, time, time + 1, note="routine_change")
        for time in (at("2026-07-01") + n for n in range(20))
    ]
    assert live("2026-08-31", later(-1.3), periods=fine).changed() == [False]
    assert live("2026-08-31", later(-2), periods=fine).changed() == [True]


def test_a_change_found_while_catching_up_is_told_afterwards():
    events = uses("2026-09-30", later(2))
    life = Life().live(events, "2026-09-20", thorough=False)
    assert (life.changed(), life.told) == ([True], [])
    assert [day for day, _ in life.live(events, "2026-09-30", "2026-09-21").told] == [date(2026, 9, 21)]


@cache
def simulated(last):
    return list(resident.live(date(2026, 1, 1), date.fromisoformat(last), ZONE))


@pytest.mark.parametrize("keys", [resident.DEVICES, ("bedroom", "bathroom", "kitchen"), ("kettle", "toaster", "tv")])
def test_a_simulated_year_with_both_clock_changes_raises_nothing(keys):
    devices = {key: resident.DEVICES[key] for key in keys}
    life = Life().live(simulated("2026-12-31"), "2026-12-31", "2026-01-01", devices=devices, analysis={})
    assert (life.told, set(life.changed()), any(life.faults.values())) == ([], {False}, False)


def test_weeks_in_which_only_a_neighbour_looks_in_are_no_decline():
    away, back = at("2026-02-05"), at("2026-02-18")
    events = [each for each in simulated("2026-02-28") if not away < each.time < back or each.time % DAY // HOUR == 10]
    life = Life().live(events, "2026-02-28", "2026-01-01", devices=resident.DEVICES, analysis={})
    assert (life.told, life.changed()) == ([], [False])


def test_a_home_in_which_nothing_shows_the_routine_has_no_verdict():
    life = live("2026-08-31", devices={key: plug(key, sign_of_life=False) for key in PLUGS})
    assert (life.changed(), life.told) == ([None], [])
