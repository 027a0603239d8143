"""Applying a model to a cohort, for `predict` and `report`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from models.predictors import Predictor
from models.risk_model import Explanation, RiskModel
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measuring import Measurements, measure_cohort, status_columns
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.errors import CaseError
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.study import CohortLike, resolve_study
from radiomics_pipeline.model_file import Model, load_model, model_path

ModelLike = Model | str | PathLike[str]


@dataclass(frozen=True)
class Scored:
    """`inputs` and `explanation` have a row for every case; those of failed cases mean nothing."""

    cohort: Cohort
    steps: RiskModel
    inputs: pd.DataFrame
    explanation: Explanation
    notes: list[CaseError | tuple[str, ...]]
    measurements: Measurements | None

    def table(self) -> pd.DataFrame:
        found = self.explanation
        columns = {"risk": found.risk, "risk_group": found.group, "shap_base": found.base}
        order = np.argsort([each.name.casefold() for each in self.steps.predictors])
        columns |= {f"shap_{self.steps.predictors[i].name}": found.shap[:, i] for i in order}
        results, status = pd.DataFrame(columns), status_columns(self.notes, self.cohort)
        results.loc[status["status"] == "failed"] = np.nan
        return pd.concat([pd.DataFrame({"ID": self.cohort.ids}), results, status], axis=1)


def open_inputs(model: ModelLike, cohort: CohortLike) -> tuple[Model, Cohort, bool, list[Path]]:
    """Return the model, the cohort, whether either is simulated, and every file that is read."""
    study, files = resolve_study(cohort)
    if not isinstance(model, Model):
        files.append(model_path(model))
        model = load_model(model)
    cases = load_cohort(cohort, study.model_copy(update={"outcome": model.outcome}))
    return model, cases, model.simulated or study.simulated, [*files, *cases.files()]


def score_cohort(model: Model, cohort: Cohort, workers: Workers, *, pictures: bool) -> Scored:
    steps, table = model.steps, cohort.table
    inputs = pd.DataFrame(index=range(len(table)))
    for each in steps.clinical:
        read = cells.numbers if each.levels is None else cells.categories
        inputs[each.name] = read(table, table.require(each.name))

    notes: list[CaseError | tuple[str, ...]] = [()] * len(table)
    measurements = None
    if model.imaging is not None:
        imaging = model.imaging
        # The engines agree, so a model trained through pyradiomics does not need it.
        task = CaseTask(imaging.settings, unit=imaging.unit, with_picture=pictures)
        measurements = measure_cohort(cohort, task, workers)
        inputs = pd.concat([inputs, measurements.features()[steps.features]], axis=1)
        notes = measurements.notes()

    explanation = steps.explain(inputs)
    flags = _flags(steps, inputs, explanation.values)
    notes = [
        note if isinstance(note, CaseError) else (*note, *own)
        for note, own in zip(notes, flags, strict=True)
    ]
    return Scored(cohort, steps, inputs, explanation, notes, measurements)


def _flags(steps: RiskModel, inputs: pd.DataFrame, values: np.ndarray) -> list[list[str]]:
    """What is unlike the training data in each row."""
    flags: list[list[str]] = [[] for _ in values]
    for each, column, fill in zip(steps.predictors, values.T, steps.trees.fills, strict=True):
        for row in np.flatnonzero(each.is_far_outside(column)):
            flags[row].append(_unlike_training(each, inputs[each.name][row]))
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


def _unlike_training(predictor: Predictor, value: object) -> str:
    if predictor.levels is not None:
        return f"{predictor.name} = {value} did not occur in training"
    seen = f"{predictor.low:g} to {predictor.high:g}"
    return f"{predictor.name} = {value:g} is far outside the training range, {seen}"
