"""Rates as products of small tables, each drawn towards 1 where it has little evidence.

A cell is (strength + observed) / (strength + expected), the posterior mean of a Poisson rate under a gamma prior.
Neighbouring cells share their evidence, and each table explains only what those before it left over.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Columns = Mapping[str, Ints]
Factors = dict[str, Floats]
"""Each table is named after its axes, such as `place slot`."""

_TIMES_OF_DAY = ("slot", "clock")


class Term(NamedTuple):
    axes: str
    strength: float
    """So many observations are needed to move a cell half of the way."""
    widths: tuple[float, ...] = ()
    """For each axis, the standard deviation in cells over which evidence is shared."""


def fit(
    terms: Sequence[Term], sizes: Mapping[str, int], rows: Columns, observed: Ints, expected: Floats, sweeps: int = 1
) -> Factors:
    """`observed` lists the rows in which the thing happened; `expected` is each row's count without these factors."""
    factors = {term.axes: np.ones([sizes[axis] for axis in term.axes.split()]) for term in terms}
    for term in [*terms] * sweeps:
        before = factors[term.axes]
        cells = _cells(term.axes, before.shape, rows)
        happened = np.bincount(cells[observed], minlength=before.size).reshape(before.shape)
        foreseen = np.bincount(cells, expected, minlength=before.size).reshape(before.shape) / before
        after = (term.strength + _shared(term, happened.astype(np.float64))) / (term.strength + _shared(term, foreseen))
        factors[term.axes], expected = after, expected * (after / before).take(cells)
    return factors


def rates(factors: Factors, rows: Columns) -> Floats:
    return np.asarray(prod(table.take(_cells(axes, table.shape, rows)) for axes, table in factors.items()))


def combined(first: Factors, second: Factors) -> Factors:
    return first | {axes: table * first.get(axes, 1) for axes, table in second.items()}


def _cells(axes: str, shape: tuple[int, ...], rows: Columns) -> Ints:
    first, *others = axes.split()
    cells = rows[first]
    for axis, size in zip(others, shape[1:], strict=True):
        cells = cells * size + rows[axis]
    return cells


def _shared(term: Term, table: Floats) -> Floats:
    for position, (axis, width) in enumerate(zip(term.axes.split(), term.widths, strict=False)):
        if width:
            kernel = _kernel(table.shape[position], width, circular=axis in _TIMES_OF_DAY)
            table = (table.swapaxes(position, -1) @ kernel).swapaxes(position, -1)
    return table


@cache
def _kernel(size: int, width: float, circular: bool) -> Floats:
    distance = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    if circular:
        distance = np.minimum(distance, size - distance)
    return np.asarray(np.exp(-0.5 * (distance / width) ** 2))
