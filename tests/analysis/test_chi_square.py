from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.stats import chi2_contingency

from gateway.analysis.chi_square import chi_square

TABLES = yaml.safe_load(Path(__file__).with_name("published-tables.yaml").read_text())
ROWS = [
    pytest.param(table["reference"], row, id=f"tables {table['tables']}, {month}")
    for table in TABLES
    for month, row in table["months"].items()
]


def test_the_paper_has_22_rows():
    assert len(ROWS) == 22


@pytest.mark.parametrize(("reference", "row"), ROWS)
def test_a_published_row_comes_out(reference, row):
    test = chi_square(reference, row["counts"])
    threshold = {6: 11.07, 4: 7.81}[len(reference)]
    assert test.chi2 == pytest.approx(row["chi2"], abs=0.01)
    assert test.threshold == pytest.approx(threshold, abs=0.01)
    assert (test.df, test.confident, test.significant) == (
        len(reference) - 1,
        row["confident"],
        row["chi2"] > threshold,
    )


def test_random_tables_agree_with_scipy():
    random = np.random.default_rng(1)
    for _ in range(100):
        table = random.integers(1, 60, (2, random.integers(2, 9)))
        test, expected = chi_square(*table), chi2_contingency(table, correction=False)
        assert (test.chi2, test.significant) == (pytest.approx(expected.statistic), expected.pvalue < 0.05)


def test_the_driver_is_the_column_that_differs_most():
    assert chi_square([15, 18, 21, 57], [17, 0, 15, 67]).driver == 1


def test_an_empty_column_costs_no_degree_of_freedom():
    test = chi_square([20, 0, 30], [30, 0, 20])
    assert (test.df, test.confident, test.contributions) == (1, True, [2, 0, 2])


def test_an_expected_count_of_one_is_too_little_for_confidence():
    assert not chi_square([50] * 9 + [1], [50] * 9 + [1]).confident
    assert chi_square([50] * 9 + [2], [50] * 9 + [2]).confident


@pytest.mark.parametrize("rows", [([5, 5], [0, 0]), ([0, 0], [5, 5]), ([9, 0], [4, 0]), ([], [])])
def test_there_is_no_test_without_two_rows_and_two_columns(rows):
    assert chi_square(*rows) is None
