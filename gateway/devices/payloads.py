"""Bytes from the broker into values that can be trusted. No cause given here quotes the payload."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from gateway.model.events import Message
from gateway.model.readings import Reading

MAX_BYTES = 64 * 1024
MAX_CONTAINERS = 256
"""Objects and lists in one payload, and so the deepest nesting."""
MAX_WATTS = 25_000
NOT_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_EPOCH_MILLISECONDS_FROM = 1e11
_LEVELS = {
    **dict.fromkeys(("on", "1", "true", "open", "an", "ein"), True),
    **dict.fromkeys(("off", "0", "false", "closed", "close", "aus"), False),
}

Fields = dict[str, Any]
Decoder = Callable[[Message], list[Reading]]
Complain = Callable[[str, str], None]
"""Takes the device and the cause."""


class BadPayloadError(ValueError):
    pass


def bridge_key(name: str) -> str:
    """Where a bridge's state is kept. A device's key is printable, so the two cannot clash."""
    return f"\t{name}"


def bridge_name(key: str) -> str:
    return key.removeprefix("\t")


def json_object(payload: bytes) -> Fields:
    if len(payload) > MAX_CONTAINERS:
        _check_limits(payload)
    try:
        value = msgspec.json.decode(payload)
    except NOT_JSON:
        raise BadPayloadError("the payload is not valid JSON") from None
    if type(value) is not dict:
        raise BadPayloadError("the payload is not a JSON object")
    return value


def bare_value(payload: bytes) -> Any:
    """JSON where it is JSON, and else a word."""
    _check_limits(payload)
    with suppress(*NOT_JSON):
        return msgspec.json.decode(payload)
    return payload.decode(errors="replace").strip()


def _check_limits(payload: bytes) -> None:
    if len(payload) > MAX_BYTES:
        raise BadPayloadError(f"the payload is larger than {MAX_BYTES // 1024} KiB")
    if payload.count(b"{") + payload.count(b"[") > MAX_CONTAINERS:
        raise BadPayloadError(f"the payload holds more than {MAX_CONTAINERS} objects and lists")


def is_number(value: Any) -> bool:
    return type(value) is int or type(value) is float


def as_watts(value: Any) -> float:
    if not is_number(value) or not -MAX_WATTS <= value <= MAX_WATTS:
        raise BadPayloadError(f"the wattage is not a number up to {MAX_WATTS}")
    return float(value)


def as_level(value: Any) -> bool:
    level = level_or_none(value)
    if level is None:
        raise BadPayloadError("the state is neither on nor off")
    return level


def level_or_none(value: Any) -> bool | None:
    if type(value) is str:
        return _LEVELS.get(value.lower())
    return bool(value) if value in (0, 1) else None


def percent_or_none(value: Any) -> float | None:
    return float(value) if is_number(value) and 0 <= value <= 100 else None


def instant_or_none(value: Any) -> float | None:
    """An ISO time with an offset, or seconds or milliseconds since 1970."""
    if type(value) is str:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return None
        return moment.timestamp() if moment.tzinfo else None
    if is_number(value) and 0 < value < 1000 * _EPOCH_MILLISECONDS_FROM:
        return float(value / 1000 if value > _EPOCH_MILLISECONDS_FROM else value)
    return None
