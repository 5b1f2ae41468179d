"""Which waiting messages go next, and what follows from a success or a failure.

Each recipient has two lanes: one for open urgent alerts, and one for all else, in order. The second waits for the
first, so that an all-clear never overtakes its alert. What is no longer news when its turn comes goes as one summary.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from gateway.alerts.outbox import CALL_FOR_HELP, OF_OPEN_ALERTS, Outbox, Trouble
from gateway.config.settings import Recipient
from gateway.model.alerts import Alert, Delivery, Purpose
from gateway.model.findings import Audience, phrase
from gateway.model.time import HOUR, MINUTE

FIRST_RETRY_S = 5
LONGEST_RETRY_S = {True: MINUTE, False: 10 * MINUTE}
"""By whether the message is urgent."""
UNREACHABLE_AFTER_S = 30 * MINUTE
URGENT_FAILURES_TOLD = 3
ATTEMPT_S = 5 * MINUTE
"""More than an attempt takes, its wait for a free place included."""
STALE_AFTER_S = HOUR
_UNREACHABLE = "messages.unreachable"


class Lane(NamedTuple):
    recipient: str
    alarm: bool


class Parcel(Struct, frozen=True):
    """What goes out as one message."""

    recipient: Recipient
    deliveries: list[Delivery]
    alert: Alert | None = None
    """The open alert that it carries."""
    summary: bool = False
    amid_alarm: bool = False
    """Another alert, an urgent one, is open; this message must not read as its end."""

    @property
    def alarm(self) -> bool:
        return self.alert is not None and self.alert.urgent

    @property
    def calls_for_help(self) -> bool:
        return CALL_FOR_HELP in self.deliveries[0].text

    @property
    def lane(self) -> Lane:
        return Lane(self.recipient.name, self.alarm)


class _Backoff(NamedTuple):
    failures: int
    start: float

    def end(self, urgent: bool) -> float:
        return self.start + min(FIRST_RETRY_S << min(self.failures - 1, 9), LONGEST_RETRY_S[urgent])


class Dispatch:
    def __init__(self, outbox: Outbox, open_alerts: Mapping[int, Alert], now: float) -> None:
        self._outbox, self._open, self._troubles = outbox, open_alerts, outbox.state.troubles
        self._backoffs: dict[Lane, _Backoff] = {}
        self._caregivers = outbox.recipients(Audience.CAREGIVER)
        for alert in open_alerts.values():
            if not outbox.told(alert):  # Its recipients have left the configuration, or there were none.
                outbox.send_alert(alert, now)

    def ready(self, now: float, busy: Collection[Lane] = ()) -> list[Parcel]:
        """At most one parcel for each recipient; alarms first, then the oldest."""
        parcels = [parcel for each in self._outbox.config.notify if (parcel := self._next(each, now, busy))]
        return sorted(parcels, key=lambda parcel: (not parcel.alarm, parcel.deliveries[0].id))

    def delivered(self, parcel: Parcel, now: float) -> None:
        name = parcel.recipient.name
        self._outbox.remove(parcel.deliveries)
        if (subject := _reported(parcel.deliveries[0])) in self._troubles:
            self._troubles[subject].told.append(name)
        if parcel.alert and parcel.alarm:
            self._rang(parcel, parcel.alert, now)
        self._backoffs.pop(parcel.lane, None)
        if trouble := self._troubles.pop(name, None):
            self._backoffs.clear()  # The internet may be back for everyone.
            self._outbox.remove(each for each in self._outbox.waiting.values() if _reported(each) == name)
            for other in self._outbox.config.notify:
                if other.name in trouble.told:
                    self._outbox.add(other, Purpose.ANNOUNCEMENT, [phrase("messages.reachable", name=name)], now)

    def failed(self, parcel: Parcel, now: float) -> None:
        if not parcel.summary and (_reported(parcel.deliveries[0]) or parcel.calls_for_help):
            # Queued, it would be wrong after a common outage. The next failure of its subject writes it again.
            self._outbox.remove(parcel.deliveries)
            return
        failures = self._backoffs.get(parcel.lane, _Backoff(0, 0)).failures + 1
        self._backoffs[parcel.lane] = _Backoff(failures, now)
        trouble = self._troubles.setdefault(parcel.recipient.name, Trouble(now))
        first = self._outbox.waiting.get(parcel.deliveries[0].id)
        if first:
            first.failures += 1
            self._outbox.keep(first)
        alert = self._open.get(parcel.alert.id) if parcel.alert and parcel.alarm else None
        pressing = alert is not None and alert.acknowledged_by is None
        if alert and pressing and first and first.failures == 1:
            self._outbox.tell_more(alert, first.text, now)
        hopeless = pressing and failures >= URGENT_FAILURES_TOLD
        if hopeless or now - trouble.since >= UNREACHABLE_AFTER_S:
            self._report(parcel.recipient, trouble, now)
        if alert and hopeless and all(each.name in self._troubles for each in self._caregivers):
            self._outbox.call_for_help(alert, now)

    def reaches_a_caregiver(self, now: float) -> bool:
        """False while attempts to reach each caregiver keep failing. In quiet hours there are none to judge by."""
        failing = {
            name
            for (name, alarm), last in self._backoffs.items()
            if name in self._troubles
            and last.start - self._troubles[name].since >= UNREACHABLE_AFTER_S
            and now < last.end(alarm) + ATTEMPT_S
        }
        return not failing or any(each.name not in failing for each in self._caregivers)

    def _rang(self, parcel: Parcel, alert: Alert, now: float) -> None:
        if not parcel.calls_for_help:
            if parcel.recipient in self._caregivers:
                self._outbox.call_off_help(alert)
        elif alert.id in self._open:
            self._outbox.count_as_told(parcel.recipient, self._open[alert.id])
        else:
            self._outbox.add(
                parcel.recipient, Purpose.ALL_CLEAR, [alert.outcome or phrase("alerts.closed")], now, alert
            )

    def _next(self, recipient: Recipient, now: float, busy: Collection[Lane]) -> Parcel | None:
        name, waiting = recipient.name, self._outbox.waiting_for(recipient)
        alarms = [each for each in waiting if each.urgent and self._open_alert(each)]
        if not waiting or Lane(name, True) in busy:
            return None
        if alarms:
            alarm = min(alarms, key=lambda each: each.failures)
            held = alarm.failures and self._backs_off(Lane(name, True), now, urgent=True)
            return None if held else Parcel(recipient, [alarm], self._open_alert(alarm))
        awake = self._outbox.after_quiet_hours(recipient, now) == now
        due = [each for each in waiting if each.urgent or (awake and each.due <= now)]
        lane = Lane(name, False)
        if not due or lane in busy or self._backs_off(lane, now, any(each.urgent for each in due)):
            return None
        stale = list(self._stale(due, now))
        fresh = [each for each in due if each not in stale]
        first = min(fresh, key=lambda each: (not each.urgent, each.id), default=None)
        concerned = (alert for alert in self._open.values() if recipient in self._caregivers or name in alert.told)
        amid_alarm = any(alert.urgent for alert in concerned)
        # The summary goes before anything but an open alert, so that the last word is the newest.
        if first and (not stale or self._open_alert(first)):
            reassures = first.purpose in (Purpose.ALL_CLEAR, Purpose.MONTHLY)
            return Parcel(recipient, [first], self._open_alert(first), amid_alarm=amid_alarm and reassures)
        return Parcel(recipient, stale, summary=True, amid_alarm=amid_alarm)

    def _stale(self, due: list[Delivery], now: float) -> Iterator[Delivery]:
        missed = {each.alert for each in due if each.purpose is Purpose.SUMMARY}
        for each in due:
            late = now - each.due > STALE_AFTER_S and each.purpose in (Purpose.ANNOUNCEMENT, Purpose.DAILY)
            if each.alert in missed or (late and not _reported(each)):
                yield each

    def _open_alert(self, delivery: Delivery) -> Alert | None:
        return self._open.get(delivery.alert or 0) if delivery.purpose in OF_OPEN_ALERTS else None

    def _backs_off(self, lane: Lane, now: float, urgent: bool) -> bool:
        return lane in self._backoffs and self._backoffs[lane].start <= now < self._backoffs[lane].end(urgent)

    def _report(self, recipient: Recipient, trouble: Trouble, now: float) -> None:
        trouble.lasting = True
        text = [phrase(_UNREACHABLE, name=recipient.name, since=trouble.since)]
        for other in self._outbox.config.notify:
            queued = any(_reported(each) == recipient.name for each in self._outbox.waiting_for(other))
            if not (queued or other.name in self._troubles or other.name in trouble.told):
                self._outbox.add(other, Purpose.ANNOUNCEMENT, text, now)


def _reported(delivery: Delivery) -> str:
    """The recipient whom a delivery calls unreachable, if it does."""
    return next((str(each.values["name"]) for each in delivery.text if each.key == _UNREACHABLE), "")
