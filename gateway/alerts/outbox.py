"""Who is told what, and when."""

from collections.abc import Iterable

from msgspec import Struct

from gateway.config.settings import Config, Recipient
from gateway.model.alerts import Alert, Delivery, Purpose
from gateway.model.changes import Changes
from gateway.model.findings import Audience, Phrase
from gateway.model.time import next_time_of_day, second_of_day


class OutboxState(Struct):
    last_id: int = 0


class Outbox:
    def __init__(self, config: Config, state: OutboxState, waiting: Iterable[Delivery], changes: Changes) -> None:
        self.waiting = {delivery.id: delivery for delivery in waiting}
        self._config, self._state, self._changes = config, state, changes

    def recipients(self, audience: Audience) -> list[Recipient]:
        """An audience with no recipient of its own is served by the other one."""
        return [each for each in self._config.notify if each.audience is audience] or list(self._config.notify)

    def send_alert(self, alert: Alert, now: float) -> None:
        self._send_round(alert, Purpose.ALERT, alert.finding.text, now)

    def send_repeat(self, alert: Alert, text: list[Phrase], now: float) -> None:
        self._send_round(alert, Purpose.REPEAT, text, now)

    def send_acknowledgement(self, alert: Alert, news: Phrase, now: float) -> None:
        for recipient in self._told(alert) if alert.urgent else ():
            if recipient.name != alert.acknowledged_by:
                self._add(recipient, Purpose.ANNOUNCEMENT, [news], now, alert)

    def send_all_clear(self, alert: Alert, now: float) -> None:
        for recipient in self._told(alert):
            if alert.outcome:
                self._add(recipient, Purpose.ALL_CLEAR, [alert.outcome], now, alert)

    def announce(self, text: list[Phrase], now: float) -> None:
        for recipient in self.recipients(Audience.CAREGIVER):
            self._add(recipient, Purpose.ANNOUNCEMENT, text, now)

    def send_daily(self, text: list[Phrase], now: float) -> None:
        for recipient in self.recipients(Audience.CAREGIVER):
            if recipient.daily:
                self._add(recipient, Purpose.DAILY, text, now)

    def send_monthly(self, month: str, text: list[Phrase], now: float) -> None:
        for recipient in self.recipients(Audience.CAREGIVER):
            if recipient.monthly:
                self._add(recipient, Purpose.MONTHLY, text, now).month = month

    def shift(self, seconds: float) -> None:
        """The clock has jumped, and no real time has passed."""
        for delivery in self.waiting.values():
            delivery.due += seconds
            self._changes.deliveries[delivery.id] = delivery

    def _told(self, alert: Alert) -> list[Recipient]:
        return [recipient for recipient in self._config.notify if recipient.name in alert.told]

    def _send_round(self, alert: Alert, purpose: Purpose, text: list[Phrase], now: float) -> None:
        recipients = self.recipients(alert.finding.audience)
        for recipient in recipients[: alert.rounds] if alert.urgent else recipients:
            self._add(recipient, purpose, text, now, alert)
            if recipient.name not in alert.told:
                alert.told.append(recipient.name)

    def _add(
        self, recipient: Recipient, purpose: Purpose, text: list[Phrase], now: float, alert: Alert | None = None
    ) -> Delivery:
        self._state.last_id += 1
        at_once = alert is not None and alert.urgent
        quiet = not at_once and second_of_day(now, self._config.zone) in recipient.quiet_hours
        delivery = Delivery(
            id=self._state.last_id,
            recipient=recipient.name,
            purpose=purpose,
            text=text,
            created=now,
            due=next_time_of_day(now, recipient.quiet_hours.end, self._config.zone) if quiet else now,
            urgent=at_once and purpose in (Purpose.ALERT, Purpose.REPEAT),
            alert=alert.id if alert else None,
        )
        self.waiting[delivery.id] = self._changes.deliveries[delivery.id] = delivery
        return delivery
