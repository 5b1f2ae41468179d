"""`watch`: readings and events as they come, for the walk test and the kettle test."""

import argparse
import json
import sys
import time
from contextlib import suppress
from datetime import datetime

import msgspec

from gateway.cli.listening import add_seconds
from gateway.config.loading import load_config
from gateway.config.nodes import suggestion
from gateway.config.settings import Config
from gateway.devices.listener import Listener
from gateway.model.errors import InputError
from gateway.model.events import Event, Message
from gateway.model.time import NEVER, iso
from gateway.technician.connection import Connection
from gateway.technician.walk_test import WalkTest, described


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("devices", nargs="*", metavar="DEVICE", help="keys of the devices to show (default: all)")
    parser.add_argument("--events", action="store_true", help="leave out the readings")
    add_seconds(parser, None)


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    for key in arguments.devices:
        if key not in config.devices:
            raise InputError(f"{arguments.config} has no device '{key}'.{suggestion(key, config.devices)}")
    screen = _Screen(config, arguments.devices or list(config.devices), arguments.json, arguments.events)
    with Connection(config.mqtt) as connection, suppress(KeyboardInterrupt):
        connection.subscribe(screen.listener.subscriptions)
        print("Listening. Set off each sensor and use each appliance; Ctrl-C ends and sums up.", file=sys.stderr)
        for message in connection.listen(arguments.seconds or NEVER, on_idle=screen.advance):
            screen.hear(message)
    screen.sum_up()
    return 0


class _Screen:
    def __init__(self, config: Config, keys: list[str], as_json: bool, events_only: bool) -> None:
        self.listener = Listener(config, {})
        self._config, self._keys, self._as_json, self._events_only = config, keys, as_json, events_only
        self._test = WalkTest(config)
        self._width = max(map(len, keys))

    def hear(self, message: Message) -> None:
        bad_before = self.listener.bad_payloads
        for reading in self.listener.decode(message):
            events = self.listener.read(reading)
            self._test.note(reading, events)
            text = described(reading, self._config.devices[reading.device].kind) if reading.device in self._keys else ""
            if text and not self._events_only:
                self._show(reading.time, reading.device, text, type="reading", watts=reading.watts, message=text)
            elif reading.online is False and reading.device in self.listener.bridges.values():
                print("A Zigbee bridge is offline.", file=sys.stderr)
            self._show_events(events)
        if self.listener.bad_payloads > bad_before:
            print(f"Cannot be read: {self.listener.last_bad}.", file=sys.stderr)

    def advance(self) -> None:
        self._show_events(self.listener.advance(time.time()))

    def sum_up(self) -> None:
        outcomes = [outcome for outcome in self._test.outcomes(time.time()) if outcome.device in self._keys]
        if self._as_json:
            sys.stdout.write(msgspec.json.Encoder().encode_lines(outcomes).decode())
        else:
            print("", *(f"{outcome.device:{self._width}}  {outcome.message}" for outcome in outcomes), sep="\n")

    def _show_events(self, events: list[Event]) -> None:
        for event in events:
            if event.device in self._keys:
                self._show(event.time, event.device, f">> {event.kind.upper()}", type="event", event=event.kind)

    def _show(self, instant: float, key: str, text: str, **fields: object) -> None:
        zone = self._config.zone
        line = f"{datetime.fromtimestamp(instant, zone):%H:%M:%S}  {key:{self._width}}  {text}"
        print(json.dumps({**fields, "time": iso(instant, zone), "device": key}) if self._as_json else line, flush=True)
