from datetime import date
from statistics import median

import pytest

from gateway.demo.resident import Habits, live
from gateway.model.time import HOUR, MINUTE, local_date, second_of_day
from tests.flats import ZONE

FIRST, LAST = date(2026, 3, 15), date(2026, 4, 15)


def lived(first=FIRST, last=LAST, seed=0, **habits):
    return list(live(first, last, ZONE, seed, lambda day: Habits(**habits)))


def breakfast_time(events):
    return median(second_of_day(event.time, ZONE) for event in events if event.device == "toaster")


def test_a_seed_gives_the_same_days_in_any_range():
    later = lived(first=date(2026, 4, 1))
    assert lived()[-len(later) :] == later
    assert lived(seed=1) != lived()


@pytest.mark.parametrize(
    "habits", [{}, {"shift_s": 4 * HOUR}, {"shift_s": -3 * HOUR}, {"in_bed": True}, {"activity": 0}]
)
def test_events_come_in_order_and_every_use_ends(habits):
    events = lived(**habits)
    assert [event.time for event in events] == sorted(event.time for event in events)
    kinds = [event.kind for event in events if event.device == "kettle"]
    assert kinds == ["on", "off"] * (len(kinds) // 2)


def test_breakfast_keeps_its_wall_time_across_a_clock_change():
    before, after = lived(date(2026, 3, 1), date(2026, 3, 28)), lived(date(2026, 3, 29), date(2026, 4, 25))
    assert breakfast_time(after) == pytest.approx(breakfast_time(before), abs=15 * MINUTE)


def test_habits_change_what_is_lived():
    assert breakfast_time(lived(shift_s=2 * HOUR)) - breakfast_time(lived()) == pytest.approx(2 * HOUR, abs=10 * MINUTE)
    assert len(lived(activity=0.5)) < 0.8 * len(lived())
    assert not any(event.device == "toaster" for event in lived(breakfast=False))


def test_a_holiday_begins_and_ends_at_the_door():
    away = date(2026, 3, 20)
    events = list(live(FIRST, LAST, ZONE, habits=lambda day: Habits(away=day == away)))
    before = [event for event in events if local_date(event.time, ZONE) <= away]
    assert local_date(before[-1].time, ZONE) < away
    assert before[-1].device == events[len(before)].device == "front_door"
