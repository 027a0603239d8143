"""Features of one image at a time."""

from os import PathLike
from pathlib import Path
from typing import Any

from imaging.errors import CaseError
from imaging.io.case import CaseSource
from imaging.settings import default_settings
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.inputs.parameters import (
    Params,
    installed_engine,
    read_parameters,
    with_options,
)


class FeatureExtractor:
    """Measure single cases in this process, reading the settings only once.

    Examples
    --------
    >>> import numpy as np
    >>> image = np.arange(100, dtype=np.uint8).reshape(10, 10)
    >>> features = FeatureExtractor()(image, image < 50, spacing=0.5)
    >>> len(features), features["original_shape2D_PixelSurface"]
    (960, 12.5)
    """

    def __init__(
        self, params: Params | None = None, *, engine: str = "native", equalise: bool | None = None
    ) -> None:
        settings = default_settings() if params is None else read_parameters(params)
        self._task = CaseTask(
            with_options(settings, equalise=equalise),
            installed_engine(engine, settings),
            with_checks=False,
        )
        self._columns = {dimensions: settings.columns(dimensions) for dimensions in (2, 3)}

    def __call__(
        self,
        image: Any,
        mask: Any,
        *,
        spacing: float | None = None,
        label: int | str | None = None,
        frame: int | None = None,
    ) -> dict[str, float]:
        """Measure paths, arrays or SimpleITK images, or raise `CaseError`. `spacing` is in mm."""
        image, mask = (Path(it) if isinstance(it, str | PathLike) else it for it in (image, mask))
        if spacing is not None and not spacing > 0:
            raise CaseError(f"the spacing is {spacing}, but must be above 0")
        source = CaseSource(image, mask, None if label is None else str(label), frame, spacing)
        measured = self._task.measure(source)
        return dict(zip(self._columns[measured.dimensions], measured.values.tolist(), strict=True))
