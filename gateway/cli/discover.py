"""`discover`: a commented device map, drafted from what is on the broker."""

import argparse
import getpass
import sys
from pathlib import Path

from msgspec.structs import replace
from tzlocal import get_localzone_name

from gateway.cli.listening import add_seconds
from gateway.config.loading import SECRETS_FILE, parse_config
from gateway.config.settings import Mqtt, Secret
from gateway.model.errors import InputError
from gateway.technician import draft
from gateway.technician.config_files import add_secret, text_of, write
from gateway.technician.found import Found
from gateway.technician.survey import survey
from gateway.technician.tasmota_hosts import tasmota_hosts
from gateway.technician.zigbee_network import base_topics, zigbee_network

_BROKER_OPTIONS = ("host", "port", "username", "tls", "ca_file")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="add the devices to the file, in place of printing it")
    add_seconds(parser, 5)
    group = parser.add_argument_group("where there is no configuration file yet")
    group.add_argument("--name", help="the home's name (default: home)")
    group.add_argument("--timezone", help="the home's time zone (default: this machine's)")
    group.add_argument("--host", help="the broker (default: localhost)")
    group.add_argument("--port", type=int, help="default: 1883, or 8883 with --tls")
    group.add_argument("--username", help="the login at the broker; the password is asked for")
    group.add_argument("--tls", action="store_true", help="encrypt the connection")
    group.add_argument("--ca-file", type=lambda text: Path(text).absolute(), help="with --tls: trust this authority")


def run(arguments: argparse.Namespace) -> int:
    path: Path = arguments.config
    given = {name: value for name in (*_BROKER_OPTIONS, "name", "timezone") if (value := getattr(arguments, name))}
    existing = text_of(path)
    is_new = existing is None
    if given and not is_new:
        raise InputError(f"{path} exists, so set '{next(iter(given))}' there, or name a new file with --config.")
    name, zone = given.pop("name", "home"), given.pop("timezone", None) or get_localzone_name() or "UTC"
    text = draft.first_lines(name, zone, Mqtt(**given), with_password=False) if existing is None else existing
    config = draft.parse_unfinished(text, path)
    mqtt = replace(config.mqtt, password=Secret(getpass.getpass())) if is_new and arguments.username else config.mqtt
    found, mqtt = _search(mqtt, arguments.seconds, may_move=is_new)
    drafted = draft.entries([each for each in found if not each.is_among(config.devices.values())], config.devices)
    if not found:
        fix = "Pair the devices, check that they use this broker, and try again."
        print(f"No plug, motion sensor or contact was found at {mqtt.host}:{mqtt.broker_port}. {fix}", file=sys.stderr)
        return 1
    if not drafted:
        print(f"Every device on the broker is in {path} already.", file=sys.stderr)
        return 0
    if is_new:
        if arguments.write and mqtt.password:
            add_secret(path.with_name(SECRETS_FILE), "mqtt_password", mqtt.password)
        text = draft.first_lines(name, zone, mqtt, with_password=arguments.write)
    _deliver(draft.with_devices(text, drafted), path, list(drafted), arguments.write)
    return 0


def _search(mqtt: Mqtt, seconds: float, may_move: bool) -> tuple[list[Found], Mqtt]:
    print(f"Listening at {mqtt.host}:{mqtt.broker_port} for {seconds:g} s.", file=sys.stderr)
    heard = survey(mqtt, seconds)
    bases = base_topics(heard)
    if bases and mqtt.zigbee2mqtt_topic not in bases:
        if may_move:
            mqtt = replace(mqtt, zigbee2mqtt_topic=bases[0])
        else:
            print(f"Zigbee2MQTT publishes under '{bases[0]}': set mqtt.zigbee2mqtt_topic to that.", file=sys.stderr)
    found = [*zigbee_network(heard, mqtt.zigbee2mqtt_topic).found()]
    return found + [each for host in tasmota_hosts(heard, mqtt).values() for each in host.found()], mqtt


def _deliver(text: str, path: Path, keys: list[str], into_file: bool) -> None:
    if into_file:
        parse_config(text.encode(), path)
        write(path, text)
        print(f"Added to {path}: {', '.join(keys)}.\nRead its lines marked CHECK, then run: adl-gateway check")
    else:
        print(text, end="")
        print(f"New: {', '.join(keys)}. To put this in {path}, run again with --write.", file=sys.stderr)
