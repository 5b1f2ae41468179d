"""What the watch has learnt about a resident's silences."""

from msgspec import Struct


class Waits(Struct, frozen=True, kw_only=True):
    silence: dict[str, list[int]] = {}
    """For each situation, the minutes to wait after a sign of life in each hour of the day."""
