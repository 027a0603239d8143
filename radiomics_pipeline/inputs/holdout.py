"""Which rows are set aside as the test set, and whether each part has enough patients."""

import re

import numpy as np
import pandas as pd

from models.statistics.comparison import FEWEST_FOR_AN_AUC
from radiomics_pipeline.errors import InputError, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.context import Context
from radiomics_pipeline.inputs.study import Holdout, Study
from radiomics_pipeline.inputs.table import Table
from selection.folds import centre_folds, patient_share

FEWEST_PATIENTS_PER_CLASS = 10
_DATE_FORMS = ("ISO8601", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y")


def marked_rows(table: Table, test: Holdout) -> np.ndarray:
    """The rows that a column or a date puts in the test set."""
    for name, levels in test.where.items():
        column = cells.categories(table, table.require(name))
        found = column.str.casefold()
        wanted = [cells.level_of(level).casefold() for level in levels]
        if absent := [level for level in wanted if not (found == level).any()]:
            raise InputError(
                f"{table.name}, column {column.name}: no row is {listed(absent)}. "
                f"Its values are {listed(column.dropna().unique().tolist())}."
            )
        return found.isin(wanted).to_numpy()
    for name, first_day in test.since.items():
        return (_dates(table, table.require(name)) >= pd.Timestamp(first_day)).to_numpy()
    return np.zeros(len(table), bool)


def split(
    events: np.ndarray, patients: np.ndarray, marked: np.ndarray, cohort: Cohort, study: Study
) -> tuple[np.ndarray, np.ndarray]:
    """The training and test rows among those with an outcome.

    A marked row whose patient is also in training belongs to neither.
    """
    usable = ~np.isnan(events)
    if study.test.share and usable.any():
        marked = marked.copy()
        marked[usable] = patient_share(
            events[usable] == 1, patients[usable], study.test.share, study.seed
        )
    training = usable & ~marked
    test = usable & marked & ~pd.Index(patients).isin(patients[training])

    folds = [study.validation.folds, study.learner.tuning_folds]
    folds += [study.selection.lasso_folds] * (cohort.sources is not None)
    is_split = bool(study.test.share or study.test.where or study.test.since)
    place, advice = (
        "outside the test set, " * is_split,
        " --test-share 0 keeps no test set." * bool(study.test.share),
    )
    check_training_size(events[training], patients[training], cohort, max(folds), place, advice)
    if is_split:
        check_test_size(events[test], patients[test], cohort, advice)
    return np.flatnonzero(training), np.flatnonzero(test)


def check_training_size(
    events: np.ndarray,
    patients: np.ndarray,
    cohort: Cohort,
    folds: int,
    place: str = "",
    advice: str = "",
) -> None:
    needed = max(FEWEST_PATIENTS_PER_CLASS, folds)
    with_event, without = _class_sizes(events, patients)
    if min(with_event, without) < needed:
        raise InputError(
            f"{cohort.table.name}: {place}{with_event} usable patients have the event and "
            f"{without} do not. Cross-validation needs at least {needed} of each.{advice}"
        )


def check_test_size(
    events: np.ndarray, patients: np.ndarray, cohort: Cohort, advice: str = ""
) -> None:
    with_event, without = _class_sizes(events, patients)
    if min(with_event, without) < FEWEST_FOR_AN_AUC:
        raise InputError(
            f"{cohort.table.name}: {with_event} usable test patients have the event and {without} "
            f"do not. A test needs at least {FEWEST_FOR_AN_AUC} of each.{advice}"
        )


def check_centres(events: np.ndarray, context: Context, cohort: Cohort, study: Study) -> None:
    """Leaving one out needs every row's centre, and enough patients at the others."""
    by_centre = study.validation.leave_one_centre_out
    if (by_centre or study.harmonise == "centre") and context.centre.empty:
        raise InputError(f"{cohort.table.name}: name the column of centres with --centre.")
    for name, centres in context.centre.items() if by_centre else ():
        if centres.isna().any():
            cause = "it is blank, and leaving one centre out needs every row's."
            raise cohort.table.error(name, int(centres.isna().argmax()), cause)
        if centres.nunique() < 2:
            raise InputError(
                f"{cohort.table.name}, column {name}: leaving one out needs two centres."
            )
        check_centre_folds(events, np.array(cohort.patients), centres.to_numpy(str), cohort)


def check_centre_folds(
    events: np.ndarray, patients: np.ndarray, centres: np.ndarray, cohort: Cohort
) -> None:
    for rows, held_out in centre_folds(centres, patients) if not np.isnan(events).all() else ():
        check_training_size(
            events[rows], patients[rows], cohort, 0, f"without {centres[held_out[0]]}, "
        )


def _class_sizes(events: np.ndarray, patients: np.ndarray) -> list[int]:
    return [len(set(patients[events == value])) for value in (1, 0)]


def _dates(table: Table, column: str) -> pd.Series:
    """One form must fit every cell. Day-first and month-first may not both fit and disagree."""
    written = cells.texts(table, column)
    days = pd.Series([re.sub(r"[ T]\d+:.*", "", text) for text in written])
    days = days.str.replace(r"[./ ]+", "-", regex=True)
    readings = [pd.to_datetime(days, format=form, errors="coerce") for form in _DATE_FORMS]
    whole = [each for each in readings if each.notna().all()]
    if not whole:
        position = int(max(readings, key=pd.Series.count).isna().argmax())
        cause = f'"{written[position][:40]}" is not a date like the others, such as 2021-12-31.'
        cause = cause if written[position] else "it is blank. Give a date, or exclude the row."
        raise table.error(column, position, cause)
    if any(not each.equals(whole[0]) for each in whole):
        raise InputError(
            f"{table.name}, column {column}: the day or the month may come first. "
            "Write the dates as 2021-12-31."
        )
    return whole[0]
