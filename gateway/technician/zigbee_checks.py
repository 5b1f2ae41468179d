"""Zigbee2MQTT's settings, and whether it knows the mapped devices as the configuration describes them."""

import difflib
import json
from collections.abc import Iterator, Sequence

from gateway.config.settings import Config, Device, DeviceKind, Source
from gateway.devices.listener import Listener
from gateway.devices.payloads import is_number
from gateway.devices.zigbee2mqtt import BRIDGE
from gateway.model.events import Message
from gateway.technician.advice import Advice, Level
from gateway.technician.foreign import dig, text_at
from gateway.technician.zigbee_network import ZigbeeNetwork, base_topics, reads

DEFAULT_POLL_S = 60
LONGEST_POLL_S = 30
_POLL_OPTION = "measurement_poll_interval"
_IN_SETTINGS = "in Zigbee2MQTT's configuration.yaml, and restart it."


def check(config: Config, network: ZigbeeNetwork, heard: Sequence[Message], listener: Listener) -> Iterator[Advice]:
    base = config.mqtt.zigbee2mqtt_topic
    topics = {message.topic for message in heard if message.payload}
    if not any(topic.startswith(f"{base}/") for topic in topics):
        others = base_topics(heard)
        start = "Start it (systemctl start zigbee2mqtt), and check that it uses this broker."
        fix = f"It publishes under '{others[0]}': set mqtt.zigbee2mqtt_topic to that." if others else start
        yield Advice("bridge", f"Nothing from Zigbee2MQTT is under '{base}'.", fix)
        return
    if listener.states[BRIDGE].online is False:
        yield Advice("bridge", "Zigbee2MQTT is offline.", "Check its radio stick, then: systemctl restart zigbee2mqtt")
    mapped = {key: device for key, device in config.devices.items() if device.source is Source.ZIGBEE2MQTT}
    known = {key: device for key, device in mapped.items() if not listener.states[key].unlisted}
    setting = dig(network.settings, "availability")
    # Switching availability off leaves its retained messages behind.
    is_off = setting is False or dig(setting, "enabled") is False
    unwatched = [
        key
        for key, device in known.items()
        if f"{base}/{device.name}/availability" not in topics
        or (is_off and not network.option(device.name, "availability"))
    ]
    if unwatched:
        cause = f"Availability is off for {', '.join(unwatched)}, so a dead sensor looks like a quiet room."
        yield Advice("availability", cause, f"Set 'availability: {{enabled: true}}' (1.x: 'true') {_IN_SETTINGS}")
    if dig(network.settings, "advanced", "last_seen") == "disable":
        cause = "last_seen is off, so messages that were queued while the gateway was down cannot be dated."
        yield Advice("last_seen", cause, f"Set 'advanced: {{last_seen: ISO_8601}}' {_IN_SETTINGS}")
    for key, device in mapped.items():
        yield from _device(key, device, network) if key in known else [_renamed(config, key, network)]


def _renamed(config: Config, key: str, network: ZigbeeNetwork) -> Advice:
    device = config.devices[key]
    free = [each.device for each in network.found() if not each.is_among(config.devices.values())]
    names = list(dict.fromkeys(each.name for each in free if each.kind is device.kind))
    likely = difflib.get_close_matches(device.name, names, n=3, cutoff=0)
    fix = "Pair it again, or correct its 'name'."
    if likely:
        choices = " or ".join(json.dumps(name, ensure_ascii=False) for name in likely)
        fix = f"If it was renamed or replaced, set its 'name' to {choices}; the history stays with the key."
    return Advice("renamed", f"Zigbee2MQTT has no device '{device.name}'.", fix, key)


def _device(key: str, device: Device, network: ZigbeeNetwork) -> Iterator[Advice]:
    properties = network.properties(device.name)
    if properties and not reads(device, properties):
        fix = f"Correct its 'kind', 'channel' or 'field'. It has: {', '.join(sorted(properties))}."
        yield Advice("field", f"It does not publish what the gateway reads from a {device.kind} device.", fix, key)
    if dig(network.devices, device.name, "disabled"):
        yield Advice("disabled", "It is disabled in Zigbee2MQTT.", "Enable it in the device's settings there.", key)
    place = f"under devices: '{text_at(network.devices, device.name, 'ieee_address')}' {_IN_SETTINGS}"
    if device.kind is DeviceKind.PLUG and network.has_option(device.name, _POLL_OPTION):
        given = network.option(device.name, _POLL_OPTION)
        interval, fix = given if is_number(given) else DEFAULT_POLL_S, f"Set '{_POLL_OPTION}: 10' {place}"
        if network.settings is None:
            yield Advice("polled", "This plug is polled, and the bridge does not say how often.", fix, key, Level.DOUBT)
        elif interval <= 0:
            yield Advice("polled", "Polling is off for this plug, so it may send no wattage at all.", fix, key)
        elif interval > LONGEST_POLL_S:
            yield Advice("polled", f"This plug is polled every {interval} s, so short uses go unseen.", fix, key)
    if device.kind is DeviceKind.MOTION and network.option(device.name, "occupancy_timeout") == 0:
        cause = "Its occupancy_timeout is 0, so it never clears and shows no second movement."
        yield Advice("never_clears", cause, f"Set 'occupancy_timeout: 90' {place}", key)
