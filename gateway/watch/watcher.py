"""What the monitor asks of every detector that acts at once."""

from typing import Protocol

from gateway.model.events import Event
from gateway.model.findings import Finding


class Watcher(Protocol):
    """A watcher only says which conditions hold. The monitor opens an alert for each new one and closes the rest.

    What must survive a restart is in a small mutable struct that the watcher is given and keeps up to date.
    """

    due: float
    """`check` has nothing new to say before this time."""

    def observe(self, event: Event) -> None:
        """Take note of any event, in a few microseconds. One from a backlog may be older than the last."""

    def check(self, now: float) -> list[Finding]:
        """Return every condition that holds now, told or not, and move `due` past `now`. May be called early."""

    def resume(self, now: float) -> None:
        """The watch was lifted (away, pause) and is on again: what did not happen meanwhile does not count."""
