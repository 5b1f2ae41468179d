"""The real daemon in a process of its own, on the real clock or on one that the test sets."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from gateway.daemon.clock import Clock
from gateway.daemon.control import GetStatus, ask
from gateway.store.reader import reading
from tests.flats import DEVICES, settings_of
from tests.mosquitto import free_port, wait_until

ROOT = Path(__file__).parents[1]
TOPIC = "adl-gateway/flat"


def command(*arguments, **options):
    """Run a command as a user would."""
    line = [sys.executable, "-m", "gateway", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


class Daemon:
    """With `now`, time stands still there until `set_time` or `jump`. `patch` is Python that the daemon runs first."""

    def __init__(self, folder, broker, now=None, devices=DEVICES, patch="", **settings):
        self.folder, self.broker, self.patch = folder, broker, patch
        self.path, self.data_dir, self.web_port = folder / "home.yaml", folder / "data", free_port()
        self.process, self.now, self._error, self._client = None, now, 0, None
        own = {"mqtt": {"host": "127.0.0.1", "port": broker.port}, "web": {"port": self.web_port}}
        self.settings = settings_of(devices, **{"data_dir": str(self.data_dir), **own, **settings})
        self.write_settings()
        if now:
            self.set_time(now)

    def write_settings(self, **changes):
        self.settings |= changes
        self.path.write_text(yaml.safe_dump(self.settings, sort_keys=False))

    def start(self, wait=True, **options):
        program = ["-m", "tests.daemons", self.folder, self.patch] if self.now or self.patch else ["-m", "gateway"]
        with (self.folder / "daemon.log").open("a") as log:
            line = [sys.executable, *program, "run", "--config", self.path]
            self.process = subprocess.Popen(line, stderr=log, cwd=ROOT, **options)
        if wait:
            wait_until(lambda: (self.status() or {}).get("seeing"))
        return self

    def stop(self, kill=False):
        (self.process.kill if kill else self.process.terminate)()
        return self.process.wait(60)

    def status(self):
        """Also makes the daemon look at the time and commit. `None` while it is starting."""
        assert self.process.poll() is None, self.log
        reply = ask(self.data_dir, GetStatus())
        return reply and json.loads(reply)

    def set_time(self, now):
        """Let time pass."""
        self.now = now
        (self.folder / "clock.new").write_text(f"{now} {now - self._error}")
        (self.folder / "clock.new").replace(self.folder / "clock")

    def jump(self, seconds):
        """Set the clock, with no time passing."""
        self._error += seconds
        self.set_time(self.now + seconds)

    @property
    def client(self):
        """A second client, which hears all that the daemon publishes."""
        self._client = self._client or self.broker.client(f"{TOPIC}/#")
        return self._client

    def send(self, topic, payload):
        """Publish, and return once the daemon has dealt with it: its answer to a later message shows that."""
        self.client.publish(topic, payload)
        return self.order("{}")

    def order(self, payload):
        answered = len(self.client.payloads(f"{TOPIC}/command/result"))
        self.client.publish(f"{TOPIC}/command", payload)
        return wait_until(lambda: self.client.records(f"{TOPIC}/command/result")[answered:])[0]

    def move(self, room):
        self.client.publish(f"zigbee2mqtt/{room}", {"occupancy": True})
        self.send(f"zigbee2mqtt/{room}", {"occupancy": False})

    def alerts(self, kind=None):
        """Those that the second client has received."""
        records = self.client.records(f"{TOPIC}/alert")
        return [each for each in records if each["type"] == "alert" and kind in (None, each["kind"])]

    def stored(self, question):
        with reading(self.data_dir) as reader:
            return question(reader)

    def events(self):
        if self.process and self.process.poll() is None:
            self.status()
        return self.stored(lambda reader: list(reader.events()))

    def command(self, *arguments):
        return command(*arguments, "--config", self.path)

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop(kill=True)


def _run_patched(folder, patch, *arguments):
    from gateway.cli import main
    from gateway.daemon import schedule

    if Path(folder, "clock").exists():
        last = {}

        def now(_):
            last["now"], last["uptime"] = map(float, Path(folder, "clock").read_text().split())
            return last["now"]

        Clock.now, Clock.uptime = now, lambda _: last["uptime"]
    schedule.CHECK_EVERY_S = 0.2
    exec(patch, {"os": os, "schedule": schedule})
    return main(list(arguments))


if __name__ == "__main__":
    sys.exit(_run_patched(*sys.argv[1:]))
