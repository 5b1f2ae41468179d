"""Devices behind a Tasmota Zigbee bridge, in each of the layouts that its SetOptions give."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gateway.config.settings import Device, DeviceKind
from gateway.devices.payloads import Fields, as_level, as_watts, instant_or_none, level_or_none, percent_or_none
from gateway.model.readings import Reading

USUAL_ATTRIBUTE = {DeviceKind.PLUG: "ActivePower", DeviceKind.MOTION: "Occupancy", DeviceKind.CONTACT: "Contact"}
_ENDPOINT_IN_TOPIC = re.compile(r"(.+)[_/](\d{1,3})")


class Report(NamedTuple):
    names: set[str]
    """All that the message calls the sender, as `address` spells it."""
    endpoint: str | None
    attributes: Fields
    stamp: float | None


def address(text: str) -> str:
    """Topics leave out the 0x, and people vary the case."""
    return text.lower().removeprefix("0x")


def reports(fields: Fields, below: str) -> Iterator[Report]:
    """`ZbInfo` and the other replies that share the topic hold old values, and are left out."""
    body = fields.get("ZbReceived", fields)
    if type(body) is not dict:
        return
    in_topic = _ENDPOINT_IN_TOPIC.fullmatch(below)
    keyed = {key: value for key, value in body.items() if type(value) is dict and not key.startswith("Zb")}
    is_flat = "Device" in body or not (keyed or any(key.startswith("Zb") for key in body))
    for key, attributes in ({"": body} if is_flat else keyed).items():
        names = [key, attributes.get("Device"), attributes.get("Name"), below]
        endpoint = attributes.get("Endpoint")
        # A name may itself end in a number, which is an endpoint only where the payload does not give that name.
        if in_topic and below not in names[:3]:
            names.append(in_topic[1])
            endpoint = endpoint or in_topic[2]
        yield Report(
            {address(name) for name in names if name and type(name) is str},
            None if endpoint is None else str(endpoint),
            attributes,
            instant_or_none(attributes.get("Time") or body.get("Time") or fields.get("Time")),
        )


def read(reading: Reading, device: Device, report: Report) -> None:
    value = _attribute(device.field or USUAL_ATTRIBUTE[device.kind], device.channel, report)
    reading.stamp = report.stamp
    if device.kind is DeviceKind.PLUG:
        reading.watts = None if value is None else as_watts(value)
        reading.relay = level_or_none(_attribute("Power", device.channel, report))
    else:
        reading.active = None if value is None else as_level(value) != device.invert
        reading.battery = percent_or_none(report.attributes.get("BatteryPercentage"))


def _attribute(name: str, channel: str | None, report: Report) -> Any:
    attributes = report.attributes
    if channel is None:
        return next((value for key, value in attributes.items() if name in (key, key.rstrip("0123456789"))), None)
    plain = attributes.get(name) if (report.endpoint or "1") == channel else None
    return attributes.get(name + channel, plain)
