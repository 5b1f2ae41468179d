"""A day's measures over months: the figures and charts of the report."""

from array import array
from collections.abc import Iterator
from datetime import date
from enum import Enum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from gateway.model.days import Measures
from gateway.model.time import HOUR, MINUTE, Month
from gateway.store.reader import Reader
from gateway.web.activity import set_aside
from gateway.web.plot import COUNT_STEPS, Plot, quantile, runs, scale
from gateway.web.rendering import Words

FEWEST_DAYS = 7
"""A month with fewer has no figure: less than a week would lean towards some days of the week."""
MOST_MONTHS_WITH_DOTS = 13
TIME_STEPS = (5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR)


class Unit(Enum):
    """Each value is the catalogue's way to show it."""

    CLOCK = "clock"
    DURATION = "duration"
    COUNT = "number"


class Measure(NamedTuple):
    entry: str
    field: str
    unit: Unit

    def of(self, measures: Measures) -> float | None:
        value: float | None = getattr(measures, self.field)
        return value

    def worded(self, value: float, words: Words) -> str:
        return words.format_field(value, self.unit.value)


MEASURES = (
    Measure("rising", "rising_s", Unit.CLOCK),
    Measure("nights", "night_movement_s", Unit.DURATION),
    Measure("bathroom", "bathroom_visits", Unit.COUNT),
    Measure("kitchen", "kitchen_use_s", Unit.DURATION),
    Measure("outings", "out_of_flat_s", Unit.DURATION),
    Measure("up", "out_of_bedroom_s", Unit.DURATION),
)


class Spread(NamedTuple):
    low: float
    average: float
    high: float


class MonthFigures(NamedTuple):
    month: Month
    seen: int
    unusual: int
    spreads: dict[Measure, Spread]


class Trends:
    """Reads a month at a time, and keeps single days only where they are few enough to be drawn."""

    def __init__(self, reader: Reader, first: Month, last: Month, zone: ZoneInfo) -> None:
        self._set_aside = set_aside(reader, first.first_day, last.last_day, zone)
        self._months = list(months_between(first, last))
        through = reader.learnt().through
        self.last_day = through if through and Month.of(through) == last else last.last_day
        """The rest of a month that is still running is no gap."""
        self._days: dict[Measure, list[tuple[int, float]]] = {measure: [] for measure in MEASURES}
        self._unmeasured = {measure: array("i") for measure in MEASURES}
        self._measured: set[Measure] = set()
        self.months = [self._read(reader, month) for month in self._months]

    @property
    def with_dots(self) -> bool:
        return len(self._months) <= MOST_MONTHS_WITH_DOTS

    @property
    def measures(self) -> list[Measure]:
        """Those that the flat's devices could tell on any day."""
        return [measure for measure in MEASURES if measure in self._measured]

    def figures(self, measure: Measure) -> list[MonthFigures]:
        return [each for each in self.months if measure in each.spreads]

    def plot(self, measure: Measure, words: Words) -> Plot | None:
        spreads = [(each.month, each.spreads[measure]) for each in self.figures(measure)]
        values = [value for _, spread in spreads for value in spread] + [value for _, value in self._days[measure]]
        if not values:
            return None
        low = min(values) if measure.unit is Unit.CLOCK else 0
        marks = scale(low, max(values), COUNT_STEPS if measure.unit is Unit.COUNT else TIME_STEPS)
        margin = (marks[-1] - marks[0]) / 25
        plot = Plot(
            (self._span(self._months[0])[0], self._span(self._months[-1])[1]), (marks[0] - margin, marks[-1] + margin)
        )
        for mark in marks:
            plot.label_y(mark, measure.worded(mark, words) if mark else "0")
        self._label_months(plot, words)
        for month, spread in spreads:
            plot.box("spread", *self._span(month), spread.low, spread.high)
        for day, value in self._days[measure]:
            plot.dot("day", day + 0.5, value)
        for month, spread in spreads:
            plot.line("average", *((edge, spread.average) for edge in self._span(month)))
        for start, end in runs(self._unmeasured[measure]):
            plot.box("gap", start, end)  # Last, so that no line runs through a gap.
        return plot

    def _read(self, reader: Reader, month: Month) -> MonthFigures:
        records = reader.days(month.first_day, month.last_day)
        seen = [record for record in records if record.seen and record.day not in self._set_aside]
        spreads, every_day = {}, range(*self._span(month))
        for measure in MEASURES:
            days = {each.day.toordinal(): value for each in seen if (value := measure.of(each.measures)) is not None}
            self._unmeasured[measure].extend(day for day in every_day if day not in days)
            if days:
                self._measured.add(measure)
            if self.with_dots:
                self._days[measure] += days.items()
            if len(days) >= FEWEST_DAYS:
                spreads[measure] = _spread(list(days.values()), measure.unit)
        return MonthFigures(month, len(seen), sum(record.unusual for record in seen), spreads)

    def _span(self, month: Month) -> tuple[int, int]:
        return month.first_day.toordinal(), min(month.last_day, self.last_day).toordinal() + 1

    def _label_months(self, plot: Plot, words: Words) -> None:
        count = len(self._months)
        if count == 1:
            for number in range(1, self.last_day.day + 1, 7):
                day = date(*self._months[0], number).toordinal()
                plot.label_x(day + 0.5, words.page("day_of_month", number=number))
        elif count <= 36:
            for month in self._months[:: -(-count // 6)]:
                year = f" {month.year % 100:02}" if count > 12 else ""
                plot.label_x(sum(self._span(month)) / 2, words.short_month(month) + year)
        else:
            for month in [each for each in self._months if each.number == 1][:: -(-count // 72)]:
                plot.upright("grid", self._span(month)[0])
                plot.label_x(self._span(month)[0], str(month.year))


def months_between(first: Month, last: Month) -> Iterator[Month]:
    while first <= last:
        yield first
        first = first.plus(1)


def _spread(values: list[float], unit: Unit) -> Spread:
    """Amounts are averaged by their mean: the median outing of someone who goes out three days a week is none."""
    average = quantile(values, 0.5) if unit is Unit.CLOCK else sum(values) / len(values)
    return Spread(quantile(values, 0.25), average, quantile(values, 0.75))
