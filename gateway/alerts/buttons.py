"""The answers that a notification carries. Each button has a token that is good once, for its answer to its message.

A token says what it stands for and is signed, so only the spent ones need remembering.
"""

import hmac
import re

from gateway.alerts.dispatch import Parcel
from gateway.alerts.outbox import OutboxState
from gateway.model.commands import Acknowledge, Away, Command, Fine, NewNormal, Outcome
from gateway.model.findings import AlertKind, phrase
from gateway.model.time import DAY, HOUR

LIFE_S = {AlertKind.UNUSUAL_DAY: 3 * DAY, AlertKind.ROUTINE_CHANGE: 14 * DAY}
DEFAULT_LIFE_S = DAY
REPLAYED_FOR_S = 2 * HOUR
"""Longer than the listener ever looks back."""
_FITTING = {
    AlertKind.SILENCE: ["fine", "away"],
    AlertKind.LONG_STAY: ["fine"],
    AlertKind.RULE: ["fine"],
    AlertKind.UNUSUAL_DAY: ["fine"],
    AlertKind.ROUTINE_CHANGE: ["new_normal", "fine"],
}
_ASKS_ABOUT_ABSENCE = ("answers.away_ended", "answers.is_back")
_TOKEN = re.compile(r"(\d+\.(\d+)\.([a-z_]+)\.(\d+))\.([0-9a-f]{32})", re.ASCII)


def issue(state: OutboxState, parcel: Parcel, now: float) -> dict[str, str]:
    """The token of each answer that fits the parcel."""
    alert, delivery, name = parcel.alert, parcel.deliveries[0], parcel.recipient.name
    if alert:
        answers = ["acknowledge"] * alert.urgent + _FITTING.get(alert.finding.kind, [])
    else:
        answers = ["away"] * (not parcel.summary and delivery.text[0].key in _ASKS_ABOUT_ABSENCE)
    expires = int(now + (LIFE_S.get(alert.finding.kind, DEFAULT_LIFE_S) if alert else DEFAULT_LIFE_S))
    if answers:
        state.buttons_until[name] = max(expires, state.buttons_until.get(name, 0))
    claims = {answer: f"{delivery.id}.{alert.id if alert else 0}.{answer}.{expires}" for answer in answers}
    return {answer: f"{claim}.{_signature(state, name, claim)}" for answer, claim in claims.items()}


def redeem(state: OutboxState, name: str, token: str, now: float) -> Command | Outcome | None:
    """The command for a token, or a refusal for the one who pressed it; `None` for a spent or a false one."""
    match = _TOKEN.fullmatch(token)
    if not match or not hmac.compare_digest(match[5], _signature(state, name, match[1])):
        return None
    alert, answer, expires = int(match[2]), match[3], int(match[4])
    # A message that was sent twice has other expiries, and is still one message.
    button = match[1].rpartition(".")[0]
    state.pressed = {each: until for each, until in state.pressed.items() if until > now}
    if button in state.pressed:
        return None
    state.pressed[button] = max(expires, now) + REPLAYED_FOR_S
    if now > expires:
        return Outcome(False, phrase("messages.too_old"))
    commands: dict[str, Command] = {
        "acknowledge": Acknowledge(by=name, alert=alert),
        "fine": Fine(by=name, alert=alert),
        "away": Away(by=name),
        "new_normal": NewNormal(by=name),
    }
    return commands[answer]


def _signature(state: OutboxState, name: str, claim: str) -> str:
    return hmac.new(state.button_key.encode(), f"{claim} {name}".encode(), "sha256").hexdigest()[:32]
