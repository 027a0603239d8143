"""SMOTE and SMOTEENN for columns that mix numbers and category codes."""

from collections.abc import Callable

import numpy as np

from models.design import Design

_NEIGHBOURS = 5

# (columns, event, categorical, seed) -> the new columns and event
Sampler = Callable[[np.ndarray, np.ndarray, np.ndarray, int | None], tuple[np.ndarray, np.ndarray]]


def smote(
    columns: np.ndarray, event: np.ndarray, categorical: np.ndarray, seed: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Balance the classes with points between a rarer row and a neighbour. `columns` has no gaps.

    A new row keeps its first parent's categories. SMOTE-NC lets the neighbours vote, which drains
    uncommon findings from the new events, so that a learner takes a risk factor for protective.
    """
    from sklearn.neighbors import NearestNeighbors

    rarer = event.sum() < (~event).sum()
    parents = columns[event == rarer]
    count, wanted = min(_NEIGHBOURS, len(parents) - 1), len(event) - 2 * len(parents)
    if count < 1 or not wanted:
        return columns, event
    places = Design.of(columns, categorical)(parents)
    nearest = NearestNeighbors(n_neighbors=count).fit(places).kneighbors(return_distance=False)
    random = np.random.RandomState(seed)
    first, choice = np.divmod(random.randint(nearest.size, size=wanted), count)
    steps = random.uniform(size=(wanted, 1)) * ~categorical
    new = parents[first] + steps * (parents[nearest[first, choice]] - parents[first])
    return np.vstack([columns, new]), np.append(event, np.full(wanted, rarer))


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
