"""One day against a usual one, by room and appliance."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from gateway.config.settings import Config
from gateway.model.time import DAY, HOUR, MINUTE, local_date, second_of_day
from gateway.store.reader import Reader
from gateway.web.activity import Gaps, Place, places, seconds_by_device, set_aside
from gateway.web.plot import Plot, day_plot, quantile, runs
from gateway.web.rendering import Words

USUAL_DAYS, LOOK_BACK, FEWEST_DAYS = 28, timedelta(days=90), 5
TICK_S, SLOT_S = 5 * MINUTE, 30 * MINUTE
SHADES = 4


class Row(NamedTuple):
    label: str
    amount: str
    plot: Plot


class Comparison(NamedTuple):
    rows: list[Row]
    usual_days: int


class _Usual:
    def __init__(self) -> None:
        self.amounts: list[int] = []
        self.days_by_slot: Counter[int] = Counter()


def compare_day(config: Config, reader: Reader, words: Words, day: date, now: float) -> Comparison:
    """A day that is still running is compared with the usual days up to the same time."""
    zone, shown = config.zone, places(config, words)
    until = second_of_day(now, zone) if day == local_date(now, zone) else DAY
    earlier = reader.days(day - LOOK_BACK, day - timedelta(days=1))
    aside = set_aside(reader, day - LOOK_BACK, day, zone)
    usual_days = [each.day for each in earlier if each.seen and not each.unusual and each.day not in aside][
        -USUAL_DAYS:
    ]
    gaps = Gaps(reader, min(usual_days, default=day), day, zone, now)
    installed = {key: local_date(time, zone) for key, time in reader.first_starts().items()}
    usuals = [_Usual() for _ in shown]
    for each in usual_days:
        seconds = seconds_by_device(reader, each, zone)
        for place, usual in zip(shown, usuals, strict=True):
            was_there = any(installed.get(key, date.max) <= each for key in place.devices)
            if was_there and sum(end - start for start, end in gaps.on(each, place.devices)) <= HOUR:
                own = place.among(seconds)
                usual.amounts.append(_amount(place, own, until))
                usual.days_by_slot.update({second // SLOT_S for second in own})

    seconds, rows = seconds_by_device(reader, day, zone), []
    for place, usual in zip(shown, usuals, strict=True):
        own, unseen = place.among(seconds), list(gaps.on(day, place.devices))
        plot = _strip(own, usual, unseen, until, labelled=place is shown[-1])
        notes = [_worded(words, place, _amount(place, own, until))]
        if sum(end - start for start, end in unseen) > HOUR:
            notes = [*notes, words.page("partly_unseen")] if own else [words.page("none_seen")]
        elif len(usual.amounts) >= FEWEST_DAYS:
            notes.append(words.page("usually", amount=_worded(words, place, round(quantile(usual.amounts, 0.5)))))
        rows.append(Row(place.label, " · ".join(notes), plot))
    return Comparison(rows, len(usual_days) if len(usual_days) >= FEWEST_DAYS else 0)


def _amount(place: Place, seconds: list[int], until: int) -> int:
    """Uses or, for a room, ticks with any movement: those hardly depend on how often a sensor may fire."""
    so_far = [second // TICK_S for second in seconds if second <= until]
    return len(set(so_far) if place.is_room else so_far)


def _worded(words: Words, place: Place, amount: int) -> str:
    if not amount:
        return words.page("nothing")
    if place.is_room:
        return words.duration(amount * TICK_S)
    return words.page("twice" if amount == 2 else "times", count=amount)


def _strip(seconds: list[int], usual: _Usual, unseen: list[tuple[int, int]], until: int, labelled: bool) -> Plot:
    plot = day_plot(0, 1, labelled)
    if len(usual.amounts) >= FEWEST_DAYS:
        shades = {slot: round(days / len(usual.amounts) * SHADES) for slot, days in usual.days_by_slot.items()}
        for shade in range(1, SHADES + 1):
            for first, end in runs(slot for slot in shades if shades[slot] == shade):
                plot.box(f"usual-{shade}", first * SLOT_S, end * SLOT_S)
    for start, end in unseen:
        plot.box("unseen", start, end)
    for first, end in runs(second // TICK_S for second in seconds):
        plot.box("active", first * TICK_S, end * TICK_S, 0.22, 0.78)
    if until < DAY:
        plot.upright("now", until)
    return plot
