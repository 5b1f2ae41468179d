"""Fits gateway/watch/prior.json: for each layout of devices, what silences are like, and the price of a false alarm.

    python tools/fit_silence_prior.py HOMES --held-out held-out.json

HOMES holds a folder for each home, with a home.yaml and an events CSV. Each price comes from trials of homes that were
left out of the prior. `--held-out` keeps, for each home, priors and prices that owe nothing to its own fold, for
tools/measure_silence.py.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace as changed
from datetime import timedelta
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from silence_trial import Home, Trial, false_a_week, fittings, mean_wait_h, read_homes, try_home

from gateway.analysis.silences import Silences, silences_of
from gateway.analysis.waits import learn_prior
from gateway.model.time import local_date
from gateway.watch.prior import Layout, Prior, Priors

FOLDS = 4
FALSE_A_WEEK = 0.18
"""Well under the one in four weeks that is promised, because homes differ."""
PRICES = {
    Layout.ROOMS_AND_EXIT: (1000, 1700, 2900, 4900),
    Layout.ROOMS: (1000, 1700, 2900, 4900),
    Layout.SPARSE: (100, 200, 400, 800, 1600),
}
CREDIT = (
    "Fitted to TIHM (Palermo et al., Scientific Data 10, 606, 2023; CC BY 4.0; with thanks to Surrey and Borders "
    "Partnership NHS Foundation Trust and Howz) and REFIT (Murray, Stankovic and Stankovic, Scientific Data 4, 160122, "
    "2017; CC BY 4.0)."
)
TARGET = Path(__file__).parents[1] / "gateway" / "watch" / "prior.json"


def all_silences(home: Home) -> Silences:
    diary, zone = home.diary(), home.config.zone
    diary.advance(home.events[-1].time)
    first, last = local_date(home.events[0].time, zone), local_date(diary.now, zone)
    return silences_of(diary, last, window_days=(last - first + timedelta(days=1)).days)


def pooled_prior(samples: Sequence[Silences]) -> Prior:
    return learn_prior(
        changed(
            samples[0],
            cues={cue: np.concatenate([sample.cues[cue] for sample in samples]) for cue in samples[0].cues},
            length_s=np.concatenate([sample.length_s for sample in samples]),
            weight=np.concatenate([sample.weight for sample in samples]),
        )
    )


def priced(prior: Prior, prices: Sequence[float], trials: Sequence[Sequence[Trial]]) -> Prior:
    """False alarms are few, so a power law through all prices is steadier than the two nearest."""
    rates = [false_a_week(at_one_price) for at_one_price in zip(*trials, strict=True)]
    slope, intercept = np.polyfit(np.log(prices), np.log(np.maximum(rates, FALSE_A_WEEK / 10)), 1)
    price = np.clip(np.exp((np.log(FALSE_A_WEEK) - intercept) / slope), prices[0], prices[-1])
    return replace(prior, waits=replace(prior.waits, price=float(round(price, -1))))


def fit_layout(layout: Layout, homes: Sequence[Home], fold_of: dict[str, int]) -> list[Prior]:
    """The prior without each fold, and last the prior of all homes."""
    samples, prices = [all_silences(home) for home in homes], PRICES[layout]
    kept = [[fold_of[home.name] != fold for home in homes] for fold in range(FOLDS + 1)]
    priors = [pooled_prior([sample for sample, keep in zip(samples, mask, strict=True) if keep]) for mask in kept]
    trials = [try_home(home, Priors(CREDIT, {layout: priors[fold_of[home.name]]}), prices) for home in homes]
    for price, found in zip(prices, zip(*trials, strict=True), strict=True):
        print(f"{layout}, price {price}: {false_a_week(found):.2f} false a week, mean wait {mean_wait_h(found):.2f} h")
    return [
        priced(prior, prices, [trial for trial, keep in zip(trials, mask, strict=True) if keep])
        for prior, mask in zip(priors, kept, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path)
    parser.add_argument("--held-out", type=Path)
    arguments = parser.parse_args()
    homes = read_homes(arguments.homes)
    fold_of = {home.name: index % FOLDS for index, home in enumerate(homes)}
    fitted = [home for group in fittings(homes).values() for home in group]
    found = {each: fit_layout(each, [home for home in fitted if home.layout is each], fold_of) for each in Layout}
    *held_out, shipped = (Priors(CREDIT, {each: found[each][fold] for each in Layout}) for fold in range(FOLDS + 1))
    TARGET.write_bytes(msgspec.json.encode(shipped) + b"\n")
    print("prices:", {str(layout): [prior.waits.price for prior in priors] for layout, priors in found.items()})
    if arguments.held_out:
        arguments.held_out.write_bytes(msgspec.json.encode({name: held_out[fold] for name, fold in fold_of.items()}))


if __name__ == "__main__":
    main()
