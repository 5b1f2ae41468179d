"""The monitor on a virtual clock, with what it says collected."""

from gateway.alerts.wording import Wording
from gateway.model.events import Event, EventKind
from gateway.recordings.replay import Replay
from gateway.store.writer import Store
from tests.flats import at, config_of

FAMILY = [{"name": name, "url": f"json://127.0.0.1/{name}"} for name in ("daughter", "son")]


class Flat:
    def __init__(self, start="2026-03-02T08:00", **settings):
        self.config, self.store, self.records = config_of(**settings), Store.in_memory(), []
        self.replay = Replay(self.config, self.store, at(start), self.records.append)

    @property
    def monitor(self):
        return self.replay.monitor

    @property
    def now(self):
        return self.replay.now

    @property
    def status(self):
        return self.monitor.status(self.now)

    def restart(self, after_s=0, config=None):
        self.replay.commit()
        self.config = config or self.config
        self.replay = Replay(self.config, self.store, self.now + after_s, self.records.append)
        self.wait(0)

    def act(self, device, kind="motion"):
        self.replay.play([Event(self.now, device, EventKind(kind))])
        self.wait(0)

    def wait(self, seconds):
        self.replay.run_until(self.now + seconds)

    def fall_silent(self):
        self.act("kitchen")
        self.replay.run_until(self.monitor.watches.deadline)

    def obey(self, command):
        return self.replay.obey(command, self.now)

    def alerts(self, kind):
        return [record for record in self.records if record["type"] == "alert" and record["kind"] == kind]

    def updates(self, alert):
        return [record for record in self.records if record["type"] == "alert_update" and record["id"] == alert["id"]]

    def told(self, recipient):
        waiting = self.monitor.outbox.waiting.values()
        return [Wording(self.config).sentences(each.text) for each in waiting if each.recipient == recipient]
