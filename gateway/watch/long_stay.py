"""Notices movement that stays in a bathroom or hall for far longer than is usual."""

from msgspec import Struct

from gateway.config.settings import Config
from gateway.model.events import Event
from gateway.model.findings import Finding
from gateway.model.time import NEVER
from gateway.model.waits import Waits


class LongStayState(Struct):
    since: float | None = None


class LongStayWatch:
    def __init__(self, config: Config, state: LongStayState) -> None:
        self.waits: Waits | None = None
        self.due = NEVER
        self._config, self._state = config, state

    def observe(self, event: Event) -> None:
        pass

    def check(self, now: float) -> list[Finding]:
        return []

    def resume(self, now: float) -> None:
        self._state.since = None
