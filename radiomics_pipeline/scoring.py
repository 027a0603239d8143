"""Applying a model to a cohort, for `predict` and `report`."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from models.predictors import Predictor
from models.risk_model import Explanation, RiskModel
from radiomics_pipeline.batch.measuring import Measurements, measure_cohort
from radiomics_pipeline.batch.pooling import pool, pool_clinical
from radiomics_pipeline.batch.status import Note, status_columns
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import CaseError, Problems
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.further_cohort import read_predictors
from radiomics_pipeline.inputs.study import CohortLike, Study
from radiomics_pipeline.model_file import Model, load_model, model_path

ModelLike = Model | str | PathLike[str]


@dataclass(frozen=True)
class Scored:
    """`inputs` and `explanation` have a row for every case; those of failed cases mean nothing."""

    cohort: Cohort
    steps: RiskModel
    inputs: pd.DataFrame
    explanation: Explanation
    notes: list[Note]
    measurements: Measurements | None

    def table(self) -> pd.DataFrame:
        found = self.explanation
        columns = {"risk": found.risk, "risk_group": found.group, "shap_base": found.base}
        order = np.argsort([each.name.casefold() for each in self.steps.predictors])
        columns |= {f"shap_{self.steps.predictors[i].name}": found.shap[:, i] for i in order}
        results, status = pd.DataFrame(columns), status_columns(self.notes, self.cohort)
        results.loc[status["status"] == "failed"] = np.nan
        return pd.concat([pd.DataFrame({"ID": self.cohort.ids}), results, status], axis=1)


@dataclass(frozen=True)
class Request:
    """A model and a cohort, opened and checked, with the cohort's values of its predictors."""

    model: Model
    cohort: Cohort
    clinical: pd.DataFrame
    study: Study
    files: list[Path]

    @property
    def ids(self) -> list[str]:
        """Of what will be scored: cases, or pooled patients."""
        pooled = self.model.imaging is not None and self.model.imaging.pool is not None
        return list(self.cohort.rows_by_patient()) if pooled else self.cohort.ids


def open_request(model: ModelLike, cohort: CohortLike, study: Study, files: list[Path]) -> Request:
    if not isinstance(model, Model):
        files = [*files, model_path(model)]
        model = load_model(model)
    as_trained = {
        "outcome": study.outcome or model.outcome,
        "pool": model.imaging and model.imaging.pool,
        "simulated": model.simulated or study.simulated,
    }
    study = study.model_copy(update=as_trained)
    with Problems() as problems:
        cases = load_cohort(cohort, study, problems, usual_patient=model.patient_column)
        as_categories = {each.name: each.levels is not None for each in model.steps.clinical}
        values = read_predictors(cases, as_categories, problems)
    files = [*files, *cases.files()]
    if model.imaging is None:
        cases = replace(cases, sources=None)
    else:
        cases.require_images()
    return Request(model, cases, values, study, files)


def score(
    request: Request, workers: Workers, *, pictures: bool = False, cache: Path | None = None
) -> Scored:
    steps, imaging = request.model.steps, request.model.imaging
    cohort, inputs, measurements = request.cohort, request.clinical, None
    notes: list[Note] = [()] * len(inputs)
    if imaging is not None:
        task = replace(imaging.task(), with_picture=pictures)
        measurements = measure_cohort(cohort, task.cached_in(cache), workers)
        if imaging.pool is not None:
            say(f"This model gives one risk for each patient: {cohort.grouping()}")
            measurements, rows = pool(measurements, imaging.pool)
            cohort, inputs = measurements.cohort, pool_clinical(inputs, cohort.patients, rows)
        inputs = pd.concat(
            [inputs, measurements.features().reindex(columns=steps.features)], axis=1
        )
        notes = measurements.notes()

    explanation = steps.explain(inputs)
    flags = unlike_training(steps, inputs, explanation.values)
    notes = [
        note if isinstance(note, CaseError) else (*note, *own)
        for note, own in zip(notes, flags, strict=True)
    ]
    return Scored(cohort, steps, inputs, explanation, notes, measurements)


def unlike_training(steps: RiskModel, inputs: pd.DataFrame, values: np.ndarray) -> list[list[str]]:
    """What is unlike the training data in each row."""
    flags: list[list[str]] = [[] for _ in values]
    for each, column, fill in zip(steps.predictors, values.T, steps.trees.fills, strict=True):
        for row in np.flatnonzero(each.is_far_outside(column)):
            flags[row].append(_far_outside(each, inputs[each.name][row]))
        for row in np.flatnonzero(np.isnan(column)) if fill is not None else ():
            flags[row].append(f"{each.name} is missing, so a typical value stood in")
    if steps.score:
        unusual = np.zeros((len(values), len(steps.features)), bool)
        for index, (name, seen) in enumerate(zip(steps.features, steps.score.ranges, strict=True)):
            column = inputs[name].to_numpy()
            unusual[:, index] = Predictor(name, None, *seen).is_far_outside(column) | np.isnan(
                column
            )
        for row in np.flatnonzero(unusual.any(axis=1)):
            flags[row].append(
                f"the image is unlike the training images in {unusual[row].sum()} of the "
                f"score's {len(steps.features)} features"
            )
    return flags


def _far_outside(predictor: Predictor, value: object) -> str:
    if predictor.levels is not None:
        return f"{predictor.name} = {value} did not occur in training"
    seen = f"{predictor.low:g} to {predictor.high:g}"
    return f"{predictor.name} = {value:g} is far outside the training range, {seen}"
