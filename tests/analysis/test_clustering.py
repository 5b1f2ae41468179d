from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples, silhouette_score

from gateway.analysis.clustering import cluster, k_means
from gateway.model.days import RoutineStrength


def blobs(k, seed, apart=3.0, count=60):
    random = np.random.default_rng(seed)
    return random.normal(size=(k, 12))[np.arange(count) % k] * apart + random.normal(size=(count, 12))


def scatter(points, groups):
    return sum(((points[group] - points[group].mean(axis=0)) ** 2).sum() for group in groups)


@pytest.mark.parametrize("seed", range(5))
def test_silhouettes_agree_with_scikit_learn(seed):
    points = np.vstack([blobs(3, seed, apart=1), np.full(12, 9.0)])
    found = cluster(points, 7)
    assert found.point_silhouettes == pytest.approx(silhouette_samples(points, found.labels))
    splits = k_means(points, squareform(pdist(points)), 7)
    assert found.silhouettes == pytest.approx({k: silhouette_score(points, splits[k]) for k in range(2, 8)})


@pytest.mark.parametrize("seed", range(3))
def test_merges_are_those_of_wards_definition(seed):
    points = blobs(3, seed, apart=1, count=14)
    groups = {leaf: [leaf] for leaf in range(len(points))}

    def growth(pair):
        left, right = (groups[each] for each in pair)
        return scatter(points, [left + right]) - scatter(points, [left, right])

    for step, merge in enumerate(cluster(points, 7).merges):
        pair = min(combinations(groups, 2), key=growth)
        assert (merge.left, merge.right) == pair
        assert merge.height == pytest.approx(np.sqrt(2 * growth(pair)), abs=1e-3)
        groups[len(points) + step] = groups.pop(pair[0]) + groups.pop(pair[1])
        assert merge.size == len(groups[len(points) + step])
    assert len(groups) == 1


@pytest.mark.parametrize("seed", range(2))
def test_k_means_is_about_as_tight_as_scikit_learns(seed):
    points = blobs(4, seed, apart=0.8)
    for k, labels in k_means(points, squareform(pdist(points)), 7).items():
        theirs = KMeans(k, n_init=10, random_state=0).fit(points).inertia_
        assert scatter(points, [labels == label for label in range(k)]) <= 1.05 * theirs


@pytest.mark.parametrize("k", range(2, 8))
def test_the_silhouette_finds_the_number_of_clusters(k):
    found = cluster(blobs(k, seed=k), 7)
    assert (found.k, found.ward_agreement) == (k, 1)


def test_noise_has_no_structure():
    assert cluster(blobs(1, seed=0), 7).strength is RoutineStrength.NONE


def test_identical_points_are_one_cluster():
    found = cluster(np.ones((20, 4)), 7)
    assert (found.k, found.silhouettes, found.strength) == (1, {}, RoutineStrength.NONE)


def test_one_outlier_is_no_cluster_where_a_size_is_asked_for():
    points = np.vstack([blobs(1, seed=0), np.full(12, 90.0)])
    assert (cluster(points, 7).k, cluster(points, 7, min_size=3).k) == (2, 1)
