"""SMOTE for columns that mix numbers and category codes."""

import numpy as np

from selection.linear import moments, standardise

_NEIGHBOURS = 5


def smote(
    columns: np.ndarray, event: np.ndarray, categorical: np.ndarray, seed: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Balance the classes. `columns` has no missing values; new rows hold only real categories."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    minority = min(event.sum(), (~event).sum())
    if minority < 2:
        return columns, event
    options = {"k_neighbors": int(min(_NEIGHBOURS, minority - 1)), "random_state": seed}
    if categorical.all():
        sampler = SMOTEN(**options)
    elif categorical.any():
        sampler = SMOTENC(np.flatnonzero(categorical), **options)
    else:
        sampler = SMOTE(**options)

    # Neighbours are found on z-scores, so that units do not matter.
    means, scales = moments(columns)
    means = np.where(categorical, 0, means)
    scales = np.where(categorical | np.isinf(scales), 1, scales)
    resampled, outcome = sampler.fit_resample(
        standardise(columns, means, scales), event.astype(int)
    )
    synthetic = resampled[len(columns) :] * scales + means
    return np.vstack([columns, synthetic]), outcome.astype(bool)
