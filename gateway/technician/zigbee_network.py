"""What Zigbee2MQTT publishes about itself and its devices."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from gateway.config.settings import Device, Source
from gateway.devices.payloads import NOT_JSON, BadPayloadError
from gateway.devices.zigbee2mqtt import USUAL_FIELDS, device_list
from gateway.model.events import Message
from gateway.technician.foreign import dig, is_topic, list_at, text_at
from gateway.technician.found import Found

_LIST_TOPIC = "/bridge/devices"
_PUBLISHED = 1
_ENDPOINT = r"(?:_(l?\d+|[a-z]|left|right|center|top|bottom))?"


@dataclass
class ZigbeeNetwork:
    devices: dict[str, Any] | None
    """By friendly name; `None` where the bridge has published no list."""
    settings: Any

    def option(self, name: str, option: str) -> Any:
        own = dig(self.settings, "devices", text_at(self.devices, name, "ieee_address"), option)
        return dig(self.settings, "device_options", option) if own is None else own

    def has_option(self, name: str, option: str) -> bool:
        return any(dig(each, "property") == option for each in list_at(self.devices, name, "definition", "options"))

    def properties(self, name: str) -> set[str]:
        return set(_published(list_at(self.devices, name, "definition", "exposes")))

    def found(self) -> Iterator[Found]:
        for name, entry in (self.devices or {}).items():
            if not is_topic(name) or dig(entry, "disabled"):
                continue
            model = " ".join(filter(None, (text_at(entry, "definition", key) for key in ("vendor", "model"))))
            title = f"{name} {text_at(entry, 'description')}".strip()
            for kind, usual in USUAL_FIELDS.items():
                pattern = f"(?:{'|'.join(usual)}){_ENDPOINT}"
                channels = {match[1] for each in self.properties(name) if (match := re.fullmatch(pattern, each))}
                # Beside a meter's channels, the plain property is their sum.
                for channel in sorted(channels - {None}) or channels:
                    device = Device(kind=kind, source=Source.ZIGBEE2MQTT, name=name, channel=channel)
                    yield Found(device, title, model or "Zigbee")


def base_topics(heard: Sequence[Message]) -> list[str]:
    topics = {message.topic for message in heard if message.topic.endswith(_LIST_TOPIC)}
    return sorted(filter(is_topic, (topic.removesuffix(_LIST_TOPIC) for topic in topics)))


def zigbee_network(heard: Sequence[Message], base: str) -> ZigbeeNetwork:
    latest = {message.topic: message.payload for message in heard}
    network = ZigbeeNetwork(None, None)
    with suppress(BadPayloadError):
        entries = device_list(latest.get(base + _LIST_TOPIC, b""), dict)
        network.devices = {name: each for each in entries if type(name := each.get("friendly_name")) is str}
    with suppress(*NOT_JSON):
        network.settings = dig(msgspec.json.decode(latest.get(f"{base}/bridge/info", b"")), "config")
    return network


def reads(device: Device, properties: set[str]) -> bool:
    suffix = f"_{device.channel}" if device.channel else ""
    return bool(
        properties & ({device.field} if device.field else {name + suffix for name in USUAL_FIELDS[device.kind]})
    )


def _published(exposes: list[Any]) -> Iterator[str]:
    for expose in exposes:
        # A thermostat's `occupancy` is a mode, not a sensor.
        if dig(expose, "type") != "climate":
            access = dig(expose, "access")
            if type(access) is int and access & _PUBLISHED and (name := text_at(expose, "property")):
                yield name
            yield from _published(list_at(expose, "features"))
