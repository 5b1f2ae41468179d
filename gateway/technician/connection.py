"""A short visit to the broker, under a client id of its own so that the daemon keeps its session."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Self

from paho.mqtt.client import MQTTMessage
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from gateway.config.settings import Mqtt
from gateway.daemon.broker import make_client
from gateway.model.errors import InputError
from gateway.model.events import Message

ANSWER_S = 10
_POLL_S = 0.1


class BrokerError(InputError):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause} {fix}")
        self.cause, self.fix = cause, fix


def visitor_id() -> str:
    return f"adl-tool-{secrets.token_hex(6)}"


class Connection:
    def __init__(self, mqtt: Mqtt, client_id: str | None = None, persistent: bool = False) -> None:
        self._mqtt, self._place = mqtt, f"The broker at {mqtt.host}:{mqtt.broker_port}"
        self._inbox = deque[Message]()
        self._answers: list[ReasonCode] = []
        self._client = make_client(mqtt, client_id or visitor_id(), persistent)
        self._client.on_connect = lambda _client, _data, _flags, reason, _properties: self._answers.append(reason)
        self._client.on_subscribe = lambda _client, _data, _mid, reasons, _properties: self._answers.extend(reasons)
        self._client.on_message = lambda _client, _data, message: self._keep(message)

    def __enter__(self) -> Self:
        try:
            self._client.connect(self._mqtt.host, self._mqtt.broker_port)
        except (OSError, UnicodeError) as error:
            fix = "Start it (systemctl start mosquitto), or correct the host, port and TLS settings."
            raise BrokerError(f"{self._place} cannot be reached: {error}.", fix) from None
        self._await_answer("the login", "Correct the user name and password.")
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()

    def subscribe(self, filters: Sequence[str], qos: int = 0) -> None:
        self._client.subscribe([(each, qos) for each in filters])
        self._await_answer("the subscription", "Let this login read all topics: 'topic read #' in the broker's ACL.")

    def publish(self, topic: str, payload: str, qos: int = 0, retain: bool = False) -> None:
        self._client.publish(topic, payload, qos, retain)

    def listen(self, seconds: float, on_idle: Callable[[], None] | None = None) -> Iterator[Message]:
        end = time.monotonic() + seconds
        while True:
            while self._inbox:
                yield self._inbox.popleft()
            if time.monotonic() >= end:
                return
            if on_idle:
                on_idle()
            self._poll()

    def _keep(self, message: MQTTMessage) -> None:
        with suppress(UnicodeDecodeError):
            self._inbox.append(Message(time.time(), message.topic, bytes(message.payload), bool(message.retain)))

    def _poll(self) -> None:
        if self._client.loop(_POLL_S) != MQTTErrorCode.MQTT_ERR_SUCCESS and not self._answers:
            raise BrokerError(f"{self._place} closed the connection.", "See its log, and check the port and TLS.")

    def _await_answer(self, request: str, fix: str) -> None:
        end = time.monotonic() + ANSWER_S
        while not self._answers:
            if time.monotonic() > end:
                raise BrokerError(f"{self._place} does not answer.", "Restart it, and check the port and TLS.")
            self._poll()
        refusals = [reason for reason in self._answers if reason.is_failure]
        self._answers.clear()
        if refusals:
            raise BrokerError(f"{self._place} refuses {request}: {refusals[0]}.", fix)
