"""What differed on an unusual day, and by how much."""

from dataclasses import replace

import numpy as np

from gateway.analysis.clustering import Floats
from gateway.analysis.day_features import SLOT_S, TICK_S, Track
from gateway.analysis.day_gauges import DAYTIME, NIGHT, NIGHT_WINDOW, SMALL_HOURS, Comparison
from gateway.analysis.day_type_words import traits_of
from gateway.analysis.unusual_days import News, Verdict
from gateway.model.findings import Phrase, phrase

NAMED_SIGNS = 3
ADVICE = {
    "night": "night",
    "out_at_night": "night",
    "bathroom_more": "bathroom",
    "bathroom_night": "night",
    "up_less": "unwell",
    "bedroom_more": "unwell",
    "kitchen_less": "meals",
}


def differences(comparison: Comparison, verdict: Verdict) -> list[Phrase]:
    """Distance from the day types is the least telling, and is named only where it leads."""
    names = [name for rank, name in enumerate(verdict.signs) if name != "distance" or rank == 0]
    return [_difference(name, comparison) for name in names[:NAMED_SIGNS]]


def message(comparison: Comparison, verdict: Verdict, differed: list[Phrase]) -> list[Phrase]:
    text = [phrase("days.unusual", day=comparison.whole.days[-1].date.isoformat()), *differed]
    if verdict.news is News.NEW:
        advice = next((ADVICE[name] for name in verdict.signs if name in ADVICE), "call")
        return [*text, phrase(f"days.advice_{advice}")]
    text.append(phrase("days.lasting", count=len(verdict.spell), first=verdict.spell[0].isoformat()))
    return [*text, *[phrase("days.settled")] * (verdict.news is News.SETTLED), phrase("days.advice_lasting")]


def evidence(comparison: Comparison, verdict: Verdict) -> list[Phrase]:
    signs = [phrase("days.why_sign", sign=phrase(f"days.sign_{n}"), score=s) for n, s in verdict.signs.items()]
    return [phrase("days.why", count=len(comparison.whole) - 1, signs=signs)]


def _difference(name: str, comparison: Comparison) -> Phrase:
    tracks, totals, key = comparison.tracks, comparison.totals, f"days.{name}"
    by_motion = comparison.sensors.motion.any()
    match name:
        case "night":
            starts, (ticks, _) = comparison.nights
            window = int((ticks[-1] - np.median(ticks[:-1], axis=0)).argmax())
            start = int(starts[window]) * SLOT_S
            hours = phrase("days.between", start=start, end=start + NIGHT_WINDOW * SLOT_S)
            return _activity(key, ticks[:, window], by_motion, hours=hours)
        case "out_at_night":
            return _against_usual(key, tracks[Track.OUT, :, SMALL_HOURS].sum(axis=1) * SLOT_S)
        case "bathroom_more" | "bathroom_less":
            return _against_usual(key, totals[Track.VISITS])
        case "bathroom_night":
            return _against_usual(key, tracks[Track.VISITS, :, NIGHT].sum(axis=1))
        case "up_less":
            sees_bedroom = (comparison.sensors.bedroom & comparison.sensors.motion).any()
            # A room that stood empty was left out in case its sensor had died, yet it is part of a usual day.
            emptied = comparison.whole.working[-2] & comparison.whole.days[-1].seen
            ticks = replace(comparison, used=comparison.used | emptied).totals[Track.UP]
            return _activity("days.out_of_bedroom" if sees_bedroom else key, ticks, by_motion)
        case "bedroom_more":
            return _against_usual(key, (tracks[Track.BEDROOM, :, DAYTIME] > 0).sum(axis=1) * SLOT_S)
        case "kitchen_less" | "kitchen_more":
            return _activity(key, totals[Track.KITCHEN], (comparison.sensors.kitchen & comparison.sensors.motion).any())
        case "rising_late" | "rising_early":
            return _against_usual("days.rising" if by_motion else "days.first_use", comparison.risings)
        case "out_more":
            return _against_usual(key, totals[Track.OUT] * SLOT_S)
        case "restless":
            return _against_usual(key, totals[Track.ROOM_CHANGES])
        case _:
            excess = comparison.counts[-1] - comparison.counts[:-1].mean(axis=0)
            return phrase(key, traits=traits_of(comparison.diary.config, list(comparison.places), excess))


def _activity(key: str, ticks: Floats, by_motion: bool | np.bool_, **values: Phrase) -> Phrase:
    def amount(count: int) -> Phrase:
        if not count:
            return phrase("days.no_activity" if by_motion else "days.no_use")
        return phrase("days.active_for", seconds=count * TICK_S) if by_motion else phrase("days.uses", count=count)

    return phrase(key, amount=amount(int(ticks[-1])), usual=amount(round(float(np.median(ticks[:-1])))), **values)


def _against_usual(key: str, values: Floats) -> Phrase:
    return phrase(key, count=round(float(values[-1])), usual=round(float(np.nanmedian(values[:-1]))))
