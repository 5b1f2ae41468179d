"""Deleting what is older than the retention period."""

from sqlalchemy import delete

from gateway.config.settings import Config
from gateway.model.periods import PeriodKind
from gateway.model.time import DAY, Month, instant_at, local_date
from gateway.store.reader import milliseconds
from gateway.store.schema import alerts, answers, days, events, months, periods
from gateway.store.writer import Store


def expire(store: Store, config: Config, now: float) -> None:
    """The references stay, with the marks on their days: without them a slow decline could no longer be seen."""
    if config.retention_days is None:
        return
    zone, cutoff = config.zone, now - config.retention_days * DAY
    kept = {Month.parse(month) for each in store.learnt().routine.references for month in each.needed_months}
    old_events = delete(events).where(events.c.time_ms < milliseconds(cutoff))
    old_periods = delete(periods).where(periods.c.end < cutoff, periods.c.kind != PeriodKind.NEW_NORMAL)
    for month in kept | set(config.analysis.reference_months):
        start, end = instant_at(month.first_day, -DAY, zone), instant_at(month.last_day, 2 * DAY, zone)
        old_events = old_events.where(~events.c.time_ms.between(milliseconds(start), milliseconds(end)))
        old_periods = old_periods.where((periods.c.end < start) | (periods.c.start > end))
    with store.writing():
        store.connection.exec_driver_sql("PRAGMA secure_delete = ON")
        for statement in (
            old_events,
            old_periods,
            delete(alerts).where(alerts.c.closed < cutoff, alerts.c.key < store.last_alert_id()),
            delete(answers).where(answers.c.time < cutoff),
            delete(days).where(days.c.key < str(local_date(cutoff, zone))),
            delete(months).where(months.c.key < str(Month.of(local_date(cutoff, zone)))),
        ):
            store.connection.execute(statement)
