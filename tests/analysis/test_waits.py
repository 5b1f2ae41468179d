from datetime import date, timedelta
from functools import cache

import msgspec
import numpy as np
import pytest

from gateway.analysis.diary import Diary
from gateway.analysis.factors import Term, fit, rates
from gateway.analysis.silences import WINDOW_DAYS, silences_of
from gateway.analysis.waits import learn_waits
from gateway.demo import resident
from gateway.model.events import Event, EventKind
from gateway.model.history import RecordedHistory
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import DAY, HOUR, MINUTE, NEVER, instant_at, second_of_day
from gateway.model.waits import Waits
from gateway.watch.prior import Layout, shipped_priors
from gateway.watch.silence import SilenceState, SilenceWatch
from tests.flats import ZONE, at, config_of, plug

CONFIG = config_of(resident.DEVICES)
TODAY = date(2026, 3, 2)
MORNING = instant_at(TODAY, 4 * HOUR, ZONE)
QUIET_FROM, QUIET_UNTIL = at("2026-02-25 17:00"), at("2026-02-25 20:05")


@cache
def lived(first=-42, last=-1):
    return tuple(resident.live(TODAY + timedelta(days=first), TODAY + timedelta(days=last), ZONE))


def diary_of(events, periods=(), config=CONFIG):
    diary = Diary(config, RecordedHistory(events, periods))
    diary.advance(MORNING)
    return diary


def learn(events, periods=(), config=CONFIG):
    return learn_waits(diary_of(events, periods, config), TODAY)


def waits_after(events, waits, config=CONFIG):
    state = SilenceState()
    watch = SilenceWatch(config, state)
    watch.waits = waits
    found = []
    for event in events:
        watch.observe(event)
        found.append(state.deadline - event.time)
    return np.array(found)


def false_alarms(events, waits, config=CONFIG):
    return int((np.diff([event.time for event in events]) > waits_after(events, waits, config)[:-1]).sum())


def without(events, start, end):
    return [event for event in events if not start < event.time < end]


def with_a_quiet_evening():
    """The history, and the part of it that leads up to the silence."""
    events = without(lived(), QUIET_FROM, QUIET_UNTIL)
    return events, [event for event in events if QUIET_FROM - 6 * HOUR < event.time <= QUIET_FROM]


def test_a_regular_resident_is_missed_sooner_than_by_the_prior_with_no_false_alarm():
    later, waits = lived(0, 27), learn(lived())
    assert waits_after(later, waits).mean() < 0.6 * waits_after(later, None).mean()
    assert false_alarms(later, waits) == 0


def test_a_daily_long_rest_is_learnt():
    def resting(events):
        return [event for event in events if not 12 * HOUR < second_of_day(event.time, ZONE) < 17 * HOUR]

    assert false_alarms(resting(lived(0, 13)), learn(lived())) >= 2
    assert false_alarms(resting(lived(0, 13)), learn(resting(lived()))) == 0


def test_a_flat_with_only_plugs_learns_too():
    config = config_of({key: plug(key) for key in ("kettle", "toaster", "tv")})
    before, later = ([e for e in part if e.kind is EventKind.ON] for part in (lived(), lived(0, 27)))
    waits = learn(before, config=config)
    assert waits_after(later, waits, config).mean() < waits_after(later, None, config).mean() - HOUR
    assert false_alarms(later, waits, config) <= 2


@pytest.mark.parametrize("devices", [resident.DEVICES, {"fridge": plug("fridge")}])
def test_with_no_history_the_waits_are_the_priors(devices):
    config = config_of(devices)
    waits, prior = learn([], config=config), shipped_priors().of(config, devices).waits
    assert waits.days == 0
    assert np.mean(np.array(list(waits.steps)) == list(prior.steps)) > 0.99


def test_the_time_of_rising_is_known_after_a_week():
    assert learn(lived(-5, -1)).up_by_s is None
    assert 7 * HOUR < learn(lived(-10, -1)).up_by_s < 8 * HOUR


def test_the_tables_are_small_and_survive_json():
    waits = learn(lived())
    stored = msgspec.json.encode(waits)
    assert len(stored) < 10_000
    assert msgspec.json.decode(stored, type=Waits) == waits


def test_only_the_window_up_to_now_is_learnt_from():
    silences = silences_of(diary_of(lived(-100, 3)), TODAY)
    assert silences.time.min() > MORNING - (WINDOW_DAYS + 1) * DAY
    assert (silences.time + silences.length_s).max() < MORNING


@pytest.mark.parametrize(
    ("kind", "device", "length_s", "learnt"),
    [
        (PeriodKind.UNSEEN, "", HOUR, False),
        (PeriodKind.UNSEEN, "lounge", HOUR, False),
        (PeriodKind.AWAY, "", HOUR, False),
        (PeriodKind.VISITORS, "", HOUR, False),
        (PeriodKind.PAUSED, "", HOUR, False),
        (PeriodKind.UNSEEN, "", MINUTE, True),
        (PeriodKind.NAMED, "", HOUR, True),
    ],
)
def test_a_silence_is_learnt_only_if_it_was_watched_ordinary_life(kind, device, length_s, learnt):
    events, before = with_a_quiet_evening()
    period = Period(kind, QUIET_FROM + HOUR, QUIET_FROM + HOUR + length_s, device)
    silences = silences_of(diary_of(events, [period]), TODAY)
    assert (silences.length_s[np.abs(silences.time - before[-1].time) < HOUR].max() > 3 * HOUR) == learnt


def test_an_undeclared_trip_is_not_learnt():
    silences = silences_of(diary_of(without(lived(), QUIET_FROM, QUIET_FROM + 2 * DAY)), TODAY)
    assert silences.length_s.max() < 12 * HOUR


def test_a_silence_called_fine_is_waited_for_next_time_but_at_most_twice_as_long():
    events, before = with_a_quiet_evening()
    fine = Period(PeriodKind.FINE, before[-1].time, QUIET_UNTIL, note="silence")
    plain, answered = learn(events), learn(events, [fine])
    assert waits_after(before, plain)[-1] < QUIET_UNTIL - before[-1].time < waits_after(before, answered)[-1]
    stretch = np.array(list(answered.steps)) / list(plain.steps)
    assert (stretch.min(), stretch.max()) == (1, 2)
    assert np.mean(stretch > 1) < 0.02


def test_a_dead_sensor_is_allowed_for_at_once_but_a_dead_bridge_is_not():
    def dead(*devices):
        return learn(lived(), [Period(PeriodKind.UNSEEN, MORNING - 2 * DAY, NEVER, device) for device in devices])

    unseen_lounge = [event for event in lived(0, 27) if event.device != "lounge"]
    assert false_alarms(unseen_lounge, learn(lived())) > false_alarms(unseen_lounge, dead("lounge")) == 0
    assert dead("front_door").price == shipped_priors().layouts[Layout.ROOMS].waits.price
    assert dead(*resident.DEVICES).devices == tuple(resident.DEVICES)


def test_one_long_stay_is_not_learnt_unless_it_was_fine_or_happened_again():
    def with_stays(*starts):
        events = lived()
        for start in starts:
            stay = [Event(start + minute * MINUTE, "bathroom", EventKind.MOTION) for minute in range(0, 181, 5)]
            events = without(events, start - HOUR, start + 4 * HOUR) + stay
        return [*events, *(Event(start + s, "hall", EventKind.MOTION) for start in starts for s in (-9, 3 * HOUR + 9))]

    start = at("2026-02-25 23:00")
    fine = Period(PeriodKind.FINE, start, start + 3 * HOUR, note="long_stay")
    assert learn(with_stays(start)).long_stays_s["bathroom night"] < HOUR
    assert learn(with_stays(start), [fine]).long_stays_s["bathroom night"] == 3 * HOUR
    assert learn(with_stays(start, start - 3 * DAY)).long_stays_s["bathroom night"] == 3 * HOUR


def test_factors_recover_known_rates_and_stay_at_one_without_evidence():
    random = np.random.default_rng(0)
    rows = {"a": random.integers(0, 2, 100_000), "b": random.integers(0, 3, 100_000)}
    truth = np.array([0.5, 2])[rows["a"]] * np.array([1, 2, 0.5])[rows["b"]]
    happened = np.flatnonzero(random.random(100_000) < 0.1 * truth)
    factors = fit([Term("a", 1), Term("b", 1)], {"a": 2, "b": 4}, rows, happened, np.full(100_000, 0.1), sweeps=3)
    assert rates(factors, rows) == pytest.approx(truth, rel=0.1)
    assert factors["b"][3] == 1
