"""SMOTE and SMOTEENN for columns that mix numbers and category codes."""

from collections.abc import Callable

import numpy as np

from models.design import Design
from selection.linear import moments, standardise

_NEIGHBOURS = 5

# (columns, event, categorical, seed) -> the new columns and event
Sampler = Callable[[np.ndarray, np.ndarray, np.ndarray, int | None], tuple[np.ndarray, np.ndarray]]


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
        sampler = SMOTENC(np.flatnonzero(categorical).tolist(), **options)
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


def smote_enn(
    columns: np.ndarray, event: np.ndarray, categorical: np.ndarray, seed: int | None
) -> tuple[np.ndarray, np.ndarray]:
    columns, event = smote(columns, event, categorical, seed)
    kept = uncontradicted(columns, event, categorical)
    return columns[kept], event[kept]


def sampler_for(with_smote: bool, with_enn: bool) -> Sampler | None:
    return (smote_enn if with_enn else smote) if with_smote else None


def uncontradicted(columns: np.ndarray, event: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Edited nearest neighbours: the rows whose three nearest share their outcome."""
    from imblearn.under_sampling import EditedNearestNeighbours

    editor = EditedNearestNeighbours(sampling_strategy="all")
    editor.fit_resample(Design.of(columns, categorical)(columns), event.astype(int))
    kept = np.sort(editor.sample_indices_)
    # Where the classes overlap wholly, editing can all but wipe one out.
    enough = np.bincount(event[kept], minlength=2).min() >= _NEIGHBOURS
    return kept if enough else np.arange(len(event))
