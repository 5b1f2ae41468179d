"""The two programs that are compared, behind one interface."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from urllib.request import urlopen

import yaml

from gateway.daemon.control import GetStatus, ask
from gateway.store.database import DATABASE
from tests.flats import motion, settings_of
from tests.mosquitto import free_port, wait_until
from tools.bench.rig import SENSORS, subscriptions


class Subject:
    """A subclass sets `command`, `database` and `filters`, the number of subscriptions that make it ready."""

    def __init__(self, broker):
        self.broker, self.folder, self.process = broker, broker.folder, None

    def start(self):
        """Returns the seconds until the broker has granted its subscriptions."""
        wanted, began, log = subscriptions(self.broker) + self.filters, time.monotonic(), self.folder / "subject.log"
        with log.open("a") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output)
        wait_until(lambda: subscriptions(self.broker) >= wanted or self.process.poll() is not None, 300)
        assert self.process.poll() is None, log.read_text()
        return time.monotonic() - began

    def kill(self):
        self.process.kill()
        self.process.wait()

    def query(self, sql):
        with closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True, timeout=60)) as connection:
            return connection.execute(sql).fetchone()[0]

    def stored_bytes(self):
        return self.query("PRAGMA page_count") * self.query("PRAGMA page_size")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.kill()


class Gateway(Subject):
    name, filters = "adl-gateway", 1

    def __init__(self, broker, recipient, devices=None):
        super().__init__(broker)
        self.config, self.data_dir, self.port = self.folder / "home.yaml", self.folder / "data", free_port()
        self.database, self.recipient = self.data_dir / DATABASE, recipient
        rooms = ("bedroom", "bathroom", "kitchen", "lounge", "hall") * 2
        devices = devices or {name: motion(room) | {"name": name} for name, room in zip(SENSORS, rooms, strict=True)}
        places = {"data_dir": "data", "mqtt": {"host": "127.0.0.1", "port": broker.port}, "web": {"port": self.port}}
        self.config.write_text(yaml.safe_dump(settings_of(devices, **places, **recipient.settings), sort_keys=False))
        self.command = self.line("run")

    def line(self, *arguments):
        return [sys.executable, "-m", "gateway", *map(str, arguments), "--config", str(self.config)]

    def settle(self):
        """Until the analysis and the backup that follow a start are done."""
        wait_until(lambda: json.loads(ask(self.data_dir, GetStatus()) or "{}").get("last_backup"), 600)

    def page(self, address):
        with urlopen(f"http://127.0.0.1:{self.port}{address}") as response:
            return response.read()

    def expected(self, sensors):
        """The end of a motion is stored as the sensor's state, and is no event."""
        return sensors.motions

    def stored(self):
        return self.query("SELECT count(*) FROM events")


class HomeAssistant(Subject):
    """With its MQTT integration and its recorder, and each sensor's temperature as an entity."""

    name, filters = "Home Assistant", len(SENSORS)
    _WITHOUT_OUTSIDE_SERVICES = """
from homeassistant import __main__, bootstrap
bootstrap.DEFAULT_INTEGRATIONS.difference_update(["analytics", "marketplace"])
bootstrap.DEFAULT_INTEGRATIONS_RECOVERY_MODE.difference_update(["cloud"])
raise SystemExit(__main__.main())
"""

    def __init__(self, broker, python):
        super().__init__(broker)
        self.database = self.folder / "home-assistant_v2.db"
        self.command = [python, "-P", "-c", self._WITHOUT_OUTSIDE_SERVICES, "--config", self.folder, "--skip-pip"]
        kind = {"device_class": "temperature", "state_class": "measurement", "unit_of_measurement": "°C", "qos": 1}
        kind["value_template"] = "{{ value_json.temperature }}"
        sensors = [{"name": name, "unique_id": name, "state_topic": f"zigbee2mqtt/{name}", **kind} for name in SENSORS]
        (self.folder / "configuration.yaml").write_text(yaml.safe_dump({"recorder": {}, "mqtt": {"sensor": sensors}}))
        entry = {"entry_id": "bench", "domain": "mqtt", "title": "bench", "source": "user", "version": 2}
        entry |= {
            "data": {"broker": "127.0.0.1", "port": broker.port, "protocol": "5"},
            "options": {"discovery": False},
        }
        documents = {
            "core.config_entries": {"entries": [entry]},
            "http": {"server_host": ["127.0.0.1"], "server_port": free_port()},
            "onboarding": {"done": ["user", "core_config", "analytics", "integration"]},
        }
        (self.folder / ".storage").mkdir()
        for key, data in documents.items():
            (self.folder / ".storage" / key).write_text(json.dumps({"key": key, "version": 1, "data": data}))

    def settle(self):
        time.sleep(15)

    def expected(self, sensors):
        return sensors.sent

    def stored(self):
        entities = "SELECT metadata_id FROM states_meta WHERE entity_id LIKE 'sensor.sensor%'"
        return self.query(f"SELECT count(*) FROM states WHERE metadata_id IN ({entities}) AND state NOT LIKE 'un%'")
