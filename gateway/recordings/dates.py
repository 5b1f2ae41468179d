"""Calendar dates in any spelling. All dates of a file are read together, since one can tell the order for all."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, get_args

from dateutil import parser

from gateway.recordings.options import DateOrder
from gateway.recordings.table import RowError, quoted

_NUMERIC = re.compile(r"(?:[^\W\d]+\.?,? )?(\d{1,4})([-./ ]) ?(\d{1,2})[-./ ] ?(\d{1,4})\.?", re.ASCII)
_GERMAN_MONTHS = (
    "Januar Jän, Februar, März Mär Mrz, April, Mai, Juni, Juli, August, September, Oktober Okt, November, Dezember Dez"
)
_GERMAN_WEEKDAYS = "Montag Mo, Dienstag Di, Mittwoch Mi, Donnerstag Do, Freitag Fr, Samstag Sa, Sonntag So"


def _with_german(english: Sequence[tuple[str, ...]], german: str) -> list[Any]:
    return [(*names, *more.split()) for names, more in zip(english, german.split(","), strict=True)]


class _Names(parser.parserinfo):
    MONTHS = _with_german(parser.parserinfo.MONTHS, _GERMAN_MONTHS)
    WEEKDAYS = _with_german(parser.parserinfo.WEEKDAYS, _GERMAN_WEEKDAYS)


def read_dates(lines: Mapping[str, int], order: DateOrder | None) -> dict[str, date]:
    """`lines` gives the line on which each spelling first stands."""
    dates: dict[str, date] = {}
    open_dates: dict[str, dict[DateOrder, date]] = {}
    orders: set[DateOrder] = {order} if order else set(get_args(DateOrder))
    for text, line in lines.items():
        match = _NUMERIC.fullmatch(text)
        readings = _numeric(match, order) if match else _in_words(text)
        if not readings:
            raise RowError(line, f"{quoted(text)} is not a date such as 2026-03-10.")
        if not match or len(match[1]) == 4:
            dates[text] = readings["ymd"]
            continue
        orders &= readings.keys()
        if not orders:
            source = f"--date-order {order}" if order else "the dates above it"
            raise RowError(line, f"{quoted(text)} has day and month in another order than {source}.")
        open_dates[text] = readings
    for text, readings in open_dates.items():
        dates[text], *others = {readings[each] for each in orders}
        if others:
            choices = " or ".join(f"--date-order {each} for {readings[each]:%d %B %Y}" for each in sorted(orders))
            raise RowError(lines[text], f"{quoted(text)} is ambiguous, and no other row tells. Give {choices}.")
    return dates


def _numeric(match: re.Match[str], given: DateOrder | None) -> dict[DateOrder, date]:
    first, separator, second, third = match.groups()
    # No country writes the month first with dots, and a short year comes first only with dashes.
    customary: dict[str, list[DateOrder]] = {".": ["dmy"], "-": ["dmy", "mdy", "ymd"]}
    orders: list[DateOrder] = list(get_args(DateOrder)) if given else customary.get(separator, ["dmy", "mdy"])
    if len(first) == 4:
        orders = ["ymd"]
    readings: dict[DateOrder, date] = {}
    for order in orders:
        parts = dict(zip(order, (first, second, third), strict=True))
        pattern = "%Y %m %d" if len(parts["y"]) == 4 else "%y %m %d"
        try:
            readings[order] = datetime.strptime("{y} {m} {d}".format_map(parts), pattern).date()
        except ValueError:
            continue
    return readings


def _in_words(text: str) -> dict[DateOrder, date]:
    if not re.search(r"[^\W\d]{3}|^\d{8}$", text):
        return {}
    try:
        # dateutil fills in what is missing, so two different defaults agree only on a whole date.
        one, other = (parser.parse(text, _Names(), default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3))
    except (ValueError, OverflowError):
        return {}
    return {"ymd": one.date()} if one == other else {}
