"""From a cohort to the rows that are analysed: measured, pooled, and in one table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imaging.catalogue import CHANGES, DESCRIPTOR_PREFIX, DIAMETER
from imaging.scan import Unit
from models.dataset import BATCH, Dataset
from models.rivals import ACQUISITION, SIZE
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.cohort_checks import common_geometry, find_duplicates
from radiomics_pipeline.batch.measuring import Measurements, measure_cohort
from radiomics_pipeline.batch.pixel_size import common_pixel_size
from radiomics_pipeline.batch.pooling import pool, pool_clinical
from radiomics_pipeline.batch.second_reader import with_second_reading
from radiomics_pipeline.batch.status import status_columns, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.study_data import StudyData
from radiomics_pipeline.model import DICOM_SCANNER, Imaging
from radiomics_pipeline.parts import ON_BOTH_SIDES, Part, Prepared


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
            cohort, known = cohort.without(lost, ON_BOTH_SIDES), known.rows(np.flatnonzero(~lost))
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
        everyone = replace(
            everyone, data=_with_features(data, known.features, study.selection.score)
        )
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
        return _require_some(found), like
    settings = study.extraction
    if study.resample and not (
        settings.setting.pixel_size or settings.setting.resampled_pixel_spacing
    ):
        settings = settings.with_setting(pixel_size=common_pixel_size(cohort, settings, workers))
    task = CaseTask(settings, study.engine, with_fingerprint=True)
    with_copies = (
        replace(task, changes=CHANGES, seed=study.seed) if study.stability.copies else task
    )
    found = _require_some(measure_cohort(cohort, with_copies.cached_in(cache), workers))
    if "Contact" in settings.descriptors and found.features().filter(like="_Contact").isna().all(
        axis=None
    ):
        raise InputError(f"No mask holds the contact label {settings.setting.contact_label}.")
    found = with_second_reading(found, task.cached_in(cache), workers)
    return found, Imaging(settings, study.engine, *common_geometry(found), study.pool)


def _require_some(found: Measurements) -> Measurements:
    if not found.succeeded.any():
        raise InputError(f"No case could be measured. {found.cohort.place(0)}: {found.results[0]}.")
    return found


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


def _with_features(data: Dataset, features: pd.DataFrame, scored: bool = True) -> Dataset:
    if not scored:
        return replace(data, table=pd.concat([features, data.table], axis=1))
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
    kept = (features.columns != DIAMETER) | (imaging.unit is Unit.MILLIMETRE)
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
