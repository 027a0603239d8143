"""One row for each patient, from several images or lesions."""

from dataclasses import replace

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
    combine = np.mean if rule is Pooling.MEAN else np.max
    values = combine([each.values for each in measured.values()], axis=0)
    warnings = dict.fromkeys(warning for each in measured.values() for warning in each.warnings)
    again = [each.second_reading for each in measured.values() if each.second_reading is not None]
    second = combine(again, axis=0) if len(again) == len(measured) else None
    return row, replace(
        measured[row], values=values, warnings=tuple(warnings), second_reading=second
    )
