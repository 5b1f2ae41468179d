"""The end of a motion costs no commit of its own, and nothing is lost or held up by that."""

import time

from gateway.daemon.service import COMMIT_S
from tests.daemons import Daemon
from tests.mosquitto import Mosquitto, wait_until


def stored_events(daemon):
    """Without asking the daemon, which would commit."""
    return daemon.stored(lambda reader: list(reader.events()))


def toggle(daemon, *occupancies):
    for occupancy in occupancies:
        daemon.client.publish("zigbee2mqtt/hall", {"occupancy": occupancy})


def test_the_end_of_a_motion_waits_for_the_next_commit_and_survives_a_kill(tmp_path, broker):
    with Daemon(tmp_path, broker, web={"enabled": False}) as daemon:
        wait_until(lambda: daemon.status()["last_backup"])
        toggle(daemon, True)
        wait_until(lambda: stored_events(daemon))
        toggle(daemon, False)
        time.sleep(COMMIT_S + 1)
        assert b'"active":true' in daemon.stored(lambda reader: reader.state()["device:hall"])
        daemon.stop(kill=True)
        daemon.start()
        toggle(daemon, True)
        daemon.order("{}")
        assert len(daemon.events()) == 2


def test_a_broker_that_sends_one_message_at_a_time_is_not_held_up(tmp_path):
    quick = "from gateway.daemon import service; service.COMMIT_S = 0.1"
    with (
        Mosquitto(tmp_path, max_inflight_messages=1) as broker,
        Daemon(tmp_path, broker, patch=quick, web={"enabled": False}) as daemon,
    ):
        wait_until(lambda: daemon.status()["last_backup"])
        toggle(daemon, True, False, True, False, True)
        wait_until(lambda: len(stored_events(daemon)) == 3)
