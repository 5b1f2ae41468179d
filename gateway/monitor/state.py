"""What the monitor itself must remember across a restart."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

T = TypeVar("T")


class MonitorState(Struct, omit_defaults=True):
    last_publication: int = 0
    lifted: bool = False
    """An absence or a pause had lifted the watch when it was last looked at."""
    seen_while_away: list[float] = []
    dismissed: dict[str, str] = {}
    """The key and the detector of each condition that still holds, though a caregiver has called it fine."""
    prompted_for: float | None = None
    """The deadline before which the resident was last asked."""
    next_daily: float | None = None
    places: dict[str, str] = {}
    last_backup: float | None = None


class Documents:
    """Hands each part of the monitor its stored state, and holds on to it for the next commit."""

    def __init__(self, stored: Mapping[str, bytes]) -> None:
        self.stored = stored
        self.live: dict[str, object] = {}

    def take(self, name: str, kind: type[T]) -> T:
        document = self.live[name] = self.read(name, kind)
        return document

    def read(self, name: str, kind: type[T]) -> T:
        return msgspec.json.decode(self.stored[name], type=kind) if name in self.stored else kind()
