"""Carries out a caregiver's answer, whichever way it came."""

from datetime import date, timedelta

from gateway.alerts.book import HOLD_S, AlertBook
from gateway.alerts.outbox import Outbox
from gateway.config.settings import Config
from gateway.model.alerts import Alert
from gateway.model.changes import Changes
from gateway.model.commands import Acknowledge, Answer, Away, Back, Command, Fine, Name, Outcome, Pause, Visitors
from gateway.model.findings import AlertKind, Audience, Phrase, phrase
from gateway.model.periods import Period, PeriodKind
from gateway.model.time import DAY, HOUR, MINUTE, instant_at, local_date
from gateway.monitor.calendar import Calendar
from gateway.monitor.state import MonitorState
from gateway.monitor.watches import LONG_STAY, RULES, SILENCE, Watches
from gateway.store.reader import Reader

LONGEST_S = {
    PeriodKind.AWAY: 120 * DAY,
    PeriodKind.VISITORS: 60 * DAY,
    PeriodKind.PAUSED: 7 * DAY,
    PeriodKind.NAMED: 120 * DAY,
}
FURTHEST_DAYS = 366
USUAL_ABSENCE_DAYS = 7
NAMED_TYPE_DAYS = 90
_ABOUT_THE_GATEWAY = (AlertKind.BLIND, AlertKind.DEVICE_FAULT)


class _RefusedError(Exception):
    def __init__(self, entry: str, **values: float) -> None:
        self.text = phrase(f"answers.{entry}", **values)


class Answers:
    def __init__(
        self,
        config: Config,
        own: MonitorState,
        book: AlertBook,
        outbox: Outbox,
        calendar: Calendar,
        watches: Watches,
        past: Reader,
        changes: Changes,
    ) -> None:
        self._zone, self._own, self._book, self._outbox = config.zone, own, book, outbox
        self._calendar, self._watches, self._past, self._changes = calendar, watches, past, changes

    def obey(self, command: Command, via: str, now: float) -> Outcome:
        by = command.by.strip() or phrase("answers.someone")
        try:
            match command:
                case Acknowledge():
                    text = self._acknowledge(command, by, now)
                case Fine():
                    text = self._fine(command, by, now)
                case _:
                    text = self._mark(command, by, now)
                    self._outbox.announce([text], now)
            outcome = Outcome(True, text)
        except _RefusedError as refusal:
            outcome = Outcome(False, refusal.text)
        self._changes.answers.append(Answer(now, via, command, outcome))
        return outcome

    def _open_to_caregiver(self) -> list[Alert]:
        """The most pressing last."""
        alerts = [alert for alert in self._book.open.values() if alert.finding.audience is Audience.CAREGIVER]
        return sorted(alerts, key=lambda alert: (alert.urgent, alert.id))

    def _acknowledge(self, command: Acknowledge, by: str | Phrase, now: float) -> Phrase:
        named = [alert for alert in self._book.open.values() if alert.id == command.alert]
        news = None
        for alert in self._open_to_caregiver() if command.alert is None else named:
            news = phrase("answers.acknowledged" if alert.urgent else "answers.seen", by=by, until=now + HOLD_S)
            self._book.acknowledge(alert, command.by, now, news)
        if news is None:
            raise _RefusedError("no_alert")
        return news

    def _fine(self, command: Fine, by: str | Phrase, now: float) -> Phrase:
        if command.alert is not None:
            alert = self._book.open.get(command.alert) or self._past.alert(command.alert)
        else:
            earlier = (alert for alert in self._past.alerts() if alert.finding.kind not in _ABOUT_THE_GATEWAY)
            pressing = (a for a in self._open_to_caregiver()[::-1] if a.finding.kind not in _ABOUT_THE_GATEWAY)
            alert = next(pressing, None) or next(earlier, None)
        if alert is None or alert.finding.kind in _ABOUT_THE_GATEWAY:
            raise _RefusedError("no_alert")
        finding, text = alert.finding, phrase("answers.fine", by=by, opened=alert.opened)
        start, end = finding.since or alert.opened, alert.closed or now
        if finding.day:
            start, end = self._span(date.fromisoformat(finding.day), date.fromisoformat(finding.day))
        self._changes.periods.append(Period(PeriodKind.FINE, start, end, note=finding.kind.value))
        if alert.id in self._book.open:
            self._book.close(alert, now, text if alert.urgent else None)
            if alert.source in (SILENCE, LONG_STAY):
                self._watches.resume(now, alert.source)
            elif alert.source == RULES:
                self._own.dismissed[finding.key] = alert.source
        return text

    def _mark(self, command: Command, by: str | Phrase, now: float) -> Phrase:
        match command:
            case Away() | Visitors():
                return self._set_days(command, by, now)
            case Pause():
                if not command.hours * HOUR >= MINUTE:
                    raise _RefusedError("too_short")
                pause = _bounded(Period(PeriodKind.PAUSED, now, now + command.hours * HOUR))
                self._calendar.set_mode(pause, now)
                return phrase("answers.paused", by=by, until=pause.end)
            case Back():
                modes = [mode for mode in self._calendar.modes if mode.start <= now] or list(self._calendar.modes)
                if not modes:
                    raise _RefusedError("no_mode")
                for mode in modes:
                    self._calendar.end_mode(mode, now, now)
                return phrase("answers.back", by=by)
            case Name():
                self._changes.periods += self._named(command, now)
                return phrase("answers.named", by=by, name=command.name.strip())
            case _:
                self._changes.periods.append(Period(PeriodKind.NEW_NORMAL, now, now))
                for alert in self._open_to_caregiver():
                    if alert.finding.kind is AlertKind.ROUTINE_CHANGE:
                        self._book.close(alert, now, None)
                return phrase("answers.new_normal", by=by)

    def _set_days(self, command: Away | Visitors, by: str | Phrase, now: float) -> Phrase:
        kind = PeriodKind.AWAY if isinstance(command, Away) else PeriodKind.VISITORS
        today = local_date(now, self._zone)
        first = _near(command.since or today, today)
        last = command.until or first + timedelta(days=USUAL_ABSENCE_DAYS if kind is PeriodKind.AWAY else 0)
        start, end = self._span(first, last)
        self._calendar.set_mode(_bounded(Period(kind, now if first == today else start, end)), now)
        return phrase(f"answers.{kind}", by=by, since=str(first), until=str(last), count=(last - first).days + 1)

    def _named(self, command: Name, now: float) -> list[Period]:
        today, name = local_date(now, self._zone), command.name.strip()
        if name and command.day_type is not None:
            recent = self._past.days(today - timedelta(days=NAMED_TYPE_DAYS), today)
            spans = [self._span(each.day, each.day) for each in recent if each.day_type == command.day_type]
            if not spans:
                raise _RefusedError("no_such_type")
        elif name and command.since and command.since <= today:
            spans = [self._span(_near(command.since, today), min(command.until or command.since, today))]
        else:
            raise _RefusedError("name_needs")
        return [_bounded(Period(PeriodKind.NAMED, start, end, note=name)) for start, end in spans]

    def _span(self, first: date, last: date) -> tuple[float, float]:
        if last < first:
            raise _RefusedError("backwards")
        last = min(last, first + timedelta(days=FURTHEST_DAYS))  # Too long for any mode, and within the calendar.
        return instant_at(first, 0, self._zone), instant_at(last, DAY, self._zone)


def _near(day: date, today: date) -> date:
    if abs((day - today).days) > FURTHEST_DAYS:
        raise _RefusedError("too_far")
    return day


def _bounded(period: Period) -> Period:
    if period.end - period.start > LONGEST_S[period.kind] + HOUR:
        raise _RefusedError("too_long", limit=LONGEST_S[period.kind])
    return period
