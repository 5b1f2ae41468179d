import pytest

from gateway.analysis.move_in import move_in
from gateway.model.events import Event, EventKind
from tests.analysis.lived_days import day, diary_of, hour


def moved_in(days, device="hall", firings=21, now=60):
    events = [
        Event(hour(number, 8) + 600 * each, device, EventKind.MOTION) for number in days for each in range(firings)
    ]
    diary = diary_of(events, devices=[device])
    diary.advance(hour(now, 4))
    return move_in(diary)


def test_the_first_six_busy_days_are_left_to_the_movers():
    assert moved_in(range(40)) == day(6)


def test_builders_who_work_five_days_a_week_have_not_moved_in():
    builders = [number for number in range(21) if number % 7 < 5]
    assert moved_in(builders) is None
    assert moved_in([*builders, *range(28, 50)]) == day(34)


def test_nothing_is_decided_before_six_days_are_over():
    assert (moved_in(range(40), now=5), moved_in(range(40), now=6)) == (None, day(6))


@pytest.mark.parametrize(("device", "firings"), [("hall", 20), ("kitchen", 30), ("kettle", 2)])
def test_daily_use_stands_in_for_a_busy_hall(device, firings):
    assert moved_in(range(40), device, firings) == day(6)


def test_a_flat_that_is_never_in_daily_use_is_learnt_in_the_end():
    assert moved_in(range(0, 400, 2), "kettle", 2, now=400) == day(6)


def test_an_empty_history_has_no_move_in():
    assert moved_in([]) is None
