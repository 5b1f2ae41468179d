from pathlib import Path

import msgspec
import pytest
import yaml

from gateway.devices.listener import Listener
from gateway.model.events import STARTS, Message
from gateway.model.readings import DeviceState
from tests.flats import at, config_of

START = at("2026-03-10T08:00:00")
each_case = pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[1] / "cases").glob("*.yaml")), ids=lambda path: path.stem
)


def load(path):
    case = yaml.safe_load(path.read_text("utf-8"))
    messages = [Message(START + m["t"], m["topic"], m["payload"].encode(), m["retain"]) for m in case["messages"]]
    return config_of(case["devices"]), messages, case["expect"]


def events_of(config, messages, restart_after=None):
    """A restart keeps only what the listener asked to have stored."""
    listener, stored, events = Listener(config, {}), {}, []
    for index, message in enumerate(messages):
        events += listener.advance(message.time) + listener.hear(message)
        stored |= {key: msgspec.json.encode(listener.states[key]) for key in listener.changed}
        listener.changed.clear()
        if index == restart_after:
            listener = Listener(config, {k: msgspec.json.decode(v, type=DeviceState) for k, v in stored.items()})
    return events + listener.advance(messages[-1].time + 3600)


@each_case
def test_the_messages_of_a_case_give_exactly_its_starts(path):
    config, messages, expected = load(path)
    starts = [(e.time - START, e.device, e.kind) for e in events_of(config, messages) if e.kind in STARTS]
    assert sorted(starts) == sorted((e["t"], e["device"], e["event"]) for e in expected)


@each_case
def test_a_restart_after_any_message_changes_no_event(path):
    config, messages, _ = load(path)
    unbroken = events_of(config, messages)
    for index in range(len(messages)):
        assert events_of(config, messages, restart_after=index) == unbroken
