"""Zigbee2MQTT's messages into readings.

Every message repeats the bridge's whole cache for a device, and the cache is resent without any marker when the bridge
or Home Assistant starts. Only its timing tells a resend from news.
"""

from collections import defaultdict
from functools import partial
from typing import Any, TypeVar

import msgspec

from gateway.config.settings import Config, Device, DeviceKind, Source
from gateway.devices.payloads import (
    NOT_JSON,
    BadPayloadError,
    Complain,
    Decoder,
    Fields,
    as_level,
    as_watts,
    bare_value,
    bridge_key,
    instant_or_none,
    is_number,
    json_object,
    level_or_none,
    percent_or_none,
)
from gateway.model.events import Message
from gateway.model.readings import DeviceState, Reading
from gateway.model.time import NEVER

BRIDGE = bridge_key("")
MAX_DEVICE_LIST_BYTES = 8 * 1024 * 1024
RESEND_WINDOW_S = 45
"""Long enough for a slow Pi to announce its devices to Home Assistant, which it does before it resends."""
HOME_ASSISTANT_RESEND_S = (29, 40)
RENAME_RESEND_S = 5
USUAL_FIELDS = {
    DeviceKind.PLUG: ("power",),
    DeviceKind.MOTION: ("occupancy", "presence", "presence_state"),
    DeviceKind.CONTACT: ("contact",),
}
_NOBODY_WORDS = frozenset({"none", "absence", "absent", "nobody", "vacant", "unoccupied", "clear", "false", "off"})


Entry = TypeVar("Entry")


class _Listed(msgspec.Struct):
    friendly_name: str = ""
    ieee_address: str = ""


class _Properties:
    """Reads one mapped device out of a state object."""

    def __init__(self, key: str, device: Device) -> None:
        suffix = f"_{device.channel}" if device.channel else ""
        self.key = key
        self._fields = (device.field,) if device.field else tuple(name + suffix for name in USUAL_FIELDS[device.kind])
        self._relay, self._current = f"state{suffix}", f"current{suffix}"
        self._is_plug = device.kind is DeviceKind.PLUG
        self._is_custom = device.field is not None
        # `contact` is true when the door is closed.
        self._inverted = device.invert != (device.kind is DeviceKind.CONTACT)
        self.names = {*self._fields, self._relay, self._current, "battery", "battery_low"}

    def read(self, time: float, fields: Fields) -> Reading:
        reading = Reading(time, self.key, cached=True)
        if self._is_plug:
            self._read_plug(reading, fields)
            return reading
        for rank, name in enumerate(self._fields):
            if (value := fields.get(name)) is not None:
                reading.active = (value if type(value) is bool else self._level(name, value)) != self._inverted
                # A sensor with two such properties must not be heard by turns as the one and the other.
                self._fields = self._fields[: rank + 1]
                break
        reading.battery = percent_or_none(fields.get("battery"))
        if type(low := fields.get("battery_low")) is bool:
            reading.battery_low = low
        return reading

    def _read_plug(self, reading: Reading, fields: Fields) -> None:
        if (watts := fields.get(self._fields[0])) is not None:
            reading.watts = as_watts(watts)
        else:
            reading.no_watts = self._fields[0] in fields
        reading.relay = level_or_none(fields.get(self._relay))
        if is_number(current := fields.get(self._current, False)):
            reading.drawing = current > 0

    def _level(self, name: str, value: Any) -> bool:
        if name.startswith("presence_state") and type(value) is str and value.lower() not in ("", "unknown"):
            return value.lower() not in _NOBODY_WORDS
        if self._is_custom:
            return as_level(value)
        raise BadPayloadError("the state is neither true nor false")


class Zigbee2Mqtt:
    def __init__(self, config: Config, states: dict[str, DeviceState], complain: Complain) -> None:
        self._base = f"{config.mqtt.zigbee2mqtt_topic}/"
        self._birth_topic = f"{config.mqtt.home_assistant_topic}/status"
        self._states, self._complain = states, complain
        self._named: dict[str, list[_Properties]] = defaultdict(list)
        for key, device in config.devices.items():
            if device.source is Source.ZIGBEE2MQTT:
                self._named[device.name].append(_Properties(key, device))
        self.bridges = {each.key: BRIDGE for devices in self._named.values() for each in devices}
        self.subscriptions = [f"{self._base}#", self._birth_topic] if self._named else []
        self._bridge = states.setdefault(BRIDGE, DeviceState()) if self._named else DeviceState()
        self._resent: set[str] = set()
        self._repeats_from = self._repeats_until = -NEVER

    def decoder(self, topic: str) -> Decoder | None:
        if not self._named:
            return None
        if topic == self._birth_topic:
            return self._home_assistant_status
        if not topic.startswith(self._base):
            return None
        name = topic.removeprefix(self._base)
        if name in self._named:
            return partial(self._state, self._named[name], None)
        if name == "bridge/state":
            return self._bridge_state
        if name == "bridge/devices":
            return self._device_list
        name, _, attribute = name.rpartition("/")
        devices = self._named.get(name, [])
        if devices and attribute == "availability":
            return partial(self._availability, devices)
        concerned = [device for device in devices if attribute in device.names]
        return partial(self._state, concerned, attribute) if concerned else None

    def _state(self, devices: list[_Properties], attribute: str | None, message: Message) -> list[Reading]:
        if not message.payload and attribute is None:
            return []
        try:
            if attribute is None:
                fields = json_object(message.payload)
            else:
                fields = {attribute: bare_value(message.payload) if message.payload else None}
        except BadPayloadError as error:
            self._complain(devices[0].key, str(error))
            return []
        stamp = instant_or_none(fields["last_seen"]) if "last_seen" in fields else None
        stale = message.retained or self._is_resend(message, stamp)
        may_repeat = self._may_repeat(message) and not _shows_contact(stamp, self._repeats_from, message)
        readings = []
        for device in devices:
            try:
                reading = device.read(message.time, fields)
            except BadPayloadError as error:
                self._complain(device.key, str(error))
                continue
            reading.stamp = stamp
            reading.stale = stale or (may_repeat and self._is_no_news(reading))
            readings.append(reading)
        return readings

    def _is_resend(self, message: Message, stamp: float | None) -> bool:
        """The first message on each topic after the bridge starts, unless it shows radio contact since."""
        started = self._bridge.announced
        if started is None or not 0 <= message.time - started < RESEND_WINDOW_S or message.topic in self._resent:
            return False
        self._resent.add(message.topic)
        return not _shows_contact(stamp, started, message)

    def _is_no_news(self, reading: Reading) -> bool:
        """A cache that is resent without a restart is up to date, so a value that differs from ours is real."""
        state = self._states[reading.device]
        if state.active is None:
            return True
        return reading.active in (None, state.active) and reading.watts in (None, state.watts)

    def _may_repeat(self, message: Message) -> bool:
        return self._repeats_from <= message.time < self._repeats_until

    def _expect_repeats(self, start: float, end: float) -> None:
        self._repeats_from, self._repeats_until = start, end

    def _home_assistant_status(self, message: Message) -> list[Reading]:
        if message.payload == b"online" and not message.retained:
            self._expect_repeats(*(message.time + delay for delay in HOME_ASSISTANT_RESEND_S))
        return []

    def _bridge_state(self, message: Message) -> list[Reading]:
        readings = self._online([BRIDGE], message)
        if readings and readings[0].online and not message.retained:
            self._bridge.announced = message.time
            self._resent.clear()
            self._expect_repeats(message.time, message.time + RESEND_WINDOW_S)
        return readings

    def _availability(self, devices: list[_Properties], message: Message) -> list[Reading]:
        return self._online([device.key for device in devices], message)

    def _online(self, keys: list[str], message: Message) -> list[Reading]:
        if not message.payload:
            return []
        online = availability(message.payload)
        if online is None:
            raise BadPayloadError("the availability is neither online nor offline")
        return [Reading(message.time, key, online=online, stale=message.retained) for key in keys]

    def _device_list(self, message: Message) -> list[Reading]:
        if not message.payload:
            return []
        listed = {name for each in device_list(message.payload, _Listed) for name in msgspec.structs.astuple(each)}
        if not message.retained and not self._may_repeat(message):
            self._expect_repeats(message.time, message.time + RENAME_RESEND_S)
        return [
            Reading(message.time, device.key, listed=name in listed)
            for name, devices in self._named.items()
            for device in devices
        ]


def _shows_contact(stamp: float | None, since: float, message: Message) -> bool:
    return stamp is not None and since < stamp <= message.time + 1


def availability(payload: bytes) -> bool | None:
    """Version 1 sends a bare word, and version 2 an object."""
    value = bare_value(payload)
    word = value.get("state") if type(value) is dict else value
    return word == "online" if word in ("online", "offline") else None


def device_list(payload: bytes, entry: type[Entry]) -> list[Entry]:
    if len(payload) > MAX_DEVICE_LIST_BYTES:
        raise BadPayloadError(f"the device list is larger than {MAX_DEVICE_LIST_BYTES // 2**20} MiB")
    try:
        return msgspec.json.decode(payload, type=list[entry])  # type: ignore[valid-type]
    except NOT_JSON:
        raise BadPayloadError("the device list cannot be read") from None
