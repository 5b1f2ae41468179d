"""The times of a recording into instants. A time without an offset is local to the home."""

import logging
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

from gateway.model.errors import InputError
from gateway.model.time import DAY, HOUR, MINUTE
from gateway.recordings.dates import read_dates
from gateway.recordings.options import DEFAULTS, ReadOptions
from gateway.recordings.table import RowError, quoted

log = logging.getLogger(__name__)

_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# An unset clock or a slip in the year would otherwise have a replay live through decades.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (2000, 2100))
_MAX_LENGTH = 80
_SHARE_IN_ORDER = 0.9
_NUMBER = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:[.,]\d+)?", re.ASCII)
# Mosquitto 2.0.11 writes local time with both a Z and an offset; the offset is right.
_CLOCK = re.compile(
    r"(?:(?<=\d)T|(?<![\d:]))(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?![\d:])"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?|Uhr\b)?\s*(?P<zone>Z|(?-i:[A-Z]{1,4}T|UTC|MES?Z)\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?\b)?",
    re.IGNORECASE,
)


def parse_time(text: str, zone: ZoneInfo) -> float:
    """One time from the command line. A date alone means the start of that day."""
    text = text.strip()
    whole = text if ":" in text or _NUMBER.fullmatch(text) else f"{text} 00:00"
    try:
        return read_times([whole], [1], zone, ReadOptions(repeated_hour="first"))[0]
    except RowError:
        raise InputError(f"{quoted(text)} is not a clear time; write it like 2026-03-10T07:30.") from None


def read_times(
    texts: Sequence[str], lines: Sequence[int], zone: ZoneInfo, options: ReadOptions = DEFAULTS
) -> list[float]:
    """The instant of each text. They are read together, since one row can settle another."""
    instants: list[float] = []
    steady_offsets: dict[int, float | None] = {}
    twofold: dict[int, tuple[float, float]] = {}
    for index, moment in enumerate(_moments(texts, lines, zone, options)):
        if moment.tzinfo:
            instant = moment.timestamp()
        else:
            day = moment.toordinal()
            if day not in steady_offsets:
                steady_offsets[day] = _steady_offset(moment.date(), zone)
            if (offset := steady_offsets[day]) is not None:
                instant = (moment - _EPOCH).total_seconds() - offset
            else:
                instant, other = (moment.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1))
                if instant != other:
                    twofold[index] = instant, other
        if not _EARLIEST <= instant < _LATEST:
            raise RowError(lines[index], f"{quoted(texts[index])} is not in this century. Was the clock set?")
        instants.append(instant)
    if skipped := [index for index, (first, second) in twofold.items() if second < first]:
        _warn(skipped, texts, lines, "falls in the hour that spring skips, and is read as winter time")
    repeated = {index: second for index, (first, second) in twofold.items() if second > first}
    unsettled = _settle_by_order(instants, repeated) if repeated else []
    if options.repeated_hour == "second":
        for index in unsettled:
            instants[index] = repeated[index]
    elif unsettled and options.repeated_hour is None:
        advice = "is read as the first; settle it with --repeated-hour first or second"
        _warn(unsettled, texts, lines, f"falls in the hour that autumn repeats, and {advice}")
    return instants


def _warn(indices: list[int], texts: Sequence[str], lines: Sequence[int], what: str) -> None:
    more = f" (and {len(indices) - 1} more)" if indices[1:] else ""
    log.warning("Line %d%s: %s %s.", lines[indices[0]], more, quoted(texts[indices[0]]), what)


def _steady_offset(day: date, zone: ZoneInfo) -> float | None:
    """The offset from UTC that holds all day; none on a day when the clocks change."""
    start = zone.utcoffset(datetime(day.year, day.month, day.day))
    end = zone.utcoffset(datetime(day.year, day.month, day.day, 23, 59, 59, fold=1))
    return start.total_seconds() if start is not None and start == end else None


def _settle_by_order(instants: list[float], repeated: dict[int, float]) -> list[int]:
    """Where ordered rows step back once within the repeated hour, move those after the step. Return the rest."""
    steps = [
        later > earlier
        for index, (earlier, later) in enumerate(pairwise(instants))
        if later != earlier and not (index in repeated and index + 1 in repeated)
    ]
    forward = sum(steps) / len(steps) if steps else 1
    if 1 - _SHARE_IN_ORDER < forward < _SHARE_IN_ORDER:
        return list(repeated)
    unsettled = []
    for _, group in groupby(enumerate(repeated), key=lambda pair: (pair[1] - pair[0], repeated[pair[1]] // (7 * DAY))):
        run = [index for _, index in group][:: 1 if forward > 0.5 else -1]
        back = [place for place in range(1, len(run)) if instants[run[place]] < instants[run[place - 1]]]
        if len(back) == 1:
            for index in run[back[0] :]:
                instants[index] = repeated[index]
        else:
            unsettled += run
    return sorted(unsettled)


def _moments(texts: Sequence[str], lines: Sequence[int], zone: ZoneInfo, options: ReadOptions) -> list[datetime]:
    moments: list[datetime] = []
    spelt: list[tuple[int, str]] = []
    date_lines: dict[str, int] = {}
    date_texts: dict[str, str] = {}
    zone_names: dict[int, str] = {}
    for index, text in enumerate(texts):
        if text[4:5] == "-" and text[13:14] == ":":
            try:
                moments.append(datetime.fromisoformat(text))
                continue
            except ValueError:
                pass
        if number := _NUMBER.fullmatch(text):
            moments.append(_counted(float(text.replace(",", ".")), digits=len(number[1])))
            continue
        clock = _CLOCK.search(text) if len(text) <= _MAX_LENGTH else None
        if not clock or int(clock["hour"]) > (12 if clock["half"] else 23):
            raise RowError(lines[index], f"{quoted(text)} is not a date and time such as 2026-03-10 07:30:00.")
        date_text = f"{text[: clock.start()]} {text[clock.end() :]}".strip(" ,")
        date_lines.setdefault(date_text, lines[index])
        spelt.append((index, date_texts.setdefault(date_text, date_text)))
        moments.append(_time_of_day(clock))
        if clock["zone"] and not moments[-1].tzinfo:
            zone_names[index] = clock["zone"].replace("ME", "CE").replace("Z", "T")
    dates = read_dates(date_lines, options.date_order)
    for index, date_text in spelt:
        moments[index] = datetime.combine(dates[date_text], moments[index].timetz())
    for index, name in zone_names.items():
        readings = (moments[index].replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if not (fitting := [moment for moment in readings if moment.tzname() == name]):
            raise RowError(lines[index], f"{quoted(texts[index])} is not in the home's zone; give an offset: +01:00.")
        moments[index] = fitting[0]
    return moments


def _counted(number: float, digits: int) -> datetime:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * DAY))
    return datetime.fromtimestamp(number / 1000 if digits > 10 else number, UTC)


def _time_of_day(clock: re.Match[str]) -> datetime:
    hour, minute, second, half, zone, sign, hours, minutes = clock.groups()
    hour = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    moment = _EPOCH + timedelta(0, hour * HOUR + int(minute) * MINUTE + float((second or "0").replace(",", ".")))
    if sign:
        offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
        return moment.replace(tzinfo=timezone(-offset if sign == "-" else offset))
    return moment.replace(tzinfo=UTC) if zone in ("Z", "z", "UTC", "GMT") else moment
