"""A broker with simulated devices on it, set up as they should be until a test spoils something."""

import json
from datetime import UTC, datetime

import yaml

from gateway.cli import main
from tests.flats import door, motion, plug, settings_of

DEVICES = {
    "kettle": plug("kitchen/kettle"),
    "hall": motion("hall") | {"name": "Flur Bewegung"},
    "door": door("front_door"),
    "tv": {"kind": "plug", "source": "tasmota", "name": "tv_plug"},
    "bathroom": {"kind": "motion", "source": "tasmota", "name": "zb", "zigbee": "0x1A2B", "room": "bathroom"},
}


def listed(name, *properties, options=()):
    exposes = [{"property": each, "access": 1} for each in properties]
    definition = {"vendor": "Acme", "model": "M1", "exposes": exposes, "options": [{"property": o} for o in options]}
    return {"friendly_name": name, "ieee_address": f"0x{name.encode().hex()[:16]}", "definition": definition}


def announcement(name, **fields):
    return {"t": name, "dn": name, "ft": "%prefix%/%topic%/", "tp": ["cmnd", "stat", "tele"], "swc": [-1], **fields}


class Installation:
    def __init__(self, broker, folder, capsys):
        self.broker, self.path, self.capsys = broker, folder / "home.yaml", capsys
        self.settings = settings_of(
            {key: dict(device) for key, device in DEVICES.items()},
            data_dir=str(folder / "data"),
            mqtt={"host": "127.0.0.1", "port": broker.port},
            notify=[{"name": "family", "url": "json://127.0.0.1/"}],
            heartbeat={"url": "http://127.0.0.1/beat"},
        )
        self.zigbee = [
            {"friendly_name": "Coordinator", "definition": None},
            listed("kitchen/kettle", "power", "power_on_behavior", "state", options=["measurement_poll_interval"]),
            listed("Flur Bewegung", "occupancy", "battery"),
            listed("front_door", "contact"),
        ]
        self.bridge = {
            "availability": {"enabled": True},
            "advanced": {"last_seen": "ISO_8601"},
            "device_options": {"measurement_poll_interval": 10},
        }
        self.retained = {
            "adl-gateway/flat/availability": "online",
            "zigbee2mqtt/bridge/state": {"state": "online"},
            "zigbee2mqtt/bridge/devices": self.zigbee,
            "zigbee2mqtt/bridge/info": {"config": self.bridge},
            **{f"zigbee2mqtt/{each['friendly_name']}/availability": "online" for each in self.zigbee},
            "tasmota/discovery/AA/config": announcement("tv_plug"),
            "tasmota/discovery/AA/sensors": {"sn": {"ENERGY": {"Power": 1}}},
            "tele/tv_plug/LWT": "Online",
            "tele/zb/LWT": "Online",
        }
        info = {"Device": "0x1A2B", "Name": "bathroom_pir", "Occupancy": 0}
        # Published when the tool asks the device of this command, which shows that it is listening.
        self.live = {
            "cmnd/tv_plug/Status": {
                "stat/tv_plug/STATUS3": {"StatusLOG": {"TelePeriod": 60}},
                "stat/tv_plug/STATUS7": {"StatusTIM": {"UTC": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"}},
                "stat/tv_plug/STATUS9": {"StatusPTH": {"PowerDelta": [110, 0, 0]}},
                "stat/tv_plug/STATUS10": {"StatusSNS": {"ENERGY": {"Power": 1}}},
            },
            "cmnd/zb/ZbInfo": {
                "tele/zb/SENSOR": {"ZbInfo": {"0x1A2B": info}},
                "tele/zb/1A2B/SENSOR": {"ZbReceived": {"0x1A2B": info}},
                "zigbee2mqtt/kitchen/kettle": {"power": 0, "state": "ON"},
                "zigbee2mqtt/Flur Bewegung": {"occupancy": False, "battery": 90},
                "zigbee2mqtt/front_door": {"contact": True},
            },
        }
        self.answers, self.reports = self.live.values()

    def power_up(self, login=None):
        self.devices = self.broker.client("cmnd/#", login=login)
        self.devices.paho.on_message = self._answer
        for topic, payload in self.retained.items():
            self.devices.publish(topic, payload, retain=True)

    def _answer(self, client, _data, message):
        for topic, payload in self.live.get(message.topic, {}).items():
            client.publish(topic, payload if isinstance(payload, str) else json.dumps(payload))

    def save(self):
        self.path.write_text(yaml.safe_dump(self.settings, sort_keys=False))

    def run(self, command, *options, seconds=0.8):
        status = main([command, "--config", str(self.path), "--seconds", str(seconds), *map(str, options)])
        self.out, self.err = self.capsys.readouterr()
        return status

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]
