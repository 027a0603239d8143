"""One row for each patient, from several images or lesions."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.batch.measuring import Measurements
from radiomics_pipeline.errors import CaseError
from radiomics_pipeline.inputs.study import Pooling


def pool(measurements: Measurements, rule: Pooling) -> tuple[Measurements, np.ndarray]:
    """Pool each patient's features. Also return the rows that stand for the patients.

    That is the row of the largest lesion, which gives the picture and the clinical values.
    """
    rows, results = [], []
    for own in measurements.cohort.rows_by_patient().values():
        row, result = _pooled({row: measurements.results[row] for row in own}, rule)
        rows.append(row)
        results.append(result)
    cohort = measurements.cohort.as_patients(np.array(rows))
    return replace(measurements, cohort=cohort, results=results), np.array(rows)


def pool_clinical(clinical: pd.DataFrame, patients: list[str], rows: np.ndarray) -> pd.DataFrame:
    """The values of the `rows` that stand for patients. Blanks are filled from their other rows."""
    filled = (
        clinical.where(clinical.notna(), clinical.groupby(np.array(patients)).transform("first"))
        if len(clinical.columns)
        else clinical
    )
    return filled.iloc[rows].reset_index(drop=True)


def _pooled(
    results: dict[int, Measured | CaseError], rule: Pooling
) -> tuple[int, Measured | CaseError]:
    measured = {}
    for row, result in results.items():
        if isinstance(result, CaseError):
            return row, result  # it may have been the lesion that matters
        measured[row] = result
    row = max(measured, key=lambda row: measured[row].diameter)
    if rule is Pooling.LARGEST:
        return row, measured[row]

    def combined(name: str) -> Any:
        parts = [getattr(each, name) for each in measured.values()]
        return None if any(part is None for part in parts) else _over_lesions(rule, parts)

    warnings = dict.fromkeys(warning for each in measured.values() for warning in each.warnings)
    arrays = {name: combined(name) for name in ("values", "copies", "second_reading")}
    return row, replace(measured[row], **arrays, warnings=tuple(warnings))


def _over_lesions(rule: Pooling, parts: list[np.ndarray]) -> np.ndarray:
    """A descriptor that one image cannot show comes from the others."""
    if rule is Pooling.MAX:
        return np.fmax.reduce(parts)
    known = (~np.isnan(parts)).sum(axis=0)
    return np.nansum(parts, axis=0) / np.where(known, known, np.nan).astype(parts[0].dtype)
