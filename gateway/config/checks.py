"""What is wrong only in the light of other settings."""

import ipaddress
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from gateway.config.nodes import Place, suggestion
from gateway.config.settings import (
    Analysis,
    AskResident,
    Config,
    Device,
    DeviceKind,
    Heartbeat,
    Home,
    Mqtt,
    Recipient,
    Rule,
    RuleKind,
    Source,
    Web,
)
from gateway.config.tls import tls_context
from gateway.model.rooms import plain_name

MAX_DEVICES = 200
Problems = Iterator[tuple[str, str]]
_RULE_DEVICE_KIND = {
    RuleKind.EXIT_AT_NIGHT: DeviceKind.CONTACT,
    RuleKind.LEFT_OPEN: DeviceKind.CONTACT,
    RuleKind.LEFT_ON: DeviceKind.PLUG,
}
_RULE_SETTINGS = {
    "by": [RuleKind.NOTHING_BY],
    "after": [RuleKind.NOTHING_BY],
    "between": [RuleKind.EXIT_AT_NIGHT],
    "minutes": [RuleKind.LEFT_OPEN, RuleKind.LEFT_ON],
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def devices_under(rule: Rule, devices: Mapping[str, Device]) -> list[str]:
    """The keys of the devices that a rule is about."""
    return [
        key
        for key, device in devices.items()
        if rule.device in (None, key)
        and (rule.room is None or plain_name(rule.room) == plain_name(device.room or key))
        and device.kind is _RULE_DEVICE_KIND.get(rule.rule, device.kind)
        and (rule.rule is not RuleKind.EXIT_AT_NIGHT or device.exit or rule.device == key)
    ]


def contradictions(sections: Mapping[Place, Any], all_read: bool) -> Iterator[tuple[Place, str]]:
    """Check each section that could be read. A reference is judged only when its target cannot have been lost."""
    devices = {str(place[-1]): section for place, section in sections.items() if isinstance(section, Device)}
    readers = {_signal(device): key for key, device in reversed(devices.items())}
    recipients = [section for section in sections.values() if isinstance(section, Recipient)]
    for place, section in sections.items():
        match section:
            case Home():
                problems = _topic("name", section.name, forbidden="+#/")
            case Mqtt():
                problems = _mqtt(section)
            case Web():
                problems = _web(section)
            case Device():
                problems = _device(str(place[-1]), section, twin=readers[_signal(section)])
            case AskResident():
                problems = _topic("topic", section.topic)
            case Analysis() if len(set(section.reference_months)) < len(section.reference_months):
                problems = iter([("reference_months", "names a month twice.")])
            case Rule():
                problems = _rule(section, devices if all_read else None)
            case Recipient():
                problems = _recipient(section, recipients)
            case Heartbeat():
                problems = _web_address("url", section.url)
            case Config() if all_read:
                problems = _device_map(section)
            case _:
                continue
        yield from (((*place, setting) if setting else place, cause) for setting, cause in problems)


def _topic(setting: str, text: str, forbidden: str = "+#") -> Problems:
    if any(character in forbidden or not character.isprintable() for character in text):
        yield setting, f"is part of an MQTT topic, so it cannot hold any of {' '.join(forbidden)} or a line break."
    elif text != text.strip("/ "):
        yield setting, "cannot begin or end with a slash or a space."


def _web_address(setting: str, url: str) -> Problems:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        yield setting, "is not a web address that begins with https:// or http://."


def _mqtt(mqtt: Mqtt) -> Problems:
    for name in ("base_topic", "zigbee2mqtt_topic", "tasmota_tele_prefix", "tasmota_stat_prefix"):
        yield from _topic(name, getattr(mqtt, name))
    yield from _topic("home_assistant_topic", mqtt.home_assistant_topic)
    if "/" in mqtt.host or mqtt.host.count(":") == 1:
        yield "host", "give the host name alone; 'port' and 'tls' are settings of their own."
    if mqtt.password and not mqtt.username:
        yield "password", "needs a 'username'."
    if mqtt.key_file and not mqtt.cert_file:
        yield "key_file", "needs a 'cert_file'."
    for name in ("ca_file", "cert_file", "key_file"):
        if (path := getattr(mqtt, name)) and not mqtt.tls:
            yield name, "has no effect without 'tls: true'."
        elif path and not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises where it may not look
            yield name, f"there is no file {path}, or it may not be read."
    files = [path for path in (mqtt.ca_file, mqtt.cert_file, mqtt.key_file) if path]
    if mqtt.tls and files and all(map(os.path.isfile, files)):
        try:
            tls_context(mqtt)
        except OSError as error:
            yield "tls", f"the certificate files cannot be used: {error}."


def _web(web: Web) -> Problems:
    if web.public_url:
        yield from _web_address("public_url", web.public_url)
    if not web.password and (web.public_url or not is_loopback(web.host)):
        setting = "public_url" if web.public_url else "host"
        yield setting, "the page tells when the flat is empty, so it needs a 'password' to be reached from elsewhere."


def _device(key: str, device: Device, twin: str) -> Problems:
    yield from _topic("name", device.name)
    if not key or key != key.strip() or not key.isprintable():
        yield "", "a device's key must be printable text that neither begins nor ends with a space."
    for name in ("appliance", "on_watts", "merge_gap_s"):
        if getattr(device, name) is not None and device.kind is not DeviceKind.PLUG:
            yield name, f"is for plugs, and this is a {device.kind} sensor."
    if device.exit and device.kind is not DeviceKind.CONTACT:
        yield "exit", "is for door contacts."
    if device.invert and device.kind is DeviceKind.PLUG:
        yield "invert", "is for motion sensors and door contacts."
    if device.zigbee and device.source is not Source.TASMOTA:
        yield "zigbee", "is for a device behind a Tasmota bridge."
    if device.source is Source.TASMOTA and device.channel and not re.fullmatch(r"[1-9]\d{0,2}", device.channel):
        yield "channel", "a Tasmota channel is a number from 1."
    if twin != key:
        yield "name", f"reads the same signal as '{twin}'. Give each its own 'name', 'channel' or 'zigbee'."


def _signal(device: Device) -> tuple[object, ...]:
    return device.kind, device.source, device.name, device.zigbee, device.channel, device.field


def _rule(rule: Rule, devices: Mapping[str, Device] | None) -> Problems:
    if rule.rule is RuleKind.NOTHING_BY and rule.by is None:
        yield "", "'nothing_by' needs 'by', a time of day such as 10:00."
    if rule.rule is RuleKind.NOTHING_BY and rule.by == rule.after:
        yield "by", "must differ from 'after'."
    if rule.rule in (RuleKind.LEFT_OPEN, RuleKind.LEFT_ON) and rule.minutes is None:
        yield "", f"'{rule.rule}' needs 'minutes'."
    if rule.between.start == rule.between.end:
        yield "between", "begins and ends at the same time, so the rule would never apply."
    for name, kinds in _RULE_SETTINGS.items():
        if rule.rule not in kinds and getattr(rule, name) != getattr(Rule(rule=rule.rule), name):
            yield name, f"has no effect on '{rule.rule}'; it is for {' and '.join(kinds)}."
    if devices is None or devices_under(rule, devices):
        return
    rooms = {plain_name(device.room or key) for key, device in devices.items()}
    if rule.device is not None and rule.device not in devices:
        yield "device", f"there is no device '{rule.device}'.{suggestion(rule.device, devices)}"
    elif rule.room is not None and plain_name(rule.room) not in rooms:
        yield "room", f"no device is in '{rule.room}'.{suggestion(rule.room, rooms)}"
    else:
        wanted = "contact with 'exit: true'" if rule.rule is RuleKind.EXIT_AT_NIGHT else None
        yield "", f"no device fits '{rule.rule}'; it needs a {wanted or _RULE_DEVICE_KIND.get(rule.rule, 'device')}."


def _recipient(recipient: Recipient, recipients: list[Recipient]) -> Problems:
    if not re.match(r"[A-Za-z0-9]+://\S", recipient.url):
        yield "url", "is not an Apprise URL such as ntfys://ntfy.example/topic."
    if next(other for other in recipients if other.name == recipient.name) is not recipient:
        yield "name", f"there is already a recipient '{recipient.name}'."


def _device_map(config: Config) -> Problems:
    if not config.devices:
        yield "devices", "name at least one device; 'adl-gateway discover' drafts them."
    if len(config.devices) > MAX_DEVICES:
        yield "devices", f"there are {len(config.devices)}; the most is {MAX_DEVICES}."
