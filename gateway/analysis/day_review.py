"""The nightly review of one day: its measures, its type, and whether a caregiver should hear of it."""

from datetime import date, timedelta

import numpy as np
from msgspec.structs import replace

from gateway.analysis.day_features import measures_of, sensors_of
from gateway.analysis.day_gauges import Comparison
from gateway.analysis.day_signs import scores
from gateway.analysis.day_types import day_counts, learn_types, nearest_types
from gateway.analysis.diary import Diary
from gateway.analysis.move_in import RUN_DAYS, move_in
from gateway.analysis.named_days import has_returned, named_days, resembled_name
from gateway.analysis.unusual_day_words import differences, evidence, message
from gateway.analysis.unusual_days import KEPT_DAYS, News, judge
from gateway.analysis.usual_days import MIN_USUAL_DAYS, accepted_days, compare_last_day, usual_rows
from gateway.analysis.whole_days import whole_days
from gateway.model.days import DayMemory, DayRecord
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.model.time import instant_at

CATCH_UP_CLUSTERS_EVERY = 14
MOVE_IN_SETTLES = timedelta(days=30)


def review_day(diary: Diary, day: date, memory: DayMemory, thorough: bool) -> tuple[DayRecord, list[Finding]]:
    """To be called for every day in order. Without `thorough`, the days are clustered only now and then."""
    lived_from = _lived_from(diary, day, memory)
    first = max(min(diary.first_day or day, day), day - timedelta(days=KEPT_DAYS))
    whole = whole_days(diary, diary.days(first, day))
    record = DayRecord(day=day)
    if len(whole) and whole.days[-1].date == day:
        measures = measures_of(whole.days[-1], sensors_of(diary, whole.working[-1]))
        record = DayRecord(day=day, seen=True, measures=measures)
    if lived_from is None or day < lived_from:
        memory.summary = [phrase("days.not_moved_in")]
        waiting = max(RUN_DAYS - (day - first).days, 1) if lived_from is None else (lived_from - day).days
        memory.learning_until = day + timedelta(days=waiting + MIN_USUAL_DAYS)
        return record, []

    if lived_from > first:
        whole = whole.take([row for row, each in enumerate(whole.dates) if each >= lived_from])
    accepted = accepted_days(diary, day, memory)
    rows = usual_rows(diary, whole, day, memory, accepted)
    missing = MIN_USUAL_DAYS - len(rows) - record.seen
    memory.learning_until = day + timedelta(days=missing + 1) if missing > 0 else None
    names = named_days(diary, day)
    if thorough or not memory.types or day.toordinal() % CATCH_UP_CLUSTERS_EVERY == 0:
        learn_types(diary, whole, names, memory)
    if not record.seen:
        return record, []

    types = nearest_types(whole, day_counts(diary, whole)[1], memory) if memory.types else np.zeros(len(whole), np.intp)
    record = replace(record, day_type=int(types[-1]) or None)
    comparison = compare_last_day(diary, whole, types, rows)
    return _judged(record, comparison, accepted, names, memory) if comparison else (record, [])


def _lived_from(diary: Diary, day: date, memory: DayMemory) -> date | None:
    """The move-in day is kept once it is settled, since deleting old history must not move it."""
    if memory.move_in is None or day < memory.move_in + MOVE_IN_SETTLES:
        memory.move_in = move_in(diary)
    starts = [month.first_day for month in diary.config.analysis.reference_months]
    return min(filter(None, [memory.move_in, *starts]), default=None)


def _judged(
    record: DayRecord, comparison: Comparison, accepted: set[date], names: dict[date, str], memory: DayMemory
) -> tuple[DayRecord, list[Finding]]:
    day, config = record.day, comparison.diary.config
    verdict = judge(day, scores(comparison), config.watch.sensitivity, accepted, memory)
    name = resembled_name(comparison, names)
    returned = name is not None and has_returned(name, day, names, memory)
    record = replace(
        record,
        unusual=verdict.unusual,
        day_type=None if verdict.signs.get("distance", 0) >= 1 else record.day_type,
        differed=differences(comparison, verdict) if verdict.unusual else [],
        resembles=name,
    )
    if verdict.news is not News.NONE:
        *text, advice = message(comparison, verdict, record.differed)
        text += [phrase("days.like_named", name=name), advice] if name else [advice]
        why = evidence(comparison, verdict)
    elif name and returned:
        text = [phrase("days.returned", day=day.isoformat(), name=name), *record.differed, phrase("days.advice_call")]
        why = [phrase("days.why_named", name=name)]
    else:
        return record, []
    since = instant_at(day, 0, config.zone)
    key = f"unusual_day/{day}"
    return record, [Finding(kind=AlertKind.UNUSUAL_DAY, key=key, text=text, why=why, since=since, day=day.isoformat())]
