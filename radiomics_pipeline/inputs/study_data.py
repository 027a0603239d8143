"""The outcome and the predictors of a cohort, checked before any long work."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from models.dataset import BATCH
from models.predictors import is_category
from models.statistics.metrics import area
from radiomics_pipeline.errors import InputError, Problems, counted, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.context import Context, read_context
from radiomics_pipeline.inputs.feature_columns import feature_columns, is_bookkeeping, read_features
from radiomics_pipeline.inputs.holdout import (
    FEWEST_PATIENTS_PER_CLASS,
    check_centres,
    marked_rows,
    split,
)
from radiomics_pipeline.inputs.study import Study
from selection.linear import SCORE

MOST_LEVELS = 100
_GIVES_THE_OUTCOME = 0.95  # AUC of one column


@dataclass(frozen=True)
class StudyData:
    outcome: str
    levels: tuple[str, str]  # the event, and the other value
    events: np.ndarray  # 1, 0, or NaN where the outcome is missing
    clinical: pd.DataFrame
    features: pd.DataFrame  # those that came in the table
    context: Context
    marked: np.ndarray  # as test rows, by a column or a date

    @property
    def event_level(self) -> str:
        return self.levels[0]

    def rows(self, positions: np.ndarray) -> Self:
        def of(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.iloc[positions].reset_index(drop=True)

        return replace(
            self,
            events=self.events[positions],
            clinical=of(self.clinical),
            features=of(self.features),
            context=self.context.changed(of),
            marked=self.marked[positions],
        )

    @property
    def event_name(self) -> str:
        """What a risk is the risk of."""
        plain = self.event_level.casefold() in ("1", "yes", "y", "true")
        if self.event_level == f"not {self.levels[1]}":
            return f"{self.outcome} other than {self.levels[1]}"
        return self.outcome if plain else f"{self.outcome} = {self.event_level}"

    def event_sentence(self) -> str:
        rows = counted(int(np.nansum(self.events)), "row")
        return f"Event: {self.outcome} = {self.event_level}, in {rows}"


class Cases(NamedTuple):
    cohort: Cohort
    known: StudyData


def read_study_data(cohort: Cohort, study: Study, problems: Problems) -> StudyData:
    """Faults go to `problems`. If there are any, what is returned must not be trained on."""
    if study.outcome is None:
        raise InputError("Name the outcome's column with --outcome.")
    table = cohort.table
    outcome, events, levels = study.outcome, np.full(len(table), np.nan), ("", "")
    marked = marked_rows(table, study.test)
    with problems.noting():
        outcome = table.require(study.outcome)
        events, levels = cells.outcome(table, outcome, study.event)
        split(events, np.array(cohort.patients), marked, cohort, study)  # to refuse too few early
    if study.pool is not None:
        events = patients_outcomes(cohort, outcome, events, problems)

    clinical, features = {}, feature_columns(table, study) if cohort.sources is None else []
    as_categories = {table.require(name) for name in study.categories}
    for name in _predictor_names(cohort, study, outcome, features, problems):
        read_as_named = name in as_categories
        column = (
            cells.categories(table, name)
            if read_as_named
            else cells.predictor(table, name, problems)
        )
        clinical[name] = column
        with problems.noting():
            _check_predictor(column, table.origins[name].file)
            if study.predictors is None and _numbers_the_patients(column, cohort):
                raise InputError(
                    f"{table.name}: {name} is a different whole number for every patient, like an "
                    "identifier. Leave it out with --ignore, or name it in --predictors."
                )
            if study.predictors is None and levels[0] and _gives_the_outcome(column, events):
                raise InputError(
                    f"{table.name}: {name} alone almost gives the outcome, so it was probably not "
                    "known beforehand. Leave it out with --ignore, or name it in --predictors."
                )
    values, context = (
        pd.DataFrame(clinical, index=range(len(table))),
        read_context(table, study, problems),
    )
    check_centres(events, context, cohort, study)
    features = [name for name in features if name not in cohort.roles.values()]
    setting = study.extraction.setting
    if cohort.sources is None and (setting.regions or setting.contact_label):
        raise InputError(f"{table.name}: regions and a contact label need images.")
    if not study.selection.score and (cohort.sources or study.harmonise):
        raise InputError(
            f"{table.name}: images and harmonising need the score, which `selection.score` turns "
            "off."
        )
    if study.harmonise and cohort.sources is None and not features:
        raise InputError(f"{table.name} has no images and no radiomics features to harmonise.")
    return StudyData(
        outcome,
        levels,
        events,
        values,
        read_features(table, features, study, problems),
        context,
        marked,
    )


def patients_outcomes(
    cohort: Cohort, outcome: str, events: np.ndarray, problems: Problems
) -> np.ndarray:
    """`events` with each patient's blank rows filled in. Rows that disagree are a problem."""
    events = events.copy()
    if cohort.sources is None or "patient" not in cohort.roles:
        advice = "Name the column with --patient, or give --mask-pattern with {patient}."
        advice = advice if cohort.sources else "A table's rows are scored one by one."
        problems.add(InputError(f"Pooling needs images, and a patient for each. {advice}"))
    for patient, rows in cohort.rows_by_patient().items():
        known = [row for row in rows if not np.isnan(events[row])]
        if differing := [row for row in known if events[row] != events[known[0]]]:
            cause = f"patient {patient} has both outcomes, so their rows cannot be pooled."
            problems.add(cohort.table.error(outcome, differing[0], cause))
        elif known:
            events[rows] = events[known[0]]
    return events


def _predictor_names(
    cohort: Cohort, study: Study, outcome: str, features: list[str], problems: Problems
) -> list[str]:
    table = cohort.table
    if study.predictors is not None:
        names = []
        for name in study.predictors:
            with problems.noting():
                names.append(table.require(name))
    elif "Image" in cohort.roles:
        names = []  # beside images, a sheet usually holds the diagnosis too
    else:
        others = (
            study.reader,
            *study.second_reading.values(),
            *study.test.where,
            *study.test.since,
        )
        busy = {outcome, *cohort.roles.values(), *map(table.find, filter(None, others))}
        if study.records:  # a summary that no stay has is no fault of the user's
            busy |= {"start", "time", "evidence", *table.cells.columns[table.cells.count() == 0]}
        names = [
            name
            for name in table.origins
            if name not in busy and not (features and is_bookkeeping(name))
        ]
    ignored = {table.require(name) for name in study.ignore} | set(features)
    names = [name for name in dict.fromkeys(names) if name not in ignored]

    identifying = [cohort.roles.get(role) for role in ("ID", "patient", "Image", "Mask", "Mask2")]
    if refused := [name for name in names if name in (outcome, *identifying)]:
        raise InputError(
            f"The outcome, IDs and file names cannot be predictors: {listed(refused)}."
        )
    taken = {"base", BATCH, *[SCORE] * bool(features)}
    taken |= {SCORE, *study.extraction.columns()} if cohort.sources else set()
    if refused := [name for name in names if name in taken]:
        raise InputError(f"{table.name}: rename {listed(refused)}; radpipe uses that name itself.")
    if not names and not features and cohort.sources is None:
        raise InputError(f"{table.name} has no Image column and no predictors.")
    return names


def _check_predictor(column: pd.Series, file: str) -> None:
    known, levels = column.count(), column.nunique()
    if known == 0:
        raise InputError(f"{file}, column {column.name}: it has no values. Leave it out.")
    # A category's levels are stored in the model file, where no name or date may end up.
    if is_category(column) and (levels > MOST_LEVELS or cells.looks_like_identifiers(column)):
        raise InputError(
            f"{file}, column {column.name}: its {levels} different values look like identifiers, "
            "dates or free text, not categories. Leave it out with --ignore."
        )


def _numbers_the_patients(column: pd.Series, cohort: Cohort) -> bool:
    if is_category(column) or not (column % 1 == 0).all():
        return False
    return column.nunique() >= max(len(set(cohort.patients)), 2 * FEWEST_PATIENTS_PER_CLASS)


def _gives_the_outcome(column: pd.Series, events: np.ndarray) -> bool:
    known = ~np.isnan(events)
    column, event = column[known], events[known] == 1
    if is_category(column):
        ranking = pd.Series(event).groupby(pd.factorize(column)[0]).transform("mean")
        rankings = [ranking.to_numpy()]
    else:  # being missing may be what gives it away
        rankings = [column.fillna(fill).to_numpy() for fill in (column.min() - 1, column.max() + 1)]
    areas = [area(ranking, event) for ranking in rankings]
    return any(max(each, 1 - each) >= _GIVES_THE_OUTCOME for each in areas)
