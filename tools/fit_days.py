"""Fit the constants of the unusual-day detector, on days as they were lived and on no changed day.

python tools/fit_days.py HOMES > gateway/analysis/day_constants.py
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from day_trial import Home, load_homes

from gateway.analysis import day_constants, day_review, day_signs
from gateway.analysis.day_gauges import Comparison
from gateway.analysis.day_signs import SIGNS
from gateway.analysis.unusual_days import News, judge
from gateway.config.settings import Sensitivity
from gateway.model.days import DayMemory
from gateway.model.rooms import RoomType

ALERT_RATE = 0.03
"""Of lived days. The most that we allow ourselves is 4%, and other homes may be less regular."""
PROPORTIONS = {
    "bathroom_more": 2.25,
    "bathroom_night": 3.05,
    "restless": 2.87,
    "kitchen_less": 3.8,
    "bedroom_more": 3.8,
    "rising_late": 4.6,
    "night": 5,
    "up_less": 6,
    "out_more": 6.7,
    "rising_early": 7.8,
}
OTHER_PROPORTION = 5.6
"""The limits before they are scaled to meet the rate. They are a choice: lowest for what a caregiver can act on, for
averages of several gauges, which scatter less, and for signs that lived days seldom carry far out. Fitting each to its
own tail proved too noisy on so few days."""
LEAST_SPREADS = {"out_at_night": 0.25}
"""Hardly anyone is out at night, so there is nothing to fit: a quarter of an hour stands in."""
Constants = tuple[dict[str, float], dict[str, float]]


@contextmanager
def using(constants: Constants) -> Iterator[None]:
    with patch.dict(day_constants.SPREADS, constants[0]), patch.dict(day_constants.LIMITS, constants[1]):
        yield


def comparisons(home: Home) -> list[Comparison]:
    """Every day that can be judged, against all the days before it: no earlier constants have a say in this."""
    with patch.object(day_review, "scores", return_value={}) as scores:
        list(home.nights())
    return [call.args[0] for call in scores.call_args_list]


def fit(homes: list[list[Comparison]]) -> Constants:
    spreads = {name: _spread(name, homes) for name in day_constants.SPREADS}
    with using((spreads, dict.fromkeys(SIGNS, 1.0))):
        lived = [{each.whole.days[-1].date: day_signs.scores(each) for each in home} for home in homes]
    limits = {name: PROPORTIONS.get(name, OTHER_PROPORTION) for name in SIGNS}
    for scale in np.arange(0.7, 2, 0.01):
        scaled = {name: round(float(scale * limit), 2) for name, limit in limits.items()}
        if sum(_alerts(home, scaled) for home in lived) <= ALERT_RATE * sum(map(len, lived)):
            break
    return spreads, scaled


def _spread(name: str, homes: list[list[Comparison]]) -> float:
    """The median over homes of the root mean square deviation, on the side on which the gauge is first read."""
    less = next(sign.less for sign in SIGNS.values() if name in sign.gauges)
    found = []
    for home in homes:
        if (values := home[-1].gauges().get(name)) is not None:
            side = np.maximum((values - np.median(values, axis=0)) * (-1 if less else 1), 0)
            found.append(np.sqrt(2 * (side**2).mean()))
    return round(max(float(np.median(found)), LEAST_SPREADS.get(name, 0)), 3)


def _alerts(home: dict, limits: dict[str, float]) -> int:
    memory, count = DayMemory(), 0
    for day, raw in home.items():
        scores = dict(sorted(((name, raw[name] / limits[name]) for name in raw), key=lambda item: -item[1]))
        count += judge(day, scores, Sensitivity.NORMAL, set(), memory).news is not News.NONE
    return count


def motion_homes(folder: Path) -> list[Home]:
    return [home for home in load_homes(folder) if home.devices(*RoomType)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", type=Path, help="a folder of folders, each with home.yaml and events.csv[.gz]")
    recorded = motion_homes(parser.parse_args().homes)
    fitted_spreads, fitted_limits = fit([comparisons(home) for home in recorded])
    print(f'"""Printed by tools/fit_days.py from {len(recorded)} homes; docs/detection.md credits the data."""\n')
    for title, table, meaning in (
        ("SPREADS", fitted_spreads, "How far each gauge scatters within a typical home."),
        ("LIMITS", fitted_limits, "How many spreads out each sign must lie to make a day unusual by itself."),
    ):
        print(f"{title} = {{", *(f'    "{name}": {value},' for name, value in table.items()), "}", sep="\n")
        print(f'"""{meaning}"""')
