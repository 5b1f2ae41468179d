from datetime import date

from gateway.demo.resident import DEVICES, Habits, live
from gateway.model.time import DAY, HOUR
from tests.flats import ZONE
from tests.replays import Flat


def test_learning_the_past_anew_does_not_tell_a_change_again():
    def habits(day):
        return Habits(shift_s=2 * HOUR if day >= date(2026, 3, 1) else 0)

    flat = Flat("2026-01-01", devices=DEVICES)
    flat.replay.play(live(date(2026, 1, 1), date(2026, 4, 5), ZONE, habits=habits))
    flat.monitor.nights.relearn(flat.now)
    flat.replay.play(live(date(2026, 4, 6), date(2026, 4, 20), ZONE, habits=habits))
    assert len(flat.alerts("routine_change")) == 1


def test_what_was_learnt_outlasts_a_clock_that_is_behind_unless_it_stays_there():
    flat = Flat()
    flat.act("kitchen")
    flat.wait(3 * DAY)
    through, behind = flat.monitor.nights.learnt.through, flat.now - 30 * DAY
    assert flat.monitor.night_job(behind) is None
    assert flat.monitor.nights.learnt.through == through
    assert flat.monitor.night_job(behind + DAY).learnt.through is None
