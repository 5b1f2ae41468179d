"""Reading what other programs publish, where any part may be missing, of another type, or unfit for a terminal."""

from typing import Any

from gateway.devices.payloads import BadPayloadError, Fields, is_number, json_object


def fields_of(payload: bytes) -> Fields:
    try:
        return json_object(payload)
    except BadPayloadError:
        return {}


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def number_at(value: Any, *path: str) -> float | None:
    found = dig(value, *path)
    return float(found) if is_number(found) and abs(found) < 1e15 else None


def text_at(value: Any, *path: str) -> str:
    found = dig(value, *path)
    return printable(found) if isinstance(found, str) else ""


def list_at(value: Any, *path: str) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text[:300])


def is_topic(text: str) -> bool:
    """Whether the configuration would accept it as a device's name."""
    return bool(text) and text == printable(text).strip("/ ") and not {"+", "#"} & set(text)
