"""The monthly test in pictures: uses over their slots, and χ² against its threshold."""

from collections.abc import Sequence
from typing import NamedTuple

from gateway.config.settings import Config, DeviceKind
from gateway.model.months import MonthRecord, Slot
from gateway.model.time import DAY, MINUTE, Month, clock_text, dates
from gateway.store.reader import Reader
from gateway.web.activity import Gaps, seconds_by_device
from gateway.web.plot import COUNT_STEPS, Plot, day_plot, runs, scale
from gateway.web.rendering import Words

MOTION_TICK_S = 10 * MINUTE
MONTHS_SHOWN = 12


class Uses(NamedTuple):
    label: str
    is_appliance: bool
    total: int
    slots: list[str]
    plot: Plot


def slot_text(slot: Slot) -> str:
    return f"{clock_text(slot.start)}–{clock_text(slot.end)}"


def uses_over_slots(
    config: Config, reader: Reader, words: Words, month: Month, slots: Sequence[Slot], now: float
) -> list[Uses]:
    """The time of day across, and the days of the month downwards."""
    days, zone = dates(month.first_day, month.last_day), config.zone
    plots = {key: day_plot(len(days) + 1, 0) for key in config.devices if config.shows_routine(key)}
    for key, plot in plots.items():
        for number in (1, 10, 20, len(days)):
            plot.label_y(number, words.page("day_of_month", number=number))
        for slot in (slot for slot in slots if slot.device == key):
            for start, end in (
                [(slot.start, slot.end)] if slot.start <= slot.end else [(slot.start, DAY), (0, slot.end)]
            ):
                plot.box("slot", start, end)
            plot.upright("centre", (slot.start + slot.length / 2) % DAY)
    totals = dict.fromkeys(plots, 0)
    gaps = Gaps(reader, days[0], days[-1], zone, now)
    for day in days:
        seconds = seconds_by_device(reader, day, zone)
        for key, plot in plots.items():
            own = seconds.get(key, [])
            totals[key] += len(own)
            for start, end in gaps.on(day, [key]):
                plot.box("unseen", start, end, day.day + 0.5, day.day - 0.5)
            if config.devices[key].kind is DeviceKind.MOTION:
                for first, end in runs(second // MOTION_TICK_S for second in own):
                    plot.line("movement", (first * MOTION_TICK_S, day.day), (end * MOTION_TICK_S, day.day))
            else:
                for minute in sorted({second // MINUTE for second in own}):
                    plot.dot("use", minute * MINUTE, day.day)
    return [
        Uses(
            words.name(key),
            config.devices[key].kind is DeviceKind.PLUG,
            totals[key],
            [slot_text(slot) for slot in slots if slot.device == key],
            plot,
        )
        for key, plot in plots.items()
    ]


def chi2_plot(records: Sequence[MonthRecord], words: Words) -> Plot | None:
    """A bar for each month that could be tested, and across it the threshold, which follows the degrees of freedom."""
    values = [value for record in records for value in (record.chi2, record.threshold) if value is not None]
    if not values:
        return None
    marks = scale(0, max(values), COUNT_STEPS)
    plot = Plot((0, max(len(records), MONTHS_SHOWN // 2)), (0, marks[-1]))
    for mark in marks:
        plot.label_y(mark, words.number(mark))
    for index, record in enumerate(records):
        if len(records) <= MONTHS_SHOWN * 2 // 3 or (len(records) - index) % 2:
            plot.label_x(index + 0.5, words.short_month(Month.parse(record.month)))
        if record.chi2 is not None:
            plot.box("over" if record.significant else "under", index + 0.22, index + 0.78, 0, record.chi2)
    for index, record in enumerate(records):
        if record.threshold is not None:
            plot.line("threshold", (index, record.threshold), (index + 1, record.threshold))
    return plot
