"""From a cohort to a validated model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.metrics import estimate_all
from models.reference import Reference
from models.risk_model import RiskModel
from models.validation import Validated, validate
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.cohort_checks import common_geometry, find_duplicates
from radiomics_pipeline.batch.compilation import announcing
from radiomics_pipeline.batch.measuring import measure_cohort
from radiomics_pipeline.batch.pooling import pool, pool_clinical
from radiomics_pipeline.batch.status import status_columns, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say, with_progress
from radiomics_pipeline.errors import counted
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.study_data import StudyData, check_class_sizes
from radiomics_pipeline.model_file import Imaging, Model


@dataclass(frozen=True)
class Run:
    """What `train` returns.

    Attributes
    ----------
    features
        Every row of the cohort, as `extract` gives it.
    predictions
        Held-out risks: `ID, patient, outcome, repeat, fold, risk`.
    left_out
        How many rows did not reach the model, for each reason.
    """

    study: Study
    model: Model
    features: pd.DataFrame
    predictions: pd.DataFrame
    left_out: dict[str, int]
    data: Dataset
    validated: Validated

    @property
    def metrics(self) -> dict[str, Any]:
        estimates = self.model.reference.metrics
        return {
            "simulated": self.study.simulated,
            "cross_validation": {name: asdict(each) for name, each in estimates.items()},
            "test": {},
        }


@dataclass(frozen=True)
class _Units:
    """What is scored: rows, or pooled patients. `rows` are those of the whole cohort."""

    cohort: Cohort
    rows: np.ndarray
    groups: np.ndarray  # which units must share a fold
    measured: np.ndarray
    radiomics: pd.DataFrame
    imaging: Imaging | None = None


def train_on(
    cohort: Cohort, known: StudyData, study: Study, workers: Workers, cache: Path | None
) -> Run:
    study = _resolved(study, cohort, known)
    rows = np.arange(len(cohort.ids))
    if cohort.sources is None:
        features = cohort.beside_inputs(status_columns([()] * len(rows), cohort))
        everyone = np.ones(len(rows), bool)
        units = _Units(cohort, rows, np.array(cohort.patients), everyone, pd.DataFrame(index=rows))
    else:
        features, units = _measure(cohort, known, study, workers, cache)

    events = known.events[units.rows]
    check_class_sizes(np.where(units.measured, events, np.nan), units.groups, cohort, study)
    has_outcome = ~np.isnan(events)
    left_out = {f"Excluded: {reason}": count for reason, count in cohort.excluded.items()}
    left_out["Pooled with another of the patient's rows"] = len(rows) - len(units.rows)
    left_out["No outcome"] = int((~has_outcome).sum())
    left_out["Image or mask unusable"] = int((has_outcome & ~units.measured).sum())
    if left_out["No outcome"]:
        say(f"{counted(left_out['No outcome'], 'row')} left out for having no outcome")

    used = np.flatnonzero(has_outcome & units.measured)
    clinical = (
        pool_clinical(known.clinical, cohort.patients, units.rows) if study.pool else known.clinical
    )
    table = pd.concat([units.radiomics, clinical], axis=1)
    data = Dataset(table, tuple(units.radiomics), events == 1, units.groups).rows(used)
    validated = validate(study, data, partial(_fit_in_workers, workers))

    ids, patients = (np.array(each)[used] for each in (units.cohort.ids, units.cohort.patients))
    metrics = estimate_all(validated.risks(), data.event, data.patients, study.seed)
    model = Model(
        known.outcome,
        study.patient,
        known.event_name,
        study.simulated,
        units.imaging,
        RiskModel.of(validated.pipeline),
        Reference.of(validated, data.event, patients, metrics),
    )
    described = pd.DataFrame({"ID": ids, "patient": patients, "outcome": data.event.astype(int)})
    held_out = validated.held_out.join(described, on="row")
    predictions = held_out[["ID", "patient", "outcome", "repeat", "fold", "risk"]]
    left_out = {reason: count for reason, count in left_out.items() if count}
    return Run(study, model, features, predictions, left_out, data, validated)


def _resolved(study: Study, cohort: Cohort, known: StudyData) -> Study:
    found = {
        "outcome": known.outcome,
        "event": known.event_level,
        "predictors": tuple(known.clinical),
        "patient": study.patient or cohort.roles.get("patient"),
    }
    return study.model_copy(update=found)


def _measure(
    cohort: Cohort, known: StudyData, study: Study, workers: Workers, cache: Path | None
) -> tuple[pd.DataFrame, _Units]:
    task = CaseTask(study.extraction, study.engine, with_fingerprint=True).cached_in(cache)
    measurements = measure_cohort(cohort, task, workers)
    duplicates = find_duplicates(measurements, known.events)
    measurements = measurements.with_warnings(duplicates.warnings)
    features = measurements.table()
    tell_problems(features, cohort)
    if duplicates.warnings:
        say("Patients who share a picture are kept in one fold")
    imaging = Imaging(study.extraction, study.engine, *common_geometry(measurements), study.pool)

    rows = np.arange(len(cohort.ids))
    if study.pool is not None:
        measurements, rows = pool(measurements, study.pool)
    groups, radiomics = duplicates.groups[rows], measurements.features()
    return features, _Units(
        measurements.cohort, rows, groups, measurements.succeeded, radiomics, imaging
    )


def _fit_in_workers(
    workers: Workers, fit: Callable[[Any], Any], samples: Sequence[Any]
) -> Iterator[Any]:
    return with_progress(workers.map(partial(announcing, fit), samples), len(samples), "Fitting")
