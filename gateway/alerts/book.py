"""An alert's life cycle.

It is opened once for a condition and closed when the condition ends. An urgent one is repeated, to one more person each
round, for as long as it is open; acknowledging only delays the next round. A notice about something that is already
over lapses by itself.
"""

from collections.abc import Callable, Iterable

from gateway.alerts.outbox import Outbox
from gateway.alerts.wording import Wording
from gateway.config.settings import Config
from gateway.model.alerts import Alert
from gateway.model.changes import Changes, Record
from gateway.model.findings import AlertKind, Finding, Phrase, phrase
from gateway.model.time import DAY, HOUR, MINUTE, NEVER, iso

HOLD_S = 45 * MINUTE
REPEAT_S = 15 * MINUTE
QUICK_ROUNDS = 8
"""After so many rounds everyone has heard, and an hourly reminder does as well."""
LAPSE_S = {AlertKind.ROUTINE_CHANGE: 14 * DAY}
DEFAULT_LAPSE_S = DAY


class AlertBook:
    def __init__(
        self,
        config: Config,
        still_open: Iterable[Alert],
        last_id: int,
        outbox: Outbox,
        changes: Changes,
        record: Callable[[Record], None],
    ) -> None:
        self.open = {alert.id: alert for alert in still_open}
        self.due = NEVER
        self._zone, self._wording = config.zone, Wording(config)
        self._last_id, self._outbox, self._changes, self._record = last_id, outbox, changes, record
        self._reschedule()

    def held_by(self, source: str) -> list[Alert]:
        return [alert for alert in self.open.values() if alert.source == source]

    def reconcile(self, source: str, findings: list[Finding], now: float, all_clear: Phrase | None = None) -> None:
        """Make the open alerts of one detector match the conditions that it finds."""
        if not findings and not self.open:
            return
        holding = {finding.key: finding for finding in findings}
        for alert in self.held_by(source):
            if holding.pop(alert.finding.key, None) is None:
                self.close(alert, now, all_clear or alert.finding.all_clear)
        for finding in holding.values():
            self.raise_alert(finding, now, source)

    def raise_alert(self, finding: Finding, now: float, source: str = "") -> None:
        self._last_id += 1
        alert = self.open[self._last_id] = Alert(id=self._last_id, source=source, finding=finding, opened=now)
        if alert.urgent:
            alert.next_step = now + REPEAT_S
        elif not source:
            alert.next_step = now + LAPSE_S.get(finding.kind, DEFAULT_LAPSE_S)
        self._outbox.send_alert(alert, now)
        self._keep(alert)
        about = {name: value for name in ("day", "device") if (value := getattr(finding, name))}
        self._record(
            {
                "type": "alert",
                "id": alert.id,
                "time": iso(now, self._zone),
                "kind": finding.kind.value,
                "audience": finding.audience.value,
                "severity": finding.severity.value,
                "message": self._wording.sentences(finding.text),
                **about,
            }
        )

    def acknowledge(self, alert: Alert, by: str, now: float, news: Phrase) -> None:
        alert.acknowledged_by = by
        if alert.urgent:
            alert.next_step = now + HOLD_S
        self._outbox.send_acknowledgement(alert, news, now)
        self._update(alert, "acknowledged", [news], now)
        if not alert.source:
            self.close(alert, now, None)

    def close(self, alert: Alert, now: float, all_clear: Phrase | None) -> None:
        del self.open[alert.id]
        alert.closed, alert.outcome, alert.next_step = now, all_clear, None
        self._outbox.send_all_clear(alert, now)
        self._update(alert, "closed", [all_clear or phrase("alerts.closed")], now)

    def advance(self, now: float) -> None:
        for alert in [alert for alert in self.open.values() if alert.due <= now]:
            if alert.urgent:
                self._repeat(alert, now)
            else:
                self.close(alert, now, None)

    def shift(self, seconds: float) -> None:
        """The clock has jumped, and no real time has passed."""
        for alert in self.open.values():
            if alert.next_step is not None:
                alert.next_step += seconds
                self._keep(alert)

    def _repeat(self, alert: Alert, now: float) -> None:
        alert.rounds += 1
        alert.acknowledged_by = None
        alert.next_step = now + (REPEAT_S if alert.rounds < QUICK_ROUNDS else HOUR)
        told = len(alert.told)
        text = [phrase("alerts.still_open", opened=alert.opened), *alert.finding.text]
        self._outbox.send_repeat(alert, text, now)
        self._update(alert, "escalated" if len(alert.told) > told else "repeated", text, now)

    def _update(self, alert: Alert, state: str, text: list[Phrase], now: float) -> None:
        self._keep(alert)
        time, message = iso(now, self._zone), self._wording.sentences(text)
        self._record({"type": "alert_update", "id": alert.id, "time": time, "state": state, "message": message})

    def _keep(self, alert: Alert) -> None:
        self._changes.alerts[alert.id] = alert
        self._reschedule()

    def _reschedule(self) -> None:
        self.due = min((alert.due for alert in self.open.values()), default=NEVER)
