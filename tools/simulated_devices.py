"""For walk-through.sh: devices that log in to the installed broker, and a phone that writes what it gets to a file.

Arguments name what to spoil: renamed, polled, availability, telemetry, clock, mute.
"""

import json
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import yaml
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

SPOILT = set(sys.argv[1:])
SENSORS = {
    "kitchen/kettle": "power",
    "upstairs motion" if "renamed" in SPOILT else "bedroom motion": "occupancy",
    "bathroom motion": "occupancy",
    "front_door": "contact",
    **({"hall motion": "occupancy"} if "mute" in SPOILT else {}),
}


class Phone(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        with Path("/root/phone.log").open("ab") as log:
            log.write(b"%s %s\n" % (self.path.encode(), self.rfile.read(int(self.headers["Content-Length"] or 0))))
        self.send_response(200)
        self.end_headers()

    def do_GET(self) -> None:
        self.do_POST()


def log_in(user: str, retained: dict[str, object]) -> Client:
    def on_connect(*_: object) -> None:
        client.subscribe("cmnd/tv/Status")
        for topic, payload in retained.items():
            client.publish(topic, payload if isinstance(payload, str) else json.dumps(payload), retain=True)

    client = Client(CallbackAPIVersion.VERSION2)
    client.username_pw_set(user, yaml.safe_load(Path("/etc/adl-gateway/secrets.yaml").read_text())[f"{user}_password"])
    client.on_connect = on_connect
    client.connect_async("127.0.0.1")
    client.loop_start()
    return client


def zigbee2mqtt() -> Client:
    settings = yaml.safe_load((Path(__file__).parents[1] / "deploy/zigbee2mqtt/configuration.yaml").read_text())
    settings["availability"]["enabled"] = "availability" not in SPOILT
    if "polled" in SPOILT:
        del settings["device_options"]["measurement_poll_interval"]
    devices = [
        {
            "friendly_name": name,
            "ieee_address": f"0x{number:016x}",
            "definition": {
                "vendor": "Simulated",
                "model": key,
                "exposes": [{"property": key, "access": 1}],
                "options": [{"property": "measurement_poll_interval"}] if key == "power" else [],
            },
        }
        for number, (name, key) in enumerate(SENSORS.items())
    ]
    online = {"state": "online"}
    topics = {"bridge/state": online, "bridge/devices": devices, "bridge/info": {"config": settings}}
    topics |= {f"{name}/availability": online for name in SENSORS}
    return log_in("zigbee2mqtt", {f"zigbee2mqtt/{topic}": payload for topic, payload in topics.items()})


def tasmota() -> Client:
    def answer(*_: object) -> None:
        now = datetime.now(UTC) + timedelta(hours="clock" in SPOILT)
        for number, status in {
            3: {"StatusLOG": {"TelePeriod": 300 if "telemetry" in SPOILT else 60}},
            7: {"StatusTIM": {"UTC": f"{now:%Y-%m-%dT%H:%M:%S}"}},
            9: {"StatusPTH": {"PowerDelta": [110, 0, 0]}},
        }.items():
            client.publish(f"stat/tv/STATUS{number}", json.dumps(status))

    announcement = {"t": "tv", "dn": "tv", "ft": "%prefix%/%topic%/", "tp": ["cmnd", "stat", "tele"]}
    client = log_in("tasmota", {"tele/tv/LWT": "Online", "tasmota/discovery/A4CF12000001/config": announcement})
    client.on_message = answer
    return client


def main() -> None:
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 8099), Phone).serve_forever, daemon=True).start()
    bridge, plug = zigbee2mqtt(), tasmota()
    for step in count():
        time.sleep(2)
        active, stamp = step % 5 == 2, datetime.now(UTC).isoformat()
        values = {"power": 2000 * active, "occupancy": active, "contact": True}
        for name, key in SENSORS.items():
            if name != "hall motion":
                bridge.publish(f"zigbee2mqtt/{name}", json.dumps({key: values[key], "last_seen": stamp}), qos=1)
        plug.publish("tele/tv/SENSOR", json.dumps({"ENERGY": {"Power": 1}}))


if __name__ == "__main__":
    main()
