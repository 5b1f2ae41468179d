"""The Tasmota devices on a broker, from their discovery messages or, without those, from their topics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gateway.config.settings import Device, DeviceKind, Mqtt, Source
from gateway.devices import tasmota_topics
from gateway.devices.payloads import Fields
from gateway.devices.tasmota import DISCOVERY_TOPIC
from gateway.devices.tasmota_zigbee import USUAL_ATTRIBUTE, reports
from gateway.model.events import Message
from gateway.technician.foreign import dig, fields_of, is_topic, list_at, printable, text_at
from gateway.technician.found import Found

MAX_HOSTS = 500
MAX_CHANNELS = 32


@dataclass
class TasmotaHost:
    name: str
    command_topic: str
    sensor_topic: str
    discovery: Fields = field(default_factory=dict)
    said: Fields = field(default_factory=dict)
    """The top-level keys of all that it published, the latest of each."""
    paired: dict[str, Fields] = field(default_factory=dict)
    """A Zigbee bridge's devices, by address."""

    def hear(self, topic: tasmota_topics.Topic, message: Message) -> None:
        fields = fields_of(message.payload)
        self.said |= fields or {topic.suffix: printable(message.payload[:20].decode(errors="replace"))}
        if topic.suffix in ("SENSOR", "ZbReceived"):
            for report in reports({"ZbReceived": fields["ZbInfo"]} if "ZbInfo" in fields else fields, topic.below):
                if is_topic(address := text_at(report.attributes, "Device")):
                    self.paired.setdefault(address, {}).update(report.attributes)

    def found(self) -> Iterator[Found]:
        title = " ".join(filter(None, (text_at(self.discovery, "dn"), self.name)))
        model = text_at(self.discovery, "md") or "Tasmota"
        sensors = {**self.said, **(status if isinstance(status := self.said.get("StatusSNS"), dict) else {})}
        power, relay_names = dig(sensors, "ENERGY", "Power"), list_at(self.discovery, "fn")
        if isinstance(power, list):
            for number in range(1, min(len(power), MAX_CHANNELS) + 1):
                own = next((name for name in relay_names[number - 1 : number] if isinstance(name, str)), "")
                yield Found(self._device(DeviceKind.PLUG, channel=str(number)), f"{printable(own)} {title}", model)
        elif power is not None:
            yield Found(self._device(DeviceKind.PLUG), title, model)
        modes = list_at(self.discovery, "swc")
        for number in range(1, MAX_CHANNELS + 1):
            is_pir = f"PIR{number}" in sensors or (number == 1 and "MOTION" in sensors)
            if is_pir or f"Switch{number}" in sensors or modes[number - 1 : number] not in ([], [-1]):
                doubt = "" if is_pir else "Tasmota does not say what is wired to this input: motion or contact."
                yield Found(self._device(DeviceKind.MOTION, channel=str(number)), title, model, doubt)
        for address, attributes in self.paired.items():
            for kind, attribute in USUAL_ATTRIBUTE.items():
                if attribute in attributes:
                    title = text_at(attributes, "Name") or address
                    yield Found(self._device(kind, zigbee=address), title, text_at(attributes, "ModelId") or "Zigbee")

    def _device(self, kind: DeviceKind, channel: str | None = None, zigbee: str | None = None) -> Device:
        return Device(kind=kind, source=Source.TASMOTA, name=self.name, channel=channel, zigbee=zigbee)


def tasmota_hosts(heard: Sequence[Message], mqtt: Mqtt) -> dict[str, TasmotaHost]:
    latest = {message.topic: message for message in heard}
    prefixes = {mqtt.tasmota_tele_prefix, mqtt.tasmota_stat_prefix}
    hosts: dict[str, TasmotaHost] = {}
    for topic, message in latest.items():
        if DISCOVERY_TOPIC.fullmatch(topic) and (host := _announced(fields_of(message.payload))):
            snapshot = latest.get(f"{topic.removesuffix('config')}sensors")
            sensors = dig(fields_of(snapshot.payload), "sn") if snapshot else None
            host.said = sensors if isinstance(sensors, dict) else {}
            hosts[host.name] = host
            prefixes |= {prefix for prefix in list_at(host.discovery, "tp")[1:3] if isinstance(prefix, str)}
    # Wills first: unlike a SENSOR topic, a will never ends in the name of a Zigbee device.
    for topic in sorted(latest, key=lambda topic: not topic.endswith("/LWT")):
        host = _unannounced(topic, mqtt.tasmota_tele_prefix)
        if host and len(hosts) < MAX_HOSTS and not tasmota_topics.parse(topic, hosts, hosts, prefixes):
            hosts[host.name] = host
    parsed = {topic: tasmota_topics.parse(topic, hosts, hosts, prefixes) for topic in latest}
    for message in heard:
        if (place := parsed[message.topic]) and not message.topic.startswith(f"{mqtt.zigbee2mqtt_topic}/"):
            hosts[place.name].hear(place, message)
    return hosts


def _announced(discovery: Fields) -> TasmotaHost | None:
    name, prefixes = text_at(discovery, "t"), list_at(discovery, "tp") or ["cmnd", "stat", "tele"]
    full = text_at(discovery, "ft") or "%prefix%/%topic%/"
    for token, value in (
        ("topic", name),
        ("hostname", text_at(discovery, "hn")),
        ("id", text_at(discovery, "mac")[-6:]),
    ):
        full = full.replace(f"%{token}%", value)
    command, telemetry = (f"{full.replace('%prefix%', str(each)).rstrip('/')}/" for each in (prefixes[0], prefixes[-1]))
    if not is_topic(name) or not is_topic(f"{command}Status"):
        return None
    return TasmotaHost(name, command, printable(f"{telemetry}SENSOR"), discovery)


def _unannounced(topic: str, prefix: str) -> TasmotaHost | None:
    *levels, suffix = topic.split("/")
    others = [level for level in levels if level != prefix]
    if suffix not in ("LWT", "SENSOR") or prefix not in levels or not others or not is_topic(topic):
        return None
    command = [tasmota_topics.COMMAND_PREFIX if level == prefix else level for level in levels]
    return (
        TasmotaHost(others[-1], "/".join([*command, ""]), "/".join([*levels, "SENSOR"]))
        if is_topic(others[-1])
        else None
    )
