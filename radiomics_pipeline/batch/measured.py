"""What is learned of one case."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from imaging.quality.acquisition import Acquisition
from imaging.quality.duplicates import Fingerprint
from imaging.scan import Unit, equivalent_radius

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
    copies: np.ndarray | None = None  # (changes, features)
    second_reading: np.ndarray | None = None
    reused: bool = False  # from the cache

    @property
    def dimensions(self) -> int:
        return len(self.spacing)

    @property
    def diameter(self) -> float:
        return 2 * equivalent_radius(self.pixels, self.spacing)
