"""The commented device map, and its place in a configuration file."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

import yaml
from msgspec.structs import replace

from gateway.config.loading import parse_config
from gateway.config.settings import Config, DeviceKind, Mqtt
from gateway.model.appliances import KNOWN_APPLIANCES
from gateway.model.errors import InputError
from gateway.model.rooms import KNOWN_ROOMS
from gateway.technician.found import Found

_EXIT_WORDS = """front_door frontdoor back_door backdoor entrance entry main_door garden_door patio_door
balcony_door exit haustür haustuer wohnungstür wohnungstuer eingangstür eingangstuer
hintertür terrassentür balkontür"""
_DOOR_WORDS = "door tür tuer contact"
_OUTDOOR_WORDS = "outdoor outside garden driveway garten außen aussen draußen"
_STAND_IN = {"none": ["none: {kind: motion, source: zigbee2mqtt, name: none}"]}
_INTRODUCTION = [
    "# Drafted from what the broker knows. Rooms and appliances are guessed from names: read each line marked CHECK.",
    "# A key is a device's identity, and its history stays with it, so choose the keys before the gateway first runs.",
]


def scalar(value: object) -> str:
    """Plain where YAML could not take it for anything else."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[a-z][a-z0-9_/]*", value) and yaml.safe_load(value) == value
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def first_lines(name: str, timezone: str, mqtt: Mqtt, with_password: bool) -> str:
    """The start of a new file."""
    given = {key: getattr(mqtt, key) for key in mqtt.__struct_fields__ if key != "password"}
    lines = ["home:", f"  name: {scalar(name)}", f"  timezone: {scalar(timezone)}", "", "mqtt:"]
    lines += [
        f"  {key}: {scalar(value if isinstance(value, int) else str(value))}"
        for key, value in given.items()
        if key == "host" or value != getattr(Mqtt(), key)
    ]
    if mqtt.password:
        hint = "  # password: !secret mqtt_password   # CHECK: put it in secrets.yaml, and remove the first #"
        lines.append("  password: !secret mqtt_password" if with_password else hint)
    lines += ["", "# Nobody is told of anything until this is filled in. Any Apprise URL will do."]
    return "\n".join([*lines, "#notify:", '#  - {name: family, url: "ntfys://ntfy.example/a-long-random-topic"}', ""])


def entries(found: Iterable[Found], taken: Collection[str]) -> dict[str, list[str]]:
    """For each device a new key, and its lines."""
    drafted: dict[str, list[str]] = {}
    for each in found:
        words = "_".join(re.findall(r"[^\W_]+", each.title.lower()))
        device = each.device
        kind = DeviceKind.CONTACT if each.doubt and _named(words, _DOOR_WORDS.split()) else device.kind
        room, appliance = _named(words, KNOWN_ROOMS), _named(words, KNOWN_APPLIANCES)
        appliance = appliance and KNOWN_APPLIANCES[appliance].name
        exit_door = _named(words, _EXIT_WORDS.split())
        stem = {DeviceKind.PLUG: appliance, DeviceKind.MOTION: room, DeviceKind.CONTACT: exit_door}[kind]
        stem = stem or words[:40].strip("_") or kind
        keys = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(taken) + len(drafted) + 2))
        key = next(key for key in keys if key not in taken and key not in drafted)
        lines = [f"{scalar(key)}:   # {each.model}", _line("kind", str(kind), each.doubt)]
        given = {"source": str(device.source), "name": device.name, "zigbee": device.zigbee, "channel": device.channel}
        lines += [_line(name, value) for name, value in given.items() if value]
        drafted[key] = [*lines, *_guesses(kind, words, room, appliance, bool(exit_door))]
    return drafted


def _guesses(kind: DeviceKind, words: str, room: str | None, appliance: str | None, is_exit: bool) -> Iterator[str]:
    if room or is_exit:
        yield _line("room", room or "hall")
    elif kind is not DeviceKind.PLUG:
        yield "  # room: kitchen   # CHECK: where is it?"
    if kind is DeviceKind.CONTACT:
        yield _line("exit", is_exit, "true for a door to the outside.")
    elif kind is DeviceKind.MOTION and _named(words, _OUTDOOR_WORDS.split()):
        yield _line("sign_of_life", False, "it seems to be outdoors, where others set it off.")
    elif kind is DeviceKind.PLUG and appliance:
        yield _line("appliance", appliance)
    elif kind is DeviceKind.PLUG:
        yield "  # appliance: kettle   # CHECK: what is plugged in?"
        yield _line("sign_of_life", False, "remove this with the appliance named. It might be a fridge.")


def _line(name: str, value: object, doubt: str = "") -> str:
    return f"  {name}: {scalar(value)}" + (f"   # CHECK: {doubt}" if doubt else "")


def _named(words: str, known: Iterable[str]) -> str | None:
    """The longest known name among the words, so that `water_heater` is no `heater`."""
    return max((name for name in known if f"_{name}_" in f"_{words}_"), key=len, default=None)


def parse_unfinished(text: str, path: Path) -> Config:
    """A configuration needs a device, which this file may not have."""
    if (pair := _devices_in(text)) and pair[1].value:
        return parse_config(text.encode(), path)
    return replace(parse_config(with_devices(text, _STAND_IN).encode(), path), devices={})


def with_devices(text: str, drafted: Mapping[str, list[str]]) -> str:
    """Add entries to a configuration, and leave every other line as it is."""
    lines, pair = text.splitlines(), _devices_in(text)
    added = [line for entry in drafted.values() for line in entry]
    if pair is None:
        lines += ["", *_INTRODUCTION, "devices:", *(f"  {line}" for line in added)]
    elif not pair[1].value:
        lines[pair[0].start_mark.line : pair[1].end_mark.line + 1] = ["devices:", *(f"  {line}" for line in added)]
    elif isinstance(pair[1], yaml.MappingNode) and not pair[1].flow_style:
        indent, after = " " * pair[1].value[0][0].start_mark.column, pair[0].start_mark.line + 1
        lines[after:after] = [indent + line for line in added]
    else:
        raise InputError("'devices' is written within braces; put each device on a line of its own, and try again.")
    return "\n".join([*lines, ""])


def _devices_in(text: str) -> tuple[yaml.Node, yaml.Node] | None:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return None  # Loading the configuration reports it, with the line.
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return next((pair for pair in pairs if pair[0].value == "devices"), None)
