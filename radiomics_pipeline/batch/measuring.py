"""Measuring every case of a cohort."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from imaging.io.case import CaseSource
from imaging.settings import ExtractionSettings
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.map_task import MapTask
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.batch.status import Note, status_columns
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say, with_progress
from radiomics_pipeline.errors import CaseError, counted
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.sources import files_of

_CASES_FOR_A_WORKER = 16  # fewer take less time than a worker needs to start


@dataclass(frozen=True)
class Measurements:
    """One result for each row of the cohort."""

    cohort: Cohort
    settings: ExtractionSettings
    results: list[Measured | CaseError]

    @property
    def succeeded(self) -> np.ndarray:
        return np.array([isinstance(result, Measured) for result in self.results])

    @property
    def measured(self) -> dict[int, Measured]:
        """The results that are no failures, by row."""
        return {row: each for row, each in enumerate(self.results) if isinstance(each, Measured)}

    def features(self) -> pd.DataFrame:
        """Images and volumes have different columns. A cohort that mixes them gets both."""
        measured = self.measured
        dimensions = sorted({each.dimensions for each in measured.values()}) or [2]
        names = {count: self.settings.columns(count) for count in dimensions}
        columns = pd.Index([name for own in names.values() for name in own]).unique()
        places = {count: columns.get_indexer(own) for count, own in names.items()}
        values = np.full((len(self.results), len(columns)), np.nan)
        for row, each in measured.items():
            values[row, places[each.dimensions]] = each.values
        return pd.DataFrame(values, columns=columns, copy=False)

    def repeats(self) -> dict[str, np.ndarray]:
        """Any `second_reading` and `copies` of the features; NaN in the rows that have none."""
        found = {}
        for name in ("second_reading", "copies"):
            own = {
                row: it
                for row, each in self.measured.items()
                if (it := getattr(each, name)) is not None
            }
            for row, values in own.items():
                if name not in found:
                    found[name] = np.full((len(self.results), *values.shape), np.nan, values.dtype)
                found[name][row] = values
        return found

    def size(self) -> pd.DataFrame:
        return self._by_row(["Lesion diameter"], lambda each: [each.diameter]).astype(float)

    def acquisition(self) -> pd.DataFrame:
        def describe(each: Measured) -> list[object]:
            scanner, *flags = each.acquisition
            return [each.spacing[-1], scanner, *("yes" if flag else "no" for flag in flags)]

        names = ["Pixel width", "Scanner", "Tint", "Callipers"]
        return self._by_row(names, describe).astype({"Pixel width": float})

    def _by_row(
        self, names: list[str], describe: Callable[[Measured], list[object]]
    ) -> pd.DataFrame:
        rows = [
            describe(it) if isinstance(it, Measured) else [None] * len(names) for it in self.results
        ]
        return pd.DataFrame(rows, columns=names, dtype=object)

    def notes(self) -> list[Note]:
        return [each if isinstance(each, CaseError) else each.warnings for each in self.results]

    def with_warnings(self, warnings: dict[int, list[str]]) -> Self:
        results, measured = list(self.results), self.measured
        for row, own in warnings.items():
            results[row] = replace(measured[row], warnings=(*measured[row].warnings, *own))
        return replace(self, results=results)

    def record(self) -> pd.DataFrame:
        """The status of each case, and how it was read."""
        found = [each if isinstance(each, Measured) else None for each in self.results]
        return status_columns(self.notes(), self.cohort).assign(
            pixel_width=[each.spacing[-1] if each else np.nan for each in found],
            pixel_height=[each.spacing[-2] if each else np.nan for each in found],
            pixel_unit=[each.unit.value if each else "" for each in found],
            lesion_pixels=[each.pixels if each else np.nan for each in found],
            frame_used=[(each and each.frame) or np.nan for each in found],
        )

    def table(self) -> pd.DataFrame:
        return self.cohort.beside_inputs(self.record(), self.features())


def measure_cohort(cohort: Cohort, task: CaseTask, workers: Workers) -> Measurements:
    sources = cohort.require_images()
    done = Measurements(cohort, task.settings, measure_sources(sources, task, workers, "Measuring"))
    if reused := sum(each.reused for each in done.measured.values()):
        say(
            f"{reused:,} of {counted(len(sources), 'case')} were unchanged, and came from the cache"
        )
    return done


def map_cohort(cohort: Cohort, task: CaseTask, folder: Path, workers: Workers) -> Measurements:
    numbered = list(enumerate(cohort.require_images(), 1))
    mapping = MapTask(task, folder.absolute())
    results = workers.map(mapping, numbered, if_killed=lambda item: _killed(item[1]))
    return Measurements(
        cohort, task.settings, list(with_progress(results, len(numbered), "Mapping"))
    )


def measure_sources(
    sources: Sequence[CaseSource | CaseError], task: CaseTask, workers: Workers, description: str
) -> list[Measured | CaseError]:
    # Files are decoded in a worker even with one job, so that a crash costs only that case.
    in_memory = not files_of(sources) and workers.cluster is None
    results: Iterator[Measured | CaseError]
    if in_memory and (workers.jobs == 1 or len(sources) <= _CASES_FOR_A_WORKER):
        results = map(task, sources)
    else:
        # Small chunks balance a short batch; large ones spare a long batch the messages.
        chunk_size = min(max(len(sources) // 100, 4), 32)
        results = workers.map(task, sources, chunk_size=chunk_size, if_killed=_killed)
    return list(with_progress(results, len(sources), description))


def _killed(source: CaseSource | CaseError) -> CaseError:
    image = getattr(source, "image", None)
    cause = "reading it or its mask killed the worker; the file is probably damaged"
    return CaseError(cause, str(image) if isinstance(image, Path) else None)
