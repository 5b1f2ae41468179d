"""Every flat that reports to a broker, from its retained messages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from enum import StrEnum

import msgspec
from msgspec import Struct

from gateway.config.settings import Mqtt
from gateway.devices.payloads import NOT_JSON
from gateway.model.status import OpenAlert, State
from gateway.model.summary import Summary
from gateway.model.time import DAY
from gateway.technician.connection import Connection

MAX_SUMMARY_BYTES = 256 * 1024
BACKUP_OVERDUE_S = 2 * DAY
"""One missed night is a power cut at the wrong hour; two are a fault."""


class Doubt(StrEnum):
    """Why a flat's last summary, if it has one, says nothing about the present."""

    UNREACHABLE = "unreachable"
    STOPPED = "gateway_stopped"
    UNKNOWN = "unknown"


class Flat(Struct, frozen=True, kw_only=True):
    home: str
    state: State | Doubt
    version: str | None = None
    alerts: list[OpenAlert] = []
    faults: list[OpenAlert] = []
    last_backup: datetime | None = None


_MOST_PRESSING_FIRST = [State.ATTENTION, *Doubt, State.BLIND, State.PAUSED, State.AWAY, State.LEARNING, State.USUAL]


def list_flats(mqtt: Mqtt, wait_s: float) -> list[Flat]:
    """Those that most need looking at come first."""
    latest = defaultdict[str, dict[str, bytes]](dict)
    with Connection(mqtt) as connection:
        # At QoS 0, since a broker drops retained QoS 1 messages that do not fit its queue.
        connection.subscribe([f"{mqtt.base_topic}/+/{name}" for name in ("link", "availability", "summary")], qos=0)
        for message in connection.listen(wait_s):
            _, home, name = message.topic.rsplit("/", 2)
            latest[home][name] = message.payload
    flats = [_flat(home, said) for home, said in latest.items() if any(said.values())]
    return sorted(flats, key=lambda flat: (_MOST_PRESSING_FIRST.index(flat.state), not flat.faults, flat.home))


def _flat(home: str, said: Mapping[str, bytes]) -> Flat:
    summary = _summary(said.get("summary", b""))
    state: State | Doubt
    if said.get("link") == b"0":
        state = Doubt.UNREACHABLE
    elif said.get("availability") == b"offline":
        state = Doubt.STOPPED
    elif summary is None or said.get("availability") != b"online":
        state = Doubt.UNKNOWN
    else:
        state = summary.state
    known = msgspec.structs.asdict(summary) if summary else {}
    known["state"] = state
    return Flat(home=home, **known)


def _summary(payload: bytes) -> Summary | None:
    try:
        return msgspec.json.decode(payload, type=Summary) if len(payload) <= MAX_SUMMARY_BYTES else None
    except NOT_JSON:
        return None


def table(flats: Sequence[Flat], now: float) -> str:
    """A row for each flat, then every open alert and fault in words."""
    rows = [("Flat", "State", "Version", "Alerts", "Faults", "Last backup"), *(_row(flat, now) for flat in flats)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    details = [line for flat in flats for line in _details(flat)]
    # The words come from other machines, and must not be able to steer this terminal.
    return "\n".join(
        "".join(character if character.isprintable() else " " for character in line)
        for line in ([*lines, "", *details] if details else lines)
    )


def _row(flat: Flat, now: float) -> tuple[str, ...]:
    state = flat.state.replace("_", " ")
    if flat.version is None:
        return flat.home, state, "?", "?", "?", "?"
    if flat.last_backup is None:
        backup = "none"
    else:
        overdue = now - flat.last_backup.timestamp() > BACKUP_OVERDUE_S
        backup = f"{flat.last_backup:%Y-%m-%d %H:%M}" + (" (overdue)" if overdue else "")
    return flat.home, state, flat.version[:20], str(len(flat.alerts)), str(len(flat.faults)), backup


def _details(flat: Flat) -> Iterator[str]:
    for alert in (*flat.alerts, *flat.faults):
        answered = f" (acknowledged by {alert.acknowledged_by})" if alert.acknowledged_by else ""
        yield f"{flat.home}, {alert.time:%Y-%m-%d %H:%M}: {alert.message}{answered}"
