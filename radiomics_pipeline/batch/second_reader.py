"""The features of a second reader's outlines."""

from dataclasses import replace

import numpy as np

from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.batch.measuring import Measurements, measure_sources
from radiomics_pipeline.batch.workers import Workers


def with_second_reading(first: Measurements, task: CaseTask, workers: Workers) -> Measurements:
    """Add each `Mask2`'s values to its case. One that cannot be used is a warning on that case."""
    cohort, measured = first.cohort, first.measured
    sources = {row: source for row, source in cohort.second_sources.items() if row in measured}
    if not sources:
        return first
    again = measure_sources(list(sources.values()), task, workers, "Measuring Mask2")
    results, warnings = list(first.results), {}
    for row, found in zip(sources, again, strict=True):
        if not isinstance(found, Measured):
            warnings[row] = [f"its Mask2 was not used: {found.cause}"]
        elif np.shape(found.values) != np.shape(measured[row].values):
            warnings[row] = ["its Mask2 was not used: only one of the two masks is a volume"]
        else:
            results[row] = replace(measured[row], second_reading=found.values)
    return replace(first, results=results).with_warnings(warnings)
