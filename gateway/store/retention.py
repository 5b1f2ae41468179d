"""Deleting what is older than the retention period."""

from datetime import date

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
    references = [(each.first_day, each.last_day) for each in store.learnt().routine.references]
    kept_days = [(date.fromisoformat(first), date.fromisoformat(last)) for first, last in references]
    kept_days += [(month.first_day, month.last_day) for month in config.analysis.reference_months]
    old_events = delete(events).where(events.c.time_ms < milliseconds(cutoff))
    old_periods = delete(periods).where(periods.c.end < cutoff, periods.c.kind != PeriodKind.NEW_NORMAL)
    for first, last in kept_days:
        start, end = instant_at(first, -DAY, zone), instant_at(last, 2 * DAY, zone)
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
