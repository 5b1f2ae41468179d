"""A listener that is spoken to in seconds from a fixed morning."""

import json
from datetime import UTC, datetime

from gateway.devices.listener import Listener
from gateway.model.events import Message
from tests.flats import at, config_of

START = at("2026-03-10T08:00:00")


def stamp(second):
    return datetime.fromtimestamp(START + second, UTC).isoformat()


def tasmota(kind, name="tas", **settings):
    return {"kind": kind, "source": "tasmota", "name": name, **settings}


class Ear:
    def __init__(self, devices, states=None, **settings):
        self.config = config_of(devices, **settings)
        self.listener = Listener(self.config, {} if states is None else states)
        self.heard = []

    def wait(self, second):
        self.heard += self.listener.advance(START + second)

    def send(self, second, topic, payload, retained=False, queued_since=None):
        self.wait(second)
        raw = (
            payload
            if isinstance(payload, bytes)
            else (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        )
        since = None if queued_since is None else START + queued_since
        self.heard += self.listener.hear(Message(START + second, topic, raw, retained, since))

    def zigbee(self, second, name, retained=False, queued_since=None, **fields):
        self.send(second, f"zigbee2mqtt/{name}", fields, retained, queued_since)

    @property
    def events(self):
        return [(event.time - START, event.kind) for event in self.heard]

    @property
    def starts(self):
        return [second for second, kind in self.events if kind in ("on", "motion", "open")]
