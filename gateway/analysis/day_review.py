"""The nightly review of one day."""

from datetime import date

from gateway.analysis.diary import Diary
from gateway.analysis.move_in import move_in
from gateway.model.days import DayMemory, DayRecord
from gateway.model.findings import Finding


def review_day(diary: Diary, day: date, memory: DayMemory, thorough: bool) -> tuple[DayRecord, list[Finding]]:
    memory.move_in = move_in(diary)
    return DayRecord(day=day, seen=diary.day(day).watched), []
