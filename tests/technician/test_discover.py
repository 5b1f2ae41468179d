import json
import random
import subprocess

import pytest

from gateway.config.loading import load_config
from gateway.config.settings import Mqtt
from gateway.model.events import Message
from gateway.technician import draft
from gateway.technician.tasmota_hosts import tasmota_hosts
from gateway.technician.zigbee_network import zigbee_network
from tests.mosquitto import free_port, program
from tests.technician.installation import announcement, listed


def afresh(site, *options):
    return site.run("discover", "--host", "127.0.0.1", "--port", site.broker.port, *options)


def test_with_no_file_it_prints_a_whole_configuration_that_loads(site):
    site.power_up()
    assert afresh(site, "--name", "flat-12", "--timezone", "Europe/Berlin") == 0
    assert not site.path.exists()
    site.path.write_text(site.out)
    config = load_config(site.path)
    assert (config.home.name, config.mqtt.port) == ("flat-12", site.broker.port)
    assert {key: (d.kind, d.name, d.zigbee, d.room, d.exit) for key, d in config.devices.items()} == {
        "kettle": ("plug", "kitchen/kettle", None, "kitchen", False),
        "flur": ("motion", "Flur Bewegung", None, "flur", False),
        "front_door": ("contact", "front_door", None, "hall", True),
        "tv": ("plug", "tv_plug", None, None, False),
        "bathroom": ("motion", "zb", "0x1A2B", "bathroom", False),
    }


@pytest.mark.parametrize("devices", ["", "devices:\n", "devices: {}\n"])
def test_a_file_without_devices_is_completed_and_keeps_its_comments(site, devices):
    start = f"# Mine\nhome: {{name: flat, timezone: UTC}}\n{devices}"
    site.path.write_text(f"{start}mqtt: {{host: 127.0.0.1, port: {site.broker.port}}}  # here\n")
    site.power_up()
    assert site.run("discover", "--write") == 0
    assert len(load_config(site.path).devices) == 5
    assert {"Mine", "here"} <= set(site.path.read_text().split())


def test_a_second_run_adds_only_what_is_new(site):
    site.zigbee.append(listed("spare kettle", "power"))
    site.save()
    site.power_up()
    before = load_config(site.path).devices
    site.run("discover", "--write")
    after = load_config(site.path).devices
    assert after == before | {"kettle_2": after["kettle_2"]}
    text = site.path.read_text()
    assert (site.run("discover", "--write"), site.path.read_text()) == (0, text)


def test_channels_odd_names_and_unknown_loads_are_drafted_safely(site):
    names = ["on", "0x00158d0001", "07:30", 'a: "b" {c}', "x\ndata_dir: /elsewhere"]
    site.zigbee[:] = [listed("twin", "power_l1", "power_l2"), *(listed(name, "power") for name in names)]
    site.retained["tasmota/discovery/AA/sensors"] = {"sn": {"ENERGY": {"Power": [0, 0]}}}
    site.answers.clear()
    site.power_up()
    assert afresh(site, "--write") == 0
    config = load_config(site.path)
    plugs = {key: (device.name, device.channel) for key, device in config.devices.items() if device.kind == "plug"}
    twins = [("twin", "l1"), ("twin", "l2"), ("tv_plug", "1"), ("tv_plug", "2")]
    assert set(plugs.values()) == {*twins, *((name, None) for name in names[:-1])}
    assert [key for key in plugs if config.shows_life(key)] == ["tv", "tv_2"]


def test_another_base_topic_is_found(site):
    site.retained["home/z2m/bridge/devices"] = site.retained.pop("zigbee2mqtt/bridge/devices")
    site.power_up()
    afresh(site, "--write")
    assert load_config(site.path).mqtt.zigbee2mqtt_topic == "home/z2m"


def test_a_password_goes_into_the_secrets_and_nowhere_else(site, monkeypatch):
    passwords = site.broker.folder / "passwords"
    tool = program("mosquitto_passwd", "apt-get install mosquitto")
    subprocess.run([tool, "-b", "-c", passwords, "me", "pa: ss#1"], check=True)
    site.broker.stop()
    site.broker.settings |= {"allow_anonymous": "false", "password_file": passwords}
    site.broker.start()
    site.power_up(login=("me", "pa: ss#1"))
    assert afresh(site) == 2
    assert "refuses the login" in site.err
    monkeypatch.setattr("getpass.getpass", lambda: "pa: ss#1")
    assert afresh(site, "--username", "me", "--write") == 0
    assert load_config(site.path).mqtt.password == "pa: ss#1"
    assert "ss#1" not in site.out + site.err + site.path.read_text()
    assert site.path.with_name("secrets.yaml").stat().st_mode & 0o077 == 0


def test_an_empty_or_absent_broker_is_said_plainly_and_writes_nothing(site):
    assert afresh(site, "--write") == 1
    assert site.run("discover", "--host", "127.0.0.1", "--port", free_port(), "--write") == 2
    assert "cannot be reached" in site.err
    assert not site.path.exists()


def spoilt(value, chance):
    if chance.random() < 0.08:
        return chance.choice([None, 0, -1, 1e308, "", "#", "a\nb", "\x1b[2J", [], {}, [[None]], {"x": []}, True])
    if isinstance(value, dict):
        return {key: spoilt(each, chance) for key, each in value.items()}
    return [spoilt(each, chance) for each in value] if isinstance(value, list) else value


def test_whatever_is_on_the_broker_gives_a_draft_that_loads(site):
    chance, mqtt = random.Random(1), Mqtt()
    sound = site.retained | site.answers | site.reports
    sound["tasmota/discovery/BB/config"] = announcement("pir", swc=[15, 0], fn=["a"], md="Basic")
    for _ in range(150):
        heard = [Message(0, topic, json.dumps(spoilt(payload, chance)).encode()) for topic, payload in sound.items()]
        sources = [zigbee_network(heard, "zigbee2mqtt"), *tasmota_hosts(heard, mqtt).values()]
        drafted = draft.entries([each for source in sources for each in source.found()], ())
        site.path.write_text(draft.with_devices(draft.first_lines("flat", "UTC", mqtt, False), drafted))
        assert set(load_config(site.path).devices) == set(drafted)
