"""Devices that fell silent while life in the flat went on."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from gateway.analysis.diary import Diary
from gateway.analysis.routine_sample import Sample
from gateway.model.findings import AlertKind, Finding, phrase
from gateway.model.periods import PeriodKind
from gateway.model.time import instant_at, local_date

CHANCE = 1e-4
"""A run of days without use that is this unlikely comes by chance less than once in ten years."""
MOST_REGULAR = 0.88
"""Nobody is trusted to use a device on more days than this, so a run needs five days at least."""


@dataclass(frozen=True)
class Lapse:
    """A run of days on which one device showed nothing."""

    device: int
    first: date
    last: date
    """`date.max` while it lasts."""

    @property
    def lasts(self) -> bool:
        return self.last == date.max


def find_lapses(sample: Sample) -> list[Lapse]:
    sample = sample.at_home()
    lapses = []
    for device in range(sample.seen.shape[1]):
        seen = sample.seen[:, device]
        dates, used = sample.dates[seen], np.flatnonzero(sample.amounts[seen, device])
        edges = np.concatenate([[-1], used, [len(dates)]])
        runs = np.diff(edges) - 1
        # Laplace's rule on the days outside the longest run, which would otherwise excuse itself.
        regularity = min(MOST_REGULAR, len(used) / (len(dates) - runs.max() + 2))
        for run in np.flatnonzero(runs * -np.log1p(-regularity) > -np.log(CHANCE)):
            last = date.max if run == len(used) else dates[edges[run + 1] - 1].item()
            lapses.append(Lapse(device, dates[edges[run] + 1].item(), last))
    return lapses


def without(sample: Sample, lapses: Iterable[Lapse]) -> Sample:
    """Treat each lapse as time in which its device could not be seen."""
    seen = np.ones_like(sample.seen)
    for lapse in lapses:
        during = (sample.dates >= np.datetime64(lapse.first)) & (sample.dates <= np.datetime64(lapse.last))
        seen[during, lapse.device] = False
    return sample.only(seen)


def present_lapses(diary: Diary, sample: Sample, unused: dict[str, str]) -> list[Lapse]:
    """The lapses in recent days. `unused` carries those that last past the time when `sample` still shows any use."""
    lapses = find_lapses(sample)
    carried = []
    for position, key in enumerate(diary.devices):
        if key in unused:
            first = date.fromisoformat(unused[key])
            used = sample.dates[(sample.amounts[:, position] > 0) & (sample.dates >= np.datetime64(first))]
            carried.append(Lapse(position, first, (used[0] - 1).item() if len(used) else date.max))
    lasting = {lapse.device for lapse in carried if lapse.lasts}
    lapses = carried + [lapse for lapse in lapses if not (lapse.lasts and lapse.device in lasting)]
    unused.clear()
    unused.update({diary.devices[lapse.device]: str(lapse.first) for lapse in lapses if lapse.lasts})
    return lapses


def device_faults(diary: Diary, day: date, doubted: Iterable[Lapse]) -> list[Finding]:
    """Devices that have been offline since before `day`, and silent ones of which nothing tells whether they work."""
    zone = diary.config.zone
    faults = {diary.devices[lapse.device]: ("unused", lapse.first) for lapse in doubted if lapse.lasts}
    for period in diary.periods_of(PeriodKind.UNSEEN):
        if period.device in diary.devices and period.start < instant_at(day, 0, zone) and period.end >= diary.now:
            faults[period.device] = ("offline", local_date(period.start, zone))
    return [
        Finding(
            kind=AlertKind.DEVICE_FAULT,
            key=f"unused:{key}",
            text=[phrase(f"months.{cause}", device=key, day=str(first)), phrase("months.check_device")],
            all_clear=phrase("months.works_again", device=key),
            since=instant_at(first, 0, zone),
            device=key,
        )
        for key, (cause, first) in faults.items()
    ]
