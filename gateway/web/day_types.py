"""The calendar of day types, and the charts that show how well the types hold."""

from datetime import date
from string import ascii_uppercase
from typing import NamedTuple

from gateway.config.settings import Config
from gateway.model.days import DayMemory, DayRecord, DayType, RoutineStrength
from gateway.model.time import Month, dates
from gateway.store.reader import Reader
from gateway.web.activity import first_day, set_aside
from gateway.web.plot import Plot
from gateway.web.rendering import Words

COLOURS = 7


class Cell(NamedTuple):
    day: date
    style: str
    mark: str
    """Colour never carries a meaning alone."""
    meaning: str
    """Empty for a day before the first or still to come."""


class Types:
    def __init__(self, memory: DayMemory) -> None:
        self._colours = {kind: index % COLOURS for index, kind in enumerate(sorted(each.id for each in memory.types))}
        self._clustered = {each.day: each.day_type for each in memory.clustered}
        self.clear = [] if memory.strength is RoutineStrength.NONE else sorted(memory.types, key=lambda each: each.id)

    def of(self, record: DayRecord) -> DayType | None:
        """The latest clustering knows better than the night after the day did."""
        number = self._clustered.get(record.day, record.day_type)
        return next((each for each in self.clear if each.id == number), None)

    def letter(self, number: int) -> str:
        return ascii_uppercase[(number - 1) % len(ascii_uppercase)]

    def style(self, number: int) -> str:
        return f"type-{self._colours.get(number, 0)}"


def cells(
    config: Config, reader: Reader, words: Words, types: Types, first: date, last: date, today: date
) -> list[Cell]:
    records = {record.day: record for record in reader.days(first, last)}
    modes = set_aside(reader, first, last, config.zone)
    began = first_day(reader, config.zone) or today

    def cell(day: date) -> Cell:
        record = records.get(day)
        if day in modes and day <= today:
            return Cell(day, "set-aside", "–", words.page(f"mode_{modes[day]}"))
        if record and record.unusual:
            return Cell(day, "unusual", "!", words.page("day_unusual"))
        if record and record.seen:
            if kind := types.of(record):
                letter = types.letter(kind.id)
                return Cell(day, types.style(kind.id), letter, words.page("type", letter=letter))
            return Cell(day, "seen", "·", words.page("day_seen"))
        if not began <= day <= today:
            return Cell(day, "blank", "", "")
        if record is None:
            return Cell(day, "pending", "", words.page("day_pending"))
        return Cell(day, "not-seen", "?", words.page("day_unseen"))

    return [cell(day) for day in dates(first, last)]


def weeks(month: Month, days: list[Cell]) -> list[list[Cell | None]]:
    padded = [*[None] * month.first_day.weekday(), *days, *[None] * (6 - month.last_day.weekday())]
    return [padded[start : start + 7] for start in range(0, len(padded), 7)]


def silhouette_plot(memory: DayMemory, types: Types, words: Words) -> Plot:
    """A bar for each day, type by type, the best fit first (Rousseeuw 1987)."""
    days = sorted(memory.clustered, key=lambda each: (each.day_type, -each.silhouette))
    lowest = -0.5 if any(each.silhouette < 0 for each in days) else 0
    plot = Plot((0, len(days)), (lowest, 1))
    for value in {lowest, 0, 0.5, 1}:
        plot.label_y(value, words.number(value))
    for index, each in enumerate(days):
        plot.box(types.style(each.day_type), index, index + 1, 0, max(each.silhouette, lowest))
    for kind in memory.types:
        if own := [index for index, each in enumerate(days) if each.day_type == kind.id]:
            plot.label_x((own[0] + own[-1] + 1) / 2, types.letter(kind.id))
    return plot


def dendrogram(memory: DayMemory, types: Types) -> Plot:
    """Ward's tree, with each leaf in the colour of the type that k-means gave its day."""
    leaves, merges = len(memory.clustered), memory.merges
    order, waiting = [], [leaves + len(merges) - 1]
    while waiting:
        if (node := waiting.pop()) < leaves:
            order.append(node)
        else:
            waiting += merges[node - leaves].right, merges[node - leaves].left
    top = max(merge.height for merge in merges) or 1
    plot = Plot((0, leaves), (-0.1 * top, 1.04 * top))
    points = {leaf: (index + 0.5, 0.0) for index, leaf in enumerate(order)}
    for index, leaf in enumerate(order):
        plot.box(types.style(memory.clustered[leaf].day_type), index, index + 1, None, -0.02 * top)
    for step, merge in enumerate(merges):
        left, right = points[merge.left], points[merge.right]
        plot.line("branch", left, (left[0], merge.height), (right[0], merge.height), right)
        points[leaves + step] = (left[0] + right[0]) / 2, merge.height
    return plot
