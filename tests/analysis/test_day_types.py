import msgspec
import pytest

from gateway.alerts.wording import Wording
from gateway.demo.resident import Habits
from gateway.model.days import DayMemory, RoutineStrength
from gateway.model.events import Event, EventKind
from gateway.model.periods import Period, PeriodKind
from tests.analysis.lived_days import day, diary_of, events_of, hour, nights, period, review, without

OUT = {number: Habits(goes_out=number % 7 >= 5) for number in range(131)}
HOME = dict.fromkeys(range(60), Habits(goes_out=False))


@pytest.fixture(scope="module")
def weekends_out():
    return review(130, OUT, thorough=True)


def test_days_out_and_days_at_home_are_two_types_that_keep_their_ids(weekends_out):
    right = [record.day_type == 1 + (record.day.weekday() >= 5) for record in weekends_out.records[25:]]
    assert sum(right) >= 0.97 * len(right)
    assert weekends_out.memory.strength in (RoutineStrength.WEAK, RoutineStrength.CLEAR)
    assert weekends_out.memory.ward_agreement == 1
    assert list(weekends_out.memory.silhouettes) == [2, 3, 4, 5, 6, 7]


def test_types_are_described_in_both_languages(weekends_out):
    english, german = (
        Wording(weekends_out.config, each).sentences(weekends_out.memory.summary) for each in ("en", "de")
    )
    assert (
        "mostly at weekends, with less activity in the lounge in the morning and less activity in the afternoon"
        in english
    )
    assert "meist am Wochenende, mit weniger Aktivität im Wohnzimmer am Vormittag" in german


def test_the_memory_is_small_and_survives_json(weekends_out):
    stored = msgspec.json.encode(weekends_out.memory)
    assert len(stored) < 20_000
    assert msgspec.json.decode(stored, type=DayMemory) == weekends_out.memory
    assert len(weekends_out.memory.merges) + 1 == len(weekends_out.memory.clustered) == 79


def test_it_is_said_when_there_are_no_clear_types():
    memory = review(59, HOME).memory
    assert [each.key for each in memory.summary] == ["days.no_clear_types"]


def test_a_sensor_that_was_dead_for_a_while_makes_no_type():
    events = without(events_of(59, HOME), hour(20), hour(35), "kitchen")
    assert review(59, events=events).memory.strength is RoutineStrength.NONE


def test_incomplete_days_are_removed_whether_marked_or_not():
    events = without(events_of(40), hour(20, 12), hour(21, 12))
    periods = [Period(PeriodKind.UNSEEN, hour(25, 9), hour(25, 12)), period(PeriodKind.VISITORS, 30, 30)]
    restart = Period(PeriodKind.UNSEEN, hour(33, 9), hour(33, 9.1))
    reviewed = review(40, events=events, periods=[*periods, restart], thorough=True)
    assert [each.day for each in reviewed.memory.clustered] == [
        day(n) for n in range(6, 40) if n not in (20, 21, 25, 30)
    ]
    assert not reviewed.records[21].seen
    assert not reviewed.findings


def test_a_type_keeps_its_name_after_the_named_days_have_gone():
    periods = [period(PeriodKind.NAMED, n, n, note="at the allotment") for n in range(6, 35) if n % 7 >= 5]
    types = review(130, OUT, periods=periods, thorough=True).memory.types
    assert [each.name for each in types] == [None, "at the allotment"]


def test_learning_ends_on_the_day_that_was_announced():
    announced = [memory.learning_until for _, _, memory in nights(diary_of(events_of(20)), 20)]
    assert announced == [day(16)] * 15 + [None] * 5


def test_a_reference_month_overrides_move_in():
    assert review(20, analysis={"reference_months": ["2026-03"]}, thorough=True).memory.clustered[0].day == day(1)


def test_the_measures_of_a_day_known_by_heart():
    times = {
        "bedroom": [2, 7, 22.5],
        "bathroom": [2.1, 2.15, 7.2, 22],
        "kitchen": [7.3, 7.4, 7.5, 18],
        "front_door": [10, 13],
    }
    events = [Event(hour(n, h), key, EventKind.MOTION) for n in range(4) for key in times for h in times[key]]
    measures = review(3, events=events, devices=list(times)).records[2].measures
    assert msgspec.structs.asdict(measures) == {
        "rising_s": 7 * 3600 + 600,
        "night_movement_s": 2 * 300,
        "bathroom_visits": 3,
        "kitchen_use_s": 4 * 300,
        "out_of_bedroom_s": 9 * 300,
        "out_of_flat_s": 3 * 3600,
        "restlessness": 6,
    }


def test_plugs_alone_give_types_and_only_the_measures_that_they_can_tell():
    record = review(40, devices=["kettle", "toaster", "tv"]).records[-1]
    told = {name for name, value in msgspec.structs.asdict(record.measures).items() if value is not None}
    assert told == {"rising_s", "night_movement_s", "kitchen_use_s"}
    assert record.day_type is not None


def test_a_flat_without_events_has_only_unseen_days():
    assert not any(record.seen for record in review(10, events=[]).records)
