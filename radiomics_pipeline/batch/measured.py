"""What is learned of one case."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from imaging.io.case import Case
from imaging.measurement import Measurement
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
    absent: tuple[str, ...] = ()  # how the columns begin that this case cannot have
    record: dict[str, Any] = field(default_factory=dict)  # diagnostics, and maps
    acquisition: Acquisition = field(default_factory=Acquisition)
    fingerprint: Fingerprint | None = None
    picture: "Picture | None" = None
    copies: np.ndarray | None = None  # (changes, features)
    second_reading: np.ndarray | None = None
    reused: bool = False  # from the cache

    @classmethod
    def of(cls, case: Case, found: Measurement, **further: Any) -> Self:
        scan, pixels = case.scan, int(np.count_nonzero(case.roi.mask))
        return cls(
            found.values,
            scan.spacing,
            scan.unit,
            pixels,
            case.frame,
            found.warnings,
            found.absent,
            **further,
        )

    @property
    def dimensions(self) -> int:
        return len(self.spacing)

    @property
    def diameter(self) -> float:
        return 2 * equivalent_radius(self.pixels, self.spacing)
