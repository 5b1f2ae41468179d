"""Prints the table of the silence section in docs/detection.md.

    python tools/measure_silence.py HOMES held-out.json

HOMES and held-out.json are those of tools/fit_silence_prior.py, so no recorded home is judged by a prior or a price
that it helped to fit. The simulated residents get the shipped prior.
"""

import argparse
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import msgspec
import numpy as np
from silence_trial import Home, Trial, false_a_week, fittings, mean_wait_h, read_homes, try_home, weeks

from gateway.config.loading import parse_config
from gateway.demo.resident import DEVICES, live
from gateway.model.time import HOUR, Hours
from gateway.watch.prior import Priors, shipped_priors

DAY_TIME, NIGHT_TIME = Hours.parse("07:00-21:00"), Hours.parse("21:00-07:00")
SIMULATED_RESIDENTS = 3
COLUMNS = (
    "Devices",
    "Weeks",
    "False alarms a week",
    "Mean wait",
    "By day: median, longest",
    "By night: median, longest",
    "First three weeks: mean wait",
    "First three weeks: false alarms, mean and most",
    "Homes with more than two",
    "Long stays",
)


def simulated_homes() -> list[Home]:
    settings = {"home": {"name": "simulated", "timezone": "Europe/Berlin"}, "devices": DEVICES}
    config = parse_config(msgspec.json.encode(settings), Path("simulated.yaml"))
    year = date(2026, 1, 1), date(2026, 12, 31)
    return [Home.of(config, list(live(*year, config.zone, seed))) for seed in range(SIMULATED_RESIDENTS)]


def median_and_longest(trials: Sequence[Trial], hours: Hours) -> str:
    inside = np.concatenate([[second in hours for second in trial.second.tolist()] for trial in trials])
    weights = np.concatenate([trial.weight * trial.settled for trial in trials]) * inside
    if not weights.any():
        return "no activity"
    waits = np.concatenate([trial.wait_s for trial in trials]) / HOUR
    median = np.quantile(waits, 0.5, weights=weights, method="inverted_cdf")
    return f"{median:.1f} h, {waits[weights > 0].max():.0f} h"


def row(name: str, trials: Sequence[Trial]) -> Sequence[str]:
    early = [int((trial.false & ~trial.settled).sum()) for trial in trials]
    return (
        name,
        f"{weeks(trials):.0f}",
        f"{false_a_week(trials):.2f}",
        f"{mean_wait_h(trials):.1f} h",
        median_and_longest(trials, DAY_TIME),
        median_and_longest(trials, NIGHT_TIME),
        f"{mean_wait_h(trials, settled=False):.1f} h",
        f"{np.mean(early):.1f}, {max(early)}",
        f"{sum(count > 2 for count in early)} of {len(trials)}",
        str(sum(trial.long_stays for trial in trials)),
    )


def show(cells: Sequence[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("held_out", type=Path)
    arguments = parser.parse_args()
    held_out = msgspec.json.decode(arguments.held_out.read_bytes(), type=dict[str, Priors])
    show(COLUMNS)
    show(["---"] * len(COLUMNS))
    for name, homes in fittings(read_homes(arguments.homes)).items():
        show(row(f"Recorded, {name}", [try_home(home, held_out[home.name])[0] for home in homes]))
    for name, homes in fittings(simulated_homes()).items():
        show(row(f"Simulated, {name}", [try_home(home, shipped_priors())[0] for home in homes]))


if __name__ == "__main__":
    main()
