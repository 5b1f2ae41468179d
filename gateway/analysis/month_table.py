"""A month's comparison matrix and its χ², as published."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
from msgspec.structs import replace

from gateway.analysis.chi_square import ChiSquare, chi_square
from gateway.analysis.diary import Day, Diary
from gateway.analysis.reference import reference_days, watched_days
from gateway.analysis.routine_sample import Floats
from gateway.analysis.slots import count_uses
from gateway.model.findings import Phrase, phrase
from gateway.model.months import MonthRecord, Reference
from gateway.model.time import Month

MOST_MERGED = 3
LEAST_SEEN = 0.5
"""A device that was seen on a smaller share of either row's days leaves the matrix."""


def published_test(diary: Diary, month: Month, reference: Reference, ignored: Collection[str] = ()) -> MonthRecord:
    """Test a month, together with those before it where its own counts are too small for confidence."""
    after_reference = date.fromisoformat(reference.last_day) + timedelta(days=1)
    own = watched_days(diary, max(month.first_day, after_reference), month.last_day)
    record = _tested(diary, month, own, reference, ignored)
    days, months = own, [month]
    while own and not record.confident and len(months) < MOST_MERGED:
        earlier = months[0].plus(-1)
        if earlier.first_day < after_reference:
            break
        days, months = watched_days(diary, earlier.first_day, earlier.last_day) + days, [earlier, *months]
        record = replace(_tested(diary, month, days, reference, ignored), merged_months=list(map(str, months)))
    return replace(record, days=len(watched_days(diary, month.first_day, month.last_day)))


def _tested(diary: Diary, month: Month, days: list[Day], reference: Reference, ignored: Collection[str]) -> MonthRecord:
    usual_days = len(reference_days(diary, reference)) or len(days)
    slots, left_out, inside, outside = [], [], [], {}
    for position, key in enumerate(diary.devices):
        rows = (reference_days(diary, reference, key), days)
        seen = np.array([sum(day.seen[position] for day in row) for row in rows])
        if key in ignored or (seen < np.maximum(LEAST_SEEN * np.array([len(row) for row in rows]), 1)).any():
            left_out.append(key)
            continue
        own = [slot for slot in reference.slots if slot.device == key]
        # Days on which one device alone was offline are filled in at its rate on the others.
        counts = np.array([count_uses(diary, row, own, [key]) for row in rows]).T * [usual_days, len(days)] / seen
        slots += own
        inside += list(counts[:-1])
        outside[key] = counts[-1]
    usual, later = np.rint([*inside, sum(outside.values(), np.zeros(2))]).astype(np.int64).T.tolist()
    record = MonthRecord(
        month=str(month),
        reference_months=reference.months,
        slots=slots,
        reference_counts=usual,
        counts=later,
        left_out=left_out if days else [],
    )
    test = chi_square(usual, later)
    if test is None:
        return record
    return replace(
        record,
        chi2=test.chi2,
        df=test.df,
        threshold=test.threshold,
        significant=test.significant,
        confident=test.confident,
        contributions=test.contributions,
        driver=_driver(record, test, outside),
    )


def _driver(record: MonthRecord, test: ChiSquare, outside: dict[str, Floats]) -> Phrase:
    column = test.driver
    fell = record.counts[column] * sum(record.reference_counts) < record.reference_counts[column] * sum(record.counts)
    share = phrase("months.smaller" if fell else "months.larger")
    if column == len(record.slots):
        growth = np.array([-1 / sum(record.reference_counts), 1 / sum(record.counts)]) * (-1 if fell else 1)
        device = max(outside, key=lambda key: float(outside[key] @ growth))
        return phrase("months.driver_outside", share=share, device=device)
    slot = record.slots[column]
    return phrase("months.driver_slot", device=slot.device, start=slot.start, end=slot.end, share=share)
