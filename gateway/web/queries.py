"""Questions over years of history, narrowed or streamed so that their answers stay small."""

from collections.abc import Iterator
from datetime import date
from zoneinfo import ZoneInfo

import msgspec
from sqlalchemy import select

from gateway.model.months import MonthRecord
from gateway.model.periods import MODES, Period, PeriodKind
from gateway.model.time import HOUR, Month, dates, local_date
from gateway.store.reader import Reader
from gateway.store.schema import months, periods
from gateway.web.activity import bounds


def month_records(reader: Reader, first: Month, last: Month) -> Iterator[MonthRecord]:
    query = select(months.c.document).where(months.c.key.between(str(first), str(last))).order_by(months.c.key)
    return (msgspec.json.decode(document, type=MonthRecord) for document in reader.connection.scalars(query))


def periods_of(reader: Reader, start: float, end: float, *kinds: PeriodKind) -> Iterator[Period]:
    query = select(*periods.c["kind", "start", "end", "device", "note"]).order_by(periods.c.start)
    rows = reader.connection.execute(
        query.where(periods.c.kind.in_(kinds), periods.c.end >= start, periods.c.start < end)
    )
    return (Period(PeriodKind(kind), *rest) for kind, *rest in rows)


def set_aside(reader: Reader, first: date, last: date, zone: ZoneInfo) -> dict[date, PeriodKind]:
    """The days of absences, visits and pauses. A day's own record cannot know of those that were set afterwards."""
    return {
        day: mode.kind
        for mode in periods_of(reader, *bounds(first, last, zone), *MODES)
        for day in dates(local_date(mode.start, zone), local_date(mode.end, zone))
        if mode.overlap(*bounds(day, day, zone)) > HOUR
    }
