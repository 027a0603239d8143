"""Applying a model to a cohort, for `predict` and `report`."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from imaging.catalogue import MAPPED_CLASSES, REDRAWINGS
from models.dataset import BATCH
from models.risk_model import Explanation, RiskModel
from radiomics_pipeline.batch.measuring import Measurements, measure_cohort
from radiomics_pipeline.batch.pooling import pool, pool_clinical
from radiomics_pipeline.batch.status import Note, status_columns
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.doubts import hangs_on_outline, unlike_training
from radiomics_pipeline.errors import CaseError, InputError, Problems
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.further_cohort import read_predictors
from radiomics_pipeline.inputs.study import CohortLike, Study
from radiomics_pipeline.model import DICOM_SCANNER, Model
from radiomics_pipeline.model_file import load_model, model_path
from radiomics_pipeline.records.settings import Moment
from radiomics_pipeline.records.studies import like_training

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.model import LandmarkModel

_MOST_MAPS = 3

ModelLike: TypeAlias = "Model | LandmarkModel | str | PathLike[str]"


@dataclass(frozen=True)
class Scored:
    """`inputs` and `explanation` have a row for every case; those of failed cases mean nothing."""

    cohort: Cohort
    steps: RiskModel
    inputs: pd.DataFrame
    explanation: Explanation
    swing: np.ndarray | None  # the lowest and highest risk, with the outline redrawn
    notes: list[Note]
    measurements: Measurements | None

    def table(self) -> pd.DataFrame:
        found = self.explanation
        columns = {"risk": found.risk, "risk_group": found.group, "shap_base": found.base}
        order = np.argsort([each.name.casefold() for each in self.steps.predictors])
        columns |= {f"shap_{self.steps.predictors[i].name}": found.shap[:, i] for i in order}
        if self.swing is not None:
            columns |= {"risk_redrawn_low": self.swing[:, 0], "risk_redrawn_high": self.swing[:, 1]}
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


def opened(
    model: ModelLike, files: list[Path], trust: bool
) -> "tuple[Model | LandmarkModel, list[Path]]":
    """And the input files, with its own."""
    if isinstance(model, str | PathLike):
        return load_model(model, trust=trust), [*files, model_path(model)]
    return model, files


def open_request(
    model: Model,
    cohort: CohortLike,
    study: Study,
    files: list[Path],
    *,
    labelled: bool = False,
    at: Moment | None = None,
) -> Request:
    if model.windowing is not None:
        study = like_training(study, model.windowing, cohort)
    elif study.records:
        raise InputError("This model was trained on a table or on images, so it takes no records.")
    as_trained = {
        "outcome": study.outcome or model.outcome,
        "pool": model.imaging and model.imaging.pool,
        "harmonise": None,
        "simulated": model.simulated or study.simulated,
    }
    study = study.model_copy(update=as_trained)
    with Problems() as problems:
        cases = load_cohort(
            cohort, study, problems, usual_patient=model.patient_column, labelled=labelled, at=at
        )
        as_categories = {each.name: each.levels is not None for each in model.from_the_table}
        values = read_predictors(cases, as_categories, problems)
        if model.steps.harmonisation and model.batch_column != DICOM_SCANNER:
            named = {"scanner": study.scanner, "centre": study.centre}.get(
                model.harmonised_by or ""
            )
            column = cases.table.require(named or model.batch_column or "")
            values[BATCH] = cells.categories(cases.table, column)
    files = [*files, *cases.files()]
    if model.imaging is None:
        cases = replace(cases, sources=None)
    else:
        cases.require_images()
    return Request(model, cases, values, study, files)


def with_dicom_batches(
    model: Model, inputs: pd.DataFrame, acquisition: pd.DataFrame
) -> pd.DataFrame:
    if model.batch_column != DICOM_SCANNER:
        return inputs
    return inputs.assign(**{BATCH: acquisition["Scanner"]})


def _leading_features(model: Model) -> tuple[str, ...]:
    """The score's heaviest features that can be mapped over the lesion: no shape, and no region."""
    if model.imaging is None or (score := model.steps.score) is None:
        return ()
    own = set(model.imaging.settings.plan(model.imaging.dimensions).columns())
    heaviest = [score.features[index] for index in np.argsort(-np.abs(score.weights))]
    return tuple(it for it in heaviest if it in own and it.split("_")[1] in MAPPED_CLASSES)[
        :_MOST_MAPS
    ]


def score(
    request: Request, workers: Workers, *, pictures: bool = False, cache: Path | None = None
) -> Scored:
    model, steps, imaging = request.model, request.model.steps, request.model.imaging
    cohort, inputs, measurements, redrawn = request.cohort, request.clinical, None, None
    notes: list[Note] = [()] * len(inputs)
    if imaging is not None:
        measured = model.measured
        task = replace(
            imaging.task(),
            settings=imaging.settings.enough_for(measured),
            changes=REDRAWINGS if measured else (),
            with_picture=pictures,
            highlighted=_leading_features(model) if pictures else (),
        )
        measurements = measure_cohort(cohort, task.cached_in(cache), workers)
        if imaging.pool is not None:
            say(f"This model gives one risk for each patient: {cohort.grouping()}")
            measurements, rows = pool(measurements, imaging.pool)
            cohort, inputs = measurements.cohort, pool_clinical(inputs, cohort.patients, rows)
        inputs = with_dicom_batches(model, inputs, measurements.acquisition())
        features, notes = measurements.features(), measurements.notes()
        if (copies := measurements.repeats().get("copies")) is not None:
            versions = (
                pd.DataFrame(each, columns=features.columns) for each in copies.swapaxes(0, 1)
            )
            redrawn = steps.risks_of_each(inputs.join(each[measured]) for each in versions)
        inputs = inputs.join(features.reindex(columns=measured))
    elif steps.features:
        blank = inputs[steps.features].isna().all(axis=1)
        notes = [CaseError("it has none of the score's features") if each else () for each in blank]
    elif cohort.windowed is None:  # its risk would say how gaps went in training, and nothing of it
        blank = inputs[steps.inputs].isna().all(axis=1)
        notes = [CaseError("all of the model's predictors are blank") if it else () for it in blank]

    explanation, flags, swing = steps.explain(inputs), unlike_training(model, inputs), None
    if cohort.windowed is not None:
        of_all_rows = cohort.windowed.doubts(steps.inputs)
        flags = [of_all_rows + own for own in flags]
    if imaging is not None and imaging.dimensions == 2:
        risks = np.vstack([explanation.risk, *(() if redrawn is None else redrawn)])
        swing = np.column_stack([risks.min(axis=0), risks.max(axis=0)])
        flags = [own + hangs_on_outline(*ends) for own, ends in zip(flags, swing, strict=True)]
    notes = [
        note if isinstance(note, CaseError) else (*note, *own)
        for note, own in zip(notes, flags, strict=True)
    ]
    return Scored(cohort, steps, inputs, explanation, swing, notes, measurements)
