"""How things stand, in a sentence and in detail."""

from collections.abc import Iterable
from datetime import date

from gateway.config.settings import Config
from gateway.model.alerts import Alert
from gateway.model.findings import AlertKind, Audience, Phrase, phrase
from gateway.model.periods import Period, PeriodKind
from gateway.model.status import State
from gateway.model.time import local_date


def uncovered(config: Config) -> list[Phrase]:
    missing = {"no_recipient": not config.notify, "no_heartbeat": not config.heartbeat}
    return [phrase(f"status.{entry}") for entry, is_missing in missing.items() if is_missing]


def state_of(
    config: Config, alerts: Iterable[Alert], seeing: bool, lifted: Period | None, learning_until: date | None
) -> tuple[State, Phrase]:
    told = [alert for alert in alerts if alert.finding.audience is Audience.CAREGIVER]
    if any(alert.urgent for alert in told) or (seeing and told):
        state = State.ATTENTION
    elif not seeing:
        state = State.BLIND
    elif lifted and lifted.kind is PeriodKind.PAUSED:
        return State.PAUSED, phrase("status.paused", until=lifted.end)
    elif lifted:
        return State.AWAY, phrase("status.away", until=str(local_date(lifted.end - 1, config.zone)))
    elif learning_until:
        return State.LEARNING, phrase("status.learning", until=str(learning_until))
    else:
        state = State.USUAL
    return state, phrase(f"status.{state}")


def is_blinding(alert: Alert) -> bool:
    return alert.finding.kind is AlertKind.BLIND
