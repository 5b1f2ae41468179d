"""The night's work: analysis, retention and backup.

APScheduler only asks, every minute, whether anything is due. The answer comes from the store, so downtime, a clock that
jumps and daylight saving can neither skip a night nor repeat one.
"""

import logging
import threading
from datetime import UTC, datetime
from functools import partial

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from gateway.daemon.children import ChildError, run_child
from gateway.daemon.host import Host
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.model.night import NightJob, NightResult
from gateway.model.time import HOUR, next_time_of_day
from gateway.monitor.nights import NIGHT_RUN_S
from gateway.store.retention import expire

CHECK_EVERY_S = 60.0
TIMEOUT_S = 900.0
BACKUP_RETRY_S = 3 * HOUR
BACKUP = "backup"

log = logging.getLogger(__name__)


class Schedule:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._last_try: float | None = None
        # With one job there is no need for a pool: it runs in the scheduler's own thread, which ends with the process.
        self._scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
        trigger = IntervalTrigger(seconds=CHECK_EVERY_S, timezone=UTC)
        self._job = self._scheduler.add_job(self._work, trigger, misfire_grace_time=None)
        self._scheduler.start()
        self.wake()

    def wake(self) -> None:
        """Look now. After the clock was put back, the scheduler would otherwise sleep for as long."""
        threading.Thread(target=self._job.modify, kwargs={"next_run_time": datetime.now(UTC)}, daemon=True).start()

    def _work(self) -> None:
        host, call = self._host, partial(self._host.loop.call, timeout_s=None)
        while job := host.loop.call(self._next_job, None):
            try:
                result = run_child("gateway.daemon.jobs:analyse_night", host.monitor.config, job, timeout_s=TIMEOUT_S)
            except ChildError as error:
                log.error("The nightly analysis failed: %s.", error)
                result = None
            call(partial(self._finish, job, result))
        if call(self._backup_is_due):
            settings, now = host.settings, call(host.now)
            try:
                sound = run_child(
                    "gateway.daemon.jobs:back_up", settings.config, settings.files, now, timeout_s=TIMEOUT_S
                )
            except ChildError as error:
                log.error("The backup failed: %s.", error)
                call(partial(self._backed_up, None))
            else:
                call(partial(self._backed_up, now) if sound else host.replace_damaged_store)

    def _next_job(self) -> NightJob | None:
        host = self._host
        # What the store lacks would look like a day on which nothing happened.
        if host.keeper.failing or not (job := host.monitor.night_job(host.now())):
            return None
        host.commit()
        return job

    def _finish(self, job: NightJob, result: NightResult | None) -> None:
        self._host.monitor.finish_night(job, result, self._host.now())
        self._host.commit()

    def _backup_is_due(self) -> bool:
        monitor, now = self._host.monitor, self._host.now()
        last = monitor.own.last_backup
        due = last is None or now < last or now >= next_time_of_day(last, NIGHT_RUN_S, monitor.config.zone)
        if not due or (self._last_try is not None and abs(now - self._last_try) < BACKUP_RETRY_S):
            return False
        self._last_try = now
        return True

    def _backed_up(self, time: float | None) -> None:
        host = self._host
        text, all_clear = [phrase("alerts.backup_failed")], phrase("alerts.backup_works")
        failure = Finding(kind=AlertKind.DEVICE_FAULT, key=BACKUP, text=text, all_clear=all_clear)
        host.monitor.report(BACKUP, [] if time else [failure], host.now())
        if time:
            host.monitor.own.last_backup, self._last_try = time, None
        host.commit()
        # A clock that has run far ahead must not age the whole history at once.
        if (latest := host.keeper.store.last_start_before(host.now())) and not host.keeper.failing:
            expire(host.keeper.store, host.monitor.config, latest)
