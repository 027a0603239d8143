"""From a cohort to the rows that are analysed: measured, pooled, and split."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.rivals import ACQUISITION, SIZE
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.cohort_checks import also_in, common_geometry, find_duplicates
from radiomics_pipeline.batch.measuring import Measurements, measure_cohort
from radiomics_pipeline.batch.pooling import pool, pool_clinical
from radiomics_pipeline.batch.second_reader import with_second_reading
from radiomics_pipeline.batch.status import status_columns, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import counted
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.context import Context
from radiomics_pipeline.inputs.holdout import check_test_size, split
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.study_data import StudyData
from radiomics_pipeline.model_file import Imaging

FEWEST_SECOND_READINGS = 10
_ON_BOTH_SIDES = "Test row whose patient or picture is also in training"


@dataclass(frozen=True)
class Part:
    """Rows that are scored. `data.patients` also joins patients who share a picture."""

    data: Dataset
    ids: np.ndarray
    patients: np.ndarray
    context: Context

    def rows(self, positions: np.ndarray) -> Self:
        context = self.context.changed(lambda frame: frame.iloc[positions])
        return type(self)(
            self.data.rows(positions), self.ids[positions], self.patients[positions], context
        )

    def described(self) -> pd.DataFrame:
        outcome = self.data.event.astype(int)
        return pd.DataFrame({"ID": self.ids, "patient": self.patients, "outcome": outcome})


@dataclass(frozen=True)
class Prepared:
    """A cohort, measured and pooled.

    Attributes
    ----------
    everyone
        Each row, or pooled patient, usable or not.
    events, marked
        Their outcomes, NaN for those that cannot be used; and whether they are marked as test.
    features, measurements
        Of every row of the cohort, before pooling.
    left_out
        How many rows were lost for each reason.
    """

    cohort: Cohort
    everyone: Part
    events: np.ndarray
    marked: np.ndarray
    features: pd.DataFrame
    measurements: Measurements | None
    left_out: dict[str, int]
    imaging: Imaging | None

    def without(self, lost: np.ndarray, reason: str) -> Self:
        count = int((lost & ~np.isnan(self.events)).sum())
        if count == 0:
            return self
        say(f"{counted(count, 'row')} left out: {reason[0].lower()}{reason[1:]}")
        events = np.where(lost, np.nan, self.events)
        return replace(self, events=events, left_out=self.left_out | {reason: count})

    def split(self, study: Study) -> tuple[Self, Part, Part | None]:
        """The training part and the test part, and this cohort with any further losses counted."""
        patients = self.everyone.data.patients
        training, test = split(self.events, patients, self.marked, self.cohort, study)
        lost = ~np.isin(np.arange(len(patients)), [*training, *test])
        tested = self.everyone.rows(test) if len(test) else None
        return (
            self.without(lost, _ON_BOTH_SIDES),
            _for_training(self.everyone.rows(training)),
            tested,
        )

    def apart_from(self, other: "Prepared") -> Self:
        """Without the patients whose picture is also in the `other` cohort."""
        if self.measurements is None or other.measurements is None:
            return self
        shared = [
            self.cohort.patients[row] for row in also_in(self.measurements, other.measurements)
        ]
        return self.without(np.isin(self.everyone.patients, shared), _ON_BOTH_SIDES)

    def as_test(self) -> Part:
        check_test_size(self.events, self.everyone.data.patients, self.cohort)
        return self.everyone.rows(np.flatnonzero(~np.isnan(self.events)))


def prepare(
    cohort: Cohort,
    known: StudyData,
    study: Study,
    workers: Workers,
    cache: Path | None,
    like: Imaging | None = None,
) -> Prepared:
    """Measure as the `study` says, or `like` a model's training images."""
    rows, groups = np.arange(len(cohort.ids)), np.array(cohort.patients)
    measurements = units = imaging = None
    if cohort.sources is None:
        features = cohort.beside_inputs(status_columns([()] * len(rows), cohort))
    else:
        task = like.task() if like else CaseTask(study.extraction, study.engine)
        task = replace(task, with_fingerprint=True).cached_in(cache)
        measurements = measure_cohort(cohort, task, workers)
        if like is None:
            measurements = with_second_reading(measurements, task, workers)
        duplicates = find_duplicates(measurements, known.events)
        units = measurements = measurements.with_warnings(duplicates.warnings)
        features, groups = measurements.table(), duplicates.groups
        tell_problems(features, cohort)
        if duplicates.warnings:
            say("Patients who share a picture are kept together")
        geometry = common_geometry(measurements)
        imaging = like or Imaging(study.extraction, study.engine, *geometry, study.pool)
        if imaging.pool is not None:
            units, rows = pool(measurements, imaging.pool)

    def of_units(frame: pd.DataFrame) -> pd.DataFrame:
        return pool_clinical(frame, cohort.patients, rows) if imaging and imaging.pool else frame

    events, named = known.events[rows], units.cohort if units else cohort
    data = Dataset(of_units(known.clinical), (), events == 1, groups[rows])
    everyone = Part(
        data, np.array(named.ids), np.array(named.patients), known.context.changed(of_units)
    )
    left_out = {f"Excluded: {reason}": count for reason, count in cohort.excluded.items()}
    if pooled := len(cohort.ids) - len(rows):
        left_out["Pooled with another of the patient's rows"] = pooled
    marked = known.marked[rows]
    if units is not None:
        everyone = _with_images(everyone, units)
        if pooled:
            marked = pd.Series(known.marked).groupby(cohort.patients, sort=False).all().to_numpy()

    with_outcome = np.nan_to_num(events)  # so that `without` counts those that have none
    return (
        Prepared(cohort, everyone, with_outcome, marked, features, measurements, left_out, imaging)
        .without(np.isnan(events), "No outcome")
        .without(~units.succeeded if units else np.isnan(events), "Image or mask unusable")
    )


def _with_images(part: Part, units: Measurements) -> Part:
    radiomics, acquisition, context = units.features(), units.acquisition(), part.context
    if len(context.scanner.columns):
        acquisition["Scanner"] = context.scanner.iloc[:, 0]
    elif acquisition["Scanner"].notna().any():
        context = context._replace(scanner=acquisition[["Scanner"]])
    second = units.second_reading()
    data = replace(
        part.data,
        table=pd.concat([radiomics, part.data.table], axis=1),
        radiomics=tuple(radiomics),
        repeats={} if second is None else {"second_reading": second},
        simple={SIZE: units.size(), ACQUISITION: acquisition},
    )
    return replace(part, data=data, context=context)


def _for_training(part: Part) -> Part:
    """Without what has too few values to be of use."""
    data = part.data
    repeats = dict(data.repeats)
    if "second_reading" in repeats:
        twice = len(set(data.patients[np.isfinite(repeats["second_reading"]).any(axis=1)]))
        if twice < FEWEST_SECOND_READINGS:
            say(
                f"No ICC filter: it needs a Mask2 for {FEWEST_SECOND_READINGS} training patients, "
                f"and there are {twice}"
            )
            del repeats["second_reading"]
    return replace(part, data=replace(data, repeats=repeats))
