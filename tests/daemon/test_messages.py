"""The real daemon, Mosquitto and notification servers."""

import os
import signal
from base64 import b64decode
from pathlib import Path

import pytest

from gateway.alerts.letters import Letter
from gateway.daemon.courier import deliver
from gateway.store.database import DATABASE
from gateway.store.migrate import migrate
from tests.daemons import Daemon
from tests.flats import at, config_of
from tests.mosquitto import wait_until
from tests.notification_servers import Inbox, Ntfy

NOON = at("2026-03-03 12:00")


def daemon_for(folder, broker, urls, patch="", **settings):
    notify = [{"name": name, "url": url, "daily": False} for name, url in urls.items()]
    return Daemon(folder, broker, NOON, patch=patch, notify=notify, watch={"max_wait_hours": 0.5}, **settings)


def fall_silent(daemon):
    daemon.move("kitchen")
    daemon.set_time(daemon.now + 31 * 60)
    wait_until(lambda: daemon.status()["alerts"])


def deliveries(daemon):
    return daemon.stored(lambda reader: reader.deliveries())


def senders(daemon):
    """The command line of each of the daemon's children that is sending, by its process id."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == daemon.process.pid:
                found[int(stat.parent.name)] = (stat.parent / "cmdline").read_text()
        except OSError:
            continue
    return {pid: line for pid, line in found.items() if "sending:send" in line}


def test_an_alert_is_delivered_after_the_server_was_down_and_the_daemon_was_killed(tmp_path, broker):
    inbox = Inbox()
    with daemon_for(tmp_path, broker, {"anna": inbox.url("hush")}) as daemon:
        fall_silent(daemon)
        wait_until(lambda: any(each.failures for each in deliveries(daemon)))
        daemon.stop(kill=True)
        with inbox:
            daemon.start()
            wait_until(lambda: not deliveries(daemon))
        [message] = inbox.messages("hush")
        assert (message["title"], message["type"]) == ("flat: Urgent, please check", "failure")
        assert message["message"] == daemon.status()["alerts"][0]["message"]
        assert "Could not reach anna: no connection" in daemon.log
        assert "hush" not in daemon.log


def test_an_alert_goes_out_though_the_store_cannot_be_written(tmp_path, broker):
    patch = "from gateway.store.writer import Store; Store.write = lambda s, _: s.connection.exec_driver_sql('fail')"
    with Inbox() as inbox, daemon_for(tmp_path, broker, {"anna": inbox.url("anna")}, patch) as daemon:
        fall_silent(daemon)
        wait_until(lambda: any(each["type"] == "failure" for each in inbox.messages("anna")))
        assert not daemon.stored(lambda reader: reader.alerts())


def test_a_delivery_that_hangs_is_ended_and_the_alert_goes_to_the_next_person(tmp_path, broker):
    patch = "from gateway.daemon import courier; courier.SEND_TIMEOUT_S = 3"
    with Inbox() as inbox:
        urls = {"anna": inbox.url("hang"), "ben": inbox.url("ben")}
        with daemon_for(tmp_path, broker, urls, patch) as daemon:
            fall_silent(daemon)
            # On a busy machine the short limit may also end a sound attempt, which is then due again.
            wait_until(lambda: inbox.messages("ben") or daemon.set_time(daemon.now + 0.05))
            assert "Could not reach anna: gateway.daemon.sending:send did not finish" in daemon.log


def test_a_delivery_that_dies_is_tried_again_and_shows_no_url_meanwhile(tmp_path, broker):
    with Inbox() as inbox, daemon_for(tmp_path, broker, {"anna": inbox.url("hang")}) as daemon:
        fall_silent(daemon)
        wait_until(lambda: inbox.requests)
        [(pid, line)] = senders(daemon).items()
        assert "127.0.0.1" not in line
        assert daemon.command("reload").returncode == 0
        assert daemon.status()["seeing"]
        assert list(senders(daemon)) == [pid]
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: deliveries(daemon)[0].failures)
        daemon.set_time(daemon.now + 60)
        wait_until(lambda: len(inbox.requests) == 2)


def test_the_buttons_of_a_real_ntfy_answer_once_each_and_outlast_restarts(tmp_path, broker):
    def answers():
        return daemon.stored(lambda reader: [(each.via, type(each.command).__name__) for each in reader.answers()])

    def told(text):
        return [each for each in ntfy.messages("anna") if text in each["message"]]

    with Ntfy(tmp_path) as ntfy, daemon_for(tmp_path, broker, {"anna": ntfy.url("anna")}) as daemon:
        fall_silent(daemon)
        [alert] = wait_until(lambda: ntfy.messages("anna"))
        assert alert["priority"] == 5
        ntfy.press(alert, "I'm on it")
        wait_until(lambda: told("is looking into it") and not deliveries(daemon))
        assert daemon.status()["alerts"][0]["acknowledged_by"] == "anna"

        daemon.stop(kill=True)
        ntfy.press(alert, "I'm on it")
        ntfy.press(alert, "That was fine")
        daemon.start()
        wait_until(lambda: told("all was well") and not deliveries(daemon))
        assert not daemon.status()["alerts"]

        ntfy.stop()
        ntfy.start()
        ntfy.press(alert, "Away for a week")
        wait_until(lambda: told("as away"))
        assert daemon.status()["state"] == "away"
        assert answers() == [("ntfy", "Away"), ("ntfy", "Fine"), ("ntfy", "Acknowledge")]
        assert len(ntfy.messages("anna")) == 4


def test_the_heartbeat_beats_only_while_the_gateway_sees(tmp_path, broker):
    with Inbox() as inbox:
        heartbeat = {"url": f"http://me:hush@127.0.0.1:{inbox.port}/ping?status=up&msg=OK", "minutes": 0.01}
        count_ticks = (
            "from gateway.daemon.heartbeat import Heart; import sys; tick = Heart.tick\n"
            "Heart.tick = lambda heart, now, tick=tick, sys=sys: (tick(heart, now), print('tick', file=sys.stderr))"
        )

        def pass_ticks(count):
            until = daemon.log.count("tick") + count
            wait_until(lambda: daemon.log.count("tick") >= until)

        with daemon_for(tmp_path, broker, {}, count_ticks, heartbeat=heartbeat) as daemon:
            [first, *_] = wait_until(lambda: inbox.requests)
            assert (first.path, first.headers["Authorization"]) == ("/ping?status=up&msg=OK", "Basic bWU6aHVzaA==")
            broker.stop()
            wait_until(lambda: not daemon.status()["seeing"])
            pass_ticks(1)
            beats = len(inbox.requests)
            pass_ticks(2)
            assert len(inbox.requests) == beats
            broker.start()
            wait_until(lambda: len(inbox.requests) > beats)


@pytest.mark.parametrize("has_store", [True, False])
def test_the_monthly_summary_brings_the_report_or_goes_without_if_that_fails(tmp_path, has_store):
    if has_store:
        migrate(tmp_path / DATABASE)
    letter = Letter(title="July", body="As usual.", month="2026-07", without_report="See the page.")
    with Inbox() as inbox:
        config = config_of(data_dir=str(tmp_path), notify=[{"name": "a", "url": inbox.url("a"), "language": "de"}])
        assert deliver(config, config.notify[0], letter) is None
        [message] = inbox.messages("a")
    assert message["message"] == ("As usual." if has_store else "As usual. See the page.")
    assert [b"Juli 2026" in b64decode(each["base64"]) for each in message["attachments"]] == [True] * has_store
