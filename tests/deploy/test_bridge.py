import re

import pytest

from gateway import __version__
from gateway.config.settings import Mqtt, Secret
from gateway.technician.fleet import list_flats
from tests.daemons import TOPIC, Daemon
from tests.deploy.brokers import PASSWORD, central_broker, flat_broker, log_in
from tests.mosquitto import wait_until

HOME = "adl-gateway/flat-12"


def with_commands(text):
    return re.sub(r"(?m)^#(topic|pattern)", r"\1", text)


@pytest.fixture
def linked(tmp_path, request):
    """The flat's broker and the central one, and a client at each that hears all it may."""
    edit_bridge, edit_acl = getattr(request, "param", (str, str))
    central, bridge = central_broker(tmp_path / "central", ["flat-12"], edit_acl)
    with central, flat_broker(tmp_path / "flat", edit_bridge(bridge("flat-12"))) as flat:
        provider = log_in(central, "care-provider", "#")
        wait_until(lambda: b"1" in provider.payloads(f"{HOME}/link"))
        yield flat, central, log_in(flat, "adl-gateway", "#"), provider


def pass_an_alert(gateway, provider):
    before = len(provider.payloads(f"{HOME}/alert"))
    gateway.publish(f"{HOME}/alert", "{}")
    wait_until(lambda: len(provider.payloads(f"{HOME}/alert")) > before)


def wide_open(acl):
    return "pattern readwrite #\n"


@pytest.mark.parametrize("linked", [(str, wide_open)], indirect=True)
def test_state_and_alerts_leave_the_flat_and_nothing_else_whatever_the_provider_allows(linked):
    flat, _, gateway, provider = linked
    log_in(flat, "zigbee2mqtt").publish("zigbee2mqtt/hall", {"occupancy": True})
    log_in(flat, "tasmota").publish("tele/kettle/SENSOR", {"ENERGY": {"Power": 2000}})
    for name in ("availability", "summary", "status", "day", "month", "marker", "command/result"):
        gateway.publish(f"{HOME}/{name}", "{}", retain=True)
    pass_an_alert(gateway, provider)
    assert {message.topic for message in provider.messages} == {
        f"{HOME}/{name}" for name in ("link", "availability", "summary", "alert")
    }


@pytest.mark.parametrize("linked", [(str, wide_open)], indirect=True)
def test_no_command_enters_the_flat_by_default(linked):
    _, _, gateway, provider = linked
    provider.publish(f"{HOME}/command", {"command": "away"})
    pass_an_alert(gateway, provider)
    pass_an_alert(gateway, provider)
    gateway.publish(f"{HOME}/marker", "{}")
    wait_until(lambda: gateway.payloads(f"{HOME}/marker"))
    assert not gateway.payloads(f"{HOME}/command")


@pytest.mark.parametrize("linked", [(with_commands, with_commands)], indirect=True)
def test_commands_pass_once_both_sides_allow_them(linked):
    _, _, gateway, provider = linked
    pass_an_alert(gateway, provider)
    provider.publish(f"{HOME}/command", {"command": "acknowledge"})
    assert wait_until(lambda: gateway.records(f"{HOME}/command")) == [{"command": "acknowledge"}]
    gateway.publish(f"{HOME}/command/result", {"ok": True})
    assert wait_until(lambda: provider.records(f"{HOME}/command/result")) == [{"ok": True}]


def test_the_provider_sees_a_flat_lose_its_power(linked):
    flat, _, _, provider = linked
    flat.stop(kill=True)
    assert wait_until(lambda: provider.payloads(f"{HOME}/link")[-1] == b"0")


def test_an_alert_raised_while_the_line_is_down_arrives_later(linked):
    flat, central, gateway, provider = linked
    central.stop()
    wait_until(lambda: gateway.payloads(f"{HOME}/link")[-1:] == [b"0"])
    gateway.publish(f"{HOME}/alert", {"id": 7})
    flat.stop()
    provider = log_in(central.start(), "care-provider", "#")
    flat.start()
    assert wait_until(lambda: provider.records(f"{HOME}/alert"))[0] == {"id": 7}


def test_a_flat_can_neither_read_another_nor_speak_for_it(tmp_path):
    central, _ = central_broker(tmp_path / "central", ["flat-12", "flat-13"], with_commands)
    with central:
        provider, neighbour = log_in(central, "care-provider", "#"), log_in(central, "flat-13", "#")
        neighbour.publish(f"{HOME}/summary", "{}")
        pass_an_alert(log_in(central, "flat-12"), provider)
        provider.publish("adl-gateway/flat-13/command", "{}")
        wait_until(lambda: neighbour.messages)
        assert [message.topic for message in neighbour.messages] == ["adl-gateway/flat-13/command"]
        assert not provider.payloads(f"{HOME}/summary")


def test_a_running_gateway_shows_in_the_providers_list_and_its_movements_do_not(tmp_path):
    central, bridge = central_broker(tmp_path / "central", ["flat"])
    with central, flat_broker(tmp_path / "flat", bridge("flat")) as flat:
        login = {"host": "127.0.0.1", "port": flat.port, "username": "adl-gateway", "password": PASSWORD}
        provider, inside = log_in(central, "care-provider", "#"), log_in(flat, "adl-gateway", f"{TOPIC}/#")
        sensors = log_in(flat, "zigbee2mqtt")

        def last_seen():
            return (inside.records(f"{TOPIC}/status")[-1]["last_sign_of_life"] or {}).get("device")

        with Daemon(tmp_path, flat, mqtt=login):
            wait_until(lambda: inside.payloads(f"{TOPIC}/status"))
            for room in ("hall", "bedroom", "bathroom"):
                for occupied in (False, True):
                    sensors.publish(f"zigbee2mqtt/{room}", {"occupancy": occupied})
                wait_until(lambda room=room: last_seen() == room)
            summaries = wait_until(lambda: inside.payloads(f"{TOPIC}/summary"))
            wait_until(lambda: provider.payloads(f"{TOPIC}/summary"))
            office = Mqtt(host="127.0.0.1", port=central.port, username="care-provider", password=Secret(PASSWORD))
            listed = list_flats(office, wait_s=0.5)
    assert [(each.home, each.state, each.version) for each in listed] == [("flat", "learning", __version__)]
    assert len(summaries) == len(set(summaries))
    assert not any(b"bathroom" in message.payload for message in provider.messages)
