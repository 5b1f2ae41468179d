"""A real Mosquitto on loopback, and clients for it."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time

import paho.mqtt.client as mqtt
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=90):
    """Return the first true value of `condition`. The limit only ends a test that hangs."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return value


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name, how):
    """The path of a program that a test needs; without it, the test skips and says how to get it."""
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"needs {name}: {how}")


class Mosquitto:
    """Keyword arguments are lines of mosquitto.conf."""

    def __init__(self, folder, binary=None, **settings):
        self.binary = binary or program("mosquitto", "apt-get install mosquitto")
        self.port, self.folder, self.process, self.clients = free_port(), folder, None, []
        self.settings = {
            "user": getpass.getuser(),
            "listener": f"{self.port} 127.0.0.1",
            "allow_anonymous": "true",
            "persistence": "true",
            "persistence_location": f"{folder}/",
            "max_queued_messages": 100000,
            **settings,
        }

    def start(self):
        path = self.folder / "mosquitto.conf"
        path.write_text("".join(f"{name} {value}\n" for name, value in self.settings.items()))
        with (self.folder / "mosquitto.log").open("a") as log:
            self.process = subprocess.Popen([self.binary, "-c", path], stderr=log)
        wait_until(lambda: listens(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "mosquitto.log").read_text()
        return self

    def stop(self, kill=False):
        (self.process.kill if kill else self.process.terminate)()
        self.process.wait()

    def client(self, *topics, login=None):
        self.clients.append(Client(self.port, topics, login))
        return self.clients[-1]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for client in self.clients:
            client.close()
        self.stop(kill=True)


class Client:
    """Publishes, and keeps all that arrives on its topics."""

    def __init__(self, port, topics, login):
        self.messages, ready = [], []
        self.paho = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        self.paho.reconnect_delay_set(1, 1)
        if login:
            self.paho.username_pw_set(*login)
        self.paho.on_connect = lambda *_: self.paho.subscribe([(topic, 1) for topic in topics or ["nothing"]])
        self.paho.on_subscribe = lambda *_: ready.append(True)
        self.paho.on_message = lambda _client, _data, message: self.messages.append(message)
        self.paho.connect("127.0.0.1", port)
        self.paho.loop_start()
        wait_until(lambda: ready)

    def publish(self, topic, payload, qos=1, retain=False):
        wait_until(self.paho.is_connected)
        payload = payload if isinstance(payload, str | bytes) else json.dumps(payload)
        self.paho.publish(topic, payload, qos, retain).wait_for_publish(30)

    def payloads(self, topic):
        return [message.payload for message in self.messages if message.topic == topic]

    def records(self, topic):
        return [json.loads(payload) for payload in self.payloads(topic)]

    def close(self):
        self.paho.disconnect()
        self.paho.loop_stop()
