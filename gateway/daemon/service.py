"""The daemon: one loop that listens, watches, commits, and only then sends."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from gateway.config import last_good
from gateway.daemon import control, systemd
from gateway.daemon.children import end_children
from gateway.daemon.clock import Clock, JumpDetector
from gateway.daemon.courier import Courier
from gateway.daemon.heartbeat import Heart
from gateway.daemon.home_assistant import discovery
from gateway.daemon.keeper import STORE_ERRORS, Keeper, recover
from gateway.daemon.link import Link
from gateway.daemon.loop import Loop
from gateway.daemon.page import serve_page
from gateway.daemon.receipts import WINDOW, Receipts
from gateway.daemon.replies import Replies
from gateway.daemon.requests import answer
from gateway.daemon.schedule import Schedule
from gateway.model.commands import Command, Outcome
from gateway.model.errors import InputError
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import MINUTE
from gateway.monitor.core import Monitor
from gateway.store.database import DamagedError, is_damage, take_lock

TICK_S = 1.0
COMMIT_S, COMMIT_UNREPEATABLE_S = 4.5, 1.0
ALIVE_S = 20 * MINUTE
"""With nothing else to write, the time is noted this often: a power cut is then dated to within this."""
WATCHDOG_S = 10
RECEIPTS = "delivered"

log = logging.getLogger(__name__)


class Service:
    def __init__(self, config_path: Path, clock: Clock | None = None) -> None:
        self._path, self._clock = config_path, clock or Clock()
        self.settings = last_good.in_force(config_path)
        self._lock = take_lock(self.settings.config.data_dir)
        if self._lock is None:
            raise OSError(f"Another adl-gateway is using {self.settings.config.data_dir}.")
        self.loop = Loop()
        self.on_tick: list[Callable[[float], None]] = []
        """Called about once a second, and after each commit that holds something to send."""
        self._parts = ExitStack()
        self._courier = Courier(self)
        self._stopping = False
        self._pending_since: float | None = None
        self._noted = self._ticked = self._fed = -float(ALIVE_S)
        self._open(self._clock.now())
        self._jumps = JumpDetector(self._clock, self.monitor.last_alive)
        self._deadline_at_start = self.monitor.watches.life.deadline
        self._schedule: Schedule | None = None
        self.link = Link(self, Receipts(self.monitor.stored(RECEIPTS, bytes)))

    def run(self) -> None:
        """Returns after `stop`."""
        with ExitStack() as running:
            running.callback(end_children)
            running.callback(control.serve(self.settings.config.data_dir, self._answer_from_thread))
            self._note_settings()
            self._connect_first()
            self._schedule = Schedule(self)
            self._start_parts()
            systemd.notify("READY=1")
            while not self._stopping:
                try:
                    self._turn()
                except STORE_ERRORS as error:
                    log.exception("The store could not be read; the watch goes on.")
                    if is_damage(error):
                        self.replace_damaged_store()
                    self.loop.wait([], [], TICK_S)
            systemd.notify("STOPPING=1")
            self._parts.close()
            self.commit(everything=True)
            self.link.broker.close()
            self.keeper.store.close()

    def stop(self) -> None:
        """Safe from any thread, and from a signal handler."""
        self.loop.post(lambda: setattr(self, "_stopping", True))

    @property
    def just_booted(self) -> bool:
        """A Pi wakes at about the time it stopped, so its clock cannot tell how long it was off."""
        return self._clock.uptime() < 10 * MINUTE

    def now(self) -> float:
        """The time, with any jump of the clock already taken into account."""
        now = self._clock.now()
        life = self.monitor.watches.life
        heard_live = life.deadline != self._deadline_at_start and not (life.last_life and life.last_life.undated)
        if jump := self._jumps.check(now, heard_live):
            log.warning("The clock jumped by %+.0f s.", jump.after - jump.before)
            if life.deadline == self._deadline_at_start and self._deadline_at_start:
                self._deadline_at_start += jump.unreal_s
            self.monitor.clock_jumped(jump.before, jump.after, jump.unreal_s)
            if self._schedule:
                self._schedule.wake()
        return now

    def obey(self, command: Command, via: str) -> Outcome:
        outcome = self.monitor.obey(command, via, self.now())
        self._settle()
        return outcome

    def commit(self, everything: bool = False) -> None:
        monitor, now = self.monitor, self.now()
        everything |= time.monotonic() - self._noted >= MINUTE  # It shares a page with what is written anyway.
        changes = monitor.checkpoint(now, everything)
        changes.state[RECEIPTS] = self.link.receipts.to_store()
        to_send, was_failing = bool(changes.deliveries or changes.publications), self.keeper.failing
        try:
            self.keeper.commit(changes)
        except DamagedError:
            self.replace_damaged_store()
            return
        self._pending_since, self.link.unrepeatable = None, False
        if everything:
            self._noted = time.monotonic()
        if was_failing or self.keeper.failing:
            monitor.report("store", self.keeper.findings, now)
        self.link.receipts.settle(self.link.broker.ack)
        self.link.publish_records()
        if to_send and not self.keeper.failing:
            self._ticked = -TICK_S

    def reload(self) -> None:
        """Raises an `InputError`, and tells the technician, where the last good configuration stays in force."""
        before = self.settings
        try:
            settings = last_good.read_file(self._path)
            if settings.config.data_dir != before.config.data_dir:
                raise InputError(f"{self._path}: data_dir: stop the daemon, move the folder, and start it again.")
            self.commit(everything=True)
            if self.keeper.failing:
                raise OSError("The store cannot be written, so a reload would lose what is held in memory.")
        except InputError as error:
            self.settings = last_good.InForce(before.config, before.files, str(error))
            self._note_settings()
            self._settle()
            raise
        self.settings = settings
        self._restart_monitor()
        if (settings.config.mqtt, settings.config.topic) == (before.config.mqtt, before.config.topic):
            self.link.subscribe()
        else:
            self.link.broker.close()
            self.link.receipts.connection_lost()
            self.monitor.lose_sight(self.now())
            self.link = Link(self, self.link.receipts)
        self._start_parts()
        self._note_settings()
        self._settle()

    def replace_damaged_store(self) -> None:
        """What is in memory is newer than any backup, so it is carried over."""
        now, monitor = self.now(), self.monitor
        self.keeper.store.close()
        finding = recover(self.settings.config, now)
        self.keeper.reopen()
        monitor.restate()
        monitor.changes.periods.append(Period(PeriodKind.UNSEEN, finding.since or now, now))
        monitor.book.raise_alert(finding, now)
        self.keeper.commit(monitor.checkpoint(now, everything=True))
        if not self.keeper.failing:
            self._restart_monitor()
            self._start_parts()
        self.link.publish_records()

    def _open(self, now: float) -> None:
        config = self.settings.config
        try:
            self.keeper = Keeper(config)
            self.monitor = Monitor(config, self.keeper.store, now)
        except (*STORE_ERRORS, DamagedError, msgspec.DecodeError) as error:
            if not (is_damage(error) or isinstance(error, msgspec.DecodeError)):
                raise
            if hasattr(self, "keeper"):
                self.keeper.store.close()
            finding = recover(config, now)
            self.keeper = Keeper(config)
            self.monitor = Monitor(config, self.keeper.store, now)
            self.monitor.book.raise_alert(finding, now)
        self.monitor.start_blind(now)
        self.monitor.report("store", self.keeper.findings, now)

    def _connect_first(self) -> None:
        """Give the broker a moment to answer, so that listening does not wait for the page's libraries to load."""
        give_up = time.monotonic() + 0.2
        while not self.link.broker.connected and time.monotonic() < give_up:
            self.link.broker.pump()
            self.loop.wait(*self.link.broker.sockets(), 0.01)

    def _restart_monitor(self) -> None:
        self._parts.close()
        self.monitor = Monitor(self.settings.config, self.keeper.store, self.now())

    def _start_parts(self) -> None:
        """The parts that are made anew with each monitor."""
        self._parts.callback(self.on_tick.clear)
        self._parts.callback(self.link.on_connect.clear)
        self._start_messages()
        self._parts.callback(serve_page(self))

    def _start_messages(self) -> None:
        config, courier, replies = self.settings.config, self._courier, Replies(self)
        courier.take_up()
        self._parts.callback(replies.close)
        self.on_tick += [courier.tick, replies.tick]
        if config.heartbeat:
            self.on_tick.append(Heart(config.heartbeat, self._works).tick)
        if config.mqtt.home_assistant:
            self.link.on_connect.append(lambda: self.link.broker.publish(*discovery(config), retain=True))
            if self.link.broker.connected:
                self.link.on_connect[-1]()

    def _works(self, now: float) -> bool:
        return self.monitor.seeing and self._courier.dispatch.reaches_a_caregiver(now)

    def _note_settings(self) -> None:
        faults = []
        if self.settings.errors:
            log.error("The last good configuration stays in force.\n%s", self.settings.errors)
            text, all_clear = [phrase("alerts.bad_config")], phrase("alerts.config_mended")
            faults.append(Finding(kind=AlertKind.DEVICE_FAULT, key="config", text=text, all_clear=all_clear))
        else:
            try:
                last_good.keep(self.settings, self._path)
            except OSError as error:
                log.error("Cannot keep a copy of the configuration: %s.", error)
        self.monitor.report("config", faults, self.now())

    def _turn(self) -> None:
        link = self.link
        more = link.broker.pump()
        monitor, now, moment = self.monitor, self.now(), time.monotonic()
        if monitor.due <= now and not link.backlog.holds_the_watch:
            monitor.advance(now)
        wait_s = min(TICK_S, self._commit_when_due(moment))
        if moment - self._ticked >= TICK_S:
            self._tick(now, moment)
        self.loop.wait(*link.broker.sockets(), 0 if more else wait_s)

    def _commit_when_due(self, moment: float) -> float:
        """Returns how long the next commit can wait."""
        changes, receipts = self.monitor.changes, self.link.receipts
        if moment - self._noted >= ALIVE_S:
            self.commit(everything=True)
        elif not self.monitor.has_changes:
            receipts.settle(self.link.broker.ack)
            self.link.unrepeatable = False
        # The end of a motion waits, unacknowledged, for the next commit: that halves the writes of a day.
        elif self.link.unrepeatable or not (self.monitor.only_motion_ended and receipts.leave_room):
            self._pending_since = self._pending_since or moment
            left_s = self._pending_since + (COMMIT_UNREPEATABLE_S if self.link.unrepeatable else COMMIT_S) - moment
            to_send = any(changes.deliveries.values()) or any(changes.publications.values())
            if left_s > 0 and len(receipts.owed) < WINDOW - 4 and not to_send:
                return left_s
            self.commit()
        return TICK_S

    def _tick(self, now: float, moment: float) -> None:
        self._ticked = moment
        self.link.tick(now)
        for part in self.on_tick:
            try:
                part(now)
            except Exception:
                log.exception("A part of the daemon failed; the watch goes on.")
        if moment - self._fed >= WATCHDOG_S:
            self._fed = moment
            systemd.notify("WATCHDOG=1")

    def _settle(self) -> None:
        if not self.link.backlog.holds_the_watch:
            self.monitor.advance(self.now())
        if self.monitor.has_changes:
            self.commit()

    def _answer_from_thread(self, request: control.Request) -> object:
        return self.loop.call(lambda: self._answer(request), control.PATIENCE_S)

    def _answer(self, request: control.Request) -> object:
        if isinstance(request, control.Reload):
            self.reload()
            return None
        self._settle()
        result = answer(request, self.monitor, self.keeper.store, self.now())
        self._settle()
        if self._schedule and isinstance(request, control.Import):
            self._schedule.wake()
        return result
