"""Stratified folds that keep each patient whole. Every split in the product comes from here."""

import numpy as np
from numpy.typing import ArrayLike

Split = tuple[np.ndarray, np.ndarray]

MOST_CENTRE_FOLDS = 20


def patient_codes(groups: ArrayLike | None, rows: int) -> np.ndarray:
    """Number the patients from 0 by first appearance. Without `groups` each row is a patient."""
    if groups is None:
        return np.arange(rows)
    _, first, codes = np.unique(np.asarray(groups), return_index=True, return_inverse=True)
    if len(codes) != rows:
        raise ValueError(f"groups has {len(codes)} entries for {rows} rows")
    return np.argsort(np.argsort(first))[codes]


def patient_folds(
    event: np.ndarray, groups: ArrayLike | None, folds: int, seed: int | None
) -> list[Split]:
    """Return (training, held-out) rows for each fold.

    Patients are shuffled, sorted by their share of events and dealt out in turn. With few
    patients there are fewer folds, and a fold whose training rows lack a class is left out.
    """
    turns = _turns(event, groups, seed)
    fold_of_row = turns % folds
    splits = [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in range(min(folds, turns.max() + 1))
    ]
    splits = [split for split in splits if 0 < event[split[0]].sum() < len(split[0])]
    if not splits:
        raise ValueError("There are too few patients in each class to make folds.")
    return splits


def centre_folds(centres: np.ndarray, groups: ArrayLike) -> list[Split]:
    """Hold out one centre at a time. A patient belongs to the centre of their first row.

    Beyond `MOST_CENTRE_FOLDS`, whole centres are dealt into that many folds by size.
    """
    patients = patient_codes(groups, len(centres))
    own = centres[np.unique(patients, return_index=True)[1]][patients]
    _, codes, sizes = np.unique(own, return_inverse=True, return_counts=True)
    folds = (np.argsort(np.argsort(-sizes, kind="stable")) % MOST_CENTRE_FOLDS)[codes]
    return [(np.flatnonzero(folds != it), np.flatnonzero(folds == it)) for it in np.unique(folds)]


def patient_share(
    event: np.ndarray, groups: ArrayLike | None, share: float, seed: int | None
) -> np.ndarray:
    """Mark the rows of a stratified, random `share` of the patients, rounded up."""
    turns = _turns(event, groups, seed)
    return np.ceil(((turns + 1) * share).round(9)) > np.ceil((turns * share).round(9))


def _turns(event: np.ndarray, groups: ArrayLike | None, seed: int | None) -> np.ndarray:
    """For each row, its patient's place in the order of dealing."""
    patients = patient_codes(groups, len(event))
    event_share = np.bincount(patients, weights=event) / np.bincount(patients)
    shuffled = np.random.default_rng(seed).permutation(len(event_share))
    dealt = shuffled[np.argsort(event_share[shuffled], kind="stable")]
    return np.argsort(dealt)[patients]
