"""The surroundings of whatever is measured: a broker, sensors, and a recipient. All are on loopback."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.mosquitto import Mosquitto, wait_until

SCRATCH = Path("/var/tmp")
"""/tmp is often in memory, where nothing counts as written."""
SENSORS = [f"sensor_{number}" for number in range(10)]


@contextmanager
def broker_in_scratch(binary):
    """Set up as the installer does it. Its folder is also the place for all else."""
    with TemporaryDirectory(prefix="adl-bench-", dir=SCRATCH) as folder:
        broker = Mosquitto(Path(folder), binary, upgrade_outgoing_qos="true", log_type="subscribe")
        with broker:
            yield broker


def subscriptions(broker):
    """How many subscriptions to Zigbee2MQTT's topics it has granted so far."""
    return (broker.folder / "mosquitto.log").read_text().count("zigbee2mqtt/")


def publisher(port):
    client = Client(CallbackAPIVersion.VERSION2)
    client.max_inflight_messages_set(0)
    client.connect("127.0.0.1", port, keepalive=3600)
    return client


class Sensors:
    """Ten motion sensors in turn. Every message toggles the occupancy, and has a temperature of its own."""

    def __init__(self, broker):
        self.sent = self.motions = 0
        self._client = publisher(broker.port)
        self._client.loop_start()
        wait_until(self._client.is_connected)

    def send(self, count, a_second=float("inf")):
        began = time.monotonic()
        for index in range(count):
            if (early_s := began + index / a_second - time.monotonic()) > 0:
                time.sleep(early_s)
            turn, sensor = divmod(self.sent, len(SENSORS))
            occupied = turn % 2 == 0
            self.sent, self.motions = self.sent + 1, self.motions + occupied
            state = {"battery": 97, "linkquality": 80 + turn % 90, "occupancy": occupied, "voltage": 2985}
            payload = json.dumps(state | {"illuminance": 40 + turn % 30, "temperature": self.sent / 100})
            last = self._client.publish(f"zigbee2mqtt/{SENSORS[sensor]}", payload, qos=1)
        last.wait_for_publish(120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()


class Recipient(ThreadingHTTPServer):
    """Takes notifications and heartbeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Accept)
        self.paths = []
        address = f"127.0.0.1:{self.server_port}"
        self.settings = {
            "notify": [{"name": "caregiver", "url": f"json://{address}/message", "quiet_hours": "00:00-00:00"}],
            "heartbeat": {"url": f"http://{address}/heartbeat"},
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Accept(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        self.send_response(200)
        self.end_headers()

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
