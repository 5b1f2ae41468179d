"""What the daemon's parts may ask of it. Only `loop` is for use from other threads."""

from typing import Protocol

from gateway.config.last_good import InForce
from gateway.daemon.keeper import Keeper
from gateway.daemon.loop import Loop
from gateway.model.commands import Command, Outcome
from gateway.monitor.core import Monitor


class Host(Protocol):
    loop: Loop
    keeper: Keeper
    settings: InForce
    monitor: Monitor
    """A reload replaces it, so do not hold on to it."""

    @property
    def just_booted(self) -> bool: ...

    def now(self) -> float: ...

    def obey(self, command: Command, via: str) -> Outcome: ...

    def commit(self) -> None: ...

    def replace_damaged_store(self) -> None: ...
