"""Day types in words."""

from datetime import date

import numpy as np

from gateway.analysis.clustering import Floats
from gateway.analysis.day_features import Mask
from gateway.config.settings import Config, DeviceKind
from gateway.model.days import DayType, RoutineStrength
from gateway.model.findings import Phrase, phrase

PERIOD_NAMES = ("night", "morning", "afternoon", "evening")
TRAITS = 2
MOSTLY = 0.75
WARD_AGREES = 0.8
SATURDAY = 5


def describe_type(config: Config, keys: list[str], counts: Floats, own: Mask, dates: list[date]) -> Phrase:
    """What most sets the days in `own` apart from the others."""
    if own.all():
        return phrase("days.type_only")
    excess = counts[own].mean(axis=0) - counts[~own].mean(axis=0)
    traits = traits_of(config, keys, excess)
    weekend = np.array([day.weekday() >= SATURDAY for day in dates])
    if weekend[own].mean() >= MOSTLY:
        return phrase("days.type_weekend", traits=traits)
    if not weekend[own].any() and weekend[~own].mean() >= MOSTLY:
        return phrase("days.type_weekday", traits=traits)
    return phrase("days.type", traits=traits)


def traits_of(config: Config, keys: list[str], excess: Floats) -> list[Phrase]:
    """The largest entries of a table by place and period, summed up where a whole period or day points one way."""
    if len(keys) > 1 and abs(excess.sum()) >= MOSTLY * abs(excess).sum() > abs(excess).max(axis=0).sum():
        by_period = abs(excess.sum(axis=0))
        if by_period.max() < by_period.sum() / 2 and abs(excess.sum(axis=1)).max() < by_period.sum() / 2:
            return [phrase(f"days.{_more_or_less(excess.sum())}_all_day")]
    weight = abs(excess).sum(axis=0)
    periods = [period for period in np.argsort(-weight)[:TRAITS] if weight[period] >= weight.max() / 2]
    return [_trait(config, keys, excess[:, period], PERIOD_NAMES[period]) for period in sorted(periods)]


def summarise(types: list[DayType], strength: RoutineStrength, ward_agreement: float) -> list[Phrase]:
    total = sum(each.days for each in types)
    if strength is RoutineStrength.NONE:
        return [phrase("days.no_clear_types", days=total)]
    sentences = [phrase(f"days.routine_{strength}", count=len(types), days=total)]
    for each in types:
        key = "days.named_type_share" if each.name else "days.type_share"
        sentences.append(phrase(key, count=each.days, type=each.description, name=each.name or ""))
    return [*sentences, phrase("days.ward_agrees" if ward_agreement >= WARD_AGREES else "days.ward_differs")]


def _trait(config: Config, keys: list[str], excess: Floats, period: str) -> Phrase:
    when, place = phrase(f"days.period_{period}"), int(abs(excess).argmax())
    if abs(excess.sum()) >= MOSTLY * abs(excess).sum() and abs(excess[place]) < abs(excess).sum() / 2:
        return phrase(f"days.{_more_or_less(excess.sum())}_everywhere", when=when)
    what = "in_room" if config.devices[keys[place]].kind is DeviceKind.MOTION else "of_device"
    return phrase(f"days.{_more_or_less(excess[place])}_{what}", device=keys[place], when=when)


def _more_or_less(excess: float) -> str:
    return "more" if excess > 0 else "less"
