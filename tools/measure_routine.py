"""Measure the verdict on the routine, on the simulator and on recorded homes with changes put in.

    python tools/measure_routine.py simulator
    python tools/measure_routine.py homes FOLDER    # a folder in it for each home: home.yaml and events.csv.gz
    python tools/measure_routine.py fit FOLDER      # the least fall in activity, judged on what was left out

Nobody vouches that the recorded months were free of change.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import permutations
from pathlib import Path
from random import Random
from statistics import median
from zoneinfo import ZoneInfo

import numpy as np
import yaml
from msgspec.structs import replace

from gateway.analysis import routine_level
from gateway.analysis.diary import Diary
from gateway.analysis.month_review import review_routine
from gateway.analysis.reference import watched_days
from gateway.analysis.routine_change import Comparison
from gateway.analysis.routine_sample import sample_of
from gateway.analysis.unused_devices import find_lapses, without
from gateway.config.loading import load_config, parse_config
from gateway.config.settings import Analysis, Config, DeviceKind
from gateway.demo import resident
from gateway.model.events import STARTS, Event
from gateway.model.findings import phrase
from gateway.model.history import RecordedHistory
from gateway.model.months import Reference, RoutineMemory
from gateway.model.time import DAY, HOUR, MINUTE, Month, dates, instant_at, local_date, second_of_day
from gateway.recordings.events import read_events

WELL_RECORDED_DAYS, MONTHS_AHEAD, SEEDS = 24, 6, 10
FADING = "5% fewer events a month"


@dataclass(frozen=True)
class Home:
    config: Config
    events: list[Event]

    def with_devices(self, keys: list[str]) -> "Home":
        config = replace(self.config, devices={key: self.config.devices[key] for key in keys})
        return Home(config, [event for event in self.events if event.device in keys])

    def busiest(self, kind: DeviceKind) -> list[str]:
        counts = Counter(event.device for event in self.events if self.config.devices[event.device].kind is kind)
        return [key for key, _ in counts.most_common()]

    def main_device(self) -> str:
        return (self.busiest(DeviceKind.MOTION) or self.busiest(DeviceKind.PLUG))[0]

    def good_months(self) -> list[Month]:
        days = Counter(map(Month.of, {local_date(event.time, self.config.zone) for event in self.events}))
        return sorted(month for month, count in days.items() if count >= WELL_RECORDED_DAYS)

    def reversed(self) -> "Home":
        """The same days in the opposite order, which turns each rise with the seasons into a fall."""
        zone = self.config.zone
        days = [local_date(event.time, zone) for event in self.events]
        events = [
            replace(event, time=instant_at(days[0] + (days[-1] - day), second_of_day(event.time, zone), zone))
            for event, day in zip(self.events, days, strict=True)
        ]
        return Home(self.config, sorted(events, key=lambda event: event.time))

    def diary(self) -> Diary:
        return Diary(self.config, RecordedHistory(self.events))


def lived(home: Home, first: date, last: date, stop: bool = False) -> tuple[dict[Month, bool | None], list[date]]:
    """Each month's verdict, and the days at whose end the caregiver was told. `stop` ends at the first."""
    diary, memory = home.diary(), RoutineMemory()
    verdicts, told = {}, []
    for day in dates(first, last):
        diary.advance(instant_at(day, DAY + 4 * HOUR, home.config.zone))
        review = review_routine(diary, day, memory, frozenset(), thorough=True)
        verdicts |= {Month.parse(record.month): record.changed for record in review.months}
        told += [day] * len(review.findings)
        if told and stop:
            break
    return verdicts, told


Alteration = Callable[[Home, list[Event]], list[Event]]


def moved(seconds: float, until: float = DAY) -> Alteration:
    def alter(home: Home, events: list[Event]) -> list[Event]:
        early = [second_of_day(event.time, home.config.zone) < until for event in events]
        return [
            replace(event, time=event.time + seconds * is_early) for event, is_early in zip(events, early, strict=True)
        ]

    return alter


def one_habit_earlier(home: Home, events: list[Event]) -> list[Event]:
    """The busiest device's uses before 09:00 come two hours earlier."""
    device = home.main_device()
    own = [event for event in events if event.device == device]
    return [event for event in events if event.device != device] + moved(-2 * HOUR, until=9 * HOUR)(home, own)


def thinned(kept: float) -> Alteration:
    return lambda home, events: [event for event in events if Random(event.time // HOUR).random() < kept]


def no_evenings(home: Home, events: list[Event]) -> list[Event]:
    """The busiest device is no longer used after 16:00."""
    device = home.main_device()
    return [each for each in events if each.device != device or second_of_day(each.time, home.config.zone) < 16 * HOUR]


def dead(home: Home, events: list[Event]) -> list[Event]:
    device = home.main_device()
    return [event for event in events if event.device != device]


HARMLESS: dict[str, Alteration] = {
    "as lived": moved(0),
    "45 min later": moved(45 * MINUTE),
    "busiest device dead": dead,
}
CHANGES: dict[str, Alteration] = {
    "2 h later": moved(2 * HOUR),
    "90 min earlier": moved(-90 * MINUTE),
    "mornings 2 h later": moved(2 * HOUR, until=11 * HOUR),
    "one morning habit earlier": one_habit_earlier,
    "40% of hours idle": thinned(0.6),
    "an evening habit dropped": no_evenings,
}


def read_homes(folder: Path) -> Iterator[Home]:
    for path in sorted(folder.glob("*/home.yaml")):
        config = load_config(path)
        yield Home(
            config, [each for each in read_events(path.with_name("events.csv.gz"), config) if each.kind in STARTS]
        )


def trials(home: Home, alter: Alteration) -> Iterator[tuple[Home, Month, list[Month]]]:
    """Each well-recorded month as the reference for those within half a year, which are altered."""
    good = home.good_months()
    for first in good:
        if later := [month for month in good if first < month <= first.plus(MONTHS_AHEAD)]:
            start, onset, end = (
                instant_at(each.first_day, 0, home.config.zone) for each in (first, first.plus(1), later[-1].plus(1))
            )
            events = [event for event in home.events if start <= event.time < onset]
            events += alter(home, [event for event in home.events if onset <= event.time < end])
            yield Home(replace(home.config, analysis=Analysis(reference_months=(first,))), events), first, later


def measure_homes(folder: Path) -> None:
    groups = defaultdict(list)
    for home in read_homes(folder):
        if sensors := home.busiest(DeviceKind.MOTION):
            groups["motion and doors"].append(home)
            groups["three motion sensors"].append(home.with_devices(sensors[:3]))
        else:
            groups["plugs"].append(home)
            groups["plugs, days reversed"].append(home.reversed())
    for group, homes in groups.items():
        for name, alter in HARMLESS.items():
            flags = []
            for home, first, later in (trial for each in homes for trial in trials(each, alter)):
                verdicts, told = lived(home, first.first_day, later[-1].last_day)
                flags += [bool(verdicts[month]) or month in map(Month.of, told) for month in later]
            print(f"{group:21}{name:25} {sum(flags)} of {len(flags)} months flagged")
        for name, alter in CHANGES.items():
            waits = []
            for home, first, later in (trial for each in homes for trial in trials(each, alter)):
                _, told = lived(home, first.first_day, later[0].last_day, stop=True)
                waits.append((told[0] - first.last_day).days if told else None)
            print(f"{group:21}{name:25} {summary(waits)}")


def summary(waits: list[int | None]) -> str:
    told = [wait for wait in waits if wait is not None]
    days = f", after a median of {median(told):.0f} days and at most {max(told)}" if told else ""
    return f"{len(told)} of {len(waits)} told{days}"


def measure_simulator() -> None:
    zone = ZoneInfo("Europe/Berlin")
    settings = {"home": {"name": "flat", "timezone": zone.key}, "devices": resident.DEVICES}
    config = parse_config(yaml.safe_dump(settings).encode(), Path("home.yaml"))
    flats = {
        "all devices": list(resident.DEVICES),
        "three motion sensors": ["bedroom", "bathroom", "kitchen"],
        "plugs": ["kettle", "toaster", "tv"],
    }
    first, onset = date(2026, 1, 1), date(2026, 3, 10)
    lives: dict[str, tuple[int, Callable[[int], resident.Habits]]] = {
        "a year unchanged": (365, lambda days: resident.Habits()),
        "2 h later": (60, lambda days: resident.Habits(shift_s=2 * HOUR)),
        "no breakfast": (60, lambda days: resident.Habits(breakfast=False)),
        "half the chores": (60, lambda days: resident.Habits(activity=0.5)),
        "5% fewer chores a month": (300, lambda days: resident.Habits(activity=0.95 ** (days / 30.4))),
        FADING: (300, lambda days: resident.Habits()),
    }
    for name, (length, after) in lives.items():

        def habits(day: date, after: Callable[[int], resident.Habits] = after) -> resident.Habits:
            return after((day - onset).days + 1) if day >= onset else resident.Habits()

        last = date.fromordinal(onset.toordinal() + length)
        told = defaultdict(list)
        for seed in range(SEEDS):
            home = Home(
                config, [each for each in resident.live(first, last, zone, seed, habits) if each.kind in STARTS]
            )
            if name == FADING:
                random, start = Random(seed), instant_at(onset, 0, zone)
                home.events[:] = [
                    each for each in home.events if random.random() < 0.95 ** ((each.time - start) / DAY / 30.4)
                ]
            for flat, keys in flats.items():
                told[flat].append(lived(home.with_devices(keys), first, last)[1])
        for flat, runs in told.items():
            waits = [(days[0] - onset).days + 1 if days else None for days in runs]
            print(f"{flat:21}{name:25} {summary(waits)}; alerts in one life: at most {max(map(len, runs))}")


def level_ratios(home: Home) -> dict[tuple[Month, Month], float]:
    """For months within half a year of each other, in both orders: which came first is an accident of the study."""
    diary = home.diary()
    diary.advance(home.events[-1].time + 2 * DAY)
    samples = {
        month: sample_of(diary, watched_days(diary, month.first_day, month.last_day)) for month in home.good_months()
    }
    samples = {month: without(sample, find_lapses(sample)).at_home() for month, sample in samples.items()}
    pairs = [pair for pair in permutations(samples, 2) if max(pair) <= min(pair).plus(MONTHS_AHEAD)]
    unnamed = Reference(months=[], slots=[], explanation=phrase(""), first_day="", last_day="")
    levels = {(a, b): Comparison(diary, samples[a], samples[b], unnamed, frozenset()).level for a, b in pairs}
    return {pair: level.ratio for pair, level in levels.items() if level}


def fit(folder: Path) -> None:
    """Find the threshold that best parts lived months from the same with half as much, then try it on the rest."""
    folds: dict[str, list[tuple[list[float], list[float]]]] = defaultdict(list)
    ratios = [(bool(home.busiest(DeviceKind.MOTION)), level_ratios(home)) for home in read_homes(folder)]
    for index, (sensors, own) in enumerate(ratios):
        others = [
            ratio
            for at, (kind, each) in enumerate(ratios)
            if kind == sensors and at != index
            for ratio in each.values()
        ]
        group = "sensors" if sensors else "plugs"
        if own and others:
            folds[group].append((others, list(own.values())))
        else:
            # The only home of its kind: leave out one month at a time.
            for month in sorted({first for first, _ in own}):
                rest = [ratio for pair, ratio in own.items() if month not in pair]
                folds[group].append((rest, [ratio for pair, ratio in own.items() if pair[0] == month]))
    candidates = np.arange(0.6, 0.95, 0.01)
    for group, used in (("sensors", routine_level.LESS_BY_SENSORS), ("plugs", routine_level.LESS_BY_PLUGS)):
        chosen, left_out = [], []
        for training, tried in folds[group]:
            errors = np.array([sum(_errors(np.array(training), each)) for each in candidates])
            chosen.append(float(np.median(candidates[errors == errors.min()])))
            left_out += [_errors(np.array([ratio]), chosen[-1]) for ratio in tried]
        if chosen:
            flagged, missed = np.mean(left_out, axis=0)
            print(
                f"{group}: best {min(chosen):.2f} to {max(chosen):.2f}, in use {used}; of {len(left_out)} pairs left "
                f"out, {flagged:.0%} fall below it as lived and {missed:.0%} stay above it when halved"
            )


def _errors(ratios: np.ndarray, threshold: float) -> tuple[float, float]:
    return float((ratios < threshold).mean()), float((ratios / 2 >= threshold).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    modes = parser.add_subparsers(required=True)
    modes.add_parser("simulator").set_defaults(run=lambda arguments: measure_simulator())
    for name, measure in (("homes", measure_homes), ("fit", fit)):
        mode = modes.add_parser(name)
        mode.add_argument("folder", type=Path)
        mode.set_defaults(run=lambda arguments, measure=measure: measure(arguments.folder))
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
