import re
import statistics
from datetime import date
from math import atan2, hypot, tau
from random import Random

import pytest

from gateway.model.changes import Changes
from gateway.model.events import Event, EventKind
from gateway.model.months import Slot
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import HOUR, NEVER, Month
from gateway.store.writer import Store
from gateway.web.activity import Gaps, seconds_by_device
from gateway.web.month_charts import uses_over_slots
from gateway.web.plot import COUNT_STEPS, quantile, runs, scale
from gateway.web.rendering import Words
from gateway.web.spiral import spiral
from tests.flats import ZONE, at, config_of

CONFIG = config_of()


def store_of(*times, periods=()):
    store = Store.in_memory()
    store.commit(Changes(events=[Event(at(time), "kettle", EventKind.ON) for time in times], periods=list(periods)))
    return store


def test_runs_scales_and_quantiles_hold_for_random_values():
    random = Random(1)
    for _ in range(200):
        values = [random.randrange(random.choice((1, 30, 5000))) for _ in range(random.randrange(2, 20))]
        assert [number for run in runs(values) for number in range(*run)] == sorted(set(values))
        marks = scale(min(values), max(values), COUNT_STEPS)
        assert marks[0] <= min(values) <= max(values) <= marks[-1] > marks[0]
        assert len(marks) <= 5
        expected = statistics.quantiles(values, method="inclusive")
        assert [quantile(values, share) for share in (0.25, 0.5, 0.75)] == pytest.approx(expected)


@pytest.mark.parametrize("day", [date(2026, 3, 29), date(2026, 10, 25)])
def test_events_stand_at_wall_time_when_the_clocks_change(day):
    assert seconds_by_device(store_of(f"{day} 07:00"), day, ZONE) == {"kettle": [7 * HOUR]}


def test_gaps_are_the_time_before_the_history_and_outages_until_now():
    day = date(2026, 7, 1)
    store = store_of("2026-07-01 09:00", periods=[Period(PeriodKind.UNSEEN, at("2026-07-01 12:00"), NEVER, "hall")])
    gaps = Gaps(store, day, day, ZONE, at("2026-07-01 15:00"))
    assert list(gaps.on(day, ["kettle"])) == [(0, 9 * HOUR)]
    assert list(gaps.on(day, ["hall"])) == [(0, 9 * HOUR), (12 * HOUR, 15 * HOUR)]


def test_the_spiral_has_midnight_at_the_top_and_runs_clockwise_and_outwards():
    store = store_of("2026-07-01 00:00", "2026-07-01 06:00", "2026-07-02 18:00")
    drawn = spiral(CONFIG, store, ["kettle"], date(2026, 7, 1), date(2026, 7, 2), at("2026-07-03 00:00"))
    points = [(int(x), int(y)) for x, y in re.findall(r"M(-?\d+) (-?\d+)", drawn.active)]
    assert [round(atan2(x, -y) / tau * 24) % 24 for x, y in points] == [0, 6, 18]
    assert hypot(*points[0]) < hypot(*points[1]) < hypot(*points[2])


def test_a_slot_over_midnight_is_drawn_at_both_ends():
    slots = [Slot("kettle", 23 * HOUR, 2 * HOUR)]
    kettle = uses_over_slots(CONFIG, store_of(), Words(CONFIG), Month(2026, 7), slots, at("2026-08-01 00:00"))[0]
    assert kettle.plot.layers["slot"] == ["M2760 2880H2880V0H2760z", "M0 2880H240V0H0z"]
    assert kettle.plot.layers["centre"] == ["M60 2880 60 0"]
