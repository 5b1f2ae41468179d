"""Whether the broker keeps sensor messages for a subscriber that is away, found out by being one."""

from collections import Counter
from collections.abc import Iterator

from gateway.config.settings import Config
from gateway.technician.advice import Advice
from gateway.technician.connection import Connection, visitor_id

PROBES = 1500
"""Beyond Mosquitto's default queue of 1,000, which ten polled plugs fill in a quarter of an hour."""
WAIT_S = 20
QUIET_S = 2
_WHERE = "in a file under /etc/mosquitto/conf.d/, and restart Mosquitto."


def check(config: Config) -> Iterator[Advice]:
    visitor = visitor_id()
    topic = f"{config.topic}/doctor/{visitor}"
    try:
        kept = _probe(config, visitor, topic)
    finally:
        with Connection(config.mqtt, visitor):
            pass  # A clean session removes the persistent one.
    if kept is None:
        fix = f"Let this login publish there: 'topic write {config.mqtt.base_topic}/#' in the broker's ACL."
        yield Advice("publish", f"The broker drops what the gateway publishes under {config.topic}/.", fix)
    elif not kept[b"0"]:
        cause = "The broker does not queue sensor messages for us, so what happens while the gateway restarts is lost."
        fix = f"Set 'upgrade_outgoing_qos true', 'max_queued_messages 100000' and 'persistence true' {_WHERE}"
        yield Advice("queue", cause, fix)
    elif kept[b"1"] < PROBES:
        cause = f"The broker queues only about {kept.total()} messages, and drops the newest after that."
        yield Advice("queue", cause, f"Set 'max_queued_messages 100000' {_WHERE}")


def _probe(config: Config, visitor: str, topic: str) -> Counter[bytes] | None:
    """How many messages of each QoS were kept; `None` if none gets through at all."""
    with Connection(config.mqtt, visitor, persistent=True) as absentee:
        absentee.subscribe([f"{topic}/probe"], qos=1)
    with Connection(config.mqtt) as sender:
        sender.subscribe([f"{topic}/sent"])
        # Mosquitto counts only QoS 1 and 2 against the length of a queue.
        for qos in (0, *[1] * PROBES):
            sender.publish(f"{topic}/probe", str(qos), qos)
        sender.publish(f"{topic}/sent", "", qos=1)
        if next(sender.listen(WAIT_S), None) is None:
            return None
    with Connection(config.mqtt, visitor, persistent=True) as absentee:
        kept = Counter[bytes]()
        while kept[b"1"] < PROBES and (message := next(absentee.listen(QUIET_S), None)):
            kept[message.payload] += 1
    return kept
