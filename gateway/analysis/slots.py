"""The times of day at which a device is regularly used, and the counts of uses within them."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from gateway.analysis.diary import Day, Diary
from gateway.model.months import Slot
from gateway.model.time import DAY

Seconds = NDArray[np.int64]


def find_slots(device: str, seconds: Seconds, min_uses: int, distance_s: float) -> list[Slot]:
    """The HDBSCAN hierarchy on the clock face, cut at `distance_s`, each cluster reaching to its outermost use.

    That is classic DBSCAN. A use within reach of two slots belongs to the earlier.
    """
    reach = int(distance_s)
    uses = np.sort(seconds)
    around = np.concatenate([uses - DAY, uses, uses + DAY])
    neighbours = np.searchsorted(around, uses + reach, "right") - np.searchsorted(around, uses - reach)
    is_core = neighbours >= min_uses
    if not is_core.any():
        return []
    cores, labels = uses[is_core], _cluster_labels(uses, min_uses, reach)[is_core]
    spans = sorted(_span(cores[labels == label]) for label in np.unique(labels))
    if spans[0][1] - spans[0][0] >= DAY - reach:
        return [Slot(device, 0, DAY - 1)]
    slots = []
    for (_, before), (first, last) in zip([(0, spans[-1][1] - DAY), *spans], spans, strict=False):
        start = around[np.searchsorted(around, max(first - reach, before + reach + 1))]
        end = around[np.searchsorted(around, last + reach, "right") - 1]
        slots.append(Slot(device, int(start % DAY), int(end % DAY)))
    return sorted(slots, key=lambda slot: slot.start)


def _cluster_labels(uses: Seconds, min_uses: int, reach: int) -> NDArray[np.int64]:
    # Loading hdbscan takes longer than a night's whole analysis, and most nights need no new slots.
    from hdbscan import HDBSCAN

    angle = 2 * np.pi * uses / DAY
    # `min_samples` does not count the point itself.
    hierarchy = HDBSCAN(min_cluster_size=2, min_samples=min_uses - 1, approx_min_span_tree=False, core_dist_n_jobs=1)
    hierarchy.fit(np.column_stack([np.cos(angle), np.sin(angle)]))
    # Uses lie on whole seconds, so the half second keeps rounding away from the cut.
    chord = 2 * np.sin(np.pi * (reach + 0.5) / DAY)
    return np.asarray(hierarchy.dbscan_clustering(cut_distance=chord, min_cluster_size=1))


def _span(cores: Seconds) -> tuple[int, int]:
    """The first and last of a cluster's sorted cores; the last lies in the next day if it spans midnight."""
    gaps = np.diff(cores, prepend=cores[-1] - DAY)
    first = int(np.argmax(gaps))
    return int(cores[first]), int(cores[first] + DAY - gaps[first])


def uses_of(diary: Diary, days: Sequence[Day], device: str) -> Seconds:
    """The times of day at which a device was used, on those of the days on which it was seen."""
    position = diary.devices.index(device)
    uses = [day.second[day.device == position] for day in days if day.seen[position]]
    return np.concatenate([np.empty(0, np.int64), *uses])


def slots_of(diary: Diary, days: Sequence[Day], device: str) -> list[Slot]:
    settings = diary.config.analysis
    return find_slots(device, uses_of(diary, days, device), settings.slot_min_uses, settings.slot_distance_s)


def count_uses(diary: Diary, days: Sequence[Day], slots: Sequence[Slot], devices: Collection[str]) -> list[int]:
    """A row of the comparison matrix: the uses in each slot, then all other uses of `devices` together."""
    uses = {device: uses_of(diary, days, device) for device in devices}
    inside = [int(((uses[slot.device] - slot.start) % DAY <= slot.length).sum()) for slot in slots]
    return [*inside, sum(map(len, uses.values())) - sum(inside)]
