"""Device faults for the technician, and for the caregiver the one thing that matters of them: we cannot see.

A symptom becomes a fault when it has lasted its wait and no other fault explains it. Once told, it stays until the
symptom itself is gone, so that a bridge going down brings no false all-clear.
"""

from collections.abc import Iterator

from msgspec import Struct, field

from gateway.config.settings import Config, DeviceKind
from gateway.devices.listener import Listener, mute_after
from gateway.devices.payloads import bridge_name
from gateway.model.events import STARTS, Event
from gateway.model.findings import AlertKind, Finding, Phrase, phrase
from gateway.model.time import HOUR, MINUTE, NEVER, local_date
from gateway.watch.faults import Fault, Symptom, reports_regularly, symptoms
from gateway.watch.usage import UsageBook, UsageState

LOOK_EVERY_S = 5 * MINUTE
BRIDGE_WAIT_S = 10 * MINUTE
BLIND_WAIT_S = 10 * MINUTE
MUTE_DEVICE_WAIT_S = 3 * HOUR
HELD_LEVEL_S = HOUR
MOST_SUSPECTS = 3
BLIND_KEY = "blind:devices"
_ALL_MUTE_KEY = Symptom(Fault.ALL_MUTE, "devices").key
_RANK = {fault: rank for rank, fault in enumerate(Fault)}
_SHARED = (Fault.BRIDGE_DOWN, Fault.ALL_MUTE)
_ENDED_BY_EVENT = frozenset(Fault) - {Fault.BATTERY, Fault.FLOODING}
_SUSPECT_PHRASES = {
    **dict.fromkeys((Fault.BRIDGE_DOWN, Fault.ALL_MUTE), "devices.suspect_bridge"),
    **dict.fromkeys((Fault.UNLISTED, Fault.OFFLINE, Fault.UNHEARD, Fault.MUTE), "devices.suspect_unreachable"),
    **dict.fromkeys((Fault.FLOODING, Fault.NO_FIELD, Fault.FROZEN, Fault.SILENT), "devices.suspect_broken"),
    **dict.fromkeys((Fault.STUCK_OPEN, Fault.STUCK_ON), "devices.suspect_broken"),
    Fault.STUCK_OCCUPIED: "devices.suspect_held",
    Fault.RELAY_OFF: "devices.suspect_relay",
    Fault.BATTERY: "devices.suspect_battery",
}


class HealthState(Struct, omit_defaults=True):
    noticed: dict[str, float] = {}
    """When each symptom that does not date itself was first seen."""
    told: set[str] = set()
    usage: UsageState = field(default_factory=UsageState)


class HealthWatch:
    def __init__(self, config: Config, state: HealthState, listener: Listener) -> None:
        self.due = -NEVER
        self.listening = True
        """Set it to false while the broker is lost: devices are not to blame for being mute then."""
        self._config, self._state, self._listener = config, state, listener
        self._usage = UsageBook(config, state.usage)
        self._witnesses = frozenset(key for key in config.devices if config.shows_life(key))
        self._reachable_since = dict.fromkeys(config.devices, NEVER)
        self._cut_off_until = dict.fromkeys(config.devices, -NEVER)
        self._events_only = False
        self._impaired: set[str] = set()

    def observe(self, event: Event) -> None:
        key = event.device
        if key not in self._usage.devices:
            return
        if event.time >= self._usage.day_end:
            self._usage.turn_day(event.time, self._listener.unseen)
        state = self._listener.states[key]
        self._events_only = state.last_heard is None and state.active is None
        ends_run = event.kind in STARTS and self._usage.note_start(key, event.time)
        if ends_run or key in self._impaired:
            self._impaired.discard(key)
            self.due = min(self.due, event.time)

    def check(self, now: float) -> list[Finding]:
        self._usage.turn_day(now, self._listener.unseen)
        excused = not self.listening or _ALL_MUTE_KEY in self._state.told
        for key, time in self._reachable_since.items():
            self._reachable_since[key] = now if excused or key in self._listener.unseen else min(time, now)
        self.due = min(self._usage.day_end, NEVER if self._events_only else now + LOOK_EVERY_S)
        present, noticed = self._symptoms(now), {}
        findings, explained = [], set[str]()
        for symptom in present:
            since = symptom.since
            if since is None:
                since = noticed[symptom.key] = min(self._state.noticed.get(symptom.key, now), now)
            is_told = symptom.key in self._state.told
            if is_told or (self._is_news(symptom, explained) and self._lasted(symptom, since, now)):
                findings.append(self._finding(symptom, since))
            explained |= self._concerned(symptom)
            if symptom.fault in _SHARED:
                self._cut_off_until |= dict.fromkeys(self._concerned(symptom), now)
        if self._is_blind(present, findings):
            since = noticed[BLIND_KEY] = min(self._state.noticed.get(BLIND_KEY, now), now)
            if BLIND_KEY in self._state.told or self._has_passed(since + BLIND_WAIT_S, now):
                findings.append(self._blind_finding(since, present))
        self._state.noticed, self._state.told = noticed, {finding.key for finding in findings}
        self._impaired = {
            each.subject for each in present if each.key in self._state.told and each.fault in _ENDED_BY_EVENT
        }
        return findings

    def resume(self, now: float) -> None:
        told = self._state.told
        silent = [key for key in self._config.devices if told & {f"{Fault.SILENT}:{key}", f"{Fault.NEVER_USED}:{key}"}]
        self._usage.forget_runs(keep=silent)
        self._reachable_since = dict.fromkeys(self._config.devices, now)
        self._cut_off_until = dict.fromkeys(self._config.devices, now)
        self.due = min(self.due, now)

    def suspects(self, now: float) -> list[Phrase]:
        """Sentences for a silence alert: what besides the resident may be the cause, told already or not."""
        sentences, explained = [], set[str]()
        for symptom in self._symptoms(now):
            concerned = self._concerned(symptom) & self._witnesses - explained
            if concerned and self._is_suspect(symptom, now):
                explained |= concerned
                sentences.append(phrase(_SUSPECT_PHRASES[symptom.fault], device=symptom.subject))
        return [*sentences[:MOST_SUSPECTS], phrase("devices.suspect_check_anyway")] if sentences else []

    def _is_suspect(self, symptom: Symptom, now: float) -> bool:
        if symptom.fault is Fault.STUCK_OCCUPIED:
            return now - (symptom.since or now) >= HELD_LEVEL_S
        at_once = symptom.fault in (*_SHARED, Fault.UNLISTED, Fault.OFFLINE, Fault.MUTE, Fault.FLOODING)
        if symptom.fault is Fault.RELAY_OFF:
            at_once = symptom.wait_s < HOUR
        return symptom.fault in _SUSPECT_PHRASES and (at_once or symptom.key in self._state.told)

    def _symptoms(self, now: float) -> list[Symptom]:
        """Those that explain others come first."""
        states, told = self._listener.states, self._state.told
        down = {bridge for bridge in self._listener.bridges.values() if states[bridge].online is False}
        found = [Symptom(Fault.BRIDGE_DOWN, _bridge_label(bridge), BRIDGE_WAIT_S) for bridge in sorted(down)]
        if not self._events_only:
            found += self._mute(now)
            for key in self._config.devices:
                found += symptoms(self._config, key, states[key], told)
        found += self._unused(now)
        return sorted(found, key=lambda symptom: _RANK[symptom.fault])

    def _mute(self, now: float) -> Iterator[Symptom]:
        states, told = self._listener.states, self._state.told
        heard = {key: time for key in self._config.devices if (time := states[key].last_heard) is not None}
        limits = {
            key: mute_after(states[key])
            for key in heard
            if reports_regularly(self._config.devices[key].kind, states[key])
            and (key not in self._listener.unseen or Symptom(Fault.MUTE, key).key in told)
        }
        mute = 0
        for key, limit in limits.items():
            symptom = Symptom(Fault.MUTE, key, MUTE_DEVICE_WAIT_S, heard[key])
            is_told = bool(told & {symptom.key, _ALL_MUTE_KEY})
            if now - (heard[key] if is_told else max(heard[key], self._reachable_since[key])) > limit:
                mute += 1
                yield symptom
        # Any other device that has spoken since then shows that messages still get through.
        if limits and mute == len(limits) and max(heard.values()) < max(heard[key] + limits[key] for key in limits):
            yield Symptom(Fault.ALL_MUTE, "devices", since=max(heard.values()))

    def _unused(self, now: float) -> Iterator[Symptom]:
        for key, usage in self._usage.devices.items():
            if not usage.run or not usage.is_silent:
                continue
            kind = self._config.devices[key].kind
            symptom = Symptom(Fault.NEVER_USED if usage.last_used is None else Fault.SILENT, key, since=usage.last_used)
            # A plug or door that reports and is no longer used is a dropped habit; one never used may be a dead meter.
            is_habit = kind is DeviceKind.CONTACT or (kind is DeviceKind.PLUG and usage.last_used is not None)
            if symptom.key in self._state.told or not (is_habit and key in self._listener.reporting(now)):
                yield symptom

    def _concerned(self, symptom: Symptom) -> set[str]:
        if symptom.fault is Fault.ALL_MUTE:
            return set(self._config.devices)
        if symptom.fault is Fault.BRIDGE_DOWN:
            return {key for key, bridge in self._listener.bridges.items() if _bridge_label(bridge) == symptom.subject}
        return {symptom.subject}

    def _is_news(self, symptom: Symptom, explained: set[str]) -> bool:
        if symptom.fault is Fault.ALL_MUTE:
            return not explained and not self._witnesses <= self._listener.unseen
        return symptom.fault in (Fault.BRIDGE_DOWN, Fault.BATTERY) or symptom.subject not in explained

    def _lasted(self, symptom: Symptom, since: float, now: float) -> bool:
        if symptom.fault in (Fault.UNHEARD, Fault.MUTE):
            since = max(since, self._reachable_since[symptom.subject])
        if symptom.fault not in _SHARED and symptom.wait_s:
            # When a bridge returns, its devices need a moment to correct what was last known of them.
            since = max(since, self._cut_off_until[symptom.subject] + BRIDGE_WAIT_S - symptom.wait_s)
        return self._has_passed(since + symptom.wait_s, now)

    def _has_passed(self, time: float, now: float) -> bool:
        if time > now:
            self.due = min(self.due, time)
        return time <= now

    def _is_blind(self, present: list[Symptom], findings: list[Finding]) -> bool:
        gone = {finding.device for finding in findings if finding.key.startswith((Fault.UNHEARD, Fault.MUTE))}
        all_mute = any(symptom.fault is Fault.ALL_MUTE for symptom in present)
        return all_mute or (bool(self._witnesses) and self._witnesses <= self._listener.unseen | gone)

    def _finding(self, symptom: Symptom, since: float) -> Finding:
        fault, subject = symptom.fault, symptom.subject
        why = []
        if fault not in _SHARED:
            device, state = self._config.devices[subject], self._listener.states[subject]
            why.append(
                phrase("devices.why_name", name=" ".join(filter(None, (device.name, device.zigbee))), key=subject)
            )
            if state.last_heard is not None:
                why.append(phrase("devices.why_heard", time=state.last_heard))
            if fault is Fault.BATTERY and state.battery is not None:
                why.append(phrase("devices.why_battery", share=state.battery / 100))
            if fault in (Fault.FROZEN, Fault.STUCK_ON) and state.watts is not None:
                why.append(phrase("devices.why_watts", watts=state.watts))
        return Finding(
            kind=AlertKind.DEVICE_FAULT,
            key=symptom.key,
            text=[
                phrase(f"devices.{fault}", device=subject, since=since, day=str(local_date(since, self._config.zone)))
            ],
            why=why,
            all_clear=phrase(f"devices.{fault}_over", device=subject),
            since=since,
            device=None if fault in _SHARED else subject,
        )

    def _blind_finding(self, since: float, present: list[Symptom]) -> Finding:
        since = next((each.since or since for each in present if each.fault is Fault.ALL_MUTE), since)
        return Finding(
            kind=AlertKind.BLIND,
            key=BLIND_KEY,
            text=[phrase("devices.blind", since=since)],
            all_clear=phrase("devices.blind_over"),
            since=since,
        )


def _bridge_label(bridge: str) -> str:
    return bridge_name(bridge) or "Zigbee2MQTT"
