"""Each night's look at the recent weeks, and each month's record."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from gateway.analysis.diary import Diary
from gateway.analysis.month_table import published_test
from gateway.analysis.reference import baseline, join_devices, update_references
from gateway.analysis.routine_change import LEAST_DAYS, Change, ChangeKind, Comparison, Scales, then_of
from gateway.analysis.routine_level import slow_decline
from gateway.analysis.routine_news import forget_ended, take_news
from gateway.analysis.routine_sample import Sample, sample_of
from gateway.analysis.unused_devices import device_faults, present_lapses, without
from gateway.config.settings import Sensitivity
from gateway.model.findings import AlertKind, Finding, Phrase, phrase
from gateway.model.months import MonthRecord, Reference, RoutineMemory, Told
from gateway.model.periods import PeriodKind
from gateway.model.time import DAY, Month

LOOK_BACK = timedelta(days=60)
WINDOWS = {28: Scales(shift=1.1, level=1.35, habit=1.3), 14: Scales(shift=1.2, level=2.6, habit=1.8)}
"""The last so many whole days. Looking every night gives chance more tries, so it takes more than at a month's end."""
LEAST_OF_WINDOW = 0.75
"""Just after the reference or an absence, a window need not be full."""
SENSITIVITY = {Sensitivity.LOW: 1.25, Sensitivity.NORMAL: 1.0, Sensitivity.HIGH: 0.8}
FINE_STEP, MOST_FINE, FINE_LASTS_S = 0.1, 3, 365 * DAY
"""Each "that was fine" of the last year makes the least change a tenth larger, three times at most."""
TRACE = 0.5
"""A change is over when it has shrunk to this share of the least that is told."""
FEW_USES = 90
"""With more uses a month than this, low confidence comes from an almost empty column and not from a lack of data."""
KEPT_LEVELS = 6
MOST_IN_MESSAGE = 3
_ASKED = "verify"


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
    """Call once for each finished day, in order. Unless `thorough`, nothing is told and only months are looked at.

    `reporting` holds the devices that are known to send messages, whether or not they are used.
    """
    update_references(diary, day, memory)
    month_ends = day == Month.of(day).last_day
    if not thorough and not month_ends:
        return RoutineReview()
    night = _Night(diary, day, memory, reporting, thorough)
    if memory.references and night.has_later_days:
        if month_ends:
            night.close_month()
        if thorough and not night.by_chi2 and not night.review.findings:
            night.look_at_recent_weeks()
    return night.review


class _Night:
    def __init__(
        self, diary: Diary, day: date, memory: RoutineMemory, reporting: frozenset[str], telling: bool
    ) -> None:
        self._diary, self._day, self._memory, self._reporting, self._telling = diary, day, memory, reporting, telling
        self.by_chi2 = diary.config.analysis.verdict == "chi2"
        sample = sample_of(diary, diary.days(day - LOOK_BACK, day))
        lapses = present_lapses(diary, sample, memory.unused)
        self._doubted = [each for each in lapses if not (each.lasts and diary.devices[each.device] in reporting)]
        self._sample = without(sample, self._doubted)
        self.review = RoutineReview(faults=device_faults(diary, day, self._doubted) if telling else [])

    @property
    def has_later_days(self) -> bool:
        return self._day > date.fromisoformat(self._memory.references[0].last_day)

    @property
    def _reference(self) -> Reference:
        return self._memory.references[-1]

    @cached_property
    def _usual(self) -> Sample:
        return baseline(self._diary, self._reference)

    @cached_property
    def _later(self) -> Sample:
        return self._sample.since(date.fromisoformat(self._reference.last_day) + timedelta(days=1))

    @cached_property
    def _scale(self) -> float:
        diary = self._diary
        fine = [each for each in diary.periods_of(PeriodKind.FINE) if each.note == AlertKind.ROUTINE_CHANGE]
        lately = sum(diary.now - each.end < FINE_LASTS_S for each in fine)
        return SENSITIVITY[diary.config.watch.sensitivity] * (1 + FINE_STEP * min(lately, MOST_FINE))

    def look_at_recent_weeks(self) -> None:
        for days, scales in WINDOWS.items():
            if len(self._later) >= days * LEAST_OF_WINDOW:
                recent = self._later.rows(slice(-days, None))
                if self._tell(self._compare(recent).changes(scales.times(self._scale)), recent):
                    return

    def close_month(self) -> None:
        month = Month.of(self._day)
        record = published_test(self._diary, month, self._reference)
        days = self._later.since(month.first_day)
        lapsed = [self._diary.devices[each.device] for each in self._doubted if each.last >= month.first_day]
        changes = self._chi2_changes(record, lapsed) if self.by_chi2 else self._sized_changes(days)
        if changes:
            verdict = [sentence for change in changes for sentence in change.text]
        elif changes is not None:
            verdict = [phrase("months.unchanged", then=then_of(self._reference))]
        elif self._reference.accepted and record.days >= LEAST_DAYS > len(days):
            changes, verdict = [], [phrase("months.learning_anew")]
        else:
            verdict = [phrase("months.too_little")]
        verdict += self._since_first(self._sample.since(month.first_day), changes or [])
        verdict += [phrase("months.lapsed", device=key) for key in dict.fromkeys(lapsed) if key not in record.left_out]
        verdict += [phrase("months.left_out", device=key) for key in record.left_out]
        self._tell(changes or [], days)
        verdict += self._ask_to_verify(record, bool(changes))
        self.review.months.append(replace(record, changed=None if changes is None else bool(changes), verdict=verdict))
        if self._day > date.fromisoformat(self._reference.last_day):
            self._memory.references[-1] = join_devices(self._diary, month, self._reference)

    def _compare(self, recent: Sample) -> Comparison:
        return Comparison(self._diary, self._usual, recent, self._reference, self._reporting)

    def _sized_changes(self, days: Sample) -> list[Change] | None:
        comparison, memory = self._compare(days), self._memory
        level = comparison.level
        if level is None:
            return None
        memory.levels = [*memory.levels, round(level.ratio, 3)][-KEPT_LEVELS:]
        changes = comparison.changes(Scales().times(self._scale))
        if not changes and slow_decline(level, memory.levels, self._scale):
            changes = [comparison.level_change(level)]
        if memory.told:
            forget_ended(changes + comparison.changes(Scales().times(TRACE * self._scale)), memory.told, self._day)
        return changes

    def _chi2_changes(self, record: MonthRecord, lapsed: list[str]) -> list[Change] | None:
        if lapsed:
            record = published_test(self._diary, Month.of(self._day), self._reference, lapsed)
        if record.chi2 is None or record.threshold is None or record.driver is None:
            return None
        text = [phrase("months.chi2_changed", month=record.month, then=then_of(self._reference)), record.driver]
        why = [phrase("months.why_chi2", chi2=record.chi2, threshold=record.threshold, df=record.df or 0)]
        changes = [Change(ChangeKind.CHI2, 1, text, why)] if record.significant else []
        forget_ended(changes, self._memory.told, self._day)
        return changes

    def _since_first(self, recent: Sample, said: list[Change]) -> list[Phrase]:
        """What accepting a new normal must not hide."""
        first, *accepted = self._memory.references
        if not accepted or self.by_chi2 or not np.any(recent.seen):
            return []
        comparison = Comparison(self._diary, baseline(self._diary, first), recent, first, self._reporting)
        # A further decline is larger against the first reference. Anything else would only be said twice.
        repeated = {change.key for change in said if change.kind is not ChangeKind.LESS}
        changes = [change for change in comparison.changes(Scales()) if change.key not in repeated]
        changes.sort(key=lambda change: change.kind is not ChangeKind.LESS)
        return [phrase("months.since_first", what=change.text[0]) for change in changes]

    def _tell(self, changes: list[Change], recent: Sample) -> bool:
        news = take_news(changes, self._memory.told, self._day, self._telling)
        if not news:
            return False
        text = [phrase("months.changed"), *(sentence for change in news[:MOST_IN_MESSAGE] for sentence in change.text)]
        self.review.findings.append(
            Finding(
                kind=AlertKind.ROUTINE_CHANGE,
                key=f"routine:{self._day}",
                text=[*text, *self._since_first(recent, changes)[:1], phrase("months.advice")],
                why=[*(reason for change in news for reason in change.why), self._reference.explanation],
                day=str(self._day),
            )
        )
        return True

    def _ask_to_verify(self, record: MonthRecord, changed: bool) -> list[Phrase]:
        """The paper's remedy where merging months does not bring confidence. Asked once, until it has."""
        told = self._memory.told
        if record.confident:
            told.pop(_ASKED, None)
        if record.confident or changed or not 0 < sum(record.counts) < FEW_USES * len(record.merged_months):
            return []
        text = [phrase("months.too_few_uses", then=then_of(self._reference)), phrase("months.please_verify")]
        if self._telling and _ASKED not in told:
            told[_ASKED] = Told(str(self._day), 0)
            why = [phrase("months.why_verify", uses=sum(record.counts), months=len(record.merged_months))]
            key = f"routine:{_ASKED}:{record.month}"
            self.review.findings.append(Finding(kind=AlertKind.ROUTINE_CHANGE, key=key, text=text, why=why))
        return text
