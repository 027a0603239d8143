"""What a worker does with one case. Imports stay light, because every worker pays for them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from imaging.errors import CaseError
from imaging.io.case import CaseSource, read_case
from imaging.measure import Engine, measure_case
from imaging.scan import Unit
from imaging.settings import ExtractionSettings
from radiomics_pipeline.batch.compilation import announcing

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
    picture: "Picture | None" = None


@dataclass(frozen=True)
class CaseTask:
    """Measures a case. With a `unit`, as a model demands, it measures in that unit or fails."""

    settings: ExtractionSettings
    engine: Engine = Engine.NATIVE
    unit: Unit | None = None
    with_picture: bool = False

    def __call__(self, source: CaseSource | CaseError) -> Measured | CaseError:
        if isinstance(source, CaseError):
            return source
        try:
            return self.measure(source)
        except CaseError as error:
            return error
        except MemoryError:
            return CaseError("there is not enough memory to measure it")

    def measure(self, source: CaseSource) -> Measured:
        if source.label is None and self.settings.setting.label is not None:
            source = replace(source, label=str(self.settings.setting.label))
        case = shown = read_case(source)
        if self.unit is Unit.PIXEL:
            case = replace(case, scan=case.scan.in_pixel_units())
        elif self.unit is Unit.MILLIMETRE and case.scan.unit is Unit.PIXEL:
            raise CaseError(
                "the image has no calibration, and the model was trained in mm. "
                "Give the pixel size in a spacing column"
            )
        measurement = announcing(measure_case, case, self.settings, self.engine)
        picture = None
        if self.with_picture:
            from imaging.picture import picture_of

            picture = picture_of(shown)
        scan, pixels = case.scan, int(np.count_nonzero(case.roi.mask))
        return Measured(
            measurement.values,
            scan.spacing,
            scan.unit,
            pixels,
            case.frame,
            measurement.warnings,
            picture,
        )
