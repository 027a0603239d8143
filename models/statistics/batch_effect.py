"""Whether columns tell which scanner or centre a row came from."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from selection.linear import moments, standardise

PERMUTATIONS = 999
_LARGEST_Z = 3  # or one outlier becomes the first component
_MOST_PATIENTS = 1000


@dataclass(frozen=True)
class BatchEffect:
    """Two principal components with their shares of the variance; and the batches' share."""

    components: np.ndarray
    explained: np.ndarray
    share: float
    p: float


def batch_effect(
    columns: np.ndarray, batches: np.ndarray, event: np.ndarray, patients: np.ndarray, seed: int
) -> BatchEffect:
    """PERMANOVA on each patient's first row, over all columns.

    Batches are permuted within each outcome, so that a different mix of cases is no effect.
    """
    z_scores = standardise(columns, *moments(columns)).clip(-_LARGEST_Z, _LARGEST_Z)
    z_scores -= z_scores.mean(axis=0)
    left, singular, _ = randomized_svd(z_scores, 2, random_state=seed)
    total = max((z_scores**2).sum(), 1e-300)

    random = np.random.default_rng(seed)
    own = random.permutation(np.unique(patients, return_index=True)[1])[:_MOST_PATIENTS]
    rows, codes = z_scores[own], np.unique(batches[own], return_inverse=True)[1]
    strata = [np.flatnonzero(event[own] == side) for side in (False, True)]
    for stratum in filter(len, strata):
        rows[stratum] -= rows[stratum].mean(axis=0)
    gram, sizes = rows @ rows.T, np.bincount(codes)

    def between(labels: np.ndarray) -> float:
        members = np.equal.outer(labels, np.arange(len(sizes))).astype(float)
        return float((members * (gram @ members)).sum(axis=0) @ (1 / sizes))

    observed, as_large = between(codes), 1
    for _ in range(PERMUTATIONS):
        for stratum in strata:
            codes[stratum] = random.permutation(codes[stratum])
        as_large += between(codes) >= observed * (1 - 1e-9)
    share = observed / max(np.trace(gram), 1e-300)
    return BatchEffect(left * singular, singular**2 / total, share, as_large / (PERMUTATIONS + 1))
