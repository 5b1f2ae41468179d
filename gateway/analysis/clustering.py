"""The day-types paper's clustering, of days or of homes: k-means judged by silhouettes, and Ward's method beside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform

from gateway.model.days import Merge, RoutineStrength

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

RESTARTS = 12
MAX_ROUNDS = 50
STRENGTHS = ((0.7, RoutineStrength.STRONG), (0.5, RoutineStrength.CLEAR), (0.25, RoutineStrength.WEAK))
"""Kaufman and Rousseeuw's bands for the mean silhouette."""


@dataclass(frozen=True)
class Clustering:
    labels: Labels
    """From 0, with none left out. All 0 where no split could be made."""
    point_silhouettes: Floats
    silhouettes: dict[int, float]
    """The mean for each k."""
    merges: list[Merge]
    ward_labels: Labels

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def silhouette(self) -> float:
        return float(self.point_silhouettes.mean())

    @property
    def strength(self) -> RoutineStrength:
        return next((strength for least, strength in STRENGTHS if self.silhouette > least), RoutineStrength.NONE)

    @property
    def ward_agreement(self) -> float:
        table = np.zeros((self.k, self.k))
        np.add.at(table, (self.labels, self.ward_labels), 1)
        return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(self.labels))


def cluster(points: Floats, max_k: int, min_size: int = 1, start: Labels | None = None) -> Clustering:
    """Split two or more points by the k with the best silhouette, among those whose clusters all have `min_size`.

    `start` is an earlier answer to try as well, so that chance alone does not replace it with a worse one.
    """
    condensed = pdist(points)
    distances = squareform(condensed)
    distinct = int((~np.tril(distances == 0, -1).any(axis=1)).sum())
    splits = k_means(points, distances, min(max_k, len(points) - 1, distinct), start)
    widths = {k: silhouettes(distances, labels) for k, labels in splits.items()}
    means = {k: float(width.mean()) for k, width in widths.items()}
    best = max((k for k in splits if np.bincount(splits[k]).min() >= min_size), key=means.__getitem__, default=1)
    tree = linkage(condensed, "ward")
    return Clustering(
        labels=splits.get(best, np.zeros(len(points), dtype=np.intp)),
        point_silhouettes=widths.get(best, np.zeros(len(points))),
        silhouettes=means,
        merges=[Merge(int(a), int(b), round(height, 3), int(size)) for a, b, height, size in tree.tolist()],
        ward_labels=fcluster(tree, best, "maxclust").astype(np.intp) - 1,
    )


def silhouettes(distances: Floats, labels: Labels) -> Floats:
    """Rousseeuw's (b - a) / max(a, b) for each point, and 0 for one that is alone in its cluster."""
    members = np.eye(labels.max() + 1)[labels]
    sizes, totals, rows = members.sum(axis=0), distances @ members, np.arange(len(labels))
    within = totals[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    nearest = np.where(members > 0, np.inf, totals / sizes).min(axis=1)
    return np.where(sizes[labels] > 1, (nearest - within) / np.maximum(np.maximum(within, nearest), 1e-12), 0.0)


def k_means(points: Floats, distances: Floats, max_k: int, start: Labels | None = None) -> dict[int, Labels]:
    """The tightest split found for each k from 2 to `max_k`.

    Lloyd's rounds run for every k and restart in one array: on so few points, a library call for each would spend
    ten times as long on its overhead.
    """
    if max_k < 2:
        return {}
    ks = np.repeat(np.arange(2, max_k + 1), RESTARTS)
    to_seeds = distances[_seeds(distances, len(ks), max_k)]
    labels = np.where((np.arange(max_k) < ks[:, None])[:, :, None], to_seeds, np.inf).argmin(axis=1)
    if start is not None and 2 <= start.max() + 1 <= max_k:
        ks, labels = np.append(ks, start.max() + 1), np.vstack([labels, start])
    products = points @ points.T
    scatter, moving = np.zeros(len(ks)), np.arange(len(ks))
    for _ in range(MAX_ROUNDS):
        members = labels[moving, None, :] == np.arange(max_k)[:, None]
        sizes = members.sum(axis=2, keepdims=True)
        weights = members / np.maximum(sizes, 1)
        along = weights @ products
        # The squared distance to each centre, less the point's own square, which is the same for all of them.
        costs = np.where(sizes > 0, (weights * along).sum(axis=2, keepdims=True), np.inf) - 2 * along
        nearest = costs.argmin(axis=1)
        scatter[moving] = costs.min(axis=1).sum(axis=1)
        changed = (nearest != labels[moving]).any(axis=1)
        labels[moving] = nearest
        moving = moving[changed]
        if not len(moving):
            break
    filled = (labels[:, None, :] == np.arange(max_k)[:, None]).any(axis=2).sum(axis=1) == ks
    runs = {k: np.flatnonzero(filled & (ks == k)) for k in range(2, max_k + 1)}
    return {k: labels[own[scatter[own].argmin()]] for k, own in runs.items() if len(own)}


def _seeds(distances: Floats, runs: int, count: int) -> Labels:
    """k-means++: each further seed is drawn by its squared distance from the nearest so far."""
    random = np.random.default_rng(0)
    seeds = [random.integers(len(distances), size=runs)]
    nearest = distances[seeds[0]]
    for _ in range(count - 1):
        reach = np.cumsum(nearest**2, axis=1)
        seeds.append((reach > random.random((runs, 1)) * reach[:, -1:]).argmax(axis=1))
        nearest = np.minimum(nearest, distances[seeds[-1]])
    return np.stack(seeds, axis=1)
