"""The real daemon, Mosquitto and notification servers."""

import json
import os
import signal
from base64 import b64decode
from datetime import date
from pathlib import Path

from gateway.alerts.letters import Letter
from gateway.daemon.courier import deliver
from gateway.demo import resident
from gateway.recordings.events import write_events
from tests.daemons import Daemon
from tests.flats import ZONE, at, config_of, motion
from tests.mosquitto import wait_until
from tests.notification_servers import Inbox, Ntfy
from tests.web.visitor import Visitor, text_of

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


def test_the_monthly_summary_with_its_report_and_the_daily_message_arrive_once_each(tmp_path, broker):
    def pass_to(time):
        daemon.set_time(at(time))
        daemon.status()
        wait_until(lambda: all(each.due > daemon.now for each in deliveries(daemon)))

    def reviewed(day):
        wait_until(lambda: daemon.stored(lambda reader: reader.learnt().through) == day)

    def titled(title):
        return [each for each in inbox.messages("anna") if each["title"] == f"flat: {title}"]

    start, rooms = at("2026-03-31 23:00"), {key: motion(key) for key in ("bedroom", "kitchen", "bathroom")}
    with (tmp_path / "past.csv").open("w") as file:
        lived = resident.live(date(2026, 2, 20), date(2026, 3, 31), ZONE)
        write_events((event for event in lived if event.device in rooms and event.time < start), file, ZONE)
    with Inbox() as inbox:
        notify = [{"name": "anna", "url": inbox.url("anna")}]
        with Daemon(tmp_path, broker, start, rooms, notify=notify) as daemon:
            assert daemon.command("import", tmp_path / "past.csv").returncode == 0
            reviewed(date(2026, 3, 30))
            daemon.move("bedroom")
            pass_to("2026-04-01 04:01")
            reviewed(date(2026, 3, 31))
            daemon.move("bedroom")
            assert not inbox.requests

            for time in ("06:40", "07:05", "08:30", "09:59"):
                daemon.set_time(at(f"2026-04-01 {time}"))
                daemon.move("kitchen")
            pass_to("2026-04-01 09:59")
            assert not titled("Today")
            pass_to("2026-04-01 10:00")
            daemon.stop(kill=True)
            daemon.start()
            pass_to("2026-04-01 10:05")
    [monthly], [daily] = titled("Monthly summary"), titled("Today")
    assert daily["message"].startswith("Up at 06:40. ")
    assert monthly["message"].startswith("The summary for March 2026.")
    [report] = monthly["attachments"]
    assert report["filename"] == "report-2026-03.html"
    assert all(month in text_of(b64decode(report["base64"]).decode()) for month in ("February 2026", "March 2026"))


def test_a_recipient_out_of_reach_and_an_edit_not_taken_up_show_wherever_one_looks(tmp_path, broker):
    def doctor():
        return {
            json.loads(line)["check"]
            for line in daemon.command("doctor", "--json", "--seconds", 0.1).stdout.splitlines()
        }

    with Inbox() as inbox, daemon_for(tmp_path, broker, {"anna": inbox.url("refuse")}) as daemon:
        fall_silent(daemon)
        wait_until(lambda: daemon.status()["unreachable"] or daemon.set_time(daemon.now + 1))
        assert "Not covered: Messages have not reached anna since" in daemon.command("status").stdout
        assert "Messages have not reached anna since" in Visitor(f"http://127.0.0.1:{daemon.web_port}").get("/").text

        daemon.write_settings(notify=[{"name": "ben", "url": inbox.url("ben")}])
        assert {"reload", "unreachable"} <= doctor()
        assert "Run: adl-gateway reload" in daemon.command("test-alert").stderr
        daemon.command("reload")
        assert not {"reload", "unreachable"} & doctor()


def test_the_monthly_summary_goes_without_its_report_if_that_fails(tmp_path):
    letter = Letter(title="July", body="As usual.", month="2026-07", without_report="See the page.")
    with Inbox() as inbox:
        config = config_of(data_dir=str(tmp_path), notify=[{"name": "a", "url": inbox.url("a")}])
        assert deliver(config, config.notify[0], letter) is None
        [message] = inbox.messages("a")
    assert message["message"] == "As usual. See the page."
    assert not message["attachments"]
