"""The connection to the broker, driven from the daemon's loop. Only connecting, which can block, has a thread."""

import logging
import ssl
import threading
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from gateway.config.settings import Config, Mqtt
from gateway.config.tls import tls_context
from gateway.daemon.loop import Loop

KEEPALIVE_S = 30
LONGEST_RETRY_S = 15
MESSAGES_A_TURN = 500
"""A flood must leave the loop time for deadlines."""

log = logging.getLogger(__name__)


def make_client(mqtt: Mqtt, client_id: str, persistent: bool = False) -> Client:
    client = Client(CallbackAPIVersion.VERSION2, client_id, clean_session=not persistent)
    if mqtt.username:
        client.username_pw_set(mqtt.username, mqtt.password)
    if mqtt.tls:
        client.tls_set_context(tls_context(mqtt))
    return client


class Broker:
    def __init__(
        self,
        config: Config,
        loop: Loop,
        on_connect: Callable[[], None],
        on_loss: Callable[[], None],
        on_message: Callable[[MQTTMessage], None],
    ) -> None:
        self.connected = False
        self._mqtt, self._loop, self._availability = config.mqtt, loop, f"{config.topic}/availability"
        self._on_connect, self._on_loss, self._on_message = on_connect, on_loss, on_message
        self._connecting, self._closed, self._heard = False, False, False
        self._retry_at, self._retry_s = 0.0, 0.25
        self._filters: set[str] = set()
        self._subscription: int | None = None
        self._confirmations: dict[int, Callable[[], None]] = {}
        client = self._client = make_client(config.mqtt, config.client_id, persistent=True)
        client.manual_ack_set(True)
        client.will_set(self._availability, "offline", qos=1, retain=True)
        client.enable_logger(logging.getLogger("paho"))
        client.suppress_exceptions = True
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._answered(reason)
        client.on_subscribe = lambda _client, _data, mid, reasons, _properties: self._subscribed(mid, reasons)
        client.on_publish = lambda _client, _data, mid, _reason, _properties: self._confirmed(mid)
        client.on_message = self._received
        self.ack = client.ack

    def sockets(self) -> tuple[list[Any], list[Any]]:
        """What the loop is to wait for: to read, and to write."""
        channel = None if self._connecting else self._client.socket()
        return ([channel], [channel] if self._client.want_write() else []) if channel else ([], [])

    def pump(self) -> bool:
        """Read and write what is ready. Returns whether more may be waiting."""
        if self._connecting:
            return False
        client = self._client
        for _ in range(MESSAGES_A_TURN):
            self._heard = False
            client.loop_read()
            if not self._heard:
                break
        if client.want_write():
            client.loop_write()
        client.loop_misc()
        channel = client.socket()
        if channel is None:
            self._reconnect()
        return self._heard or (isinstance(channel, ssl.SSLSocket) and channel.pending() > 0)

    def subscribe(self, filters: list[str]) -> None:
        if self.connected:
            _, self._subscription = self._client.subscribe([(each, 1) for each in filters])
            if dropped := self._filters - set(filters):
                self._client.unsubscribe(list(dropped))
            self._filters = set(filters)

    def ask_for_retained(self, topic: str) -> None:
        self._client.subscribe(topic, 1)

    def publish(
        self, topic: str, payload: str | bytes, retain: bool = False, then: Callable[[], None] | None = None
    ) -> None:
        """Does nothing while the broker is away, so that nothing piles up. `then` runs once the broker has it."""
        if self.connected:
            mid = self._client.publish(topic, payload, qos=1, retain=retain).mid
            if then:
                self._confirmations[mid] = then

    def close(self) -> None:
        self.publish(self._availability, "offline", retain=True, then=self._client.disconnect)  # type: ignore[arg-type]
        self._closed, give_up = True, time.monotonic() + 2
        while self.connected and self._client.socket() and time.monotonic() < give_up:
            self._client.loop(0.1)
        self.connected = False

    def _reconnect(self) -> None:
        if self.connected:
            self.connected = False
            log.warning("Lost the broker at %s:%d.", self._mqtt.host, self._mqtt.broker_port)
            self._on_loss()
        if time.monotonic() >= self._retry_at:
            self._retry_at, self._retry_s = time.monotonic() + self._retry_s, min(2 * self._retry_s, LONGEST_RETRY_S)
            self._connecting = True
            threading.Thread(target=self._connect, daemon=True).start()

    def _connect(self) -> None:
        try:
            self._client.connect(self._mqtt.host, self._mqtt.broker_port, KEEPALIVE_S)
        except (OSError, ValueError) as error:
            log.warning("Waiting for the broker at %s:%d: %s.", self._mqtt.host, self._mqtt.broker_port, error)
        finally:
            self._loop.post(lambda: setattr(self, "_connecting", False))

    def _answered(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            log.error("The broker refuses the connection: %s. Check mqtt.username and mqtt.password.", reason)
        else:
            self.connected = True
            self._on_connect()

    def _subscribed(self, mid: int, reasons: list[ReasonCode]) -> None:
        self._heard = True
        if mid != self._subscription:
            return
        if any(reason.is_failure for reason in reasons):
            log.error("The broker refuses a subscription. Let this login read the devices' topics.")
        self._retry_s = 0.25
        log.info("Listening to the broker at %s:%d.", self._mqtt.host, self._mqtt.broker_port)
        self.publish(self._availability, "online", retain=True)

    def _confirmed(self, mid: int) -> None:
        self._heard = True
        if then := self._confirmations.pop(mid, None):
            then()

    def _received(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        self._heard = True
        if not self._closed:
            self._on_message(message)
