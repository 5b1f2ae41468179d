"""Choosing the days that stand for the resident's routine, and keeping that choice up to date."""

from datetime import date, timedelta

import numpy as np
from msgspec.structs import replace

from gateway.analysis.chi_square import chi_square
from gateway.analysis.diary import Day, Diary
from gateway.analysis.move_in import move_in
from gateway.analysis.routine_change import plugs_of
from gateway.analysis.routine_level import measure_level
from gateway.analysis.routine_sample import Flags, Sample, sample_of, together
from gateway.analysis.routine_shift import WHOLE_DAY_S, resampled_shifts
from gateway.analysis.slots import count_uses, slots_of
from gateway.analysis.unused_devices import find_lapses, without
from gateway.model.findings import phrase
from gateway.model.months import Reference, RoutineMemory, Slot
from gateway.model.periods import PeriodKind
from gateway.model.time import Month, dates, local_date

WELL_OBSERVED_DAYS = 21
LEAST_DAYS_SEEN, LEAST_DAYS_USED = 7, 3
"""With less, a device has no baseline."""
MOST_LEVEL_ERROR = 0.11
MOST_SHIFT_ERROR_S = WHOLE_DAY_S / 3
"""A month is too irregular where chance alone moves it by about a third of the least change that is told."""
ACCEPTED_BEFORE, ACCEPTED_AFTER = timedelta(days=10), timedelta(days=18)
"""A new normal is the four weeks around its acceptance: a change may be told when it is only ten days old."""


def update_references(diary: Diary, day: date, memory: RoutineMemory) -> None:
    """Take up the end of `day`, new settings, and routines that a caregiver has accepted."""
    settings = diary.config.analysis
    given = sorted({str(month) for month in settings.reference_months})
    moved = [(key, str(diary.config.devices[key].moved)) for key in sorted(diary.devices)]
    basis = repr((settings.slot_min_uses, settings.slot_distance_s, moved))
    before = memory.references
    kept = before if given == memory.given_months else []
    if basis != memory.basis:
        kept = [_with_slots(diary, reference) for reference in kept]
    due = given or given != memory.given_months or basis != memory.basis or day == Month.of(day).last_day
    first = kept[0] if kept else _first_reference(diary, day, given) if due else None
    memory.references = [first, *_accepted(diary, day, first, kept[1:])] if first else []
    memory.given_months, memory.basis = given, basis
    if [each.first_day for each in before[-1:]] != [each.first_day for each in memory.references[-1:]]:
        memory.told, memory.levels = {}, []


def join_devices(diary: Diary, month: Month, reference: Reference) -> Reference:
    """Let a finished month stand in for each device that has no baseline yet, and was well seen in it."""
    sample = _cleaned(diary, watched_days(diary, month.first_day, month.last_day))
    ready = (
        _has_baseline(sample) & (sample.days_seen >= WELL_OBSERVED_DAYS) & (baseline(diary, reference).days_seen == 0)
    )
    joining = {key: str(month) for key, joins in zip(diary.devices, ready, strict=True) if joins}
    return _with_slots(diary, replace(reference, joined=reference.joined | joining)) if joining else reference


def watched_days(diary: Diary, first: date, last: date) -> list[Day]:
    return [day for day in diary.days(first, last) if day.watched]


def reference_days(diary: Diary, reference: Reference, device: str = "") -> list[Day]:
    """The watched days of a reference, or those that stand in for them at `device`."""
    if device in reference.joined:
        month = Month.parse(reference.joined[device])
        return watched_days(diary, month.first_day, month.last_day)
    first, last = date.fromisoformat(reference.first_day), date.fromisoformat(reference.last_day)
    months = map(Month.parse, reference.months)
    return [day for each in months for day in watched_days(diary, max(first, each.first_day), min(last, each.last_day))]


def baseline(diary: Diary, reference: Reference) -> Sample:
    """The reference as the verdict reads it. A device without a baseline is seen on none of its days."""
    stand_in = np.array([reference.joined.get(key, "") for key in diary.devices], dtype=np.str_)
    samples = []
    for month, device in ({"": ""} | {month: key for key, month in reference.joined.items()}).items():
        sample = _cleaned(diary, reference_days(diary, reference, device))
        samples.append(sample.only(_has_baseline(sample) & (stand_in == month)))
    return together(samples)


def _cleaned(diary: Diary, days: list[Day]) -> Sample:
    sample = sample_of(diary, days)
    return without(sample, find_lapses(sample)).at_home()


def _has_baseline(sample: Sample) -> Flags:
    seen_enough = sample.days_seen >= max(LEAST_DAYS_SEEN, len(sample) / 3)
    return np.asarray(seen_enough & ((sample.amounts > 0).sum(axis=0) >= LEAST_DAYS_USED))


def _first_reference(diary: Diary, day: date, given: list[str]) -> Reference | None:
    if given:
        months = [Month.parse(month) for month in given]
        if day < months[-1].last_day:
            return None
        return _of_months(diary, months, months[0].first_day, "given")
    start = move_in(diary)
    if start is None:
        return None
    irregular: Month | None = None
    month = Month.of(start)
    while month.last_day <= day:
        days = watched_days(diary, max(start, month.first_day), month.last_day)
        if len(days) >= WELL_OBSERVED_DAYS:
            if irregular:
                return _of_months(diary, [irregular, month], max(start, irregular.first_day), "two")
            if not too_irregular(diary, days):
                return _of_months(diary, [month], max(start, month.first_day), "first")
            irregular = month
        month = month.plus(1)
    return None


def too_irregular(diary: Diary, days: list[Day]) -> bool:
    """Whether these days, judged by themselves, leave their times or their amount of activity in doubt."""
    sample, plugs = _cleaned(diary, days), plugs_of(diary)
    level = measure_level(sample, sample, plugs)
    if level is None or level.error > MOST_LEVEL_ERROR:
        return True
    if resampled_shifts(sample, sample, np.ones_like(sample.profile)).std() > MOST_SHIFT_ERROR_S:
        return True
    if not level.by_plugs:
        return False
    # The paper's second participant had slots that did not hold from one month to the next. Here: from half to half.
    halves = days[: len(days) // 2], days[len(days) // 2 :]
    steady = [key for key, seen in zip(diary.devices, sample.seen.all(axis=0) & plugs, strict=True) if seen]
    slots = [slot for key in steady for slot in slots_of(diary, days, key)]
    test = chi_square(*(count_uses(diary, half, slots, steady) for half in halves))
    return not slots or bool(test and test.significant)


def _of_months(diary: Diary, months: list[Month], first: date, why: str) -> Reference:
    named = [phrase("months.month", month=str(month)) for month in months]
    reference = Reference(
        months=list(map(str, months)),
        slots=[],
        explanation=phrase(f"months.reference_{why}", months=named),
        first_day=str(first),
        last_day=str(months[-1].last_day),
    )
    return _with_slots(diary, reference)


def _accepted(diary: Diary, day: date, first: Reference, known: list[Reference]) -> list[Reference]:
    """A reference for each acceptance: at once from the days before it, and again when its four weeks are over."""
    accepted = {local_date(period.start, diary.config.zone) for period in diary.periods_of(PeriodKind.NEW_NORMAL)}
    spans = {(reference.first_day, reference.last_day): reference for reference in known}
    references = []
    for on in sorted(each for each in accepted if date.fromisoformat(first.last_day) < each <= day):
        start, end = on - ACCEPTED_BEFORE, on + ACCEPTED_AFTER if day >= on + ACCEPTED_AFTER else on
        reference = Reference(
            months=sorted({str(Month.of(each)) for each in dates(start, end)}),
            slots=[],
            explanation=phrase("months.reference_accepted", day=str(on), month=str(Month.of(on))),
            first_day=str(start),
            last_day=str(end),
        )
        references.append(spans.get((str(start), str(end))) or _with_slots(diary, reference))
    return references


def _with_slots(diary: Diary, reference: Reference) -> Reference:
    slots: list[Slot] = []
    for key in diary.devices:
        slots += slots_of(diary, reference_days(diary, reference, key), key)
    return replace(reference, slots=slots)
