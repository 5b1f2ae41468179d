"""The test of Gerka et al. (HEALTHINF 2019): Pearson's test of homogeneity, without continuity correction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

# The level and both criteria of confidence are those of the paper's section 3.3.
ALPHA = 0.05
LEAST_EXPECTED = 1
SMALL_EXPECTED = 5
MOST_SMALL_SHARE = 0.2


@dataclass(frozen=True)
class ChiSquare:
    chi2: float
    df: int
    threshold: float
    confident: bool
    """Whether the counts are large enough for the statistic to follow the χ² distribution."""
    contributions: list[float]
    """Each column's part of `chi2`."""

    @property
    def significant(self) -> bool:
        return self.chi2 > self.threshold

    @property
    def driver(self) -> int:
        """The column that contributes most."""
        return int(np.argmax(self.contributions))


def chi_square(reference: Sequence[float], later: Sequence[float]) -> ChiSquare | None:
    """Compare two rows of counts. None where a row is empty, or fewer than two columns hold anything."""
    table = np.array([reference, later], dtype=np.float64)
    used = table.any(axis=0)
    if used.sum() < 2 or not table.any(axis=1).all():
        return None
    observed = table[:, used]
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    contributions = np.zeros(table.shape[1])
    contributions[used] = ((observed - expected) ** 2 / expected).sum(axis=0)
    df = int(used.sum()) - 1
    return ChiSquare(
        chi2=float(contributions.sum()),
        df=df,
        threshold=float(chdtri(df, ALPHA)),
        confident=bool((expected > LEAST_EXPECTED).all() and (expected < SMALL_EXPECTED).mean() <= MOST_SMALL_SHARE),
        contributions=contributions.tolist(),
    )
