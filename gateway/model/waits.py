"""What the gateway has learnt about a resident's silences, as tables that the watch only looks up."""

from msgspec import Struct

from gateway.model.time import DAY, MINUTE

EDITION = 1
"""Raise it when a table changes its shape or meaning: the watch then sets stored tables aside for the prior."""
STEP_S = 30 * MINUTE
"""Times of day and lengths of silence are counted in these. A silence of more than one is a quiet spell."""
SLOTS = DAY // STEP_S
STAKES = tuple(2 + 1.5 * index for index in range(10))
"""Each is log2 of the price of a false alarm times the odds of a quiet spell. Waits between them are interpolated."""
ODDS_ZERO, ODDS_PER_DOUBLING = 128, 16
"""How a factor is kept in a byte."""


class Waits(Struct, frozen=True, kw_only=True):
    edition: int = 0
    days: int = 0
    """How many of the resident's days went into it."""
    price: float = 1
    """The hours of waiting, summed over quarter hours of activity, that one false alarm is worth."""
    devices: tuple[str, ...] = ()
    """The values of the cue `device`, from 1. Any other device is 0."""
    odds: dict[str, bytes] = {}
    """For pairs of cues, such as `place slot`, factors whose product is the odds that a quiet spell begins."""
    steps: bytes = b""
    """The best wait, by place, slot and stake."""
    usual_steps: bytes = b""
    """By place and slot: nine in ten quiet spells are over by then."""
    up_by_s: int | None = None
    """The time of day by which the resident has lately been up on nine days in ten."""
    long_stays_s: dict[str, int] = {}
    """By room and by day or night: the longest stay that has happened twice, or was called fine."""
