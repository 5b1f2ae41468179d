"""Holds a deadline after every sign of life, and says so when it has passed."""

from datetime import datetime

from msgspec import Struct, field

from gateway.config.settings import Config, DeviceKind
from gateway.model.events import STARTS, Event
from gateway.model.findings import AlertKind, Finding, Phrase, Severity, phrase
from gateway.model.time import DAY, HOUR, NEVER, Hours, second_of_day
from gateway.model.waits import EDITION, STEP_S, Waits
from gateway.watch.cues import JUST_AFTER_S, Place, Trail, places_of
from gateway.watch.prior import shipped_priors
from gateway.watch.wait_table import WaitTable

SHORTEST_WAIT_S = 1.5 * HOUR
"""However restless the resident usually is, a first nap must not call the family."""
CLOSE_CALL = 0.8
"""A silence that took this share of its wait. They come in runs, as when a sensor fails or the routine is upset."""
CLOSE_CALL_MARGIN, MOST_CLOSE_CALLS, CLOSE_CALL_HALF_LIFE_S = 0.1, 4, 3 * DAY
LEARNT_AFTER_DAYS = 7
"""Until then a message does not claim to know what is usual for this resident."""
_BEDTIME = Hours(19 * HOUR, 7 * HOUR)
_EARLIEST_LATE_S, _LATEST_LATE_S = 7 * HOUR, 15 * HOUR
"""When a silence since bedtime reads as not being up, until the resident's own time of rising is known."""


class SilenceState(Struct):
    last_life: Event | None = None
    deadline: float | None = None
    armed: float = 0
    """When the deadline was set: at the last sign of life, or when the watch began."""
    close_calls: float = 0
    trail: Trail = field(default_factory=Trail)


class SilenceWatch:
    def __init__(self, config: Config, state: SilenceState) -> None:
        self.waits: Waits | None = None
        self.due = -NEVER
        self._config, self._state, self._zone = config, state, config.zone
        self._longest_s = config.watch.max_wait_hours * HOUR
        self._places = places_of(config)
        self._prior = shipped_priors().of(config, self._places).waits
        self._last_table = WaitTable(self._prior, config.watch.sensitivity)

    def observe(self, event: Event) -> None:
        state, place = self._state, self._places.get(event.device)
        if place is None or event.kind not in STARTS or event.time < state.armed:
            return
        if event.undated:
            # It happened at this time or later, so it can only put the deadline off.
            self._arm(event.time, max(state.deadline or 0, self._deadline_without_cues(event.time)))
        else:
            self._count_close_call(event.time)
            table = self._table()
            second = second_of_day(event.time, self._zone)
            cues = state.trail.follow(event.time, second, table.devices.get(event.device, 0), place)
            self._arm(event.time, self._deadline(event.time, table.after(cues)))
        state.last_life = event

    def check(self, now: float) -> list[Finding]:
        deadline = self._state.deadline
        if deadline is None:
            deadline = self._deadline_without_cues(now)
            self._arm(now, deadline)
        if now < deadline:
            self.due = deadline
            return []
        self.due = NEVER
        return [self._finding(deadline)]

    def resume(self, now: float) -> None:
        self._arm(now, self._deadline_without_cues(now))

    def _table(self) -> WaitTable:
        waits = self.waits if self.waits and self.waits.edition == EDITION else self._prior
        if waits is not self._last_table.waits:
            self._last_table = WaitTable(waits, self._config.watch.sensitivity)
        return self._last_table

    def _arm(self, time: float, deadline: float) -> None:
        self._state.armed, self._state.deadline = time, deadline
        was_overdue = self.due == NEVER
        self.due = time if was_overdue else min(self.due, deadline)

    def _count_close_call(self, time: float) -> None:
        state = self._state
        silence = time - state.armed
        state.close_calls *= 0.5 ** (silence / CLOSE_CALL_HALF_LIFE_S)
        if state.deadline is not None and CLOSE_CALL * (state.deadline - state.armed) < silence <= DAY:
            state.close_calls = min(state.close_calls + 1, MOST_CLOSE_CALLS)

    def _deadline_without_cues(self, time: float) -> float:
        return self._deadline(time, self._table().without_cues(second_of_day(time, self._zone) // STEP_S))

    def _deadline(self, time: float, wait_s: float) -> float:
        wait_s = int(min(max(wait_s * (1 + CLOSE_CALL_MARGIN * self._state.close_calls), SHORTEST_WAIT_S), DAY))
        start, end = datetime.fromtimestamp(time, self._zone), datetime.fromtimestamp(time + wait_s, self._zone)
        # Times in one zone subtract as the wall clock does. The resident rises by that clock, an hour later in autumn.
        clock_change = round((end - start).total_seconds() - wait_s)
        return time + min(wait_s + max(-clock_change, 0), self._longest_s, DAY - max(clock_change, 0))

    def _finding(self, deadline: float) -> Finding:
        state, life = self._state, self._state.last_life
        waited = deadline - state.armed
        if life and life.time == state.armed:
            text = self._story(life, deadline)
        else:
            seen = [self._last_seen(life)] if life else []
            text = [phrase("silence.nothing_yet", since=state.armed), *seen, phrase("silence.call_or_away")]
        days = self._table().waits.days
        basis = phrase("silence.why_learnt", count=days) if days else phrase("silence.why_prior")
        return Finding(
            kind=AlertKind.SILENCE,
            key=f"silence:{state.armed:.0f}",
            text=text,
            why=[phrase("silence.why_wait", wait=waited), basis],
            severity=Severity.URGENT,
            since=life.time if life else state.armed,
        )

    def _story(self, life: Event, deadline: float) -> list[Phrase]:
        seen, call = self._last_seen(life), phrase("silence.call")
        if life.undated:
            return [phrase("silence.not_moving_lately"), seen, call]
        place, waited = self._places.get(life.device, Place.OTHER), deadline - life.time
        if place is Place.EXIT or (place is Place.HALL and life.time - self._state.trail.last_exit < JUST_AFTER_S):
            usual = self._usual(life.time, waited, Place.EXIT)
            return [phrase("silence.not_back", wait=waited), seen, usual, phrase("silence.call_or_away")]

        usual, up_by = self._usual(life.time, waited, place), self._table().waits.up_by_s
        may_be_in_bed = place is Place.BEDROOM or Place.BEDROOM not in self._places.values()
        overslept = (up_by or _EARLIEST_LATE_S) <= second_of_day(deadline, self._zone) < _LATEST_LATE_S
        if may_be_in_bed and overslept and second_of_day(life.time, self._zone) in _BEDTIME:
            usual = phrase("silence.usually_up", by=up_by) if up_by else usual
            return [phrase("silence.not_up", wait=waited), seen, usual, call]
        return [phrase("silence.not_moving", wait=waited), seen, usual, call]

    def _usual(self, since: float, waited: float, place: Place) -> Phrase:
        usual_s = self._table().usual_s(place, second_of_day(since, self._zone) // STEP_S)
        if usual_s >= waited:
            return phrase("silence.may_be_usual")
        if self._table().waits.days < LEARNT_AFTER_DAYS:
            return phrase("silence.usual_elsewhere", usual=usual_s)
        return phrase("silence.usual", usual=usual_s, by=round((since + usual_s) / STEP_S) * STEP_S)

    def _last_seen(self, life: Event) -> Phrase:
        device = self._config.devices.get(life.device)
        kind = device.kind if device else DeviceKind.PLUG
        when = phrase("silence.some_time_after" if life.undated else "silence.at", time=life.time)
        return phrase(f"silence.last_{kind}", device=life.device, when=when)
