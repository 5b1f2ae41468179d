"""What the page needs of the running gateway."""

from typing import Protocol

from gateway.model.commands import Command, Outcome
from gateway.model.readings import DeviceState
from gateway.model.status import Status


class Backend(Protocol):
    """Called from the page's own thread. Each method may raise `TimeoutError`, which the page shows as "cannot see"."""

    def status(self) -> Status: ...

    def devices(self) -> dict[str, DeviceState]: ...

    def unseen(self) -> frozenset[str]: ...

    def obey(self, command: Command, via: str) -> Outcome:
        """Returns once the answer is committed."""

    def now(self) -> float: ...
