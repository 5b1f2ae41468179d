import paho.mqtt.client as mqtt
import paho.mqtt.publish
import pytest

from tests.deploy.brokers import PASSWORD, broker_on, flat_broker, log_in, shipped
from tests.mosquitto import wait_until

COMMAND = "adl-gateway/flat-12/command"


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    with flat_broker(tmp_path_factory.mktemp("flat") / "broker") as broker:
        yield broker


def arrives(broker, sender, topic, reader):
    """A message that the ACL is known to pass follows, so a refusal shows without waiting."""
    end = {"zigbee2mqtt": "zigbee2mqtt/end/set", "tasmota": "cmnd/end/end"}.get(reader, "adl-gateway/end")
    listener = log_in(broker, reader, "#")
    log_in(broker, sender).publish(topic, "1")
    log_in(broker, "adl-gateway").publish(end, "1")
    wait_until(lambda: listener.payloads(end))
    return bool(listener.payloads(topic))


@pytest.mark.parametrize(
    ("sender", "topic", "reader"),
    [
        ("tasmota", "tele/kettle/SENSOR", "adl-gateway"),
        ("tasmota", "kettle/stat/STATUS8", "adl-gateway"),
        ("tasmota", "flat/kettle/tele/LWT", "adl-gateway"),
        ("tasmota", "tasmota/discovery/A4CF12/config", "adl-gateway"),
        ("zigbee2mqtt", "zigbee2mqtt/kitchen/kettle", "adl-gateway"),
        ("adl-gateway", "adl-gateway/flat-12/marker", "adl-gateway"),
        ("adl-gateway", "zigbee2mqtt/chime/set", "zigbee2mqtt"),
        ("adl-gateway", "cmnd/kettle/TelePeriod", "tasmota"),
        ("adl-gateway", "homeassistant/device/flat-12/config", "home-assistant"),
        ("home-assistant", COMMAND, "adl-gateway"),
    ],
)
def test_each_login_can_do_its_job(flat, sender, topic, reader):
    assert arrives(flat, sender, topic, reader)


@pytest.mark.parametrize(
    ("sender", "topic"),
    [
        ("tasmota", COMMAND),
        ("zigbee2mqtt", COMMAND),
        ("tasmota", "adl-gateway/tele/command"),
        ("tasmota", "zigbee2mqtt/tele/hall"),
        ("tasmota", "cmnd/kettle/POWER"),
        ("zigbee2mqtt", "tele/kettle/SENSOR"),
        ("home-assistant", "adl-gateway/flat-12/status"),
    ],
)
def test_a_device_cannot_send_commands_or_speak_for_another_kind(flat, sender, topic):
    assert not arrives(flat, sender, topic, "adl-gateway")


@pytest.mark.parametrize("reader", ["tasmota", "zigbee2mqtt"])
def test_a_device_cannot_read_whether_the_flat_is_empty(flat, reader):
    assert not arrives(flat, "adl-gateway", "adl-gateway/flat-12/status", reader)


@pytest.mark.parametrize("login", [None, {"username": "tasmota", "password": "mistyped"}])
def test_nobody_gets_in_without_a_password(flat, login):
    with pytest.raises(paho.mqtt.MQTTException, match="Not authorized"):
        paho.mqtt.publish.single("tele/kettle/SENSOR", hostname="127.0.0.1", port=flat.port, auth=login)


def visit(broker):
    """Connect with a lasting session, as the gateway does, and return the sensor messages that were waiting."""
    received = []
    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, "gateway", clean_session=False)
    client.username_pw_set("adl-gateway", PASSWORD)
    client.on_connect = lambda *_: client.subscribe([("tele/#", 1), ("adl-gateway/marker", 1)])
    client.on_subscribe = lambda *_: client.publish("adl-gateway/marker", qos=1)
    client.on_message = lambda _client, _data, message: received.append(message)
    client.connect("127.0.0.1", broker.port)
    client.loop_start()
    wait_until(lambda: received and received[-1].topic == "adl-gateway/marker")
    client.disconnect()
    client.loop_stop()
    return [int(message.payload) for message in received[:-1]]


def backlog_after_restart(broker, count):
    with broker:
        visit(broker)
        plug = log_in(broker, "tasmota")
        for number in range(count):
            plug.paho.publish("tele/kettle/SENSOR", number, qos=0)
        plug.publish("stat/kettle/RESULT", "the broker has read all before this")
        broker.stop()
        return visit(broker.start())


def test_qos_0_messages_wait_for_the_gateway_across_a_restart_of_the_broker(tmp_path):
    assert backlog_after_restart(flat_broker(tmp_path / "broker"), 2500) == list(range(2500))


def test_the_queue_settings_alone_do_so_on_a_broker_that_was_there_before(tmp_path):
    broker = broker_on(tmp_path / "broker", "allow_anonymous true\n" + shipped("queue.conf"))
    assert backlog_after_restart(broker, 2500) == list(range(2500))


def test_without_them_the_messages_are_lost(tmp_path):
    broker = broker_on(tmp_path / "broker", "allow_anonymous true\npersistence true\npersistence_location .\n")
    assert backlog_after_restart(broker, 10) == []
