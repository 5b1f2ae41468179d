"""How things stand, in a sentence and in detail."""

from collections.abc import Iterable, Sequence
from datetime import date

from gateway.config.settings import Config
from gateway.model.alerts import Alert
from gateway.model.findings import AlertKind, Audience, Phrase, phrase
from gateway.model.periods import Period, PeriodKind
from gateway.model.status import State
from gateway.model.time import HOUR, MINUTE, local_date

MORNING_BEGINS_S = 4 * HOUR
DAILY_MESSAGE_S = 10 * HOUR
BACK_TO_BED_S, STAYED_UP_S = 60 * MINUTE, 20 * MINUTE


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


def rising(signs_of_life: Sequence[float]) -> float | None:
    """When the morning began: a short trip to the bathroom with more sleep after it is not getting up."""
    began = previous = None
    for time in signs_of_life:
        if began is None or previous is None or time - previous > BACK_TO_BED_S:
            began = time
        if time - began >= STAYED_UP_S:
            break
        previous = time
    return began
