"""Who is told what. A message waits here until it has been delivered; `dispatch` decides which goes next."""

import secrets
from collections.abc import Iterable

from msgspec import Struct, field

from gateway.config.settings import Config, Recipient
from gateway.model.alerts import Alert, Delivery, Purpose
from gateway.model.changes import Changes
from gateway.model.findings import AlertKind, Audience, Phrase, phrase
from gateway.model.time import next_time_of_day, second_of_day

OF_OPEN_ALERTS = (Purpose.ALERT, Purpose.REPEAT)
CALL_FOR_HELP = phrase("messages.alert_undelivered")
MAX_WAITING = 60
"""For each recipient, beside the open alerts. The oldest give way, and those about urgent alerts last."""


class Trouble(Struct):
    """Every attempt to reach a recipient has failed for some time."""

    since: float
    told: list[str] = []
    """The others who have heard of it."""
    lasting: bool = False
    """It is more than a hiccup, and worth reporting."""


class OutboxState(Struct):
    last_id: int = 0
    troubles: dict[str, Trouble] = {}
    button_key: str = field(default_factory=secrets.token_hex)
    buttons_until: dict[str, float] = {}
    """For each recipient, when the last button sent to them expires."""
    pressed: dict[str, float] = {}
    """The buttons that have been used, and until when each must be remembered."""


class Outbox:
    def __init__(self, config: Config, state: OutboxState, waiting: Iterable[Delivery], changes: Changes) -> None:
        self.waiting = {delivery.id: delivery for delivery in waiting}
        self.config, self.state, self._changes = config, state, changes
        names = {recipient.name for recipient in config.notify}
        self.remove(delivery for delivery in self.waiting.values() if delivery.recipient not in names)
        state.troubles = {name: trouble for name, trouble in state.troubles.items() if name in names}
        state.buttons_until = {name: until for name, until in state.buttons_until.items() if name in names}

    def recipients(self, audience: Audience) -> list[Recipient]:
        """An audience with no recipient of its own is served by the other one."""
        return [each for each in self.config.notify if each.audience is audience] or list(self.config.notify)

    def waiting_for(self, recipient: Recipient, *purposes: Purpose, alert: Alert | None = None) -> list[Delivery]:
        """The oldest first."""
        return [
            each
            for each in self.waiting.values()
            if each.recipient == recipient.name
            and (not purposes or each.purpose in purposes)
            and (alert is None or each.alert == alert.id)
        ]

    def told(self, alert: Alert) -> list[Recipient]:
        return [recipient for recipient in self.config.notify if recipient.name in alert.told]

    def unreachable(self) -> list[Phrase]:
        return [
            phrase("messages.not_reached", name=each.name, since=trouble.since)
            for each in self.config.notify
            if (trouble := self.state.troubles.get(each.name)) and trouble.lasting
        ]

    def send_alert(self, alert: Alert, now: float) -> None:
        self.tell_more(alert, alert.finding.text, now)

    def send_repeat(self, alert: Alert, text: list[Phrase], now: float) -> None:
        for recipient in self.told(alert):
            self.remove(self.waiting_for(recipient, Purpose.REPEAT, Purpose.ANNOUNCEMENT, alert=alert))
            if not self.waiting_for(recipient, Purpose.ALERT, alert=alert):
                self.add(recipient, Purpose.REPEAT, text, now, alert)
        self.tell_more(alert, text, now)

    def tell_more(self, alert: Alert, text: list[Phrase], now: float) -> None:
        """Of an urgent alert, tell the next person; of a notice, everyone who has not been told."""
        untold = [each for each in self.recipients(alert.finding.audience) if each.name not in alert.told]
        for recipient in untold[:1] if alert.urgent else untold:
            self.add(recipient, Purpose.ALERT, text, now, alert)
            self.count_as_told(recipient, alert)
        for recipient in self.config.notify if alert.urgent else ():
            # "All is as usual" must never arrive after an urgent alert.
            self.remove(self.waiting_for(recipient, Purpose.DAILY))

    def count_as_told(self, recipient: Recipient, alert: Alert) -> None:
        alert.told.append(recipient.name)
        self._changes.alerts[alert.id] = alert

    def call_for_help(self, alert: Alert, now: float) -> None:
        """No caregiver can be reached, so the alert rings everyone else. They count as told once it has arrived."""
        for other in self.config.notify:
            outsider = other not in self.recipients(alert.finding.audience) and other.name not in alert.told
            if outsider and not self.waiting_for(other, alert=alert):
                self.add(other, Purpose.ALERT, [CALL_FOR_HELP, *alert.finding.text], now, alert)

    def call_off_help(self, alert: Alert) -> None:
        self.remove(each for each in self.waiting.values() if each.alert == alert.id and CALL_FOR_HELP in each.text)

    def send_acknowledgement(self, alert: Alert, news: Phrase, now: float) -> None:
        self.call_off_help(alert)
        for recipient in self.told(alert) if alert.urgent else ():
            self.remove(self.waiting_for(recipient, Purpose.REPEAT, Purpose.ANNOUNCEMENT, alert=alert))
            if recipient.name != alert.acknowledged_by:
                self.add(recipient, Purpose.ANNOUNCEMENT, [news], now, alert)

    def send_all_clear(self, alert: Alert, now: float) -> None:
        self.call_off_help(alert)
        mended = bool(alert.source) and alert.finding.kind in (AlertKind.BLIND, AlertKind.DEVICE_FAULT)
        for recipient in self.told(alert):
            self.remove(self.waiting_for(recipient, Purpose.REPEAT, Purpose.ANNOUNCEMENT, alert=alert))
            unsent = self.waiting_for(recipient, Purpose.ALERT, alert=alert)
            if mended and unsent and unsent[0].due > now:
                self.remove(unsent)  # A fault that came and went within the quiet hours is no news.
                continue
            for delivery in unsent:
                # The first sentences say what happened. The last gives advice, which is out of date.
                story = alert.finding.text[:-1][:2] or alert.finding.text
                delivery.purpose, delivery.text, delivery.created = Purpose.SUMMARY, story, alert.opened
                self.keep(delivery)
            if alert.outcome:
                self.add(recipient, Purpose.ALL_CLEAR, [alert.outcome], now, alert)

    def announce(self, text: list[Phrase], now: float) -> None:
        for recipient in self.recipients(Audience.CAREGIVER):
            self.add(recipient, Purpose.ANNOUNCEMENT, text, now)

    def send_daily(self, text: list[Phrase], now: float) -> None:
        for recipient in self.recipients(Audience.CAREGIVER):
            if recipient.daily:
                self.remove(self.waiting_for(recipient, Purpose.DAILY))
                self.add(recipient, Purpose.DAILY, text, now)

    def send_monthly(self, month: str, text: list[Phrase], now: float) -> None:
        for recipient in self.recipients(Audience.CAREGIVER):
            if recipient.monthly:
                self.add(recipient, Purpose.MONTHLY, text, now).month = month

    def shift(self, seconds: float) -> None:
        """The clock has jumped, and no real time has passed."""
        for delivery in self.waiting.values():
            # `dispatch` holds it again if the true time lies in the quiet hours.
            delivery.due = delivery.created = delivery.created + seconds
            self.keep(delivery)
        for trouble in self.state.troubles.values():
            trouble.since += seconds

    def after_quiet_hours(self, recipient: Recipient, now: float) -> float:
        hours, zone = recipient.quiet_hours, self.config.zone
        return next_time_of_day(now, hours.end, zone) if second_of_day(now, zone) in hours else now

    def add(
        self,
        recipient: Recipient,
        purpose: Purpose,
        text: list[Phrase],
        now: float,
        alert: Alert | None = None,
        urgent: bool = False,
    ) -> Delivery:
        """An urgent delivery ignores the quiet hours, and all news of an urgent alert is one."""
        urgent = urgent or (alert is not None and alert.urgent)
        spare = [each for each in self.waiting_for(recipient) if each.purpose not in OF_OPEN_ALERTS]
        self.remove(sorted(spare, key=lambda each: each.urgent)[: 1 - MAX_WAITING])
        self.state.last_id += 1
        delivery = self.waiting[self.state.last_id] = Delivery(
            id=self.state.last_id,
            recipient=recipient.name,
            purpose=purpose,
            text=text,
            created=now,
            due=now if urgent else self.after_quiet_hours(recipient, now),
            urgent=urgent,
            alert=alert.id if alert else None,
        )
        self.keep(delivery)
        return delivery

    def keep(self, delivery: Delivery) -> None:
        self._changes.deliveries[delivery.id] = delivery

    def remove(self, deliveries: Iterable[Delivery]) -> None:
        for delivery in list(deliveries):
            if self.waiting.pop(delivery.id, None):
                self._changes.deliveries[delivery.id] = None
