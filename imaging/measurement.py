"""What an engine finds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Measurement:
    """`values` follow the settings' columns. Those that begin like one of `absent` are blank,
    because this case cannot have them; a warning says why."""

    values: np.ndarray
    warnings: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()


def too_small_for(prefix: str) -> str:
    return f"it has no {prefix} features, which need 4 voxels and more than sigma along each axis"
