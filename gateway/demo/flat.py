"""The flat from now on: its devices publish to the broker as the resident lives."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from zoneinfo import ZoneInfo

from paho.mqtt.client import Client

from gateway.demo.messages import messages_for
from gateway.demo.resident import live
from gateway.demo.story import Story
from gateway.model.events import Event, EventKind
from gateway.model.time import MINUTE

# Whatever the hour, the demo opens with a cup of tea; the resident may otherwise sit still or sleep for a long time.
_TEA = (
    (2, "hall", EventKind.MOTION),
    (5, "kitchen", EventKind.MOTION),
    (9, "kettle", EventKind.ON),
    (70, "kitchen", EventKind.MOTION),
    (130, "kettle", EventKind.OFF),
    (150, "hall", EventKind.MOTION),
)
_TEA_LASTS_S = 5 * MINUTE
_DAYS_AHEAD = 3650


def coming_events(story: Story, zone: ZoneInfo, now: float) -> Iterator[Event]:
    yield from (Event(now + offset, device, kind) for offset, device, kind in _TEA)
    lived = live(story.today - timedelta(days=1), story.today + timedelta(days=_DAYS_AHEAD), zone, habits=story.habits)
    yield from (event for event in lived if event.time > now + _TEA_LASTS_S)


def publish_live(client: Client, events: Iterator[Event], wait: Callable[[float], None]) -> None:
    """`wait` is given the seconds until the next message."""
    for message in messages_for(events):
        wait(message.time - time.time())
        client.publish(message.topic, message.payload)
