"""All descriptors of a 2D case."""

from collections.abc import Sequence

import numpy as np

from imaging.io.case import Case
from imaging.sonography.echoes import describe_echoes
from imaging.sonography.outline import describe_outline
from imaging.sonography.patch import Patch


def describe(case: Case, names: Sequence[str]) -> np.ndarray:
    """NaN stands for what cannot be seen."""
    patch = Patch.of(case)
    found = {} if patch is None else describe_outline(patch) | describe_echoes(patch)
    if case.contact is not None:
        found.setdefault("Contact", 0.0)  # it lies beyond the neighbourhood
    return np.array([found.get(name, np.nan) for name in names])
