"""Looks up how long to wait after a sign of life."""

from math import exp, log2

from gateway.config.settings import Sensitivity
from gateway.model.waits import ODDS_PER_DOUBLING, ODDS_ZERO, SLOTS, STAKES, STEP_S, Waits
from gateway.watch.cues import CUES, Cues, Place

MARGIN = 1.1
"""The best wait lies just past the longest spells that were learnt, where the next long one tends to end."""
BEGINNERS_MARGIN, BEGINNERS_DAYS = 0.8, 7
"""More at first, fading over about a week: the prior is an average home, and this one may be quieter."""
_PRICE_FACTORS = {Sensitivity.LOW: 2.5, Sensitivity.NORMAL: 1, Sensitivity.HIGH: 1 / 2.5}
_POSITIONS = {cue: position for position, cue in enumerate(CUES)}
_INDOORS = [place for place in Place if place < Place.EXIT]


class WaitTable:
    def __init__(self, waits: Waits, sensitivity: Sensitivity) -> None:
        self.waits = waits
        self.devices = {key: number for number, key in enumerate(waits.devices, 1)}
        self._log_price = log2(waits.price * _PRICE_FACTORS[sensitivity])
        self._step_s = STEP_S * (MARGIN + BEGINNERS_MARGIN * exp(-waits.days / BEGINNERS_DAYS))
        self._odds = []
        for pair, table in waits.odds.items():
            row, column = pair.split()
            self._odds.append((table, _POSITIONS[row], CUES[column], _POSITIONS[column]))

    def after(self, cues: Cues) -> float:
        total = -ODDS_ZERO * len(self._odds)
        for table, row, width, column in self._odds:
            total += table[cues[row] * width + cues[column]]
        return self._wait_s(cues[0], cues[1], total / ODDS_PER_DOUBLING)

    def without_cues(self, slot: int) -> float:
        """The resident may be in any room, and may just have settled down."""
        return max(self._wait_s(place, slot, log_odds=0) for place in _INDOORS)

    def usual_s(self, place: Place, slot: int) -> float:
        return self.waits.usual_steps[place * SLOTS + slot] * STEP_S

    def _wait_s(self, place: int, slot: int, log_odds: float) -> float:
        stake = min(max(self._log_price + log_odds, STAKES[0]), STAKES[-1])
        position = (stake - STAKES[0]) / (STAKES[1] - STAKES[0])
        below = min(int(position), len(STAKES) - 2)
        index = (place * SLOTS + slot) * len(STAKES) + below
        shorter, longer = self.waits.steps[index : index + 2]
        return (shorter + (longer - shorter) * (position - below)) * self._step_s
