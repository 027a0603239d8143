"""What a worker does with one case in voxel mode."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from imaging.errors import CaseError
from imaging.io.case import CaseSource
from imaging.measure import prepare_case
from imaging.measurement import Measurement
from radiomics_pipeline.batch.case_task import CaseTask, failing_softly
from radiomics_pipeline.batch.compilation import announcing
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.outputs.files import write_file

if TYPE_CHECKING:
    import SimpleITK as sitk


def map_case(
    task: CaseTask, source: CaseSource, keep: Callable[[str, "sitk.Image"], Any]
) -> Measured:
    """Its `record` has any diagnostics, and then what `keep` returns for each column's map."""
    from imaging.voxel_maps import voxel_maps

    case = task.read(source)
    prepared = prepare_case(case, task.settings)[1]
    record, warnings = task.diagnostics(case, prepared), list(case.warnings)
    maps: Iterator[Any] = voxel_maps(prepared, task.settings, warnings.append)
    while found := announcing(next, maps, None):
        record[found.column] = keep(found.column, found.grid.image(found.values))
    return Measured.of(case, Measurement(np.empty(0), tuple(warnings)), record=record)


@dataclass(frozen=True)
class MapTask:
    """Writes the maps of a case as `Case-<number>_<column>.nrrd`."""

    task: CaseTask
    folder: Path

    def __call__(self, numbered: tuple[int, CaseSource | CaseError]) -> Measured | CaseError:
        number, source = numbered

        def write(column: str, image: "sitk.Image") -> str:
            path = self.folder / f"Case-{number}_{column}.nrrd"
            write_file(path, _as_nrrd(image))
            return str(path)

        return failing_softly(lambda source: map_case(self.task, source, write), source)


def _as_nrrd(image: "sitk.Image") -> bytes:
    import SimpleITK as sitk

    with tempfile.TemporaryDirectory() as folder:  # ITK writes only to a path
        path = Path(folder, "map.nrrd")
        sitk.WriteImage(image, path, useCompression=True, compressionLevel=1)
        return path.read_bytes()
