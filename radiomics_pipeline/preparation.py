"""From a cohort to the rows that are analysed: measured, pooled, and split."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from imaging.catalogue import CHANGES, DESCRIPTOR_PREFIX
from imaging.scan import Unit
from models.dataset import BATCH, Dataset
from models.rivals import ACQUISITION, SIZE
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.cohort_checks import also_in, common_geometry, find_duplicates
from radiomics_pipeline.batch.measuring import Measurements, measure_cohort
from radiomics_pipeline.batch.pixel_size import common_pixel_size
from radiomics_pipeline.batch.pooling import pool, pool_clinical
from radiomics_pipeline.batch.second_reader import with_second_reading
from radiomics_pipeline.batch.status import status_columns, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, counted
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.context import Context
from radiomics_pipeline.inputs.holdout import check_centre_folds, check_test_size, split
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.study_data import StudyData
from radiomics_pipeline.model_file import DICOM_SCANNER, Imaging
from selection.combat import FEWEST_ROWS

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
        if (centres := self.everyone.data.centres) is not None:
            check_centre_folds(
                self.events[training], patients[training], centres[training], self.cohort
            )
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
    if study.pool is not None:  # or pooling would carry a test row's image into training
        lost = (
            known.marked
            & ~pd.Series(known.marked).groupby(cohort.patients).transform("all").to_numpy()
        )
        if lost.any():
            cohort, known = cohort.without(lost, _ON_BOTH_SIDES), known.rows(np.flatnonzero(~lost))
    rows, groups = np.arange(len(cohort.ids)), np.array(cohort.patients)
    measurements = units = imaging = None
    if cohort.sources is None:
        features = cohort.beside_inputs(status_columns([()] * len(rows), cohort))
    else:
        measurements, imaging = _measure(cohort, study, workers, cache, like)
        duplicates = find_duplicates(measurements, known.events)
        units = measurements = measurements.with_warnings(duplicates.warnings)
        features, groups = measurements.table(), duplicates.groups
        tell_problems(features, cohort)
        if duplicates.warnings:
            say("Patients who share a picture are kept together")
        if imaging.pool is not None:
            units, rows = pool(measurements, imaging.pool)
            known = _pooled(known, cohort.patients, rows)

    named = units.cohort if units else cohort
    data = Dataset(known.clinical, (), known.events == 1, groups[rows])
    everyone = Part(data, np.array(named.ids), np.array(named.patients), known.context)
    if units is not None and imaging is not None:
        everyone, usable = _with_images(everyone, units, imaging), units.succeeded
    else:
        everyone = replace(everyone, data=_with_features(data, known.features))
        usable = known.features.notna().any(axis=1).to_numpy() | known.features.empty
    left_out = {f"Excluded: {reason}": count for reason, count in cohort.excluded.items()}
    if pooled := len(cohort.ids) - len(rows):
        left_out["Pooled with another of the patient's rows"] = pooled

    events = np.nan_to_num(known.events)  # so that `without` counts those that have none
    everyone = _with_centres(everyone, study)
    return (
        Prepared(cohort, everyone, events, known.marked, features, measurements, left_out, imaging)
        .without(np.isnan(known.events), "No outcome")
        .without(~usable, "Image or mask unusable" if units else "No features")
    )


def _measure(
    cohort: Cohort, study: Study, workers: Workers, cache: Path | None, like: Imaging | None
) -> tuple[Measurements, Imaging]:
    if like is not None:
        found = measure_cohort(
            cohort, replace(like.task(), with_fingerprint=True).cached_in(cache), workers
        )
        if not found.succeeded.any():
            raise InputError(f"No case could be measured. {cohort.place(0)}: {found.results[0]}.")
        return found, like
    settings = study.extraction
    if study.resample and settings.setting.pixel_size is None:
        settings = settings.with_setting(pixel_size=common_pixel_size(cohort, settings, workers))
    task = CaseTask(settings, study.engine, with_fingerprint=True)
    with_copies = (
        replace(task, changes=CHANGES, seed=study.seed) if study.stability.copies else task
    )
    found = measure_cohort(cohort, with_copies.cached_in(cache), workers)
    found = with_second_reading(found, task.cached_in(cache), workers)
    return found, Imaging(settings, study.engine, *common_geometry(found), study.pool)


def _pooled(known: StudyData, patients: list[str], rows: np.ndarray) -> StudyData:
    """A reader's verdict on a patient is that on their most suspicious lesion."""
    context = known.context
    if not context.reader.empty:
        context = context._replace(
            reader=context.reader.groupby(np.array(patients)).transform("max")
        )
    context = context.changed(lambda frame: pool_clinical(frame, patients, rows))
    return replace(
        known.rows(rows), clinical=pool_clinical(known.clinical, patients, rows), context=context
    )


def _with_features(data: Dataset, features: pd.DataFrame) -> Dataset:
    descriptors = [name for name in features if name.startswith(DESCRIPTOR_PREFIX)]
    radiomics = features.columns.drop(descriptors)
    table = pd.concat([features[[*radiomics, *descriptors]], data.table], axis=1)
    return replace(data, table=table, radiomics=tuple(radiomics), descriptors=tuple(descriptors))


def _with_images(part: Part, units: Measurements, imaging: Imaging) -> Part:
    features, acquisition, context = units.features(), units.acquisition(), part.context
    if len(context.scanner.columns):
        acquisition["Scanner"] = context.scanner.iloc[:, 0]
    elif acquisition["Scanner"].notna().any():
        context = context._replace(
            scanner=acquisition[["Scanner"]].set_axis([DICOM_SCANNER], axis=1)
        )
    # In pixels, a diameter is as much the scanner's zoom as the lesion's size.
    kept = (features.columns != DESCRIPTOR_PREFIX + "Diameter") | (imaging.unit is Unit.MILLIMETRE)
    repeats = {name: each[..., kept] for name, each in units.repeats().items()}
    data = replace(
        _with_features(part.data, features.loc[:, kept]),
        repeats=repeats,
        changes=CHANGES if "copies" in repeats else (),
        simple={SIZE: units.size(), ACQUISITION: acquisition},
    )
    return replace(part, data=data, context=context)


def _with_centres(part: Part, study: Study) -> Part:
    data, centres = part.data, part.context.centre
    if study.harmonise is not None:
        batches = getattr(part.context, study.harmonise)
        column = pd.Series(None, data.table.index, object) if batches.empty else batches.iloc[:, 0]
        data = replace(data, table=pd.concat([data.table, column.rename(BATCH)], axis=1))
    if study.validation.leave_one_centre_out and not centres.empty:
        data = replace(data, centres=centres.iloc[:, 0].to_numpy(str))
    return replace(part, data=data)


def _for_training(part: Part) -> Part:
    """Without what has too few values to be of use."""
    data = part.data
    if BATCH in data.table and (data.table[BATCH].value_counts() >= FEWEST_ROWS).sum() < 2:
        raise InputError(
            f"Harmonising needs two scanners or centres with {FEWEST_ROWS} training rows each. "
            "Name their column with --scanner or --centre."
        )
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
