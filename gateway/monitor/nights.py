"""What analysis is due follows from the store, so each day and month is done once, however the clock behaves."""

from collections.abc import Callable
from datetime import date, timedelta

from gateway.alerts.book import AlertBook
from gateway.alerts.outbox import Outbox
from gateway.config.settings import Config
from gateway.model.changes import Changes, Record
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.model.night import Learnt, NightJob, NightResult
from gateway.model.time import DAY, HOUR, MINUTE, Month, instant_at, local_date, second_of_day
from gateway.monitor.records import day_record, month_record

NIGHT_RUN_S = 4 * HOUR
"""Late enough that the evening is over, and clear of the hours in which clocks change."""
RETRY_S = 15 * MINUTE
FAILURES_TOLD = 2
ANALYSIS, UNUSED = "analysis", "unused"


class Nights:
    def __init__(
        self,
        config: Config,
        learnt: Learnt,
        book: AlertBook,
        outbox: Outbox,
        changes: Changes,
        record: Callable[[Record], None],
    ) -> None:
        self.learnt = learnt
        self._zone, self._book, self._outbox, self._changes, self._record = config.zone, book, outbox, changes, record
        self._running: NightJob | None = None
        self._failures = 0
        self._not_before = 0.0
        self._behind_since: float | None = None

    @property
    def due(self) -> float:
        through = self.learnt.through
        regular = instant_at(through + timedelta(days=2), NIGHT_RUN_S, self._zone) if through else 0
        return max(regular, self._not_before)

    def next_job(self, now: float, reporting: frozenset[str]) -> NightJob | None:
        """The job to run now, if any. Hand its result to `finish`."""
        if self.learnt.through and self.learnt.through > local_date(now, self._zone):
            # A clock that is behind is soon put right. One that stays there was ahead before.
            self._behind_since = self._behind_since or now
            if now - self._behind_since >= DAY:
                self.relearn(now)
        else:
            self._behind_since = None
        if self._running or now < self.due:
            return None
        self._running = NightJob(now=now, through=self._last_full_day(now), learnt=self.learnt, reporting=reporting)
        return self._running

    def fresh_start(self, now: float) -> Learnt:
        told = self.learnt.told_before | self.learnt.routine.told
        return Learnt(quiet_through=self._last_full_day(now), waits=self.learnt.waits, told_before=told)

    def relearn(self, now: float) -> None:
        """The past is not what was reviewed: history was imported, or a clock that ran ahead was put right."""
        self.learnt = self.fresh_start(now)
        self._changes.learnt.append(self.learnt)
        self._running, self._not_before = None, 0

    def shift(self, seconds: float) -> None:
        self._not_before += seconds if self._not_before else 0

    def finish(self, job: NightJob, result: NightResult | None, now: float) -> None:
        """`result` is `None` where the job died or ran out of time."""
        if job is not self._running:
            return
        self._running = None
        self._failures = 0 if result else self._failures + 1
        self._not_before = 0 if result else now + RETRY_S * min(self._failures, 8)
        if result:
            self._take(result, job, now)
        if result or self._failures >= FAILURES_TOLD:
            text, all_clear = [phrase("alerts.analysis_failed")], phrase("alerts.works_again")
            failure = Finding(kind=AlertKind.BLIND, key=ANALYSIS, text=text, all_clear=all_clear)
            self._book.reconcile(ANALYSIS, [failure] if not result or result.failed else [], now)

    def _take(self, result: NightResult, job: NightJob, now: float) -> None:
        self.learnt = result.learnt
        self._changes.learnt[:] = [self.learnt]
        self._changes.days += result.days
        self._changes.months += result.months
        for day in result.days:
            self._record(day_record(day))
        for month in result.months:
            self._record(month_record(month))
        for finding in result.findings:
            self._book.raise_alert(finding, now)
        if self.learnt.through != job.through or job.through <= (self.learnt.quiet_through or date.min):
            return
        if not result.failed:
            self._book.reconcile(UNUSED, self._untold(result.faults), now)
        self._send_monthly(result, Month.of(job.through + timedelta(days=1)).plus(-1), now)

    def _untold(self, faults: list[Finding]) -> list[Finding]:
        others = [alert.finding for alert in self._book.open.values() if alert.source != UNUSED]
        told = {finding.device for finding in others if finding.kind is AlertKind.DEVICE_FAULT}
        standing = {alert.finding.key for alert in self._book.held_by(UNUSED)}
        return [fault for fault in faults if fault.key in standing or fault.device not in told]

    def _send_monthly(self, result: NightResult, month: Month, now: float) -> None:
        imported = month.last_day <= (self.learnt.quiet_through or date.min)
        if not imported and any(record.day == month.last_day for record in result.days):
            verdict = next((record.verdict for record in result.months if record.month == str(month)), None)
            text = [phrase("status.month_summary", month=str(month)), *(verdict or [phrase("status.month_learning")])]
            self._outbox.send_monthly(str(month), text, now)

    def _last_full_day(self, now: float) -> date:
        return local_date(now, self._zone) - timedelta(days=1 if second_of_day(now, self._zone) >= NIGHT_RUN_S else 2)
