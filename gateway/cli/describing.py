"""What has been learnt, as lines for a terminal."""

from collections.abc import Iterator, Sequence

from gateway.alerts.wording import Wording
from gateway.model.months import MonthRecord
from gateway.model.night import Learnt
from gateway.model.time import clock_text


def describe_learnt(learnt: Learnt, months: Sequence[MonthRecord], wording: Wording) -> Iterator[str]:
    for reference in learnt.routine.references:
        yield f"\nTime slots\n  {wording.sentences([reference.explanation])}"
        for device in dict.fromkeys(slot.device for slot in reference.slots):
            slots = [f"{clock_text(s.start)}-{clock_text(s.end)}" for s in reference.slots if s.device == device]
            yield f"  {device:16} {'  '.join(slots)}"
    if months:
        yield "\nMonths"
    for month in months:
        yield f"  {month.month}  {_statistic(month)}\n           {wording.sentences(month.verdict)}"
        if month.significant and month.driver:
            yield f"           {wording.sentences([month.driver])}"
    days = learnt.days
    if days.summary:
        yield f"\nDay types\n  {wording.sentences(days.summary)}"
    for kind in days.types:
        yield f"  {kind.id}: {wording.say(kind.description)} ({kind.days} days, silhouette {kind.silhouette:.2f})"
    if days.ward_agreement is not None:
        yield f"  Ward's method agrees on {days.ward_agreement:.0%} of the days."


def _statistic(month: MonthRecord) -> str:
    if month.chi2 is None:
        return "no χ²"
    notes = [
        "significant" if month.significant else "not significant",
        *["low confidence"] * (not month.confident),
        *[f"merged from {month.merged_months[0]}" for _ in month.merged_months[:1]],
    ]
    return f"χ² {month.chi2:.2f}, df {month.df}, threshold {month.threshold:.2f}: {', '.join(notes)}"
