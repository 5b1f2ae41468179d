"""The monitor. The daemon, `replay`, `import` and the demo all drive this one, and tell it the time."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta

from gateway import __version__
from gateway.alerts.book import AlertBook
from gateway.alerts.outbox import Outbox, OutboxState
from gateway.alerts.wording import Wording
from gateway.config.settings import Config, DeviceKind
from gateway.devices.listener import Listener
from gateway.model.alerts import Alert
from gateway.model.changes import Changes, Record
from gateway.model.commands import Command, Outcome
from gateway.model.events import STARTS, Event, Message
from gateway.model.findings import AlertKind, Audience, Finding, phrase
from gateway.model.night import Learnt, NightJob, NightResult
from gateway.model.periods import Period, PeriodKind
from gateway.model.readings import DeviceState, Reading
from gateway.model.rooms import plain_name
from gateway.model.status import Mode, OpenAlert, SignOfLife, Status
from gateway.model.time import HOUR, MINUTE, NEVER, instant_at, local_date, next_time_of_day
from gateway.monitor.answers import Answers
from gateway.monitor.calendar import Calendar, steady_since
from gateway.monitor.daily import DAILY_MESSAGE_S, MORNING_BEGINS_S, STALE_S, daily_text
from gateway.monitor.nights import ANALYSIS, Nights
from gateway.monitor.overview import is_blinding, state_of
from gateway.monitor.publications import PROMPT, Publications
from gateway.monitor.records import event_record
from gateway.monitor.state import Documents, MonitorState
from gateway.monitor.watches import HEALTH, LONG_STAY, Watches
from gateway.store.reader import Reader

BLIND_AFTER_S = 10 * MINUTE
"""Longer than a restart or an upgrade of the broker takes."""
FIRST_LEARNING_DAYS = 21
BROKER = "broker"
_DEVICE = "device:"


class Monitor:
    """Decides, and gathers its decisions in `changes`; whoever drives it commits them, and only then sends."""

    def __init__(self, config: Config, past: Reader, now: float, on_record: Callable[[Record], None] | None = None):
        self.config, self.changes = config, Changes()
        self._past, self._on_record = past, on_record
        self._documents = documents = Documents(past.state())
        self.own = documents.take("monitor", MonitorState)
        self.stored = documents.read
        self.last_alive = documents.read("alive", float) or None
        """Until when the gateway is known to have run before this start."""
        stored = [name for name in documents.stored if name.startswith(_DEVICE)]
        self.listener = Listener(config, {n.removeprefix(_DEVICE): documents.read(n, DeviceState) for n in stored})
        self.publications = Publications(past.publications(), self.own, self.changes)
        self.outbox = Outbox(config, documents.take("outbox", OutboxState), past.deliveries(), self.changes)
        self.book = AlertBook(config, past.open_alerts(), past.last_alert_id(), self.outbox, self.changes, self._record)
        self.calendar = Calendar(past.periods(min(now, self.last_alive or now)), self.changes)
        self.watches = Watches(config, documents, self.own, self.listener, self.book, self._unseen_during)
        self.nights = Nights(config, past.learnt(), self.book, self.outbox, self.changes, self._record)
        self.watches.learn(self.nights.learnt.waits)
        self.watches.set_listening(self.calendar.unseen_since() is None)
        self._answers = Answers(
            config, self.own, self.book, self.outbox, self.calendar, self.watches, past, self.changes
        )
        self._living = {key for key in config.devices if config.shows_life(key)}
        self._unseen: frozenset[str] | None = None
        self._chores_due = -NEVER
        self._note_moves(now)
        self._follow_modes(now)

    @property
    def due(self) -> float:
        """When `advance` next has something to do."""
        return min(self.listener.due, self.watches.due, self.book.due, self._chores_due, self._prompt_due())

    def hear(self, message: Message) -> None:
        self.take(self.listener.hear(message), message.time)

    def read(self, reading: Reading) -> None:
        self.take(self.listener.read(reading), reading.time)

    def take(self, events: Iterable[Event], now: float) -> None:
        for event in events:
            if self.calendar.was_paused(event.time):
                if event.kind not in STARTS:
                    self.watches.observe(event, now)  # Or what was on before the pause would seem on for ever.
                continue
            if self.calendar.modes:
                self._notice_return(event, now)
            self.changes.events.append(event)
            self.watches.observe(event, now)
            if self._on_record:
                self._on_record(event_record(event, self.watches.deadline, self.config.zone))
        if self.listener.unseen is not self._unseen:
            self._unseen = self.listener.unseen
            self.calendar.mark_unseen(self._unseen, now)
            self.watches.recheck(now, HEALTH)

    def advance(self, now: float) -> None:
        if self._chores_due <= now:
            self._follow_modes(now)
        self.take(self.listener.advance(now), now)
        self.watches.advance(now)
        if self._prompt_due() <= now:
            self._ask_resident(now)
        if self.book.due <= now:
            self.book.advance(now)
        if self._chores_due <= now:
            self._chores_due = min(self.calendar.next_change(now), self._watch_broker(now), self._send_daily(now))

    def obey(self, command: Command, via: str, now: float) -> Outcome:
        outcome = self._answers.obey(command, via, now)
        self._follow_modes(now)
        self._chores_due = now
        return outcome

    def report(self, source: str, findings: list[Finding], now: float) -> None:
        """State all the conditions that hold for something that the driver looks after."""
        self.book.reconcile(source, findings, now)

    def lose_sight(self, since: float) -> None:
        self.calendar.lose_sight(since)
        self.watches.set_listening(False)
        self._chores_due = -NEVER

    def start_blind(self, now: float) -> None:
        """Nothing was seen since the gateway last ran."""
        self.lose_sight(min(now, self.last_alive or now))

    def regain_sight(self, now: float) -> None:
        self.calendar.regain_sight(now)
        self.watches.set_listening(True)
        self._chores_due = -NEVER

    def clock_jumped(self, before: float, after: float, unreal_s: float) -> None:
        """Of the jump, `unreal_s` is the clock's own error since the last sign of life; the rest really passed."""
        self.watches.shift(unreal_s)
        for part in (self.book, self.outbox, self.nights):
            part.shift(after - before)
        if not self.book.held_by(LONG_STAY):
            self.watches.resume(after, LONG_STAY)
        self.watches.resume(after, HEALTH)
        self.watches.recheck(after)
        if after > before:
            self.changes.periods.append(Period(PeriodKind.UNSEEN, before, after))
        if (self.own.next_daily or 0) > after + 48 * HOUR:
            self.own.next_daily = None
        self._chores_due = -NEVER

    def night_job(self, now: float) -> NightJob | None:
        """The analysis that is due, if any. Commit first, run it, and give the result to `finish_night`."""
        job = self.nights.next_job(now, self.listener.reporting(now))
        if job and not job.learnt.through and not self.changes.events and not self._past.first_starts():
            self.finish_night(job, NightResult(learnt=Learnt(through=job.through)), now)  # Nothing to look at yet.
            return None
        return job

    def finish_night(self, job: NightJob, result: NightResult | None, now: float) -> None:
        self.nights.finish(job, result, now)
        self.watches.learn(self.nights.learnt.waits)

    @property
    def has_changes(self) -> bool:
        return bool(self.listener.changed or self.changes)

    @property
    def only_motion_ended(self) -> bool:
        """Nothing has changed but that motion sensors are at rest again, which is no event."""
        devices, states = self.config.devices, self.listener.states
        return not self.changes and all(
            key in devices and devices[key].kind is DeviceKind.MOTION and not states[key].active
            for key in self.listener.changed
        )

    def checkpoint(self, now: float, everything: bool = False) -> Changes:
        """`changes`, with the state that goes with them. `everything` adds what merely drifts."""
        state, listener = self.changes.state, self.listener
        state.update(self._documents.live, alive=now)
        if not (self.watches.lifted and self.watches.lifted.kind is PeriodKind.PAUSED):
            state.update(
                {_DEVICE + k: listener.states[k] for k in (listener.states if everything else listener.changed)}
            )
        listener.changed.clear()
        return self.changes

    def restate(self) -> None:
        """Put all that is still under way into `changes`, for a store that has lost it."""
        self.changes.alerts.update(self.book.open)
        self.changes.deliveries.update(self.outbox.waiting)
        self.changes.publications.update(self.publications.waiting)
        self.changes.periods += self.calendar.under_way()

    def status(self, now: float) -> Status:
        config, wording, last = self.config, Wording(self.config), self.watches.life.last_life
        alerts, learning_until = list(self.book.open.values()), self._learning_until(now)
        state, text = state_of(config, alerts, self.seeing, self.watches.lifted, learning_until)

        def local(instant: float) -> datetime:
            return datetime.fromtimestamp(int(instant), config.zone)

        def shown(alert: Alert) -> OpenAlert:
            finding, message = alert.finding, wording.sentences(alert.finding.text)
            return OpenAlert(
                alert.id, local(alert.opened), finding.kind, finding.severity, message, alert.acknowledged_by
            )

        return Status(
            home=config.home.name,
            version=__version__,
            state=state,
            message=wording.say(text),
            seeing=self.seeing,
            last_sign_of_life=SignOfLife(local(last.time), last.device) if last else None,
            deadline=local(self.watches.deadline) if self.watches.deadline else None,
            alerts=[shown(alert) for alert in alerts if alert.finding.audience is Audience.CAREGIVER],
            faults=[shown(alert) for alert in alerts if alert.finding.audience is Audience.TECHNICIAN],
            modes=[Mode(mode.kind, local(mode.start), local(mode.end)) for mode in self.calendar.modes],
            learning_until=learning_until,
            last_backup=local(self.own.last_backup) if self.own.last_backup else None,
            bad_payloads=self.listener.bad_payloads,
            unreachable=[wording.say(each) for each in self.outbox.unreachable()],
        )

    @property
    def seeing(self) -> bool:
        blinded = any(is_blinding(alert) and alert.source != ANALYSIS for alert in self.book.open.values())
        return self.calendar.unseen_since() is None and not blinded and bool(self._living - self.listener.unseen)

    def _unseen_during(self, start: float, end: float) -> float:
        """What has yet to be committed counts too, and replaces its stored version."""
        periods = [*self._past.periods(start, end), *self.changes.periods]
        outages = {each.start: each for each in periods if each.kind is PeriodKind.UNSEEN and not each.device}
        return sum(outage.overlap(start, end) for outage in outages.values())

    def _learning_until(self, now: float) -> date | None:
        learnt = self.nights.learnt
        first_guess = local_date(now, self.config.zone) + timedelta(days=FIRST_LEARNING_DAYS)
        return learnt.days.learning_until if learnt.days.move_in else learnt.days.learning_until or first_guess

    def _record(self, record: Record) -> None:
        if self._on_record:
            self._on_record(record)
        self.publications.add_record(record)

    def _note_moves(self, now: float) -> None:
        for key, device in self.config.devices.items():
            where = device.appliance if device.kind is DeviceKind.PLUG else device.room
            place = f"{device.kind} {plain_name(where or key)}"
            if self.own.places.get(key, place) != place:
                self.changes.periods.append(Period(PeriodKind.MOVED, 0, now, key))
            self.own.places[key] = place

    def _notice_return(self, event: Event, now: float) -> None:
        away, last = self.calendar.in_force(event.time, PeriodKind.AWAY), self.watches.life.last_life
        if away and event.kind in STARTS and event.device in self._living:
            since = steady_since(self.own.seen_while_away, away, last.time if last else 0, event.time, self.config.zone)
            if since is not None:
                self.calendar.end_mode(away, since, now)
                self.outbox.announce([phrase("answers.is_back", since=since)], now)
                self._follow_modes(now)

    def _follow_modes(self, now: float) -> None:
        for mode in self.calendar.take_ended(now):
            self.outbox.announce([phrase(f"answers.{mode.kind}_ended")], now)
        lifted = self.calendar.in_force(now, PeriodKind.PAUSED, PeriodKind.AWAY)
        if self.own.lifted and not lifted:
            self.watches.resume(now)
        elif lifted != self.watches.lifted:
            self.watches.recheck(now)
        self.watches.lifted, self.own.lifted = lifted, lifted is not None

    def _prompt_due(self) -> float:
        ask = self.config.watch.ask_resident
        if ask is None or (deadline := self.watches.deadline) is None or deadline == self.own.prompted_for:
            return NEVER
        return deadline - ask.minutes * MINUTE

    def _ask_resident(self, now: float) -> None:
        ask, deadline = self.config.watch.ask_resident, self.watches.deadline
        self.own.prompted_for = deadline
        if ask and deadline and now < deadline and self.calendar.unseen_since() is None:
            self.publications.add(PROMPT, ask.payload, retain=False)

    def _watch_broker(self, now: float) -> float:
        since = self.calendar.unseen_since()
        if since is None:
            self.report(BROKER, [], now)
        elif now < since + BLIND_AFTER_S:
            return since + BLIND_AFTER_S
        else:
            text, all_clear = [phrase("alerts.no_broker", since=since)], phrase("alerts.sees_again")
            self.report(BROKER, [Finding(kind=AlertKind.BLIND, key=BROKER, text=text, all_clear=all_clear)], now)
        return NEVER

    def _send_daily(self, now: float) -> float:
        due, zone = self.own.next_daily, self.config.zone
        if due is not None and now < due:
            return due
        self.own.next_daily = next_time_of_day(now, DAILY_MESSAGE_S, zone)
        if due is not None and now - due < STALE_S and self.config.notify:
            lifted, deadline = self.watches.lifted, self.watches.deadline
            state, text = state_of(self.config, self.book.open.values(), self.seeing, lifted, self._learning_until(now))
            morning = self._past.starts(instant_at(local_date(now, zone), MORNING_BEGINS_S, zone), now)
            still_open = [
                a.finding.text[0] for a in self.book.open.values() if a.finding.audience is Audience.CAREGIVER
            ]
            self.outbox.send_daily([*daily_text(self.config, state, text, deadline, morning), *still_open], now)
        return self.own.next_daily
