"""A home whose store is filled by the real monitor, and which serves the page as the daemon would."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta

from gateway.demo.resident import DEVICES, Habits, live
from gateway.model.commands import Away
from gateway.model.events import Message
from gateway.model.time import HOUR, local_date
from gateway.recordings.replay import Replay
from gateway.store.database import DATABASE, connect
from gateway.store.migrate import migrate
from gateway.store.reader import reading
from gateway.store.writer import Store
from gateway.web.server import start_page
from tests.flats import ZONE, at, config_of
from tests.mosquitto import free_port

FIRST_DAY, NOW = date(2026, 6, 1), at("2026-09-24 19:20")
HOLIDAY = date(2026, 7, 13), date(2026, 7, 19)
OUTAGE = at("2026-09-08 09:00"), at("2026-09-09 15:00")
BAD_NIGHT = date(2026, 9, 16)
PASSWORD = "correct horse staple"
SCREENS = ("/", "/days", "/days/2026-09-24", "/months", "/alerts", "/answers", "/devices", "/report")
COVERED = {
    "notify": [{"name": "daughter", "url": "json://127.0.0.1:1/"}],
    "heartbeat": {"url": "http://127.0.0.1:1/"},
}


def habits(day):
    return Habits(
        away=HOLIDAY[0] <= day <= HOLIDAY[1],
        shift_s=1.5 * HOUR * (day >= date(2026, 8, 1)),
        night_visits=7 if day == BAD_NIGHT else 1,
    )


class Home:
    """A `Backend` on a virtual clock. As in the daemon, one thread owns the monitor and the page waits for it."""

    def __init__(self, folder, now=NOW, copy_of=None, devices=DEVICES, language="en", web=None, **settings):
        self.config = config_of(
            devices,
            home={"name": "flat", "label": "Demo flat", "timezone": ZONE.key, "language": language},
            data_dir=str(folder),
            web={"port": free_port(), **(web or {})},
            **settings,
        )
        self.hung, self.page, self._thread = False, None, ThreadPoolExecutor(1)
        self.url = f"http://127.0.0.1:{self.config.web.port}"
        path = folder / DATABASE
        if copy_of:
            with closing(sqlite3.connect(copy_of / DATABASE)) as source, closing(sqlite3.connect(path)) as target:
                source.backup(target)
        else:
            migrate(path)
        self.replay = self.do(lambda: Replay(self.config, Store(connect(path)), now))
        self.monitor = self.replay.monitor
        self.wait(0)

    def do(self, action, *arguments):
        if self.hung:
            raise TimeoutError
        return self._thread.submit(action, *arguments).result()

    def status(self):
        return self.do(self.monitor.status, self.replay.now)

    def devices(self):
        return self.do(dict, self.monitor.listener.states)

    def unseen(self):
        return self.do(lambda: self.monitor.listener.unseen)

    def obey(self, command, via):
        outcome = self.do(self.monitor.obey, command, via, self.replay.now)
        self.wait(0)
        return outcome

    def now(self):
        return self.do(lambda: self.replay.now)

    def wait(self, seconds):
        self.do(self.replay.run_until, self.replay.now + seconds)

    def live_until(self, end):
        start = self.replay.now
        events = live(local_date(start - 6 * HOUR, ZONE), local_date(end, ZONE), ZONE, habits=habits)
        self.do(self.replay.play, [e for e in events if start <= e.time < end and e.device in self.config.devices])
        self.wait(end - self.replay.now)

    def hear(self, topic, **payload):
        self.do(self.replay.play, [Message(self.replay.now, f"zigbee2mqtt/{topic}", json.dumps(payload).encode())])
        self.wait(1)

    def read(self, question, *arguments):
        with reading(self.config.data_dir) as reader:
            return getattr(reader, question)(*arguments)

    def fall_silent(self):
        self.wait(self.status().deadline.timestamp() - self.replay.now + 60)

    def serve(self):
        self.page = start_page(self.config, self)
        return self

    def close(self):
        if self.page:
            self.page.stop()
        self._thread.submit(self.replay.store.close).result()
        self._thread.shutdown()


def fill(folder):
    """Nearly four months, with a holiday, a later routine from August on, an outage and a bad night."""
    with closing(Home(folder, at(f"{FIRST_DAY} 00:00"), **COVERED)) as home:
        home.live_until(at(f"{HOLIDAY[0]} 00:00") - 15 * HOUR)
        home.obey(Away(until=HOLIDAY[1] + timedelta(days=1), by="daughter"), "ntfy")
        home.live_until(OUTAGE[0])
        home.do(home.monitor.lose_sight, OUTAGE[0])
        home.wait(OUTAGE[1] - OUTAGE[0])
        home.do(home.monitor.regain_sight, OUTAGE[1])
        home.live_until(NOW)
