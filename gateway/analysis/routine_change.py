"""The verdict: differences from the reference that are both significant and large, in words."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gateway.analysis.diary import Diary
from gateway.analysis.routine_habits import Habit, lost_habits
from gateway.analysis.routine_level import Level, measure_level
from gateway.analysis.routine_sample import BINS, Flags, Sample
from gateway.analysis.routine_shift import Shift, alignment, find_shift
from gateway.config.settings import DeviceKind
from gateway.model.findings import Phrase, phrase
from gateway.model.months import Reference
from gateway.model.time import HOUR, Hours

LEAST_DAYS = 10
FIRM_OUTING = 0.85
"""The hour of an outing follows the weather and other people, unless it is kept on this share of days."""
NIGHT = Hours(23 * HOUR, 5 * HOUR)
PARTS_OF_DAY = {
    "night": NIGHT,
    "morning": Hours(5 * HOUR, 11 * HOUR),
    "midday": Hours(11 * HOUR, 14 * HOUR),
    "afternoon": Hours(14 * HOUR, 18 * HOUR),
    "evening": Hours(18 * HOUR, 23 * HOUR),
}


class ChangeKind(StrEnum):
    LATER = "later"
    EARLIER = "earlier"
    LESS = "less"
    MORE = "more"
    DROPPED = "dropped"
    NIGHTS = "nights"
    CHI2 = "chi2"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    strength: float
    """Its size, in multiples of the least that is told."""
    text: list[Phrase]
    why: list[Phrase]
    subject: str = ""
    """Tells apart changes of one kind that are news each by itself."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"


@dataclass(frozen=True)
class Scales:
    """Factors on the least size of each kind of change."""

    shift: float = 1
    level: float = 1
    habit: float = 1

    def times(self, factor: float) -> "Scales":
        return Scales(self.shift * factor, self.level * factor, self.habit * factor)


def plugs_of(diary: Diary) -> Flags:
    return np.array([diary.config.devices[key].kind is DeviceKind.PLUG for key in diary.devices], dtype=np.bool_)


def then_of(reference: Reference, device: str = "") -> Phrase:
    """Completes "later than ..."."""
    if reference.accepted and device not in reference.joined:
        return phrase("months.then_accepted")
    months = [reference.joined[device]] if device in reference.joined else reference.months
    return phrase("months.then", months=[phrase("months.month", month=month) for month in months])


class Comparison:
    """Recent days against the reference, on the devices that both saw for most of the time."""

    def __init__(
        self, diary: Diary, usual: Sample, recent: Sample, reference: Reference, reporting: frozenset[str]
    ) -> None:
        self._diary, self._reference, self._plugs = diary, reference, plugs_of(diary)
        recent = recent.at_home()
        shared = (usual.days_seen > 0) & (2 * recent.days_seen >= len(recent))
        self.usual, self.recent = usual.only(shared), recent.only(shared)
        # Where a device may have died, its silence is the technician's business and no dropped habit.
        used_lately = self.recent.amounts[len(recent) // 2 :].any(axis=0)
        self._alive = used_lately | np.array([key in reporting for key in diary.devices], dtype=np.bool_)
        self.level = measure_level(self.usual, self.recent, self._plugs) if len(recent) >= LEAST_DAYS else None

    def changes(self, scales: Scales) -> list[Change]:
        if self.level is None:
            return []
        usual, recent, level = self.usual, self.recent, self.level
        found = []
        if shift := find_shift(usual, recent, self._plugs, scales.shift):
            found.append(self._shifted(shift))
        recent = recent.moved(-alignment(usual, recent))
        lost = [each for each in lost_habits(usual, recent, level.ratio, scales.habit) if self._counts(each)]
        new = lost_habits(recent, usual, 1 / max(level.ratio, 0.01), scales.habit)
        new = [habit for habit in new if habit.second in NIGHT and not habit.all_day]
        if shift and not shift.whole_day:
            lost, new = ([habit for habit in each if not _explains(shift, habit)] for each in (lost, new))
        found += [self._dropped(habit) for habit in lost] + [self._restless(habit) for habit in new[:1]]
        counted = np.ones((len(self._plugs), BINS), dtype=np.bool_)
        for habit in lost + new:
            counted[habit.device, habit.bins] = False
        rest = measure_level(usual, recent, self._plugs, counted) if lost or new else level
        if rest and all(each.significant and each.strength >= scales.level for each in (level, rest)):
            found.append(self.level_change(level))
        return found

    def _counts(self, habit: Habit) -> bool:
        outside = self._diary.config.devices[self._diary.devices[habit.device]].exit
        casual = outside and not habit.all_day and habit.share_of_days < FIRM_OUTING
        return bool(self._alive[habit.device]) and not casual

    def level_change(self, level: Level) -> Change:
        kind = ChangeKind.LESS if level.ratio < 1 else ChangeKind.MORE
        text = [phrase(f"months.{kind}", share=_rounded(level.ratio), then=self._then(level.device))]
        how = phrase(f"months.{kind}_often", share=_rounded(level.device_ratio))
        source = self._does(level.device, how)
        if np.count_nonzero(self.usual.days_seen) > 1:
            text.append(phrase("months.above_all", what=source))
        else:
            text = [phrase("months.compared", what=source, then=self._then(level.device))]
        why = phrase("months.why_level", ratio=level.ratio, error=level.error, days=len(self.recent))
        return Change(kind, level.strength, text, [why])

    def _shifted(self, shift: Shift) -> Change:
        kind = ChangeKind.LATER if shift.seconds > 0 else ChangeKind.EARLIER
        by = phrase(f"months.{kind}", seconds=shift.seconds)
        source = self._does(shift.device, phrase("months.at_part", part=_part(shift.second), how=by))
        text = [phrase("months.compared", what=source, then=self._then(shift.device))]
        if shift.whole_day:
            text.append(phrase("months.whole_day"))
        why = phrase("months.why_shift", seconds=shift.seconds, days=len(self.recent))
        return Change(kind, shift.strength, text, [why])

    def _dropped(self, habit: Habit) -> Change:
        how = phrase("months.hardly") if habit.all_day else phrase("months.hardly_at", part=_part(habit.second))
        text = [phrase("months.sentence", what=self._does(habit.device, how)), self._was_usual(habit)]
        why = phrase("months.why_habit", remnant=habit.remnant, days=len(self.recent))
        return Change(ChangeKind.DROPPED, 1, text, [why], self._diary.devices[habit.device])

    def _was_usual(self, habit: Habit) -> Phrase:
        key = "months.was_daily" if habit.all_day else "months.was_usual"
        return phrase(
            key, then=self._then(habit.device), days=round(7 * habit.share_of_days), second=_half_hour(habit.second)
        )

    def _restless(self, habit: Habit) -> Change:
        how = phrase("months.most_nights", days=round(7 * habit.share_of_days), second=_half_hour(habit.second))
        text = [
            phrase("months.sentence", what=self._does(habit.device, how)),
            phrase("months.was_rare", then=self._then(habit.device)),
        ]
        why = phrase("months.why_nights", remnant=habit.remnant, days=len(self.recent))
        return Change(ChangeKind.NIGHTS, 1, text, [why])

    def _then(self, device: int) -> Phrase:
        return then_of(self._reference, self._diary.devices[device])

    def _does(self, device: int, how: Phrase) -> Phrase:
        key = self._diary.devices[device]
        return phrase(f"months.does_{self._diary.config.devices[key].kind}", device=key, how=how)


def _explains(shift: Shift, habit: Habit) -> bool:
    """Whether a habit lies where the shift came from or went to."""
    reach = int(abs(shift.seconds)) + 2 * HOUR
    return not habit.all_day and habit.second in Hours(shift.second - reach, shift.second + reach)


def _part(second: int) -> Phrase:
    return phrase(next(f"months.{name}" for name, hours in PARTS_OF_DAY.items() if second in hours))


def _rounded(ratio: float) -> float:
    """The difference from 1, to the nearest 5%."""
    return round(abs(ratio - 1) * 20) / 20


def _half_hour(second: int) -> int:
    return round(second / (HOUR / 2)) * HOUR // 2
