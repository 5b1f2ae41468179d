"""Each night's look at the routine."""

from dataclasses import dataclass, field
from datetime import date

from gateway.analysis.chi_square import chi_square
from gateway.analysis.diary import Diary
from gateway.analysis.slots import count_uses, slots_of
from gateway.model.findings import Finding, phrase
from gateway.model.months import MonthRecord, Reference, RoutineMemory
from gateway.model.time import Month


@dataclass
class RoutineReview:
    months: list[MonthRecord] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Notices to be told once."""
    faults: list[Finding] = field(default_factory=list)
    """The faults that hold now."""


def review_routine(
    diary: Diary, day: date, memory: RoutineMemory, reporting: frozenset[str], thorough: bool
) -> RoutineReview:
    month = Month.of(day)
    if day != month.last_day:
        return RoutineReview()
    days = [each for each in diary.days(month.first_day, day) if each.watched]
    if not memory.references:
        given = diary.config.analysis.reference_months
        if month == max(given) if given else len(days) >= 21:
            explanation = phrase("months.reference_first", month=str(month))
            memory.references = [
                Reference(
                    months=[str(month)],
                    slots=slots_of(diary, days),
                    explanation=explanation,
                    first_day=str(month.first_day),
                    last_day=str(day),
                )
            ]
        return RoutineReview()
    reference = memory.references[-1]
    usual = diary.days(date.fromisoformat(reference.first_day), date.fromisoformat(reference.last_day))
    rows = [count_uses(diary, each, reference.slots, diary.devices) for each in (usual, days)]
    test = chi_square(*rows)
    if test is None:
        return RoutineReview([MonthRecord(month=str(month))])
    record = MonthRecord(
        month=str(month),
        chi2=test.chi2,
        df=test.df,
        threshold=test.threshold,
        significant=test.significant,
        confident=test.confident,
        changed=test.significant,
        reference_months=reference.months,
        slots=reference.slots,
        reference_counts=rows[0],
        counts=rows[1],
        contributions=test.contributions,
        days=len(days),
    )
    return RoutineReview([record])
