"""The verdict on a day, and whether it is news."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from gateway.analysis.day_signs import SIGNS
from gateway.config.settings import Sensitivity
from gateway.model.days import DayMemory, OddDay

LIMIT_FACTORS = {Sensitivity.LOW: 1.25, Sensitivity.NORMAL: 1.0, Sensitivity.HIGH: 0.85}
POWER = 6
"""Scores add up as a norm with this power: two signs at 0.89 or three at 0.83 weigh as much as one at its limit."""
NOTABLE = 0.75
KEPT_DAYS = 90
"""Odd days are forgotten after this long, and with them what a caregiver called fine."""
FINE_MARGIN, FINE_BOUND = 1.2, 3.0
"""After "that was fine" a sign must exceed that day's by this margin, but never needs over three times its limit."""
WEEKS, WEEKS_ALIKE = 4, 2
"""What was also seen on this weekday in two of the last four weeks is a weekly habit."""
RUN_DAYS = 3
"""A sign that is notable on so many days running makes the last unusual, though no one of them would be."""
QUIET_DAYS, WORSE = 3, 1.3
"""A sign that was told is not told again for so many days, unless it has grown by this factor. Another sign is told
within the week only if it is over its limit by the same factor."""
LASTING_DAYS, LASTING_OF = 3, 7
SETTLED_DAYS, SETTLED_OF = 12, 21


class News(Enum):
    NONE = auto()
    NEW = auto()
    LASTING = auto()
    SETTLED = auto()
    """It has gone on for so long that later days are held against it. The caregiver is told exactly that."""


@dataclass(frozen=True)
class Verdict:
    unusual: bool
    signs: dict[str, float]
    """Those worth naming, strongest first."""
    news: News
    spell: list[date]
    """The recent days that showed the strongest sign, this one included."""


def weigh(scores: dict[str, float]) -> float:
    return float(sum(max(score, 0) ** POWER for score in scores.values()) ** (1 / POWER))


def judge(
    day: date, scores: dict[str, float], sensitivity: Sensitivity, accepted: set[date], memory: DayMemory
) -> Verdict:
    """Decide on a day, and note it in `memory`."""
    earlier = memory.odd_days = [odd for odd in memory.odd_days if 0 < (day - odd.day).days <= KEPT_DAYS]
    scores = {name: score / LIMIT_FACTORS[sensitivity] for name, score in scores.items()}
    notable = {name: round(score, 2) for name, score in scores.items() if score >= NOTABLE}
    if not notable:
        return Verdict(False, {}, News.NONE, [])
    left = {name: score for name, score in scores.items() if not _excused(name, score, day, earlier, accepted)}
    signs = {name: score for name, score in notable.items() if name in left}
    open_days = [odd for odd in earlier if odd.day not in accepted and odd.day >= (memory.usual_since or date.min)]
    running = [name for name in signs if len(_showing(name, open_days, day, RUN_DAYS)) == RUN_DAYS - 1]
    # Where the strongest sign is excused, the weaker ones are mostly its side effects.
    excused = next(iter(notable)) not in left
    unusual = bool(signs) and (weigh(left) >= WORSE if excused else weigh(left) >= 1 or bool(running))
    news, spell = _news(day, signs, open_days) if unusual else (News.NONE, [])
    memory.odd_days = [*earlier, OddDay(day, notable, unusual, told=news is not News.NONE)]
    if news is News.SETTLED:
        memory.usual_since = spell[0]
        memory.odd_days = [odd for odd in memory.odd_days if odd.day < spell[0]]
    return Verdict(unusual, signs, news, spell)


def _excused(name: str, score: float, day: date, earlier: list[OddDay], accepted: set[date]) -> bool:
    if score < NOTABLE:
        return False
    alike = [odd.day for odd in earlier if FINE_MARGIN * odd.scores.get(name, 0) >= score]
    if score < FINE_BOUND and accepted.intersection(alike):
        return True
    recent = [odd.day for odd in _showing(name, earlier, day, 7 * WEEKS + 1) if 2 * odd.scores[name] >= score]
    weekly = sum(each.weekday() == day.weekday() for each in recent)
    # A change that shows every day also shows on this weekday.
    return SIGNS[name].may_be_weekly and weekly >= WEEKS_ALIKE and 3 * weekly >= len(recent)


def _news(day: date, signs: dict[str, float], earlier: list[OddDay]) -> tuple[News, list[date]]:
    strongest = next(iter(signs))
    long_spell = [odd.day for odd in _showing(strongest, earlier, day, SETTLED_OF) if odd.unusual]
    if len(long_spell) + 1 >= SETTLED_DAYS:
        return News.SETTLED, [*long_spell, day]
    week = _showing(strongest, earlier, day, LASTING_OF)
    spell = [*(odd.day for odd in week), day]
    lasting = len(spell) >= LASTING_DAYS

    def is_known(name: str) -> bool:
        # Once a spell has been told twice, only its growing or settling is news.
        told_twice = sum(odd.told for odd in _showing(name, earlier, day, SETTLED_OF)) > 1
        quiet = SETTLED_OF if lasting and told_twice else QUIET_DAYS + 1
        return any(odd.told and signs[name] < WORSE * odd.scores[name] for odd in _showing(name, earlier, day, quiet))

    just_told = any(odd.told and (day - odd.day).days < LASTING_OF for odd in earlier)
    least = WORSE if just_told else min(signs[strongest], 1)
    if all(is_known(name) for name in signs if signs[name] >= least):
        return News.NONE, spell
    return News.LASTING if lasting else News.NEW, spell


def _showing(name: str, odd_days: list[OddDay], day: date, span: int) -> list[OddDay]:
    """Those with this sign among the `span` days that end with `day`."""
    return [odd for odd in odd_days if name in odd.scores and (day - odd.day).days < span]
