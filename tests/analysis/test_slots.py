import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from gateway.analysis.slots import find_slots
from gateway.model.time import DAY, HOUR


def slots(seconds, min_uses=10, distance_s=3000):
    return [(slot.start, slot.end) for slot in find_slots("kettle", np.array(seconds, int), min_uses, distance_s)]


def test_ten_uses_close_together_make_a_slot_and_nine_do_not():
    uses = [7 * HOUR + 60 * minute for minute in range(10)]
    assert slots(uses) == [(uses[0], uses[-1])]
    assert slots(uses[:9]) == slots([]) == []


def test_uses_at_the_very_same_second_make_a_slot():
    assert slots([HOUR] * 10) == [(HOUR, HOUR)]


def test_a_slot_reaches_its_outermost_border_use_and_no_further():
    assert slots([10000] * 9 + [10100, 13100, 13101]) == [(10000, 13100)]


def test_a_single_core_use_makes_a_slot():
    assert slots([7000] * 5 + [10000] + [13000] * 4) == [(7000, 13000)]


def test_a_slot_spans_midnight():
    assert slots([DAY - 600] * 5 + [600] * 5) == [(DAY - 600, 600)]


def test_use_around_the_clock_is_one_slot():
    assert slots(range(0, DAY, 300)) == [(0, DAY - 1)]


def test_a_use_between_two_slots_is_counted_in_one():
    assert slots([8000] * 9 + [10000, 13000, 16000] + [18000] * 9) == [(8000, 13000), (16000, 18000)]


@pytest.mark.parametrize("seed", range(60))
def test_slots_agree_with_an_independent_dbscan(seed):
    random = np.random.default_rng(seed)
    centres = [0, *random.uniform(0, DAY, 3)]
    uses = np.concatenate(
        [random.normal(centre, random.uniform(300, 4000), random.integers(5, 30)) for centre in centres]
    )
    uses = np.append(uses, random.uniform(0, DAY, 20)).astype(int) % DAY
    min_uses, distance_s = (10, 3000) if seed % 2 else (int(random.integers(2, 15)), int(random.integers(200, 4000)))
    apart = np.abs((uses[:, None] - uses + DAY // 2) % DAY - DAY // 2)
    expected = DBSCAN(eps=distance_s, min_samples=min_uses, metric="precomputed").fit(apart)

    found = find_slots("kettle", uses, min_uses, distance_s)

    inside = np.array([(uses - slot.start) % DAY <= slot.length for slot in found]).reshape(-1, len(uses))
    assert (inside.sum(axis=0) == (expected.labels_ >= 0)).all()
    # DBSCAN leaves open which of two clusters gets a use that borders on both, so membership is compared on cores.
    cores = expected.core_sample_indices_
    clusters = {frozenset(cores[expected.labels_[cores] == label]) for label in set(expected.labels_) - {-1}}
    assert {frozenset(cores[slot[cores]]) for slot in inside} == clusters
