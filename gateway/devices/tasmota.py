"""Tasmota's messages into readings."""

import re
from collections import defaultdict
from functools import partial
from typing import Any

from gateway.config.settings import Config, Device, DeviceKind, Source
from gateway.devices import tasmota_topics, tasmota_zigbee
from gateway.devices.payloads import (
    BadPayloadError,
    Complain,
    Decoder,
    Fields,
    as_level,
    as_watts,
    bare_value,
    bridge_key,
    instant_or_none,
    json_object,
    level_or_none,
)
from gateway.model.events import Message
from gateway.model.readings import DeviceState, Reading

DISCOVERY = "tasmota/discovery/+/config"
BOOT_WINDOW_S = 15
"""A wired motion sensor reads high while it warms up after a power cut, and the first telemetry shows that."""
DISCOVERY_TOPIC = re.compile(DISCOVERY.replace("+", "[^/]+"))
_JSON_SUFFIXES = frozenset({"SENSOR", "RESULT", "STATE", "STATUS8", "STATUS10", "ZbReceived"})
_BUTTON_ACTIONS = frozenset({"hold", "clear", "inc_dec", "inv", "double"})


class Tasmota:
    def __init__(self, config: Config, states: dict[str, DeviceState], complain: Complain) -> None:
        self._states, self._complain = states, complain
        self._prefixes = dict.fromkeys((config.mqtt.tasmota_tele_prefix, config.mqtt.tasmota_stat_prefix))
        self._wired: dict[str, dict[str, Device]] = defaultdict(dict)
        self._paired: dict[str, dict[str, Device]] = defaultdict(dict)
        for key, device in config.devices.items():
            if device.source is Source.TASMOTA:
                (self._paired if device.zigbee else self._wired)[device.name][key] = device
        self.bridges = {key: bridge_key(name) for name, devices in self._paired.items() for key in devices}
        self._zigbee_names = set(self._paired)
        self._hosts = {
            name: states.setdefault(bridge_key(name), DeviceState()) for name in (*self._wired, *self._paired)
        }
        self.subscriptions = [each for name in self._hosts for each in tasmota_topics.filters(name, self._prefixes)]
        self.subscriptions += [DISCOVERY] if self._hosts else []

    def decoder(self, topic: str) -> Decoder | None:
        if self._hosts and DISCOVERY_TOPIC.fullmatch(topic):
            return self._discovery
        parsed = tasmota_topics.parse(topic, self._hosts, self._zigbee_names, self._prefixes)
        if parsed is None:
            return None
        if parsed.suffix == "LWT":
            return partial(self._will, parsed.name)
        wanted = {name for device in self._wired[parsed.name].values() for name in _names(device)}
        return partial(self._state, parsed) if parsed.suffix in _JSON_SUFFIXES | wanted else None

    def _discovery(self, message: Message) -> list[Reading]:
        """Learn what `StateText` and `SwitchText` have renamed."""
        fields = json_object(message.payload) if message.payload else {}
        if type(name := fields.get("t")) is str and name in self._hosts:
            pairs = [(fields.get("onln"), "Online"), (fields.get("ofln"), "Offline")]
            pairs += zip(_list(fields.get("state")), ("OFF", "ON", "TOGGLE", "HOLD"), strict=False)
            pairs += zip(_list(fields.get("swn")), (f"Switch{number}" for number in range(1, 33)), strict=False)
            words = {own: usual for own, usual in pairs if type(own) is str and own and own != usual}
            self._hosts[name].words = words or None
        return []

    def _will(self, name: str, message: Message) -> list[Reading]:
        if not message.payload:
            return []
        host = self._hosts[name]
        word = str(_standard(bare_value(message.payload), host)).lower()
        if word not in ("online", "offline"):
            raise BadPayloadError("the will is neither Online nor Offline")
        if word == "online" and host.online is False and not message.retained:
            host.announced = message.time
        keys = (bridge_key(name), *self._wired[name])
        return [Reading(message.time, key, online=word == "online", stale=message.retained) for key in keys]

    def _state(self, topic: tasmota_topics.Topic, message: Message) -> list[Reading]:
        if not message.payload:
            return []
        if topic.suffix in _JSON_SUFFIXES:
            fields = json_object(message.payload)
        else:
            fields = {topic.suffix: bare_value(message.payload)}
        if type(status := fields.get("StatusSNS")) is dict:
            fields = status
        readings = self._read_wired(topic, message, fields)
        if topic.name in self._zigbee_names and topic.suffix in ("SENSOR", "ZbReceived"):
            readings += self._read_paired(topic, message, fields)
        return readings

    def _read_wired(self, topic: tasmota_topics.Topic, message: Message, fields: Fields) -> list[Reading]:
        host, devices = self._hosts[topic.name], self._wired[topic.name]
        if host.words:
            fields = {host.words.get(name, name): value for name, value in fields.items()} | fields
        booting = host.announced is not None and 0 <= message.time - host.announced < BOOT_WINDOW_S
        readings = []
        for key, device in devices.items():
            reading = Reading(message.time, key, stamp=instant_or_none(fields.get("Time")), stale=message.retained)
            try:
                if device.kind is DeviceKind.PLUG:
                    reading.watts = _watts(device, fields, alone=len(devices) == 1)
                    reading.relay = level_or_none(_standard(_first(fields, _names(device)), host))
                else:
                    reading.active = self._switch(key, device, _first(fields, _names(device)), host)
                    reading.stale |= booting and topic.suffix == "SENSOR"
            except BadPayloadError as error:
                self._complain(key, str(error))
            else:
                readings.append(reading)
        return readings

    def _switch(self, key: str, device: Device, value: Any, host: DeviceState) -> bool | None:
        value = _standard(value.get("Action") if type(value) is dict else value, host)
        word = value.lower() if type(value) is str else None
        if value is None or word in _BUTTON_ACTIONS:
            return None
        return not self._states[key].active if word == "toggle" else as_level(value) != device.invert

    def _read_paired(self, topic: tasmota_topics.Topic, message: Message, fields: Fields) -> list[Reading]:
        readings = []
        for report in tasmota_zigbee.reports(fields, topic.below):
            for key, device in self._paired[topic.name].items():
                if tasmota_zigbee.address(device.zigbee or "") not in report.names:
                    continue
                reading = Reading(message.time, key, stale=message.retained)
                try:
                    tasmota_zigbee.read(reading, device, report)
                except BadPayloadError as error:
                    self._complain(key, str(error))
                else:
                    readings.append(reading)
        return readings


def _names(device: Device) -> tuple[str, ...]:
    """The keys, or last topic levels, that hold a plug's relay or a sensor's level."""
    number = device.channel or "1"
    if device.kind is DeviceKind.PLUG:
        return (f"POWER{number}",) if device.channel else ("POWER", "POWER1")
    if device.field:
        return (device.field,)
    if device.kind is DeviceKind.CONTACT:
        return (f"Switch{number}",)
    return (f"Switch{number}", f"PIR{number}", f"MOTION{number}", *(("PIR", "MOTION") if number == "1" else ()))


def _watts(device: Device, fields: Fields, alone: bool) -> float | None:
    energy = fields.get("ENERGY")
    value = energy.get(device.field or "Power") if type(energy) is dict else None
    if value is None and device.field:
        value = fields.get(device.field)
    channels = value if type(value) is list else [value]
    if device.channel or not alone:
        position = int(device.channel or 1)
        channels = channels[position - 1 : position]
    known = [as_watts(each) for each in channels if each is not None]
    return sum(known) if known else None


def _first(fields: Fields, names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if name in fields), None)


def _standard(value: Any, host: DeviceState) -> Any:
    return host.words.get(value, value) if host.words and type(value) is str else value


def _list(value: Any) -> list[Any]:
    return value if type(value) is list else []
