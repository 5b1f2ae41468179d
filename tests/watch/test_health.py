import msgspec
import pytest

from gateway.alerts.wording import Wording
from gateway.devices.listener import Listener
from gateway.model.events import Event, EventKind
from gateway.model.time import DAY, HOUR, MINUTE
from gateway.watch.faults import Fault
from gateway.watch.health import HealthState, HealthWatch
from tests.devices.ears import START, Ear
from tests.flats import door, motion, plug

DEVICES = {"kettle": plug("kettle"), "hall": motion("hall"), "door": door("door")}
IDLE = {"kettle": {"power": 0, "state": "ON"}, "hall": {"occupancy": False}, "door": {"contact": True}}


class Flat(Ear):
    """Checks when due, as the monitor does, and keeps every opening and closing."""

    def __init__(self, devices=DEVICES):
        super().__init__(devices)
        self.state = HealthState()
        self.watch = HealthWatch(self.config, self.state, self.listener)
        self.now, self.open, self.log = 0, {}, []
        self.check()

    def check(self):
        findings = {finding.key: finding for finding in self.watch.check(START + self.now)}
        assert self.watch.due > START + self.now
        self.log += [f"+{key}" for key in findings if key not in self.open]
        self.log += [f"-{key}" for key in self.open if key not in findings]
        self.open = findings
        for finding in findings.values():
            for language in ("en", "de"):
                assert Wording(self.config, language).sentences([*finding.text, *finding.why, finding.all_clear])

    def rest(self, seconds):
        end = self.now + seconds
        while self.watch.due <= START + end:
            self.now = max(self.now, self.watch.due - START)
            self.wait(self.now)
            self.check()
        self.now = end

    def say(self, name, payload):
        known = len(self.heard)
        self.send(self.now, f"zigbee2mqtt/{name}", payload)
        for event in self.heard[known:]:
            self.watch.observe(event)
        self.check()

    def idle(self, hours, **other):
        """Every device reports each half hour, but for those given as None."""
        for _ in range(round(hours * 2)):
            for name, payload in (IDLE | other).items():
                if payload is not None:
                    self.say(name, payload)
            self.rest(HOUR / 2)

    def recorded_days(self, days, *keys):
        for _ in range(days):
            for key in keys:
                self.watch.observe(Event(START + self.now, key, EventKind.OPEN if key == "door" else EventKind.MOTION))
            self.rest(DAY)

    def restart(self):
        self.state = msgspec.json.decode(msgspec.json.encode(self.state), type=HealthState)
        self.listener = Listener(self.config, self.listener.states)
        self.watch = HealthWatch(self.config, self.state, self.listener)
        self.check()

    @property
    def suspects(self):
        return Wording(self.config).sentences(self.watch.suspects(START + self.now))


@pytest.fixture
def flat():
    flat = Flat()
    flat.idle(26)
    return flat


def test_healthy_devices_raise_nothing_and_leave_the_state_unwritten(flat):
    before = msgspec.json.encode(flat.state)
    flat.idle(6)
    assert (flat.log, flat.suspects, msgspec.json.encode(flat.state)) == ([], "", before)


@pytest.mark.parametrize(
    ("key", "report", "hours"),
    [
        ("relay_off:kettle", {"kettle": {"power": 0, "state": "OFF"}}, 1),
        ("frozen:kettle", {"kettle": {"power": 2000, "state": "ON"}}, 3),
        ("stuck_occupied:hall", {"hall": {"occupancy": True}}, 9),
        ("stuck_open:door", {"door": {"contact": False}}, 25),
        ("mute:kettle", {"kettle": None}, 4),
    ],
)
def test_a_fault_is_told_once_across_a_restart_and_then_cleared(flat, key, report, hours):
    flat.idle(hours, **report)
    flat.restart()
    flat.idle(hours, **report)
    assert flat.log == [f"+{key}"]
    assert flat.open[key].audience == "technician"
    assert flat.suspects.endswith("Please check all the same.")
    flat.idle(1)
    assert flat.log == [f"+{key}", f"-{key}"]


def test_a_short_blip_tells_nobody_and_a_long_one_the_technician(flat):
    for minutes in (5, 40):
        flat.say("door/availability", "offline")
        flat.rest(minutes * MINUTE)
        flat.say("door/availability", "online")
    assert flat.log == ["+offline:door", "-offline:door"]


def test_a_bridge_that_is_down_is_one_fault_and_the_caregiver_hears_that_we_are_blind(flat):
    flat.say("bridge/state", "offline")
    flat.say("door/availability", "offline")
    assert "cannot be reached" in flat.suspects
    flat.rest(2 * DAY)
    assert flat.log == ["+bridge_down:Zigbee2MQTT", "+blind:devices"]
    assert flat.open["blind:devices"].audience == "caregiver"
    flat.say("bridge/state", "online")
    flat.say("door/availability", "online")
    flat.idle(2)
    assert (flat.open, len(flat.log)) == ({}, 4)


def test_a_bridge_going_down_brings_no_all_clear_for_another_fault(flat):
    flat.idle(1, kettle={"power": 0, "state": "OFF"})
    flat.say("bridge/state", "offline")
    flat.rest(HOUR)
    assert "relay_off:kettle" in flat.open


def test_devices_that_all_fall_mute_make_the_gateway_blind(flat):
    flat.rest(DAY)
    assert flat.log == ["+all_mute:devices", "+blind:devices"]
    flat.idle(1)
    assert (flat.open, len(flat.log)) == ({}, 4)


def test_devices_are_not_blamed_while_the_broker_is_lost(flat):
    flat.watch.listening = False
    flat.rest(DAY)
    flat.watch.listening = True
    flat.rest(10 * MINUTE)
    assert flat.log == []


def test_a_clock_that_jumps_ahead_makes_no_device_mute_or_stuck(flat):
    flat.say("hall", {"occupancy": True})
    flat.now += 30 * DAY
    flat.watch.resume(START + flat.now)
    flat.rest(2 * MINUTE)
    flat.idle(2)
    assert flat.log == []


def test_a_sensor_that_speaks_only_of_movement_may_be_quiet_all_night():
    flat = Flat({"hall": motion("hall")})
    for _ in range(4):
        for index in range(32):
            flat.say("hall", {"occupancy": index % 2 == 0})
            flat.rest(25 * MINUTE)
        flat.rest(11 * HOUR)
    assert flat.log == []


def test_a_wandering_battery_reading_is_one_fault_until_the_battery_is_new(flat):
    for percent in (14, 19, 13, 22, 100):
        flat.idle(3, hall={"occupancy": False, "battery": percent})
    assert flat.log == ["+battery:hall", "-battery:hall"]


def test_a_device_that_never_speaks_or_never_sends_its_field_is_told():
    flat = Flat()
    flat.idle(26, kettle={"state": "ON"}, door=None)
    assert set(flat.open) == {"no_field:kettle", "unheard:door"}


def test_a_gateway_that_hears_no_device_at_all_is_blind():
    flat = Flat()
    flat.rest(26 * HOUR)
    assert "blind:devices" in flat.open


def test_a_sensor_that_is_silent_beside_active_neighbours_is_found_in_a_recording():
    flat = Flat()
    flat.recorded_days(30, *DEVICES)
    flat.recorded_days(3, "kettle", "door")
    assert flat.log == ["+silent:hall"]
    assert "motion sensor in the hall" in flat.suspects
    flat.recorded_days(1, *DEVICES)
    assert flat.log == ["+silent:hall", "-silent:hall"]


def test_an_empty_flat_and_a_rarely_used_door_are_no_fault():
    flat = Flat()
    for _ in range(8):
        flat.recorded_days(1, *DEVICES)
        flat.recorded_days(5, "kettle", "hall")
    flat.rest(20 * DAY)
    assert flat.log == []


@pytest.mark.parametrize(("used_days", "log"), [(10, []), (0, ["+never_used:kettle"])])
def test_a_plug_that_reports_is_a_dropped_habit_unless_it_has_never_measured_a_use(used_days, log):
    flat = Flat({key: DEVICES[key] for key in ("kettle", "hall")})
    for day in range(17):
        flat.say("hall", {"occupancy": True})
        flat.say("kettle", {"power": 2000 * (day < used_days)})
        flat.idle(24, door=None)
    assert flat.log == log


@pytest.mark.parametrize("fault", Fault)
@pytest.mark.parametrize("language", ["en", "de"])
def test_every_fault_has_its_wording(fault, language):
    wording = Wording(Flat().config, language)
    for key in (f"devices.{fault}", f"devices.{fault}_over"):
        assert wording(key, device="kettle", since=START, day="2026-03-10").endswith(".")
