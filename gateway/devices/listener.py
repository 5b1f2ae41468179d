"""Messages in, events out, and what is known of each device meanwhile."""

from functools import lru_cache
from zlib import crc32

from gateway.config.settings import Config, Device, DeviceKind
from gateway.devices.payloads import BadPayloadError, Decoder
from gateway.devices.tasmota import Tasmota
from gateway.devices.tracker import Tracker
from gateway.devices.uses import UseTracker
from gateway.devices.zigbee2mqtt import Zigbee2Mqtt
from gateway.model.events import Event, EventKind, Message
from gateway.model.readings import DeviceState, Reading
from gateway.model.time import DAY, HOUR, MINUTE, NEVER

MAX_TOPIC_LENGTH = 1024
CLOCK_SLACK_S = 2 * MINUTE
"""How far a sender's clock may be from ours and still be believed."""
BACKLOG_GRACE_S = 2
"""While a backlog is arriving, the rest of a use may still be in it."""
LONGEST_HEARTBEAT_S = 25 * HOUR
"""Zigbee2MQTT's own limit for a battery device."""
GAP_MEMORY_S = 3 * DAY


def mute_after(state: DeviceState) -> float:
    """For how long a device may say nothing before that is unlike it."""
    return min(max(3 * state.usual_gap, 30 * MINUTE), LONGEST_HEARTBEAT_S)


class Listener:
    def __init__(self, config: Config, states: dict[str, DeviceState]) -> None:
        self.states = states
        self.changed: set[str] = set()
        """Keys whose state must be stored before the message is acknowledged. Clear it; do not replace it."""
        self.bad_payloads = 0
        self.last_bad = ""
        self.unseen: frozenset[str] = frozenset()
        self.due = NEVER
        self._trackers = {key: self._tracker(config, key) for key in config.devices}
        self._sources = (Zigbee2Mqtt(config, states, self._complain), Tasmota(config, states, self._complain))
        self.bridges = {key: bridge for source in self._sources for key, bridge in source.bridges.items()}
        """For each device behind a bridge, the key of that bridge's state."""
        self.subscriptions = [each for source in self._sources for each in source.subscriptions]
        self._decoder = lru_cache(maxsize=2048)(self._find_decoder)
        self._heard: set[str] = set()
        self._backlog_until = -NEVER
        self._dues = {key: tracker.due for key, tracker in self._trackers.items()}
        self._schedule()
        self._update_unseen()

    def hear(self, message: Message) -> list[Event]:
        events = []
        for reading in self.decode(message):
            events += self.read(reading)
        return events

    def decode(self, message: Message) -> list[Reading]:
        """The first half of `hear`, for those who want to see the readings."""
        decoder = self._decoder(message.topic) if len(message.topic) <= MAX_TOPIC_LENGTH else None
        if decoder is None:
            return []
        try:
            readings = decoder(message)
        except BadPayloadError as error:
            self._complain(ascii(message.topic), str(error))
            return []
        if message.after_gap or message.queued_since is not None:
            readings = [reading for reading in readings if not self._is_delivered_again(reading)]
        if message.queued_since is None:
            return readings
        self._backlog_until = message.time + BACKLOG_GRACE_S
        self._schedule()
        for reading in readings:
            _date(reading, message.queued_since)
        return readings

    def read(self, reading: Reading) -> list[Event]:
        if reading.online is not None or reading.listed is not None:
            self._note_reach(reading)
            return []
        tracker = self._trackers[reading.device]
        state = tracker.state
        if reading.stamp is not None:
            self._judge_stamp(reading, reading.stamp, state)
        if not reading.stale:
            self._note_heard(reading, state)
        if reading.battery is not None:
            state.battery = reading.battery
        if reading.battery_low is not None:
            state.battery_low = reading.battery_low
        flooding = state.flooding
        events = tracker.take(reading)
        if (due := tracker.due) != self._dues[reading.device]:
            self._dues[reading.device] = due
            self._schedule()
        if state.flooding is not flooding:
            self._update_unseen()
        return events

    def advance(self, now: float) -> list[Event]:
        """Return the ends of uses that have become certain, dated when they fell."""
        if now < self.due:
            return []
        events = []
        for key, tracker in self._trackers.items():
            if self._dues[key] <= now:
                events += tracker.advance(now)
                self._dues[key] = tracker.due
        self._schedule()
        self._update_unseen()
        return sorted(events, key=lambda event: event.time)

    def reporting(self, now: float) -> frozenset[str]:
        """The devices that were heard about as lately as is usual for them."""
        return frozenset(
            key
            for key in self._trackers.keys() - self.unseen
            if (heard := self.states[key].last_heard) is not None and now - heard <= mute_after(self.states[key])
        )

    def _tracker(self, config: Config, key: str) -> Tracker:
        device = config.devices[key]
        state = self.states[key] = _state_for(device, self.states.get(key))
        if device.kind is DeviceKind.PLUG:
            return UseTracker(key, state, self.changed, config)
        if device.kind is DeviceKind.CONTACT:
            return Tracker(key, state, self.changed, EventKind.OPEN, EventKind.CLOSE)
        return Tracker(key, state, self.changed, EventKind.MOTION)

    def _find_decoder(self, topic: str) -> Decoder | None:
        return next(filter(None, (source.decoder(topic) for source in self._sources)), None)

    def _complain(self, device: str, cause: str) -> None:
        self.bad_payloads += 1
        self.last_bad = f"{device}: {cause}"

    def _is_delivered_again(self, reading: Reading) -> bool:
        """A broker that was killed comes back with what it held at its last save."""
        stamp, known = reading.stamp, self.states[reading.device].stamp
        return stamp is not None and known is not None and known - DAY < stamp < known <= reading.time

    def _judge_stamp(self, reading: Reading, stamp: float, state: DeviceState) -> None:
        """An old time that has not moved on marks a resend. One that has moved on is only a wrong clock."""
        known, state.stamp = state.stamp, stamp
        if reading.cached and stamp < reading.time - CLOCK_SLACK_S:
            # One radio contact can give several messages, which follow each other at once.
            same_contact = stamp == known and reading.time - (state.last_heard or 0) < 5
            reading.stale |= known is None or (stamp <= known and not same_contact)

    def _note_heard(self, reading: Reading, state: DeviceState) -> None:
        key, time = reading.device, reading.time
        if state.last_heard is None:
            state.first_heard = time
            self.changed.add(key)
        elif key in self._heard and key not in self.unseen and (gap := time - state.last_heard) > 0:
            # An outage is no usual gap, and the first gap after a start may be the gateway's own absence.
            if gap > state.usual_gap and time - gap - (state.first_heard or time) > DAY:
                gap = min(gap, mute_after(state))  # One outage that nobody announced must not become the norm.
            state.usual_gap = max(min(gap, LONGEST_HEARTBEAT_S), state.usual_gap * (1 - gap / GAP_MEMORY_S))
        if not reading.undated:
            self._heard.add(key)
        if not reading.undated or state.last_heard is None:
            state.last_heard = time
        if key in self.unseen:
            self._note_reach(Reading(time, key, online=state.online is not None or None, listed=True))
            if (bridge := self.bridges.get(key)) and self.states[bridge].online is False:
                self._note_reach(Reading(time, bridge, online=True, stale=True))

    def _note_reach(self, reading: Reading) -> None:
        state = self.states[reading.device]
        before = (state.online, state.unlisted)
        if reading.online is not None:
            state.online = reading.online
        if reading.listed is not None:
            state.unlisted = not reading.listed
        is_bridge_start = reading.device not in self._trackers and not reading.stale
        if is_bridge_start or before != (state.online, state.unlisted):
            self.changed.add(reading.device)
            self._update_unseen()

    def _update_unseen(self) -> None:
        unseen = frozenset(
            key
            for key in self._trackers
            if (state := self.states[key]).online is False
            or state.unlisted
            or state.flooding
            or (key in self.bridges and self.states[self.bridges[key]].online is False)
        )
        if unseen != self.unseen:
            self.unseen = unseen

    def _schedule(self) -> None:
        self.due = max(min(self._dues.values(), default=NEVER), self._backlog_until)


def _date(reading: Reading, queued_since: float) -> None:
    if reading.stamp is not None and queued_since - CLOCK_SLACK_S <= reading.stamp <= reading.time + CLOCK_SLACK_S:
        reading.time = min(reading.stamp, reading.time)
    else:
        reading.time, reading.undated = queued_since, True


def _state_for(device: Device, stored: DeviceState | None) -> DeviceState:
    """What other hardware reported says nothing about this one, but a start that it left open still gets its end."""
    signal = (device.kind, device.source, device.name, device.zigbee, device.channel, device.field, device.invert)
    hardware = crc32("\n".join(map(str, signal)).encode())
    if stored is None:
        return DeviceState(hardware)
    if stored.hardware in (0, hardware):
        stored.hardware = hardware
        return stored
    state = DeviceState(hardware, since=stored.since, counted=stored.counted)
    if stored.counted and device.kind is DeviceKind.PLUG:
        state.active, state.paused = True, stored.paused or stored.last_heard or stored.since
    return state
