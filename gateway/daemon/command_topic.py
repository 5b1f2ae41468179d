"""Commands over MQTT.

A broker clears the retain flag on the copy for a subscriber who is already there. So a command waits while the gateway
subscribes once more, which brings any retained copy, and sends itself a marker, which arrives behind that copy.
"""

import secrets
import time

import msgspec

from gateway.alerts.wording import Wording
from gateway.daemon.broker import Broker
from gateway.daemon.host import Host
from gateway.model.commands import parse_command
from gateway.model.errors import InputError

MARKER_WAIT_S = 5
MOST_WAITING = 50
_RETAINED = "A retained command is never obeyed. Clear it with an empty retained message, and send it without the flag."


class CommandTopic:
    def __init__(self, host: Host, broker: Broker, marker_topic: str) -> None:
        self.topic = f"{host.monitor.config.topic}/command"
        self._host, self._broker, self._marker_topic = host, broker, marker_topic
        self._waiting: dict[bytes, tuple[bytes, float]] = {}
        self._retained = b""

    def take(self, payload: bytes, retained: bool, queued: bool) -> None:
        if retained or not payload:
            self._retained = payload
            if payload and not self._waiting:
                self._answer(False, _RETAINED)
            return
        try:
            parse_command(payload)
            if queued:
                raise InputError("This command was sent while the gateway was away. Send it again if it still holds.")
            if len(self._waiting) >= MOST_WAITING:
                raise InputError("Too many commands at once.")
        except InputError as error:
            self._answer(False, str(error))
            return
        marker = secrets.token_hex(8).encode()
        self._waiting[marker] = payload, time.monotonic()
        self._broker.ask_for_retained(self.topic)
        self._broker.publish(self._marker_topic, marker)

    def marker_arrived(self, marker: bytes) -> None:
        if marker not in self._waiting:
            return
        payload, _ = self._waiting.pop(marker)
        if payload == self._retained:
            self._answer(False, _RETAINED)
        else:
            outcome = self._host.obey(parse_command(payload), "mqtt")
            self._answer(outcome.ok, Wording(self._host.monitor.config).sentences([outcome.text]))

    def tick(self) -> None:
        for marker, (_, sent) in list(self._waiting.items()):
            if time.monotonic() - sent > MARKER_WAIT_S:
                self.marker_arrived(marker)

    def _answer(self, ok: bool, message: str) -> None:
        self._broker.publish(f"{self.topic}/result", msgspec.json.encode({"ok": ok, "message": message}))
