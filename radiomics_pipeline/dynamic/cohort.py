"""The landmarks of a study's records, and its training and test parts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from models.landmarks.encoding import LANDMARK, Landmarks
from models.predictors import is_category
from models.statistics.clustered import Clustered
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, counted, did_you_mean, listed
from radiomics_pipeline.inputs.holdout import FEWEST_PATIENTS_PER_CLASS
from radiomics_pipeline.inputs.study import CohortLike, Study
from radiomics_pipeline.inputs.study_data import MOST_LEVELS
from radiomics_pipeline.records.landmark_rows import LandmarkTable, landmark_table
from radiomics_pipeline.records.settings import Moment
from radiomics_pipeline.records.stay_cohort import Windowed, records_of
from radiomics_pipeline.records.studies import as_columns, dated
from selection.folds import patient_share

FEWEST_EVENTS = 5  # patients, behind any figure
_ON_BOTH_SIDES = "Test row whose patient is also in training"
_NOT_BY_LANDMARKS = (
    *("outcome", "event", "patient", "pool", "reader", "second_reading", "scanner", "centre"),
    *("subgroups", "radiomics", "harmonise", "clinical", "categories", "learner", "selection"),
)


@dataclass(frozen=True)
class Part:
    """Rows that have been followed for some time."""

    table: LandmarkTable

    @property
    def outcomes(self) -> Clustered:
        follow_up = self.table.follow_up
        return Clustered(follow_up.event, follow_up.weights, self.table.patients)

    @property
    def years(self) -> np.ndarray | None:
        """In which each row's stay began, if times are dates."""
        starts = self.table.described["start"]
        return None if pd.api.types.is_numeric_dtype(starts) else starts.dt.year.to_numpy()

    def as_landmarks(self, columns: list[str], logged: tuple[str, ...]) -> Landmarks:
        table = self.table
        return Landmarks(
            table.features[columns], table.follow_up, table.patients, table.episodes, logged
        )

    def require(self, events: int, name: str, advice: str = "") -> Self:
        outcomes = self.outcomes
        without = len(np.unique(outcomes.patients[~outcomes.event & (outcomes.weights > 0)]))
        if min(outcomes.patients_with_event, without) < events:
            raise InputError(
                f"In the {name} records, {outcomes.patients_with_event} patients have the event "
                f"and {without} have a landmark without. That needs at least {events} of "
                f"each.{advice}"
            )
        return self


def read_landmarks(
    study: Study, cohort: CohortLike, *, labelled: bool = True, at: Moment | None = None
) -> tuple[LandmarkTable, Windowed]:
    records = records_of(study, cohort, at)
    try:
        table = landmark_table(records, labelled=labelled)
    finally:  # what was left out may be why it failed
        windowed = Windowed.told(records)
    for name, levels in study.exclude_where.items():
        table = table.without(_where(table, name, levels), f"Excluded: {name} = {listed(levels)}")
    if records.now is not None:
        say(f"As known at {records.times.shown(np.array([records.now]))[0]}")
    episodes, patients = (len(np.unique(it)) for it in (table.episodes, table.patients))
    say(
        f"{counted(len(table), 'landmark')} in {counted(episodes, 'episode')} of "
        f"{counted(patients, 'patient')}"
    )
    return table, windowed


def followed(table: LandmarkTable) -> LandmarkTable:
    follow_up = table.follow_up
    return table.without(follow_up.end <= follow_up.landmark, "No follow-up yet")


def refuse_other_settings(study: Study) -> None:
    plain = Study()
    given = [it for it in _NOT_BY_LANDMARKS if getattr(study, it) != getattr(plain, it)]
    given += [it for it in ("prevalence", "cutoff", "sensitivity") if getattr(study.risk, it)]
    given += ["leave_one_centre_out"] * study.validation.leave_one_centre_out
    if given:
        raise InputError(
            f"A study by landmarks takes no {listed(given)}. Its outcome is the first of "
            "`windows.causes`, and its models are set under `landmarks`."
        )


def split(table: LandmarkTable, study: Study) -> tuple[Study, Part, Part | None]:
    """The study, with its test set as a date; and the parts. The first counts the losses."""
    starts = table.described["start"]
    test = dated(study.test, starts[np.diff(table.episodes, prepend=-1) != 0])
    marked = np.zeros(len(table), bool)
    if test.share:
        marked = patient_share(table.follow_up.event, table.patients, test.share, study.seed)
    for name, levels in test.where.items():
        marked = _where(table, name, levels)
    for name, first_day in test.since.items():
        if name != "start" or pd.api.types.is_numeric_dtype(starts):
            raise InputError(
                "Records with dates are split by admission, as --test-since start=2018-01-01."
            )
        marked = (starts >= pd.Timestamp(first_day)).to_numpy()
    lost = marked & np.isin(table.patients, table.patients[~marked])
    left_out = table.left_out | ({_ON_BOTH_SIDES: int(lost.sum())} if lost.any() else {})
    is_split = bool(test.share or test.where or test.since)
    advice = " --test-share 0 keeps no test set." * is_split
    training = Part(replace(table.rows(~marked), left_out=left_out))
    training.require(max(FEWEST_PATIENTS_PER_CLASS, study.validation.folds), "training", advice)
    tested = (
        Part(table.rows(marked & ~lost)).require(FEWEST_EVENTS, "test", advice)
        if is_split
        else None
    )
    return study.model_copy(update={"test": test}), training, tested


def resolved(study: Study, features: pd.DataFrame) -> Study:
    """With its predictors and its limited set as columns, of those that training has."""

    def named(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_column(features, it).name for it in as_columns(names, study))

    ignored, settings = (LANDMARK, *named(study.ignore)), study.landmarks
    offered = features.columns if study.predictors is None else named(study.predictors)
    predictors = tuple(
        it for it in dict.fromkeys(offered) if it not in ignored and features[it].count()
    )
    for column in (features[it] for it in predictors):
        if is_category(column) and column.nunique() > MOST_LEVELS:
            raise InputError(
                f"{column.name} has {column.nunique()} different values, like identifiers or free "
                "text. Leave it out with --ignore."
            )
    if not predictors:
        raise InputError("No variable has a value at any landmark. Check `variables` and `clock`.")
    lists = {
        "limited": None if settings.limited is None else named(settings.limited),
        "interactions": tuple(
            it for it in as_columns(settings.interactions, study) if it in predictors
        ),
    }
    return study.model_copy(
        update={"predictors": predictors, "landmarks": settings.model_copy(update=lists)}
    )


def _column(features: pd.DataFrame, name: str) -> pd.Series:
    if name not in features:
        raise InputError(
            f"The landmarks have no column {name}.{did_you_mean(name, features.columns)}"
        )
    return features[name]


def _where(table: LandmarkTable, name: str, levels: tuple[str, ...]) -> np.ndarray:
    column = _column(table.features, name)
    if is_category(column):
        return (
            column.astype("string").str.casefold().isin([it.casefold() for it in levels]).to_numpy()
        )
    return column.isin(pd.to_numeric(pd.Series(levels), errors="coerce").dropna()).to_numpy()
