"""A few seconds of everything on the broker, with Tasmota devices asked for their settings."""

from gateway.config.settings import Mqtt
from gateway.model.events import Message
from gateway.technician.connection import Connection
from gateway.technician.tasmota_hosts import tasmota_hosts

MAX_MESSAGES = 100_000
MAX_BYTES = 64 * 1024 * 1024
TASMOTA_QUESTIONS = {"Status": "0", "ZbInfo": ""}
"""Both only read."""


def survey(mqtt: Mqtt, seconds: float) -> list[Message]:
    heard: list[Message] = []
    size = 0
    with Connection(mqtt) as connection:
        connection.subscribe(["#"])
        for share, then_ask in ((0.3, True), (0.7, False)):
            for message in connection.listen(share * seconds):
                size += len(message.payload)
                if len(heard) >= MAX_MESSAGES or size > MAX_BYTES:
                    return heard
                heard.append(message)
            for host in tasmota_hosts(heard, mqtt).values() if then_ask else ():
                for command, payload in TASMOTA_QUESTIONS.items():
                    connection.publish(host.command_topic + command, payload)
    return heard
