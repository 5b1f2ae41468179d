"""Small homes for tests."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import yaml

from gateway.config.loading import parse_config

ZONE = ZoneInfo("Europe/Berlin")


def plug(name, **settings):
    return {"kind": "plug", "source": "zigbee2mqtt", "name": name, **settings}


def motion(room, **settings):
    return {"kind": "motion", "source": "zigbee2mqtt", "name": room, "room": room, **settings}


def door(name, **settings):
    return {"kind": "contact", "source": "zigbee2mqtt", "name": name, "room": "hall", "exit": True, **settings}


DEVICES = {
    "kettle": plug("kettle"),
    **{room: motion(room) for room in ("bedroom", "bathroom", "kitchen", "hall")},
    "front_door": door("front_door"),
}


def settings_of(devices=DEVICES, **settings):
    return {"home": {"name": "flat", "timezone": ZONE.key}, "devices": devices, **settings}


def config_of(devices=DEVICES, **settings):
    text = yaml.safe_dump(settings_of(devices, **settings), sort_keys=False)
    return parse_config(text.encode(), Path("home.yaml"))


def at(text):
    """The instant of a wall time in the test home."""
    return datetime.fromisoformat(text).replace(tzinfo=ZONE).timestamp()
