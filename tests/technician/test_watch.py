import pytest

from gateway.technician.connection import Connection
from gateway.technician.walk_test import levels_of


def walk(site, monkeypatch, *messages):
    """The messages are published once the tool has subscribed."""
    site.save()
    devices, subscribe = site.broker.client(), Connection.subscribe

    def subscribe_then_walk(connection, filters):
        subscribe(connection, filters)
        for topic, payload in messages:
            devices.publish(topic, payload)

    monkeypatch.setattr(Connection, "subscribe", subscribe_then_walk)


def test_a_walk_shows_readings_and_events_and_names_what_was_not_heard(site, monkeypatch):
    boil = [("zigbee2mqtt/kitchen/kettle", {"power": watts}) for watts in (0, 180, 2000, 0)]
    others = [("zigbee2mqtt/Flur Bewegung", {"occupancy": True}), ("zigbee2mqtt/front_door", {"battery": 80})]
    walk(site, monkeypatch, *boil, *others, ("tele/tv_plug/SENSOR", "{"))
    assert site.run("watch") == 0
    text = " ".join(site.out.split())
    for expected in ("kettle 180 W", "kettle >> ON", "hall >> MOTION", "50 W fits", "bathroom not heard"):
        assert expected in text
    assert "door heard, but without the expected value" in text
    assert "not valid JSON" in site.err


def test_a_load_below_the_threshold_gets_a_suggestion(site, monkeypatch):
    walk(site, monkeypatch, *[("tele/tv_plug/SENSOR", {"ENERGY": {"Power": watts}}) for watts in (1, 25, 1)])
    site.run("watch", "tv", "--json")
    assert [record["type"] for record in site.records] == ["reading"] * 3 + ["summary"]
    assert site.records[-1]["suggested_on_watts"] == 5


def test_an_unknown_device_is_refused_with_the_likely_spelling(site):
    site.save()
    assert site.run("watch", "ketle") == 2
    assert "Did you mean 'kettle'?" in site.err


@pytest.mark.parametrize(
    ("held_s", "levels"),
    [
        ({0.5: 60, 15: 300, 62: 20, 131: 40}, (15, 62)),
        ({0: 60, 180: 2, 2000: 100}, (0, 2000)),
        ({80: 60, 85: 60}, None),
        ({0: 60, 0.4: 5}, None),
    ],
)
def test_standby_is_a_low_wattage_that_holds(held_s, levels):
    assert levels_of(held_s) == levels
