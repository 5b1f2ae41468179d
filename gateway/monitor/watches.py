"""Runs the detectors that act at once, and keeps their alerts in step with what they find."""

import logging
from collections.abc import Callable

from msgspec.structs import replace

from gateway.alerts.book import AlertBook
from gateway.config.settings import Config, RuleKind
from gateway.devices.listener import Listener
from gateway.model.events import Event
from gateway.model.findings import AlertKind, Finding, Phrase, phrase
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import MINUTE, NEVER
from gateway.model.waits import Waits
from gateway.monitor.state import Documents, MonitorState
from gateway.watch.health import HealthState, HealthWatch
from gateway.watch.long_stay import LongStayState, LongStayWatch
from gateway.watch.rules import RulesState, RulesWatch, rule_key
from gateway.watch.silence import SilenceState, SilenceWatch
from gateway.watch.watcher import Watcher

SILENCE, LONG_STAY, RULES, HEALTH, FAILURE = "silence", "long_stay", "rules", "health", "failure"
RETRY_S = 5 * MINUTE
WORTH_MENTIONING_S = 10 * MINUTE

log = logging.getLogger(__name__)


class Watches:
    def __init__(
        self,
        config: Config,
        documents: Documents,
        own: MonitorState,
        listener: Listener,
        book: AlertBook,
        unseen_during: Callable[[float, float], float],
    ) -> None:
        self.life = documents.take(SILENCE, SilenceState)
        self.lifted: Period | None = None
        """The absence or pause in force."""
        self._silence = SilenceWatch(config, self.life)
        self._long_stay = LongStayWatch(config, documents.take(LONG_STAY, LongStayState))
        self._health = HealthWatch(config, documents.take(HEALTH, HealthState), listener)
        self._all: dict[str, Watcher] = {SILENCE: self._silence, LONG_STAY: self._long_stay, HEALTH: self._health}
        if config.rules or book.held_by(RULES):
            self._all[RULES] = RulesWatch(config, documents.take(RULES, RulesState))
        elif RULES in documents.stored:
            documents.live[RULES] = RulesState()  # Or a rule written later would judge by what was seen long ago.
        self._config, self._own, self._book, self._unseen_during = config, own, book, unseen_during
        self._failed: dict[str, float] = {}
        self._broke_silence: Event | None = None
        self.recheck(-NEVER)

    @property
    def due(self) -> float:
        return min([watcher.due for watcher in self._all.values()])

    @property
    def deadline(self) -> float | None:
        return None if self.lifted else self.life.deadline

    def set_listening(self, listening: bool) -> None:
        """While the broker is lost, no device is to blame for being mute."""
        self._health.listening = listening
        self.recheck(-NEVER, HEALTH)

    def learn(self, waits: Waits | None) -> None:
        self._silence.waits = self._long_stay.waits = waits

    def observe(self, event: Event, now: float) -> None:
        overdue = (self.life.deadline or NEVER) <= now
        for name, watcher in self._all.items():
            try:
                watcher.observe(event)
            except Exception:
                self._fail(name, now)
        if overdue and self._broke_silence is None and self.life.last_life is event:
            self._broke_silence = event

    def advance(self, now: float) -> None:
        for name, watcher in self._all.items():
            if watcher.due <= now:
                try:
                    self._check(name, watcher, now)
                except Exception:
                    watcher.due = now + RETRY_S
                    self._fail(name, now)

    def recheck(self, now: float, *names: str) -> None:
        for name in names or self._all:
            self._all[name].due = now

    def resume(self, now: float, *names: str) -> None:
        for name in names or self._all:
            self._all[name].resume(now)
        self.recheck(now, *names)

    def shift(self, seconds: float) -> None:
        """The clock has jumped, and the wait that has begun is to keep its real length."""
        life = self.life
        if life.last_life:
            life.last_life = replace(life.last_life, time=life.last_life.time + seconds)
        if life.deadline is not None:
            life.armed += seconds
            life.deadline += seconds

    def _check(self, name: str, watcher: Watcher, now: float) -> None:
        findings, dismissed = watcher.check(now), self._own.dismissed
        if self.lifted:
            findings = [finding for finding in findings if not self._is_lifted(finding)]
        if dismissed:
            holding = {finding.key for finding in findings}
            self._own.dismissed = {key: by for key, by in dismissed.items() if by != name or key in holding}
            findings = [finding for finding in findings if finding.key not in dismissed]
        all_clear = None
        if self._book.open:
            self._close_moot(name, now)
        if name in (SILENCE, LONG_STAY) and (held := self._book.held_by(name)):
            all_clear = self._all_clear()
            # A clock that jumps renames a silence, which is the same one for all that.
            findings = [held[0].finding] if findings else []
        elif name in (SILENCE, RULES) and findings:
            told = {alert.finding.key for alert in self._book.held_by(name)}
            findings = [
                self._with_doubts(f, now) if f.key not in told and _is_about_absence(f) else f for f in findings
            ]
        if name == SILENCE:
            self._broke_silence = None
        self._book.reconcile(name, findings, now, all_clear)
        if self._failed.get(name, -NEVER) + RETRY_S <= now and (self._failed or self._book.held_by(FAILURE)):
            self._failed.pop(name, None)
            self._report_failures(now)

    def _close_moot(self, name: str, now: float) -> None:
        """An alert that ends because nobody looks any more must not claim that its cause is over."""
        for alert in self._book.held_by(name):
            finding = alert.finding
            removed = finding.device is not None and finding.device not in self._config.devices
            edited = name == RULES and not any(finding.key.startswith(rule_key(rule)) for rule in self._config.rules)
            if self.lifted and self._is_lifted(finding):
                self._book.close(alert, now, phrase("alerts.lifted", until=self.lifted.end))
            elif removed or edited:
                self._book.close(alert, now, phrase("alerts.moot"))

    def _is_lifted(self, finding: Finding) -> bool:
        """A cooker left on or an open door matters in an empty flat too, and so does a flat battery."""
        if finding.kind is not AlertKind.RULE:
            return finding.kind in (AlertKind.SILENCE, AlertKind.LONG_STAY)
        paused = self.lifted is not None and self.lifted.kind is PeriodKind.PAUSED
        return paused or _is_about_absence(finding)

    def _all_clear(self) -> Phrase | None:
        last = self._broke_silence or self.life.last_life
        if last is None:
            return None
        device = self._config.devices.get(last.device)
        at_exit = device is not None and device.exit
        entry = "active_in_outage" if last.undated else "someone_came_in" if at_exit else "moving_again"
        return phrase(f"alerts.{entry}", device=last.device, time=last.time)

    def _with_doubts(self, finding: Finding, now: float) -> Finding:
        """A suspected fault changes the wording alone, so not even a failure to look for one holds the alert back."""
        since, doubts = finding.since or now, []
        try:
            doubts += self._health.suspects(now)
            if (unseen_s := self._unseen_during(since, now)) >= WORTH_MENTIONING_S:
                doubts.append(phrase("alerts.could_not_see", duration=unseen_s))
        except Exception:
            log.exception("Could not look for faults that would explain a silence.")
        return replace(finding, text=[*finding.text, *doubts])

    def _fail(self, name: str, now: float) -> None:
        if name not in self._failed:
            log.exception("The %s watch failed.", name)
        self._failed[name] = now
        self._report_failures(now)

    def _report_failures(self, now: float) -> None:
        text, all_clear = [phrase("alerts.detector_failed")], phrase("alerts.works_again")
        finding = Finding(kind=AlertKind.BLIND, key=FAILURE, text=text, all_clear=all_clear)
        self._book.reconcile(FAILURE, [finding] if self._failed else [], now)


def _is_about_absence(finding: Finding) -> bool:
    """It rests on something that did not happen, which may only have gone unseen."""
    return finding.kind is AlertKind.SILENCE or finding.key.startswith(f"rule:{RuleKind.NOTHING_BY}:")
