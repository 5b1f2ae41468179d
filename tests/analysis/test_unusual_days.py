from random import Random
from statistics import median

import pytest

from gateway.alerts.wording import Wording
from gateway.analysis.day_signs import SIGNS
from gateway.analysis.unusual_days import News, judge
from gateway.config.settings import Sensitivity
from gateway.demo.resident import DEVICES, ROOMS, Habits
from gateway.model.days import DayMemory
from gateway.model.events import Event, EventKind
from gateway.model.findings import AlertKind
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import HOUR
from tests.analysis.lived_days import day, events_of, hour, period, review, without

ILL = Habits(in_bed=True)
PLUGS = ["kettle", "toaster", "tv"]


def wandering(number, start, hours=2):
    return [Event(hour(number, start) + 200 * n, ROOMS[2 + n % 3], EventKind.MOTION) for n in range(18 * hours)]


def told(scores_by_day, sensitivity=Sensitivity.NORMAL, accepted=()):
    memory, fine = DayMemory(), {day(number) for number in accepted}
    news = {n: judge(day(n), scores, sensitivity, fine, memory).news for n, scores in scores_by_day.items()}
    return {number: each for number, each in news.items() if each is not News.NONE}


@pytest.mark.parametrize("devices", [DEVICES, ROOMS[:3], PLUGS])
def test_ordinary_weeks_across_a_clock_change_raise_nothing(devices):
    assert not review(60, devices=devices).findings


@pytest.mark.parametrize(
    ("habits", "words"),
    [
        (ILL, "Little happened outside the bedroom"),
        (Habits(night_visits=9), "Between midnight and 06:00 the bathroom was visited"),
        (Habits(bathroom_visits=22, goes_out=False), "The bathroom was visited"),
        (Habits(shift_s=4 * HOUR), "The day began at about 10:40 (usually 07:"),
    ],
)
def test_an_unusual_day_is_told_with_what_differed(habits, words):
    reviewed = review(38, {37: habits})
    finding = reviewed.findings[37]
    assert (finding.kind, finding.day, finding.since) == (AlertKind.UNUSUAL_DAY, "2026-04-08", hour(37))
    assert reviewed.text(37).startswith("Wednesday 8 April was an unusual day.")
    assert words in reviewed.text(37)
    assert "sonst" in reviewed.text(37, "de")
    assert reviewed.records[37].unusual


@pytest.mark.parametrize("start", [-0.5, 1, 2.5, 4])
def test_wandering_is_found_at_any_hour_of_the_night(start):
    reviewed = review(38, events=events_of(38) + wandering(37, start))
    assert list(reviewed.findings) == [37]
    assert "The night was restless" in reviewed.text(37)


def shifted(hours, first=35, last=60):
    return dict.fromkeys(range(first, last + 1), Habits(shift_s=hours * HOUR))


@pytest.mark.parametrize("devices", [DEVICES, ROOMS[:3], PLUGS])
@pytest.mark.parametrize("hours", [-2, -1.5, 1.5, 2])
def test_a_routine_that_moves_as_a_whole_and_back_has_no_restless_nights(hours, devices):
    assert not review(54, shifted(hours, last=49), devices=devices).findings


@pytest.mark.parametrize("devices", [DEVICES, ROOMS[:3]])
def test_a_large_shift_is_unusual_on_its_first_day_only(devices):
    reviewed = review(60, shifted(3.5), devices=devices)
    assert list(reviewed.findings) == [35]
    assert "The day began at about" in reviewed.text(35)
    assert "restless" not in reviewed.text(35)


@pytest.mark.parametrize(("hours", "start"), [(-2, 0.5), (2, 2), (2, 5)])
def test_a_restless_night_is_still_told_in_a_routine_that_has_moved(hours, start):
    reviewed = review(41, events=events_of(41, shifted(hours)) + wandering(40, start))
    assert list(reviewed.findings) == [40]
    assert "The night was restless" in reviewed.text(40)


def test_sleeping_in_after_a_restless_night_is_no_shift():
    events = without(events_of(38), hour(37, 5), hour(37, 9)) + wandering(37, 0)
    assert "The night was restless" in review(38, events=events).text(37)


def test_five_more_bathroom_visits_in_a_night_are_told():
    visits = [Event(hour(37, 0.5 + n), "bathroom", EventKind.MOTION) for n in range(5)]
    assert "Between midnight and 06:00 the bathroom was visited" in review(38, events=events_of(38) + visits).text(37)


def test_leaving_the_flat_at_night_is_told():
    outing = [Event(hour(37, hours), "front_door", EventKind.OPEN) for hours in (2, 3.5)]
    events = without(events_of(38), hour(37, 2), hour(37, 3.5)) + outing
    assert "seemed empty for about 1 h 30 min" in review(38, events=events).text(37)


def test_the_usual_that_is_told_includes_a_room_that_stood_empty():
    reviewed = review(38, {37: ILL})
    usual = median(record.measures.out_of_bedroom_s for record in reviewed.records[6:37])
    assert f"(usually about {Wording(reviewed.config).duration(usual)} of activity)" in reviewed.text(37)


def test_three_motion_sensors_see_a_day_in_bed():
    assert list(review(38, {37: ILL}, devices=ROOMS[:3]).findings) == [37]


def test_plugs_alone_see_a_night_spent_up():
    uses = [Event(hour(37, 1 + n / 2), PLUGS[n % 3], EventKind.ON) for n in range(5)]
    assert "5 uses" in review(38, events=events_of(38) + uses, devices=PLUGS).text(37)


@pytest.mark.parametrize("devices", [DEVICES, ROOMS[:3], PLUGS])
def test_no_single_device_raises_an_alert_by_dying_and_coming_back(devices):
    random = Random(1)
    for device in devices:
        events = without(events_of(50), hour(30, random.uniform(0, 20)), hour(42, random.uniform(0, 20)), device)
        reviewed = review(50, events=events, devices=devices)
        assert not reviewed.findings, device
        assert devices is PLUGS or all(record.seen for record in reviewed.records[1:])


@pytest.mark.parametrize("device", ["bathroom", "kitchen", "front_door"])
def test_a_device_that_is_added_raises_nothing(device):
    assert not review(60, events=without(events_of(60), 0, hour(30, 11), device)).findings


def test_a_sensor_that_was_moved_is_learnt_anew():
    events = events_of(60)
    hall = [Event(event.time, "bathroom", event.kind) for event in events if event.device == "hall"]
    seen_too = without(hall, 0, hour(35))
    moved = Period(PeriodKind.MOVED, 0, hour(35), device="bathroom")
    had_it_always_hung_there = set(review(60, events=events + hall).findings)
    assert set(review(60, events=events + seen_too).findings) - had_it_always_hung_there
    assert set(review(60, events=events + seen_too, periods=[moved]).findings) <= had_it_always_hung_there


def test_a_dead_sensor_does_not_hide_a_restless_night():
    events = without(events_of(38) + wandering(37, 1), hour(33), hour(39), "kitchen")
    assert list(review(38, events=events).findings) == [37]


def test_a_bad_week_is_told_as_lasting_and_does_not_hide_the_next():
    reviewed = review(60, dict.fromkeys([*range(35, 42), 52], ILL))
    assert [n for n, record in enumerate(reviewed.records) if record.unusual] == [*range(35, 42), 52]
    assert {35, 52} < set(reviewed.findings)
    assert len(reviewed.findings) <= 4
    assert any("It has been like this on" in reviewed.text(number) for number in reviewed.findings)


def test_a_change_becomes_the_measure_only_once_the_caregiver_was_told_so():
    events = events_of(70) + [event for number in range(35, 70) for event in wandering(number, 1)]
    reviewed = review(70, events=events)
    assert max(reviewed.findings) == 46
    assert "will no longer be reported one by one" in reviewed.text(46)
    assert [n for n, record in enumerate(reviewed.records) if record.unusual] == list(range(35, 47))


def test_an_accepted_new_normal_is_not_unusual():
    events = events_of(60) + [event for number in range(35, 60) for event in wandering(number, 1)]
    reviewed = review(60, events=events, periods=[Period(PeriodKind.NEW_NORMAL, hour(38, 10), hour(38, 10))])
    assert list(reviewed.findings) == [35]


def test_a_day_like_one_that_was_fine_is_not_told_again():
    events = events_of(50) + wandering(35, 1) + wandering(45, 1)
    assert list(review(50, events=events).findings) == [35, 45]
    fine = period(PeriodKind.FINE, 35, 35, note="unusual_day")
    assert list(review(50, events=events, periods=[fine]).findings) == [35]


@pytest.mark.parametrize(
    ("later", "scores"), [(10, {"night": 2.6}), (10, {"up_less": 1.1}), (100, {"night": 1.5})], ids=str
)
def test_fine_covers_neither_worse_nor_other_nor_much_later_days(later, scores):
    assert later in told({0: {"night": 2.0}, later: scores}, accepted=[0])


def test_fine_never_covers_an_extreme_day():
    assert 10 in told({0: {"night": 4.0}, 10: {"night": 3.5}}, accepted=[0])


def test_sensitivity_moves_the_limit():
    counts = [len(told({0: {"night": 0.9}, 20: {"night": 1.1}, 40: {"night": 1.5}}, each)) for each in Sensitivity]
    assert counts == [1, 2, 3]


def test_weaker_signs_add_up_within_a_day_and_over_days():
    assert not told({0: {"night": 0.92}})
    assert told({0: {"night": 0.92, "distance": 0.92}}) == {0: News.NEW}
    assert told({number: {"up_less": 0.8} for number in range(3)}) == {2: News.LASTING}


def test_the_next_day_is_told_only_if_it_is_worse_or_different():
    assert list(told({0: {"night": 1.2}, 1: {"night": 1.3}, 2: {"night": 2.0}, 3: {"up_less": 1.4}})) == [0, 2, 3]


def test_a_spell_that_comes_and_goes_brings_no_weekly_reminders():
    assert told({number: {"night": 1.2} for number in range(0, 20, 2)}) == {0: News.NEW, 8: News.LASTING}


def test_a_weekly_outing_becomes_a_habit_but_a_weekly_bad_night_does_not():
    assert list(told({7 * week: {"out_more": 1.4} for week in range(6)})) == [0, 7]
    assert len(told({7 * week: {"night": 1.4} for week in range(6)})) == 6


def test_the_caregiver_hears_when_named_days_return():
    ill = period(PeriodKind.NAMED, 20, 23, note="she was ill")
    reviewed = review(130, dict.fromkeys([20, 21, 22, 23, 125], ILL), periods=[ill])
    assert [n for n, record in enumerate(reviewed.records) if record.resembles] == [20, 21, 22, 23, 125]
    assert "named “she was ill”" in reviewed.text(125)


def test_named_days_are_told_on_their_return_even_if_they_are_not_unusual():
    out = [8, 10, 12, 15, 17, 19, 22, 45, 46]
    habits = {number: Habits(goes_out=number in out) for number in range(50)}
    reviewed = review(49, habits, periods=[period(PeriodKind.NAMED, n, n, note="clinic") for n in out[:-2]])
    assert list(reviewed.findings) == [45]
    assert "was like the earlier days that were named “clinic”" in reviewed.text(45)
    assert reviewed.records[46].resembles == "clinic"


def test_naming_ordinary_days_matches_nothing():
    habits = dict.fromkeys(range(80), Habits(goes_out=False))
    assert not review(79, habits, periods=[period(PeriodKind.NAMED, 20, 24, note="a cold")]).findings


@pytest.mark.parametrize("sign", SIGNS)
def test_every_sign_can_be_worded_in_both_languages(sign, monkeypatch):
    monkeypatch.setattr("gateway.analysis.day_review.scores", lambda comparison: {sign: 1.5})
    reviewed = review(17)
    for language in ("en", "de"):
        assert len(reviewed.text(16, language)) > 100
        assert "150" in Wording(reviewed.config, language).sentences(reviewed.findings[16].why)


@pytest.mark.parametrize("seed", range(8))
def test_any_sparse_or_erratic_flat_is_reviewed_and_worded(seed):
    random = Random(seed)
    devices = random.sample(list(DEVICES), random.randint(1, 4))
    counts = [random.choice([0, 1, 3, 8, 8, 40, 40, 200]) for _ in range(70)]
    times = [hour(number, random.uniform(0, 24)) for number, count in enumerate(counts) for _ in range(count)]
    events = [Event(time, random.choice(devices), EventKind.MOTION) for time in times]
    reviewed = review(70, events=events, devices=devices, periods=[period(PeriodKind.NAMED, 20, 24, note="x")])
    assert Wording(reviewed.config).sentences(reviewed.memory.summary)
    assert not any("nan" in reviewed.text(number) for number in reviewed.findings)
