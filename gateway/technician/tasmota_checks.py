"""Whether the mapped Tasmota devices are there, and report often enough to show a two-minute boil."""

from collections.abc import Iterator, Mapping

from paho.mqtt.client import topic_matches_sub

from gateway.config.nodes import suggestion
from gateway.config.settings import Config, Device, DeviceKind, Source
from gateway.devices.listener import Listener
from gateway.devices.payloads import is_number
from gateway.devices.tasmota_zigbee import address
from gateway.technician.advice import Advice, Level
from gateway.technician.foreign import dig, list_at, number_at, text_at
from gateway.technician.tasmota_hosts import TasmotaHost

LONGEST_TELEPERIOD_S = 60
_CHATTY_DELTAS = (1, 2, 101, 102)
"""1% or 2%, 1 W or 2 W: the meter's own noise then sends a message nearly every second."""
_REPORTING_SWITCH_MODES = (15, 16)
_FAST = "Backlog TelePeriod 60; PowerDelta{channel} 110"
_CONSOLE = "In its Tasmota console, enter:"


def check(config: Config, hosts: Mapping[str, TasmotaHost], listener: Listener) -> Iterator[Advice]:
    for key, device in config.devices.items():
        if device.source is not Source.TASMOTA:
            continue
        host, state = hosts.get(device.name), listener.states[key]
        if host is None:
            fix = (
                f"Check its power, Wi-Fi and MQTT login, and that 'name' is its Topic.{suggestion(device.name, hosts)}"
            )
            yield Advice("unknown_device", f"No Tasmota device '{device.name}' is on the broker.", fix, key)
        elif not any(topic_matches_sub(each, host.sensor_topic) for each in listener.subscriptions):
            fix = (
                "Set mqtt.tasmota_tele_prefix and mqtt.tasmota_stat_prefix to its prefixes. "
                "Or enter in its console: Backlog Prefix2 stat; Prefix3 tele; FullTopic %prefix%/%topic%/"
            )
            yield Advice("prefix", f"It publishes on {host.sensor_topic}, where the gateway does not listen.", fix, key)
        elif device.zigbee:
            yield from _paired(key, device, host, listener.states[listener.bridges[key]].online)
        elif state.online is not False and device.kind is DeviceKind.PLUG:
            yield from _telemetry(key, device, host, state.usual_gap)
        elif device.kind is not DeviceKind.PLUG and not state.window:
            yield from _switch(key, device, host)


def _paired(key: str, device: Device, host: TasmotaHost, online: bool | None) -> Iterator[Advice]:
    names = [name for each, attributes in host.paired.items() for name in (each, text_at(attributes, "Name")) if name]
    if online is False:
        yield Advice("bridge", f"Its bridge '{host.name}' is offline.", "Check the bridge's power and Wi-Fi.", key)
    elif "ZbInfo" in host.said and address(device.zigbee or "") not in map(address, names):
        fix = f"Pairing again changes the address. Set 'zigbee' to one of: {', '.join(names)}."
        yield Advice("renamed", f"The bridge '{host.name}' has no device '{device.zigbee}'.", fix, key)


def _telemetry(key: str, device: Device, host: TasmotaHost, usual_gap: float) -> Iterator[Advice]:
    fix = f"{_CONSOLE} {_FAST.format(channel=device.channel or '')}"
    period, deltas = number_at(host.said, "StatusLOG", "TelePeriod"), dig(host.said, "StatusPTH", "PowerDelta")
    position = int(device.channel or 1)
    delta = next(iter(deltas[position - 1 :]), None) if isinstance(deltas, list) else deltas
    causes = []
    if period is None and usual_gap > 2 * LONGEST_TELEPERIOD_S:
        causes.append(f"it has gone {usual_gap:.0f} s without a report")
    elif period is not None and not 0 < period <= LONGEST_TELEPERIOD_S:
        causes.append(f"TelePeriod is {period:g}")
    if is_number(delta) and delta == 0:
        causes.append("PowerDelta is off")
    if causes:
        yield Advice("telemetry", f"Short uses go unseen: {' and '.join(causes)}.", fix, key)
    elif delta in _CHATTY_DELTAS:
        yield Advice("telemetry", f"PowerDelta {delta} is so fine that it can fill the broker's queue.", fix, key)
    elif period is None:
        cause = f"It did not answer {host.command_topic}Status, so how often it reports is not known."
        yield Advice("telemetry", cause, fix, key, Level.DOUBT)


def _switch(key: str, device: Device, host: TasmotaHost) -> Iterator[Advice]:
    """For a wired sensor that has never shown activity."""
    number = int(device.channel or 1)
    modes = list_at(host.discovery, "swc")[number - 1 : number]
    if modes and modes[0] not in _REPORTING_SWITCH_MODES and not dig(host.discovery, "so", "114"):
        cause = "Its input only switches the relay, so unless a rule publishes it, changes go unseen."
        yield Advice("switch_mode", cause, f"{_CONSOLE} SwitchMode{number} 15", key)
