"""Measure the unusual-day detector, each recorded home with constants fitted on the others.

python tools/measure_days.py HOMES
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import msgspec
from day_trial import WARM_UP_DAYS, Home, device_dies, in_armchair, in_bed, load_homes, more_visits, wandering
from fit_days import comparisons, fit, using

from gateway.config.loading import parse_config
from gateway.config.settings import Sensitivity, Watch
from gateway.demo.resident import DEVICES, Habits, live
from gateway.model.rooms import RoomType

FOLDS = 4
EVERY = 9
CHANGES = {
    "2 h of wandering, begun 00:00 to 03:30": wandering(0, 3.5, hours=2),
    "1 h of wandering, begun 00:00 to 04:00": wandering(0, 4, hours=1),
    "in bed all day, with five trips": in_bed(24, trips=5),
    "in bed until 13:00": in_bed(13, trips=0),
    "in an armchair for most of the day": in_armchair,
    "12 more bathroom visits at any hour": more_visits(12, 0, 23.9),
    "12 more bathroom visits by day": more_visits(12, 7, 22),
    "6 more bathroom visits at night": more_visits(6, 0, 6),
    "a sensor dies (no alert is right)": device_dies,
}
SIMULATED = {
    "as lived": Habits(),
    "six trips to the bathroom at night": Habits(night_visits=6),
    "at home, with ten more bathroom visits": Habits(bathroom_visits=15, goes_out=False),
    "in bed all day": Habits(in_bed=True),
    "3 h late": Habits(shift_s=3 * 3600),
}
THREE_ROOMS = (RoomType.BEDROOM, RoomType.BATHROOM, RoomType.KITCHEN)


def recorded(home: Home) -> Iterator[tuple[str, list[bool]]]:
    told = home.told()
    yield "as lived", list(told.values())
    for sensitivity in (Sensitivity.LOW, Sensitivity.HIGH):
        config = msgspec.structs.replace(home.config, watch=Watch(sensitivity=sensitivity))
        yield f"as lived, sensitivity {sensitivity}", list(Home(home.folder, config, home.events).told().values())
    labels = home.folder / "agitation.txt"
    agitated = {date.fromisoformat(line[:10]) for line in labels.read_text().split()} if labels.exists() else set()
    yield "labelled as agitated", [told[day] for day in told if day in agitated]
    chosen = list(told)[::EVERY]
    for name, change in CHANGES.items():
        found = home.changed(chosen, change).told()
        yield name, [found.get(day, False) for day in chosen]
    few = home.only(home.devices(*THREE_ROOMS))
    yield "three sensors: as lived", list(few.told().values())
    for name in (list(CHANGES)[index] for index in (0, 2, 5, 7)):
        found = few.changed(chosen, CHANGES[name]).only(home.devices(*THREE_ROOMS)).told()
        yield f"three sensors: {name}", [found.get(day, False) for day in chosen]


def simulated(devices: list[str], habits: Habits) -> list[bool]:
    settings = {"home": {"name": "flat", "timezone": "Europe/Berlin"}, "devices": {k: DEVICES[k] for k in devices}}
    config = parse_config(msgspec.json.encode(settings), Path("home.yaml"))
    first, last = date(2025, 1, 1), date(2025, 12, 31)

    def is_chosen(day: date) -> bool:
        return (day - first).days > WARM_UP_DAYS and day.toordinal() % (2 * EVERY) == 0

    events = live(first, last, config.zone, habits=lambda day: habits if is_chosen(day) else Habits())
    told = Home(Path(), config, list(events)).only(devices).told()
    return [told[day] for day in told if is_chosen(day) or habits == Habits()]


def show(name: str, told: list[bool]) -> None:
    print(f"{name:58} {sum(told):4} of {len(told):4} days  {sum(told) / max(len(told), 1):6.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", type=Path, help="a folder of folders, each with home.yaml and events.csv[.gz]")
    every_home = load_homes(parser.parse_args().homes)
    homes = [home for home in every_home if home.devices(*RoomType)]
    lived = [comparisons(home) for home in homes]
    results, early = defaultdict(list), []
    for fold in range(FOLDS):
        with using(fit([each for index, each in enumerate(lived) if index % FOLDS != fold])):
            for left_out in homes[fold::FOLDS]:
                early.append(sum(len(found) for _, found in list(left_out.nights())[:WARM_UP_DAYS]))
                for trial, outcome in recorded(left_out):
                    results[trial] += outcome
    for trial, outcome in results.items():
        show(trial, outcome)
    print(f"alerts in the first three weeks: {sum(early)} in {len(early)} homes, at most {max(early)} in one")
    for plugs in (home for home in every_home if home not in homes):
        show(f"{plugs.folder.name}, plugs alone: as lived", list(plugs.told().values()))
    for flat, keys in (("simulated", list(DEVICES)), ("simulated, plugs alone", ["kettle", "toaster", "tv"])):
        for trial, changed_habits in SIMULATED.items():
            show(f"{flat}: {trial}", simulated(keys, changed_habits))
