"""Instants are seconds since 1970 in UTC; routines are in the home's wall time."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

MINUTE = 60
HOUR = 3600
DAY = 86400
NEVER = float("inf")


class TimeOfDay(int):
    """Wall-clock seconds since midnight."""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip())
        if not match:
            raise ValueError("a time of day such as 07:30")
        return cls(int(match[1]) * HOUR + int(match[2]) * MINUTE)

    def __str__(self) -> str:
        return clock_text(self)


class Hours:
    """A stretch of each day, which may span midnight."""

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            start, end = map(TimeOfDay.parse, re.split("[-–]", text))
        except ValueError:
            raise ValueError("two times of day such as 22:00-07:00") from None
        return cls(start, end)

    def __contains__(self, second: float) -> bool:
        return (second - self.start) % DAY < (self.end - self.start) % DAY

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hours) and (self.start, self.end) == (other.start, other.end)

    def __hash__(self) -> int:
        return hash((self.start, self.end))

    def __str__(self) -> str:
        return f"{clock_text(self.start)}-{clock_text(self.end)}"


class Month(NamedTuple):
    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(day.year, day.month)

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([12]\d{3})-(0[1-9]|1[0-2])", text.strip())
        if not match:
            raise ValueError("a month such as 2026-07")
        return cls(int(match[1]), int(match[2]))

    def plus(self, months: int) -> "Month":
        year, index = divmod(self.year * 12 + self.number - 1 + months, 12)
        return Month(year, index + 1)

    @property
    def first_day(self) -> date:
        return date(self.year, self.number, 1)

    @property
    def last_day(self) -> date:
        return self.plus(1).first_day - timedelta(days=1)

    def __str__(self) -> str:
        return f"{self.year}-{self.number:02}"


def clock_text(second: float) -> str:
    hours, minutes = divmod(int(second) % DAY // MINUTE, 60)
    return f"{hours:02}:{minutes:02}"


def local_date(instant: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(instant, zone).date()


def second_of_day(instant: float, zone: ZoneInfo) -> int:
    local = datetime.fromtimestamp(instant, zone)
    return local.hour * HOUR + local.minute * MINUTE + local.second


def instant_at(day: date, second: float, zone: ZoneInfo) -> float:
    """The instant at which the wall clock shows `second` on `day`; in a repeated hour, the first."""
    return (datetime.combine(day, time(), zone) + timedelta(seconds=second)).timestamp()


def next_time_of_day(after: float, second: float, zone: ZoneInfo) -> float:
    today = local_date(after, zone)
    instant = instant_at(today, second, zone)
    return instant if instant > after else instant_at(today + timedelta(days=1), second, zone)


def iso(instant: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(instant, zone).isoformat(timespec="seconds")


def dates(first: date, last: date) -> list[date]:
    """Every date from `first` to `last`, both included."""
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
