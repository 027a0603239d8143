"""What is learned of one case."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from imaging.quality.acquisition import Acquisition
from imaging.quality.duplicates import Fingerprint
from imaging.scan import Unit

if TYPE_CHECKING:
    from imaging.picture import Picture


@dataclass(frozen=True)
class Measured:
    values: np.ndarray  # in the order of the settings' columns
    spacing: tuple[float, ...]
    unit: Unit
    pixels: int
    frame: int | None
    warnings: tuple[str, ...]
    acquisition: Acquisition
    fingerprint: Fingerprint | None = None
    picture: "Picture | None" = None
    second_reading: np.ndarray | None = None
    reused: bool = False  # from the cache

    @property
    def dimensions(self) -> int:
        return len(self.spacing)

    @property
    def diameter(self) -> float:
        """Of a disc, or ball, as large as the lesion."""
        size = self.pixels * math.prod(self.spacing)
        return 2 * (size / (math.pi if self.dimensions == 2 else 4 / 3 * math.pi)) ** (
            1 / self.dimensions
        )
