"""Measuring every case of a cohort."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from imaging.io.case import CaseSource
from radiomics_pipeline.batch.case_task import CaseTask, Measured
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say, with_progress
from radiomics_pipeline.errors import CaseError, InputError, counted
from radiomics_pipeline.inputs.cohort import Cohort

_CHUNK_SIZE = 8
_MOST_PRINTED = 20


@dataclass(frozen=True)
class Measurements:
    """One result for each row of the cohort."""

    cohort: Cohort
    columns: list[str]
    results: list[Measured | CaseError]

    @property
    def succeeded(self) -> np.ndarray:
        return np.array([isinstance(result, Measured) for result in self.results])

    def features(self) -> pd.DataFrame:
        values = np.full((len(self.results), len(self.columns)), np.nan)
        for row, result in zip(values, self.results, strict=True):
            if isinstance(result, Measured):
                row[:] = result.values
        return pd.DataFrame(values, columns=self.columns, copy=False)

    def notes(self) -> list[CaseError | tuple[str, ...]]:
        return [each if isinstance(each, CaseError) else each.warnings for each in self.results]

    def table(self) -> pd.DataFrame:
        """The input columns, the status, how each case was read, and the features."""
        measured = [each if isinstance(each, Measured) else None for each in self.results]
        record = {
            "pixel_width": [each.spacing[-1] if each else np.nan for each in measured],
            "pixel_height": [each.spacing[-2] if each else np.nan for each in measured],
            "pixel_unit": [each.unit.value if each else "" for each in measured],
            "lesion_pixels": [each.pixels if each else np.nan for each in measured],
            "frame_used": [(each and each.frame) or np.nan for each in measured],
        }
        status = status_columns(self.notes(), self.cohort)
        return self.cohort.beside_inputs(status, pd.DataFrame(record), self.features())


def measure_cohort(cohort: Cohort, task: CaseTask, workers: Workers) -> Measurements:
    sources = cohort.sources
    if sources is None:
        cohort.table.require("Image")
        raise InputError(f"{cohort.table.name} names no images.")
    # Files are decoded in a worker even with one job, so that a crash costs only that case.
    in_memory = cohort.files() == cohort.tables
    results: Iterator[Measured | CaseError]
    if in_memory and (workers.jobs == 1 or len(sources) <= _CHUNK_SIZE):
        results = map(task, sources)
    else:
        results = workers.map(task, sources, chunk_size=_CHUNK_SIZE, if_killed=_killed)
    done = list(with_progress(results, len(sources), "Measuring"))
    return Measurements(cohort, task.settings.columns(), done)


def _killed(source: CaseSource | CaseError) -> CaseError:
    image = getattr(source, "image", None)
    cause = "reading it or its mask killed the worker; the file is probably damaged"
    return CaseError(cause, str(image) if isinstance(image, Path) else None)


def status_columns(notes: Sequence[CaseError | tuple[str, ...]], cohort: Cohort) -> pd.DataFrame:
    """`status` and `message`, from each row's failure or warnings."""
    rows = [
        ("failed", str(note).removeprefix(f"{cohort.folder}{os.sep}"))
        if isinstance(note, CaseError)
        else ("warning" if note else "ok", "; ".join(note))
        for note in notes
    ]
    return pd.DataFrame(rows, columns=["status", "message"])


def tell_problems(table: pd.DataFrame, cohort: Cohort) -> None:
    """Print the failures and warnings of a table with `status` and `message`."""
    for status, noun in (("warning", "warning"), ("failed", "failed case")):
        positions = np.flatnonzero(table["status"] == status)
        for position in positions[:_MOST_PRINTED]:
            say(f"{status.capitalize()}: {cohort.place(position)}: {table['message'][position]}")
        if len(positions) > _MOST_PRINTED:
            say(f"... and {counted(len(positions) - _MOST_PRINTED, f'more {noun}')}.")
