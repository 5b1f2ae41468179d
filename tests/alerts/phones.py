"""The real monitor, store and dispatch on a virtual clock, with phones that can be out of reach."""

from collections import defaultdict

from gateway.alerts import buttons
from gateway.alerts.dispatch import Dispatch
from gateway.alerts.letters import write
from gateway.model.events import Event, EventKind
from gateway.model.findings import AlertKind, Finding, Severity, phrase
from gateway.monitor.core import Monitor
from gateway.store.writer import Store
from tests.flats import at, config_of


def person(name, **settings):
    return {"name": name, "url": f"ntfy://127.0.0.1/{name}", "daily": False, **settings}


FAMILY = [person("anna"), person("ben"), person("tech", audience="technician")]
URGENT = Finding(
    kind=AlertKind.SILENCE,
    key="urgent",
    severity=Severity.URGENT,
    text=[phrase("silence.not_moving", wait=7200), phrase("silence.call")],
    all_clear=phrase("alerts.moving_again", device="kitchen", time=at("2026-03-03 12:30")),
)
FAULT = Finding(
    kind=AlertKind.DEVICE_FAULT,
    key="backup",
    text=[phrase("alerts.backup_failed")],
    all_clear=phrase("alerts.backup_works"),
)
CHANGE = Finding(kind=AlertKind.ROUTINE_CHANGE, key="change", text=[phrase("months.changed")])


class Phones:
    def __init__(self, start="2026-03-03 12:00", notify=FAMILY):
        self.now, self.store = at(start), Store.in_memory()
        self.down, self.attempts, self.got = set(), 0, defaultdict(list)
        self._start(notify)

    def restart(self, notify=FAMILY):
        self.store.commit(self.monitor.checkpoint(self.now))
        self._start(notify)

    def _start(self, notify):
        self.config = config_of(notify=notify)
        self.monitor = Monitor(self.config, self.store, self.now)
        self.outbox = self.monitor.outbox
        self.dispatch = Dispatch(self.outbox, self.monitor.book.open, self.now)

    def holds(self, *findings):
        self.monitor.report("test", list(findings), self.now)

    def wait(self, minutes=0, step_s=30):
        """The resident keeps moving, so the only alerts are those that a test raises."""
        end = self.now + minutes * 60
        self.send()
        while self.now < end:
            self.now = min(end, self.now + step_s)
            self.monitor.take([Event(self.now, "kitchen", EventKind.MOTION)], self.now)
            self.monitor.book.advance(self.now)
            self.send()

    def send(self):
        while parcels := self.dispatch.ready(self.now):
            self.finish(parcels[0], self.begin(parcels[0]))

    def begin(self, parcel):
        self.attempts += 1
        return write(self.config, parcel, buttons.issue(self.outbox.state, parcel, self.now), self.now)

    def finish(self, parcel, letter):
        if parcel.recipient.name in self.down:
            self.dispatch.failed(parcel, self.now)
        else:
            self.got[parcel.recipient.name].append(letter)
            self.dispatch.delivered(parcel, self.now)

    def titles(self, name):
        return [letter.title.removeprefix("flat: ") for letter in self.got[name]]
