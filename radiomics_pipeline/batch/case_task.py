"""What a worker does with one case. Imports stay light, because every worker pays for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from imaging.diagnostics import diagnostics
from imaging.errors import CaseError
from imaging.io.case import Case, CaseSource, read_case
from imaging.measure import Engine, measure_case, measure_copies
from imaging.preprocessing.steps import Prepared
from imaging.quality.acquisition import Acquisition, acquisition_of
from imaging.quality.artefacts import find_artefacts
from imaging.quality.duplicates import fingerprint
from imaging.scan import Unit
from imaging.settings import ExtractionSettings
from radiomics_pipeline.batch.cache import Cache
from radiomics_pipeline.batch.compilation import announcing
from radiomics_pipeline.batch.measured import Measured

_LARGEST = np.finfo(np.float32).max


@dataclass(frozen=True)
class CaseTask:
    """Measures and checks a case.

    With a `unit` and `dimensions`, as a model demands, it measures in that way or fails.
    An image is measured again under each of the `changes`.
    """

    settings: ExtractionSettings
    engine: Engine = Engine.NATIVE
    unit: Unit | None = None
    dimensions: int | None = None
    changes: tuple[str, ...] = ()
    seed: int = 0
    with_checks: bool = True
    with_fingerprint: bool = False
    with_picture: bool = False
    highlighted: tuple[str, ...] = ()  # the columns that the picture shows maps of
    with_diagnostics: bool = False
    literal: bool = False
    cache: Cache | None = None

    @classmethod
    def literally(cls, settings: ExtractionSettings, **options: Any) -> Self:
        """As pyradiomics would do it, which looks for no artefacts and measures even two voxels."""
        settings = settings.with_setting(minimum_roi_size=settings.setting.minimum_roi_size or 1)
        return cls(settings, literal=True, with_checks=False, **options)

    def cached_in(self, folder: Path | None) -> Self:
        if folder is None or self.with_picture:
            return self
        choices = (
            self.engine,
            self.unit,
            self.dimensions,
            self.with_checks,
            self.with_fingerprint,
            self.with_diagnostics,
            self.literal,
            self.changes,
            self.seed,
        )
        return replace(
            self, cache=Cache.at(folder, self.settings.model_dump_json() + repr(choices))
        )

    def __call__(self, source: CaseSource | CaseError) -> Measured | CaseError:
        recall = self.cache and partial(self.cache.recall, measure=self.measure)
        return failing_softly(recall or self.measure, source)

    def read(self, source: CaseSource) -> Case:
        return read_case(source, self.settings.setting, literal=self.literal)

    def diagnostics(self, case: Case, prepared: Prepared) -> dict[str, Any]:
        return diagnostics(case, prepared, self.settings.setting) if self.with_diagnostics else {}

    def measure(self, source: CaseSource) -> Measured:
        original, record = self.read(source), {}
        case = self._as_demanded(original)

        def inspect(prepared: Prepared) -> None:
            record.update(self.diagnostics(case, prepared))

        measurement = announcing(measure_case, case, self.settings, self.engine, inspect)
        artefacts = find_artefacts(case) if self.with_checks else ()
        measured = Measured.of(
            case,
            replace(measurement, warnings=measurement.warnings + artefacts),
            record=record,
            acquisition=acquisition_of(case, artefacts) if self.with_checks else Acquisition(),
            fingerprint=fingerprint(case) if self.with_fingerprint else None,
        )
        if self.changes and case.scan.pixels.ndim == 2:
            copies = announcing(measure_copies, case, self.settings, self.changes, self.seed)
            # A copy that could not be measured says nothing, so the case stands in for it.
            copies[np.isnan(copies).all(axis=1)] = measurement.values.clip(-_LARGEST, _LARGEST)
            measured = replace(measured, copies=copies)
        if not self.with_picture:
            return measured
        from imaging.picture import picture_of

        picture = picture_of(original)
        if self.highlighted:
            from imaging.highlights import highlights

            picture = replace(picture, overlays=highlights(case, self.settings, self.highlighted))
        return replace(measured, picture=picture)

    def _as_demanded(self, case: Case) -> Case:
        if self.dimensions not in (None, found := case.scan.pixels.ndim):
            raise CaseError(
                f"the image is {found}D, and the model was trained in {self.dimensions}D"
            )
        if self.unit is Unit.MILLIMETRE and case.scan.unit is Unit.PIXEL:
            raise CaseError(
                "the image has no calibration, and the model was trained in mm. "
                "Give the pixel size in a spacing column"
            )
        return replace(case, scan=case.scan.in_pixel_units()) if self.unit is Unit.PIXEL else case


def failing_softly(
    measure: Callable[[CaseSource], Measured], source: CaseSource | CaseError
) -> Measured | CaseError:
    if isinstance(source, CaseError):
        return source
    try:
        return measure(source)
    except CaseError as error:
        return CaseError(error.cause, error.file)  # without the traceback and its arrays
    except MemoryError:
        return CaseError("there is not enough memory to measure it")
