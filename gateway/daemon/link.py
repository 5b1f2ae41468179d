"""Between the broker and the monitor: messages and commands in, records and the status out."""

import logging
from collections.abc import Callable
from functools import partial

import msgspec
from paho.mqtt.client import MQTTMessage

from gateway.daemon.backlog import Backlog
from gateway.daemon.broker import KEEPALIVE_S, Broker
from gateway.daemon.command_topic import CommandTopic
from gateway.daemon.host import Host
from gateway.daemon.receipts import WINDOW, Receipts
from gateway.model.events import Message
from gateway.model.summary import Summary
from gateway.model.time import NEVER
from gateway.monitor.publications import PROMPT

log = logging.getLogger(__name__)


class Link:
    def __init__(self, host: Host, receipts: Receipts) -> None:
        config = host.monitor.config
        self.receipts, self.backlog = receipts, Backlog()
        self.broker = Broker(config, host.loop, self._connected, self._lost, self._received)
        self.unrepeatable = False
        """A QoS 0 message awaits its commit, and the broker will not send it again."""
        self.on_connect: list[Callable[[], None]] = []
        self._host, self._topic = host, config.topic
        self._marker = f"{config.topic}/marker"
        self._commands = CommandTopic(host, self.broker, self._marker)
        self._last_traffic = 0.0
        self._sent: set[int] = set()
        self._retained: dict[str, object] = {}
        self._bad_payloads = 0

    def subscribe(self) -> None:
        self.broker.subscribe([*self._host.monitor.listener.subscriptions, self._commands.topic, self._marker])

    def publish_records(self) -> None:
        """Call only when they are committed, or cannot be."""
        monitor = self._host.monitor
        ask = monitor.config.watch.ask_resident
        for each in list(monitor.publications.waiting.values()) if self.broker.connected else ():
            if each.id not in self._sent:
                self._sent.add(each.id)
                topic = ask.topic if ask and each.topic == PROMPT else f"{self._topic}/{each.topic}"
                self.broker.publish(topic, each.payload, each.retain, then=partial(self._published, each.id))

    def tick(self, now: float) -> None:
        monitor = self._host.monitor
        self._commands.tick()
        if self.backlog.overdue and self.broker.connected:
            log.warning("The marker on %s did not come back: a full queue, or the broker's ACL.", self._marker)
            self._end_backlog(now)
        if self.broker.connected and not self.backlog.holds_the_watch:
            status = monitor.status(now)
            for name, content in (("status", status), ("summary", Summary.of(status))):
                if content != self._retained.get(name):
                    self._retained[name] = content
                    self.broker.publish(f"{self._topic}/{name}", msgspec.json.encode(content), retain=True)
        if monitor.listener.bad_payloads > self._bad_payloads:
            log.warning("Bad payload, %d so far. %s", monitor.listener.bad_payloads, monitor.listener.last_bad)
        self._bad_payloads = monitor.listener.bad_payloads

    def _connected(self) -> None:
        now = self._last_traffic = self._host.now()
        self._retained.clear()
        self.subscribe()
        since = self._host.monitor.calendar.unseen_since() or now
        self.broker.publish(self._marker, self.backlog.begin(since, NEVER if self._host.just_booted else now - since))
        for _ in range(WINDOW):  # Their return shows how many messages the broker lets go unacknowledged.
            self.broker.publish(self._marker, b"")
        self.publish_records()
        for hook in self.on_connect:
            hook()

    def _lost(self) -> None:
        self.receipts.connection_lost()
        self._host.monitor.lose_sight(max(self._last_traffic, self._host.now() - 2 * KEEPALIVE_S))

    def _published(self, publication_id: int) -> None:
        self._sent.discard(publication_id)
        self._host.monitor.publications.remove(publication_id)

    def _received(self, message: MQTTMessage) -> None:
        if not self.receipts.is_new(message):
            return
        now = self._last_traffic = self._host.now()
        try:
            topic = message.topic
            self.backlog.note_message()
            if topic == self._commands.topic:
                self._commands.take(bytes(message.payload), bool(message.retain), self.backlog.queued_since is not None)
            elif topic != self._marker:
                queued_since = None if message.retain else self.backlog.queued_since
                payload, retained = bytes(message.payload), bool(message.retain)
                self._host.monitor.hear(Message(now, topic, payload, retained, queued_since, self.backlog.lasts))
                self.unrepeatable |= not message.qos
            elif self.backlog.ends_with(bytes(message.payload)):
                self._end_backlog(now)
            else:
                self._commands.marker_arrived(bytes(message.payload))
        except Exception:
            log.exception("A message could not be handled; the watch goes on.")

    def _end_backlog(self, now: float) -> None:
        self.backlog.end()
        self.receipts.backlog_over()
        self._host.monitor.regain_sight(now)
        self._host.loop.post(lambda: self.tick(self._host.now()))
