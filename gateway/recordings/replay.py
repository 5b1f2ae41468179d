"""Drives the monitor through a recording, on a virtual clock and with the analysis in this process."""

from collections.abc import Callable, Iterable

from gateway.analysis.diary import Diary
from gateway.analysis.night import analyse
from gateway.config.settings import Config
from gateway.model.changes import Record
from gateway.model.commands import Command, Outcome
from gateway.model.events import Event, Message
from gateway.model.readings import Reading
from gateway.monitor.core import Monitor
from gateway.store.writer import Store


class Replay:
    """All time from `start` on counts as watched. Give it `Store.in_memory()` to keep nothing."""

    def __init__(self, config: Config, store: Store, start: float, on_record: Callable[[Record], None] | None = None):
        self.now, self.store = start, store
        self.monitor = Monitor(config, store, start, on_record)
        self._diary = Diary(config, store)
        self._night_due = self.monitor.nights.due

    def play(self, rows: Iterable[Event | Reading | Message]) -> None:
        monitor = self.monitor
        for row in rows:
            self._run_before(row.time)
            if isinstance(row, Event):
                monitor.take((row,), self.now)
            elif isinstance(row, Message):
                monitor.hear(row)
            else:
                monitor.read(row)

    def obey(self, command: Command, time: float) -> Outcome:
        self.run_until(time)
        outcome = self.monitor.obey(command, "replay", self.now)
        self.run_until(self.now)
        return outcome

    def run_until(self, time: float) -> None:
        self._run_before(time)
        self._step()
        self.commit()

    def commit(self) -> None:
        self.store.commit(self.monitor.checkpoint(self.now, everything=True))

    def _run_before(self, time: float) -> None:
        """What falls due at the very time of a row comes after it, so that a sign of life on the deadline counts."""
        while (due := min(self.monitor.due, self._night_due)) < time and self.now < time:
            self.now = max(self.now, due)
            self._step()
        self.now = max(self.now, time)

    def _step(self) -> None:
        monitor = self.monitor
        if (monitor.own.next_daily or 0) <= self.now:
            self.commit()  # The daily message reads the morning from the store.
        monitor.advance(self.now)
        while self._night_due <= self.now and (job := monitor.night_job(self.now)):
            self.commit()
            monitor.finish_night(job, analyse(job, self._diary), self.now)
        if self._night_due <= self.now:
            self._night_due = monitor.nights.due
