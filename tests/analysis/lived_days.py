"""The simulated resident's days, put through the nightly review."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from gateway.alerts.wording import Wording
from gateway.analysis.day_review import review_day
from gateway.analysis.diary import Diary
from gateway.demo.resident import DEVICES, Habits, live
from gateway.model.days import DayMemory
from gateway.model.history import RecordedHistory
from gateway.model.periods import Period
from gateway.model.time import DAY, HOUR, instant_at
from tests.flats import ZONE, config_of

MONDAY = date(2026, 3, 2)


def day(number):
    return MONDAY + timedelta(days=number)


def hour(number, hours=0):
    return instant_at(day(number), hours * HOUR, ZONE)


def period(kind, first, last, **values):
    return Period(kind, hour(first), hour(last + 1), **values)


@cache
def _events(days, changes, seed):
    habits = {day(number): each for number, each in changes}
    return list(live(MONDAY, day(days), ZONE, seed, lambda each: habits.get(each, Habits())))


def events_of(days, changes=(), seed=0):
    return _events(days, tuple(dict(changes).items()), seed)


def without(events, start, end, device=None):
    return [each for each in events if not (start <= each.time < end and device in (None, each.device))]


def diary_of(events, periods=(), devices=DEVICES, **settings):
    config = config_of({key: DEVICES[key] for key in devices}, **settings)
    return Diary(config, RecordedHistory([event for event in events if event.device in devices], periods))


@dataclass
class Reviewed:
    config: object
    memory: DayMemory
    records: list
    findings: dict

    def text(self, number, language="en"):
        return Wording(self.config, language).sentences(self.findings[number].text)


def nights(diary, days, thorough=False):
    memory = DayMemory()
    for number in range(days):
        diary.advance(hour(number) + DAY + 4 * HOUR)
        yield *review_day(diary, day(number), memory, thorough), memory


def review(days, changes=(), events=None, thorough=False, **flat):
    diary = diary_of(events_of(days, changes) if events is None else events, **flat)
    lived = list(nights(diary, days, thorough))
    findings = {number: found[0] for number, (_, found, _) in enumerate(lived) if found}
    return Reviewed(diary.config, lived[-1][2], [record for record, _, _ in lived], findings)
