import json
import re
from datetime import datetime, timedelta

from jinja2 import Environment, StrictUndefined

from gateway.daemon.home_assistant import discovery
from tests.daemons import TOPIC, Daemon
from tests.flats import ZONE, at, config_of
from tests.mosquitto import wait_until


def test_the_entities_follow_the_real_daemon_and_their_commands_are_obeyed(tmp_path, broker):
    """Templates are rendered as Home Assistant does it: Jinja, with `value_json` and its helpers for time."""

    def rendered(key, template="value_template"):
        helpers = {"as_datetime": datetime.fromisoformat, "timedelta": timedelta}
        values = {"value_json": daemon.status(), "now": lambda: datetime.fromtimestamp(daemon.now, ZONE), **helpers}
        return Environment(undefined=StrictUndefined).from_string(entities[key][template]).render(values)

    def states(*keys):
        return [rendered(key) for key in keys]

    mqtt = {"host": "127.0.0.1", "port": broker.port, "home_assistant": True}
    with Daemon(tmp_path, broker, at("2026-03-03 12:00"), mqtt=mqtt, watch={"max_wait_hours": 0.5}) as daemon:
        late = broker.client("homeassistant/#")
        [announcement] = wait_until(lambda: late.messages)
        assert (announcement.topic, announcement.retain) == ("homeassistant/device/adl_gateway_flat/config", True)
        entities = json.loads(announcement.payload)["components"]
        assert {each["command_topic"] for each in entities.values() if "command_topic" in each} == {f"{TOPIC}/command"}
        assert states("status", "last_activity", "urgent", "away") == ["learning", "None", "OFF", "OFF"]

        daemon.move("kitchen")
        daemon.set_time(daemon.now + 31 * 60)
        assert states("last_activity", "urgent", "alerts") == ["2026-03-03T12:00:00+01:00", "ON", "1"]
        assert daemon.order(entities["acknowledge"]["payload_press"])["ok"]
        [alert] = json.loads(rendered("alerts", "json_attributes_template"))["alerts"]
        assert alert["acknowledged_by"] == "Home Assistant"

        daemon.order(entities["away"]["payload_on"])
        assert states("status", "away") == ["away", "ON"]
        daemon.order(entities["away"]["payload_off"])
        daemon.order({"command": "away", "since": "2026-04-01"})
        assert states("away") == ["OFF"]


def test_any_home_name_gives_a_valid_topic_of_its_own():
    names = ["flat-12", "flat_12", "Müller", "Möller"]
    topics = {discovery(config_of(home={"name": name, "timezone": ZONE.key}))[0] for name in names}
    assert len(topics) == len(names)
    assert all(re.fullmatch(r"homeassistant/device/\w+/config", topic, re.ASCII) for topic in topics)
