"""`compare`: which homes are alike, and how strong the routine is in each."""

import argparse
import json
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from gateway.analysis.compare import HomeComparison, HomeDays, compare_homes, home_days
from gateway.analysis.diary import Diary
from gateway.cli.dendrogram import dendrogram
from gateway.config.loading import load_config
from gateway.model.days import RoutineStrength
from gateway.model.errors import InputError
from gateway.model.history import RecordedHistory
from gateway.recordings.events import read_events

MAX_HOMES = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="holds a home.yaml and an events CSV")


def run(arguments: argparse.Namespace) -> int:
    folders = list({folder.resolve(): folder for folder in arguments.folders}.values())
    if not 2 <= len(folders) <= MAX_HOMES:
        raise InputError(f"compare takes from 2 to {MAX_HOMES} different folders, and was given {len(folders)}.")
    recordings = [_recording_in(folder) for folder in folders]
    names = [folder.resolve().name for folder in folders]
    if len(set(names)) < len(names):
        names = [str(folder) for folder in folders]
    work = tqdm(zip(names, recordings, strict=True), total=len(names), unit="home", leave=False, disable=None)
    homes = [_read_home(name, recording) for name, recording in work]
    result = compare_homes(homes)
    report = _report(homes, result)
    print(json.dumps(report) if arguments.json else "\n".join(_as_text(report, result)))
    return 0


def _recording_in(folder: Path) -> Path:
    if not (folder / "home.yaml").is_file():
        raise InputError(f"{folder}: expected a folder with a home.yaml and an events CSV.")
    tables = sorted(path for path in folder.iterdir() if path.name.lower().endswith((".csv", ".csv.gz")))
    chosen = [path for path in tables if path.name.lower().startswith("events.")] or tables
    if len(chosen) != 1:
        found = ", ".join(path.name for path in chosen) or "none"
        raise InputError(f"{folder}: expected one events CSV, such as events.csv or events.csv.gz; found {found}.")
    return chosen[0]


def _read_home(name: str, recording: Path) -> HomeDays:
    config = load_config(recording.with_name("home.yaml"))
    events = read_events(recording, config)
    if not events:
        raise InputError(f"{recording}: no events.")
    diary = Diary(config, RecordedHistory(events))
    diary.advance(events[-1].time)
    return home_days(name, diary)


def _report(homes: list[HomeDays], result: HomeComparison) -> dict[str, Any]:
    found = result.homes
    numbers = list(dict.fromkeys(found.labels.tolist()))
    return {
        "days": result.days,
        "places": result.places,
        "k": found.k,
        "silhouette": round(found.silhouette, 3),
        "silhouettes": {k: round(mean, 3) for k, mean in found.silhouettes.items()},
        "strength": found.strength,
        "ward_agreement": round(found.ward_agreement, 3),
        "merges": [msgspec.structs.asdict(merge) for merge in found.merges],
        "homes": [
            {
                "name": home.name,
                "first_day": home.dates[-result.days].isoformat(),
                "last_day": home.dates[-1].isoformat(),
                "cluster": numbers.index(found.labels[index]) + 1,
                "silhouette": round(float(found.point_silhouettes[index]), 3),
                "filled_in": result.filled_in[index],
                "day_types": routine.k,
                "day_silhouette": round(routine.silhouette, 3),
                "routine": routine.strength,
            }
            for index, (home, routine) in enumerate(zip(homes, result.routines, strict=True))
        ],
    }


def _as_text(report: dict[str, Any], result: HomeComparison) -> list[str]:
    homes, found = report["homes"], result.homes
    lines = [f"{len(homes)} homes, the latest {result.days} whole days of each, in: {', '.join(result.places)}", ""]
    if found.silhouettes:
        unclear = found.strength is RoutineStrength.NONE
        verdict = "there are no clear groups of homes" if unclear else f"a {found.strength} grouping"
        lines += [
            "Mean silhouette:  " + "  ".join(f"k={k} {mean:.2f}" for k, mean in found.silhouettes.items()),
            f"Best is k={found.k}: {verdict}. Ward's method groups {found.ward_agreement:.0%} of the homes alike.",
        ]
    else:
        lines.append("Grouping takes three homes or more, and not all alike.")
    width = max(len("Home"), *(len(home["name"]) for home in homes))
    lines += ["", f"{'Home':{width}}  Group  Silhouette  Its own day types   No sensor (mean of the others used)"]
    for home in sorted(homes, key=lambda home: (home["cluster"], -home["silhouette"])):
        types = "none clear" if home["routine"] is RoutineStrength.NONE else f"{home['day_types']}, {home['routine']}"
        own = f"{types} ({home['day_silhouette']:.2f})"
        row = f"{home['name']:{width}}  {home['cluster']:5}  {home['silhouette']:10.2f}  {own:18}  "
        lines.append((row + ", ".join(home["filled_in"])).rstrip())
    return [*lines, "", "Ward's method:", *dendrogram([home["name"] for home in homes], found.merges)]
