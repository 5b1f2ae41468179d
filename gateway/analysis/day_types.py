"""The resident's types of day, clustered as in the day-types paper, with identities that last."""

from collections import Counter
from datetime import date

import numpy as np
from scipy.optimize import linear_sum_assignment

from gateway.analysis.clustering import Clustering, Floats, Labels, cluster
from gateway.analysis.day_type_words import describe_type, summarise
from gateway.analysis.diary import Diary
from gateway.analysis.whole_days import WholeDays, counts_by_place, places
from gateway.model.days import ClusteredDay, DayMemory, DayType
from gateway.model.findings import phrase

CLUSTERED_DAYS = 79
"""As many as the paper had."""
MIN_DAYS = 14
MAX_K = 7
MIN_TYPE_DAYS = 3
"""One or two odd days have a fine silhouette, and are no type."""
MIN_WORKING_SHARE = 0.6
"""A device that worked on fewer of the days is left out, rather than filled in on the others."""
MIN_SHARED_DAYS = 0.3
"""The Jaccard index from which a cluster is an earlier type again."""
FORMER_TYPES = 6


def day_counts(diary: Diary, whole: WholeDays) -> tuple[list[str], Floats]:
    """A device's key for each place, and the events by day, place and period."""
    groups = places(diary, whole.working.mean(axis=0) >= MIN_WORKING_SHARE)
    return list(groups), counts_by_place(whole, list(groups.values()))


def cluster_days(counts: Floats, start: Labels | None = None) -> Clustering:
    return cluster(counts.reshape(len(counts), -1), MAX_K, MIN_TYPE_DAYS, start)


def learn_types(diary: Diary, whole: WholeDays, names: dict[date, str], memory: DayMemory) -> None:
    whole = whole.last(CLUSTERED_DAYS)
    if len(whole) < MIN_DAYS:
        if not memory.types:
            memory.summary = [phrase("days.too_few", count=len(whole), needed=MIN_DAYS)]
        return
    keys, counts = day_counts(diary, whole)
    start = np.unique(nearest_types(whole, counts, memory), return_inverse=True)[1]
    found = cluster_days(counts, start)
    members = [[whole.days[row].date for row in np.flatnonzero(found.labels == label)] for label in range(found.k)]
    ids = _identities(members, whole.days[0].date, memory)
    known_names = {each.id: each.name for each in memory.types if each.name in names.values()}
    types = [
        DayType(
            id=ids[label],
            description=describe_type(diary.config, keys, counts, found.labels == label, whole.dates),
            days=len(days),
            silhouette=round(float(found.point_silhouettes[found.labels == label].mean()), 3),
            name=_name_of(days, names) or known_names.get(ids[label]),
        )
        for label, days in enumerate(members)
    ]
    memory.types = sorted(types, key=lambda each: (-each.days, each.id))
    memory.clustered = [
        ClusteredDay(day, ids[label], round(width, 3))
        for day, label, width in zip(whole.dates, found.labels.tolist(), found.point_silhouettes.tolist(), strict=True)
    ]
    memory.silhouettes = {k: round(mean, 3) for k, mean in found.silhouettes.items()}
    memory.silhouette, memory.strength = round(found.silhouette, 3), found.strength
    memory.merges, memory.ward_agreement = found.merges, round(found.ward_agreement, 3)
    memory.summary = summarise(memory.types, found.strength, found.ward_agreement)


def nearest_types(whole: WholeDays, counts: Floats, memory: DayMemory) -> Labels:
    """The id of each day's type: as last clustered, or else by the nearest centre. 0 while there are no types."""
    known = {each.day: each.day_type for each in memory.clustered}
    ids = np.array([known.get(day, 0) for day in whole.dates], dtype=np.intp)
    present = np.unique(ids[ids > 0])
    if len(present):
        centres = np.array([counts[ids == each].mean(axis=0) for each in present])
        ids[ids == 0] = present[((counts[ids == 0, None] - centres) ** 2).sum(axis=(2, 3)).argmin(axis=1)]
    return ids


def _identities(members: list[list[date]], first: date, memory: DayMemory) -> list[int]:
    """Give each cluster the id of the type, present or former, that had most nearly its days."""
    earlier = {each.id: [day.day for day in memory.clustered if day.day_type == each.id] for each in memory.types}
    earlier |= memory.former_types
    known = [{day for day in days if day >= first} for days in earlier.values()]
    shared = np.array([[len(old.intersection(new)) / len(old.union(new)) for old in known] for new in members])
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    ids = {int(row): list(earlier)[column] for row, column in pairs if shared[row, column] >= MIN_SHARED_DAYS}
    for row in sorted(set(range(len(members))) - set(ids), key=lambda row: -len(members[row])):
        ids[row] = memory.next_type_id
        memory.next_type_id += 1
    gone = [(each, days) for each, days in earlier.items() if each not in ids.values() and days[-1] >= first]
    memory.former_types = dict(gone[:FORMER_TYPES])
    return [ids[row] for row in range(len(members))]


def _name_of(days: list[date], names: dict[date, str]) -> str | None:
    given = Counter(names[day] for day in days if day in names).most_common(1)
    return given[0][0] if given and 2 * given[0][1] > len(days) else None
