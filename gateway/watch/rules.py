"""The plain rules that a family writes down: nothing by a time of day, an exit at night, left open, left on."""

from collections.abc import Iterator

from msgspec import Struct

from gateway.config.checks import devices_under
from gateway.config.settings import Config, DeviceKind, Rule, RuleKind
from gateway.model.events import STARTS, Event, EventKind
from gateway.model.findings import AlertKind, Finding, Phrase, Severity, phrase
from gateway.model.rooms import RoomType
from gateway.model.time import HOUR, MINUTE, NEVER, next_time_of_day, second_of_day

EXIT_NOTICE_S = 6 * HOUR
"""Past the night's end. A notice waits for the day, so it must still be open when quiet hours are over."""
EXIT_SETTLES_S = 10 * MINUTE
"""Going out and coming back in is one urgent alert, not two."""
LEAVING_S = 2 * MINUTE
"""Movement by the door this soon after it opened may be the resident on the way out."""


class NightExit(Struct):
    device: str
    opened: float
    last_opened: float
    life: float | None = None
    """The first sign of life since `last_opened`."""


class RulesState(Struct):
    """All but `exits` is kept for every device, so that a rule added later knows what came before it."""

    watched_since: dict[str, float] = {}
    last_start: dict[str, float] = {}
    last_end: dict[str, float] = {}
    """Only for devices that report ends."""
    active_since: dict[str, float | None] = {}
    """`None` after a start at an unknown time, which is counted from the next check."""
    exits: dict[str, NightExit] = {}


Outcome = Iterator[Finding | float]
"""The conditions that hold, and the times at which that may change by itself."""


class RulesWatch:
    def __init__(self, config: Config, state: RulesState) -> None:
        self.due = 0.0
        self._config, self._state = config, state
        self._rules = {rule_key(rule): (rule, self._devices_of(rule)) for rule in config.rules}
        self._exit_rules = {key: each for key, each in self._rules.items() if each[0].rule is RuleKind.EXIT_AT_NIGHT}
        self._ruled = {device for _, devices in self._rules.values() for device in devices}
        self._living = {key for key in config.devices if config.shows_life(key)}
        for table in (state.watched_since, state.last_start, state.last_end, state.active_since):
            for key in table.keys() - config.devices.keys():
                del table[key]
        state.exits = {key: night for key, night in state.exits.items() if key in self._exit_rules}

    def observe(self, event: Event) -> None:
        state, device = self._state, event.device
        if event.kind not in STARTS:
            self._note_end(event)
        else:
            if event.kind is not EventKind.MOTION:
                self._note_start(event)
            state.last_start[device] = max(event.time, state.last_start.get(device, 0))
            if not event.undated:
                for key, (rule, doors) in self._exit_rules.items():
                    self._follow_exit(key, rule, doors, event)
        if device in self._ruled or state.exits:
            self.due = min(self.due, event.time)

    def check(self, now: float) -> list[Finding]:
        state = self._state
        for device in self._config.devices:
            # A time that lies ahead was noted by a clock that has since been put back.
            state.watched_since[device] = min(now, state.watched_since.get(device, now))
            if state.last_start.get(device, 0) > now:
                state.last_start[device] = now
            if state.last_end.get(device, 0) > now:
                state.last_end[device] = now
        for device, since in state.active_since.items():
            state.active_since[device] = now if since is None else min(since, now)
        outcomes = [
            each for key, (rule, devices) in self._rules.items() for each in self._judge(key, rule, devices, now)
        ]
        self.due = min((each for each in outcomes if not isinstance(each, Finding)), default=NEVER)
        return [each for each in outcomes if isinstance(each, Finding)]

    def resume(self, now: float) -> None:
        """An open door or a cooker that is on stays so: only its end may give the all-clear."""
        self._state.watched_since = dict.fromkeys(self._config.devices, now)
        self.due = min(self.due, now)

    def _devices_of(self, rule: Rule) -> list[str]:
        """A fridge or a lamp on a timer neither proves activity nor is left on, unless the rule fits nothing else."""
        devices = devices_under(rule, self._config.devices)
        if rule.rule in (RuleKind.NOTHING_BY, RuleKind.LEFT_ON):
            return [key for key in devices if self._config.shows_life(key)] or devices
        return devices

    def _note_start(self, event: Event) -> None:
        state, device = self._state, event.device
        if not event.undated and event.time < max(state.last_start.get(device, 0), state.last_end.get(device, 0)):
            return
        if device in state.active_since:
            # Two starts and no end between them: until it reports one again, it cannot be trusted to.
            state.last_end.pop(device, None)
        state.active_since[device] = None if event.undated else event.time

    def _note_end(self, event: Event) -> None:
        state, device = self._state, event.device
        state.last_end[device] = max(event.time, state.last_end.get(device, 0))
        if event.undated or event.time >= (state.active_since.get(device) or 0):
            state.active_since.pop(device, None)

    def _follow_exit(self, key: str, rule: Rule, doors: list[str], event: Event) -> None:
        zone, night = self._config.zone, self._state.exits.get(key)
        if event.device in doors and second_of_day(event.time, zone) in rule.between:
            if night is None or event.time >= next_time_of_day(night.opened, rule.between.end, zone):
                self._state.exits[key] = NightExit(event.device, event.time, event.time)
            elif event.time > night.last_opened:
                night.last_opened, night.life = event.time, None
        elif night and night.life is None and event.device in self._living:
            by_the_door = self._config.room_type(event.device) in (RoomType.HALL, RoomType.OTHER)
            if event.time > night.last_opened + (LEAVING_S if by_the_door else LEAVING_S / 4):
                night.life = event.time

    def _judge(self, key: str, rule: Rule, devices: list[str], now: float) -> Outcome:
        if rule.rule is RuleKind.NOTHING_BY:
            return self._nothing_by(key, rule, devices, now)
        if rule.rule is RuleKind.EXIT_AT_NIGHT:
            return self._exit_at_night(key, rule, now)
        return self._left(key, rule, devices, now)

    def _nothing_by(self, key: str, rule: Rule, devices: list[str], now: float) -> Outcome:
        """Only a stretch that was watched from its beginning can be missed."""
        state, zone = self._state, self._config.zone
        assert rule.by is not None
        last = max(state.last_start.get(device, 0) for device in devices)
        watched = min(state.watched_since[device] for device in devices)
        begins = next_time_of_day(max(last, watched - 1), rule.after, zone)
        deadline = next_time_of_day(begins, rule.by, zone)
        if now < deadline:
            yield deadline
            return
        if rule.device:
            entry = f"rules.nothing_from_{self._config.devices[rule.device].kind}"
        else:
            entry = "rules.nothing_in_room" if rule.room else "rules.nothing_in_home"
        place = {"device": rule.device or "", "room": rule.room or ""}
        text = [phrase(entry, after=int(rule.after), by=int(rule.by), **place)]
        text += [phrase("rules.last_time", last=last)] * bool(last)
        yield _finding(key, rule, [*text, phrase("rules.call")], phrase(f"{entry}_over", **place), begins)

    def _exit_at_night(self, key: str, rule: Rule, now: float) -> Outcome:
        night = self._state.exits.get(key)
        if night is None:
            return
        urgent = rule.severity is Severity.URGENT
        if urgent:
            over = NEVER if night.life is None else max(night.life, night.last_opened + EXIT_SETTLES_S)
        else:
            over = next_time_of_day(night.opened, rule.between.end, self._config.zone) + EXIT_NOTICE_S
        if now >= over:
            del self._state.exits[key]
            return
        text = [
            phrase("rules.exit_at_night", device=night.device, opened=night.opened),
            phrase("rules.call_now" if urgent else "rules.ask_about_night"),
        ]
        all_clear = phrase("rules.life_after_exit") if urgent else None
        yield _finding(f"{key}:{night.opened:.0f}", rule, text, all_clear, night.opened, night.device)
        yield over

    def _left(self, key: str, rule: Rule, devices: list[str], now: float) -> Outcome:
        assert rule.minutes is not None
        for device in devices:
            since = self._state.active_since.get(device)
            if since is None or device not in self._state.last_end:
                continue
            deadline = since + rule.minutes * MINUTE + self._end_known_after(device)
            if now < deadline:
                yield deadline
                continue
            text = [
                phrase(f"rules.{rule.rule}", device=device, since=since, limit=rule.minutes * MINUTE),
                phrase(f"rules.{rule.rule}_advice"),
            ]
            yield _finding(
                f"{key}:{device}", rule, text, phrase(f"rules.{rule.rule}_over", device=device), since, device
            )

    def _end_known_after(self, key: str) -> float:
        """The end of a use is known only once the merge gap has passed; until then it may have ended in time."""
        return self._config.merge_gap_s(key) if self._config.devices[key].kind is DeviceKind.PLUG else 0


def rule_key(rule: Rule) -> str:
    """From the rule's content, so that moving it in the list changes nothing."""
    limits = {RuleKind.NOTHING_BY: f"{rule.after}-{rule.by}", RuleKind.EXIT_AT_NIGHT: rule.between}
    limit = limits.get(rule.rule, rule.minutes)
    return f"rule:{rule.rule}:{rule.device or ''}:{rule.room or ''}:{limit}:{rule.severity}"


def _finding(
    key: str, rule: Rule, text: list[Phrase], all_clear: Phrase | None, since: float, device: str | None = None
) -> Finding:
    return Finding(
        kind=AlertKind.RULE,
        key=key,
        text=text,
        why=[phrase("rules.why")],
        all_clear=all_clear,
        severity=rule.severity,
        since=since,
        device=device or rule.device,
    )
