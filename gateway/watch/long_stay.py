"""Notices movement that stays in a bathroom or hall for far longer than is usual.

Someone on the floor may keep moving, and each movement puts off the deadline for silence.
"""

from collections.abc import Iterable

from msgspec import Struct

from gateway.config.settings import Config, DeviceKind, Sensitivity
from gateway.model.events import STARTS, Event
from gateway.model.findings import AlertKind, Finding, Severity, phrase
from gateway.model.rooms import RoomType, plain_name
from gateway.model.time import HOUR, MINUTE, NEVER, Hours, second_of_day
from gateway.model.waits import Waits
from gateway.watch.silence import LEARNT_AFTER_DAYS

MOVEMENT_COUNTS_S = 15 * MINUTE
"""A longer pause counts only for this much: it may have been spent in a room without a working sensor."""
SHORTEST_LIMIT_S = {RoomType.BATHROOM: 75 * MINUTE, RoomType.HALL: 2 * HOUR}
"""About 1.5 times the longest stay in any of 19 recorded homes (53 and 77 minutes)."""
FAR_LONGER, LONGEST_LIMIT_S = 1.5, 8 * HOUR
BEGINNERS_FACTOR = 1.5
_LIMIT_FACTORS = {Sensitivity.LOW: 1.33, Sensitivity.NORMAL: 1, Sensitivity.HIGH: 0.75}
_NIGHT = Hours(19 * HOUR, 6 * HOUR)


class LongStayState(Struct):
    room: str | None = None
    """Set while all signs of life come from the motion sensors of one bathroom or hall."""
    device: str = ""
    since: float = 0
    latest: float = 0
    moving_s: float = 0
    overdue: bool = False

    def follow(self, time: float, device: str, room: str | None) -> None:
        if room is not None and room == self.room:
            self.moving_s += min(time - self.latest, MOVEMENT_COUNTS_S)
        else:
            self.room, self.device, self.since, self.moving_s, self.overdue = room, device, time, 0, False
        self.latest = time


def passing_rooms(config: Config, keys: Iterable[str]) -> dict[str, str]:
    """The room of each motion sensor in a bathroom or hall. None counts unless another room could show it was left."""
    sensors = [key for key in keys if config.devices[key].kind is DeviceKind.MOTION]
    passing = [key for key in sensors if config.room_type(key) in SHORTEST_LIMIT_S]
    return {key: plain_name(config.devices[key].room or key) for key in passing} if passing != sensors else {}


def stay_name(room: str, since_second: float) -> str:
    """Nights are learnt apart, since they look like one long stay where the bedroom is not seen."""
    return f"{room} {'night' if since_second in _NIGHT else 'day'}"


class LongStayWatch:
    def __init__(self, config: Config, state: LongStayState) -> None:
        self.waits: Waits | None = None
        self.due = -NEVER
        self._config, self._state = config, state
        self._living = [key for key in config.devices if config.shows_life(key)]
        self._rooms = passing_rooms(config, self._living)
        self._shortest_s = {key: SHORTEST_LIMIT_S[config.room_type(key)] for key in self._rooms}
        if self._rooms.get(state.device) != state.room:
            state.follow(state.latest, "", None)

    def observe(self, event: Event) -> None:
        state = self._state
        if event.kind not in STARTS or event.device not in self._living or event.time < state.latest:
            return
        room, was_overdue = self._rooms.get(event.device), state.overdue
        if event.undated and room is not None:
            return
        state.follow(event.time, event.device, room)
        if state.moving_s and not state.overdue:
            state.overdue = state.moving_s >= self._limit_s()
        if state.overdue != was_overdue:
            self.due = event.time

    def check(self, now: float) -> list[Finding]:
        self.due = NEVER
        state = self._state
        # After the clock has gone back, live events must not pass for old ones.
        state.latest = min(state.latest, now)
        if not state.overdue:
            return []
        usual_s = self._usual_s()
        usual = phrase("silence.stay_usual", usual=usual_s) if usual_s else phrase("silence.stay_unusual")
        stay = phrase("silence.stay", device=state.device, since=state.since, latest=state.latest)
        finding = Finding(
            kind=AlertKind.LONG_STAY,
            key=f"long_stay:{state.since:.0f}",
            text=[stay, usual, phrase("silence.call")],
            why=[phrase("silence.why_stay", moving=state.moving_s, limit=self._limit_s(), pause=MOVEMENT_COUNTS_S)],
            severity=Severity.URGENT,
            since=state.since,
            device=state.device,
        )
        return [finding]

    def resume(self, now: float) -> None:
        self._state.follow(now, "", None)
        self.due = now

    def _usual_s(self) -> int:
        name = stay_name(self._state.room or "", second_of_day(self._state.since, self._config.zone))
        return self.waits.long_stays_s.get(name, 0) if self.waits else 0

    def _limit_s(self) -> float:
        learnt = self.waits and self.waits.days >= LEARNT_AFTER_DAYS
        shortest = self._shortest_s[self._state.device] * (1 if learnt else BEGINNERS_FACTOR)
        limit = min(max(shortest, FAR_LONGER * self._usual_s()), LONGEST_LIMIT_S)
        return limit * _LIMIT_FACTORS[self._config.watch.sensitivity]
