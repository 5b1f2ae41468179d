"""`check`: validates the configuration, and says what it leaves uncovered."""

import argparse
import json
from collections.abc import Iterator

from gateway.alerts.wording import Wording
from gateway.config.loading import load_config
from gateway.config.nodes import suggestion
from gateway.config.settings import Config, DeviceKind
from gateway.model.appliances import KNOWN_APPLIANCES, UNKNOWN
from gateway.model.rooms import KNOWN_ROOMS, RoomType, plain_name
from gateway.monitor.overview import uncovered


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This reads the file alone; 'doctor' also listens to the devices."


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    notes = [*_unknown(config), *(f"Not covered: {Wording(config, 'en').say(gap)}" for gap in uncovered(config))]
    if arguments.json:
        print(json.dumps({"ok": True, "devices": len(config.devices), "notes": notes}))
    else:
        print(f"{arguments.config} is valid. Devices: {len(config.devices)}. Recipients: {len(config.notify)}.")
        print(*(f"- {note}\n" for note in notes), sep="", end="")
    return 0


def _unknown(config: Config) -> Iterator[str]:
    typed = {plain_name(room) for room in config.rooms}
    rooms: set[str] = set()
    for key, device in config.devices.items():
        if device.kind is DeviceKind.PLUG and config.appliance(key) is UNKNOWN and device.on_watts is None:
            name = device.appliance or key
            yield (
                f"The appliance '{name}' is not known, so it counts as in use from {UNKNOWN.on_watts:g} W; "
                f"'watch' suggests a better 'on_watts'.{suggestion(name, KNOWN_APPLIANCES)}"
            )
        if config.room_type(key) is RoomType.OTHER and (device.room or device.kind is DeviceKind.MOTION):
            rooms.add(device.room or key)
    for room in sorted(room for room in rooms if plain_name(room) not in typed):
        yield (
            f"The room '{room}' is not known. Give it a type with 'rooms: {{{room}: living}}'; "
            f"the types are {', '.join(RoomType)}.{suggestion(room, KNOWN_ROOMS)}"
        )
    if not any(config.shows_life(key) for key in config.devices):
        yield "No device counts as a sign of life, so every wait will end in an alert."
