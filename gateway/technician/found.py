"""A signal on the broker that the gateway could read."""

from collections.abc import Iterable
from typing import NamedTuple

from gateway.config.settings import Device
from gateway.devices.tasmota_zigbee import address


class Found(NamedTuple):
    device: Device
    title: str
    """All that people have called it."""
    model: str
    doubt: str = ""

    def is_among(self, mapped: Iterable[Device]) -> bool:
        own = self.device
        return any(
            (device.source, device.name, device.channel or "1") == (own.source, own.name, own.channel or "1")
            and address(device.zigbee or "") in (address(own.zigbee or ""), address(self.title))
            and (device.kind is own.kind or bool(self.doubt))
            for device in mapped
        )
