"""Lives through a recorded home with the real watch and the real nightly learning, and keeps the score.

A collapse is the end of all activity after a sign of life, so the time to notice it is the wait that was set there.
Nobody collapsed in the recordings, so every alarm is false, except in a silence of over a day (a trip or an outage).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gateway.analysis.diary import Diary
from gateway.analysis.waits import learn_waits
from gateway.config.loading import load_config
from gateway.config.settings import Config, DeviceKind
from gateway.model.events import STARTS, Event
from gateway.model.history import RecordedHistory
from gateway.model.rooms import RoomType
from gateway.model.time import DAY, HOUR, MINUTE, local_date, next_time_of_day, second_of_day
from gateway.monitor.nights import NIGHT_RUN_S
from gateway.recordings.events import read_events
from gateway.watch.long_stay import LongStayState, LongStayWatch
from gateway.watch.prior import Layout, Priors, layout_of
from gateway.watch.silence import SilenceState, SilenceWatch

WEEK = 7 * DAY
WARM_UP_S = 3 * WEEK


@dataclass(frozen=True)
class Home:
    config: Config
    events: list[Event]
    """The signs of life."""

    @classmethod
    def of(cls, config: Config, events: Sequence[Event]) -> "Home":
        living = {key: device for key, device in config.devices.items() if config.shows_life(key)}
        signs = [event for event in events if event.kind in STARTS and event.device in living]
        return cls(replace(config, devices=living), signs)

    @property
    def name(self) -> str:
        return self.config.home.name

    @property
    def layout(self) -> Layout:
        return layout_of(self.config, self.config.devices)

    def keeping(self, wanted: Callable[[Config, str], bool]) -> "Home":
        devices = {key: device for key, device in self.config.devices.items() if wanted(self.config, key)}
        return Home.of(replace(self.config, devices=devices), self.events)

    def diary(self) -> Diary:
        return Diary(self.config, RecordedHistory(self.events))


def read_homes(folder: Path) -> list[Home]:
    configs = {path.parent: load_config(path) for path in sorted(folder.glob("*/home.yaml"))}
    if not configs:
        raise SystemExit(f"{folder} holds no folder with a home.yaml and an events CSV.")
    return [Home.of(config, read_events(next(path.glob("events.csv*")), config)) for path, config in configs.items()]


def _senses_motion(config: Config, key: str) -> bool:
    return config.devices[key].kind is DeviceKind.MOTION


def _in_three_rooms(config: Config, key: str) -> bool:
    rooms = (RoomType.BEDROOM, RoomType.BATHROOM, RoomType.KITCHEN)
    return _senses_motion(config, key) and config.room_type(key) in rooms


def _is_appliance(config: Config, key: str) -> bool:
    """Recordings with plugs are scarce, so a fridge door stands in for one."""
    return not _senses_motion(config, key) and not config.devices[key].exit


def fittings(homes: Sequence[Home]) -> dict[str, list[Home]]:
    """The homes as they were, and with fewer devices."""
    with_motion = [home for home in homes if home.layout is not Layout.SPARSE]
    appliances = [home.keeping(_is_appliance) for home in with_motion]
    found = {
        "motion and doors": with_motion,
        "no door sensor": [home.keeping(_senses_motion) for home in with_motion],
        "three motion sensors": [home.keeping(_in_three_rooms) for home in with_motion],
        "appliances only": [home for home in appliances if len(home.events) > 100],
        "plugs only": [home for home in homes if home.layout is Layout.SPARSE],
    }
    return {name: fitted for name, fitted in found.items() if fitted}


@dataclass(frozen=True)
class Trial:
    """One entry for each sign of life."""

    home: Home
    wait_s: np.ndarray
    silence_s: np.ndarray
    settled: np.ndarray
    """Past the first three weeks."""
    weight: np.ndarray
    """Each quarter hour with motion weighs 1, or with any sign of life where there is no motion sensor."""
    second: np.ndarray
    long_stays: int

    @property
    def false(self) -> np.ndarray:
        return (self.silence_s > self.wait_s) & (self.silence_s <= DAY)


def try_home(home: Home, priors: Priors, prices: Sequence[float] = ()) -> list[Trial]:
    """One trial for each price, or for the prior's own."""
    config, diary = home.config, home.diary()
    waits = priors.of(config, config.devices).waits
    prices = prices or [waits.price]
    states = [SilenceState() for _ in prices]
    watches = [SilenceWatch(config, state) for state in states]
    stay_watch = LongStayWatch(config, LongStayState())
    night, long_stays = home.events[0].time, set()
    deadlines: list[list[float | None]] = []
    for event in home.events:
        if event.time >= night:
            if deadlines:
                diary.advance(next_time_of_day(event.time - DAY, NIGHT_RUN_S, config.zone))
                waits = stay_watch.waits = learn_waits(diary, local_date(diary.now, config.zone), priors)
            for watch, price in zip(watches, prices, strict=True):
                watch.waits = replace(waits, price=price)
            night = next_time_of_day(event.time, NIGHT_RUN_S, config.zone)
        for watch in watches:
            watch.observe(event)
        stay_watch.observe(event)
        deadlines.append([state.deadline for state in states])
        if stay_watch.due <= event.time:
            long_stays |= {finding.key for finding in stay_watch.check(event.time)}

    time = np.array([event.time for event in home.events])
    moving = np.array([_senses_motion(config, event.device) for event in home.events])
    counts = moving if moving.any() else ~moving
    _, quarter = np.unique(time // (15 * MINUTE), return_inverse=True)
    weight = counts / np.maximum(np.bincount(quarter, counts), 1)[quarter]
    second = np.array([second_of_day(each, config.zone) for each in time.tolist()])
    in_force = np.array(deadlines)[np.searchsorted(time, time, "right") - 1]
    silence, settled = np.diff(time, append=np.inf), time > time[0] + WARM_UP_S
    return [Trial(home, each - time, silence, settled, weight, second, len(long_stays)) for each in in_force.T]


def weeks(trials: Sequence[Trial], settled: bool = True) -> float:
    lived = (trial.silence_s[(trial.settled == settled) & (trial.silence_s <= DAY)].sum() for trial in trials)
    return float(sum(lived)) / WEEK


def false_a_week(trials: Sequence[Trial]) -> float:
    return sum(int((trial.false & trial.settled).sum()) for trial in trials) / weeks(trials)


def mean_wait_h(trials: Sequence[Trial], settled: bool = True) -> float:
    weights = np.concatenate([trial.weight * (trial.settled == settled) for trial in trials])
    return float(np.average(np.concatenate([trial.wait_s for trial in trials]), weights=weights)) / HOUR
