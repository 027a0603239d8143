"""A cohort that tests a model: its outcome and predictors are read as the training ones were."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from models.predictors import is_category
from radiomics_pipeline.errors import InputError, Problems, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.context import read_context
from radiomics_pipeline.inputs.holdout import check_test_size
from radiomics_pipeline.inputs.study import STUDY_SUFFIXES, CohortLike, Study, resolve_study
from radiomics_pipeline.inputs.study_data import Cases, StudyData, patients_outcomes


def read_test_cohort(given: CohortLike, training: Cases, study: Study, problems: Problems) -> Cases:
    """A table or folder is read by the training study's rules, and a study file by its own."""
    known, files = training.known, list[Path]()
    if isinstance(given, pd.DataFrame) or study.test.cohort is None:
        own = study.model_copy(update={"image_folder": None, "clinical": None})
    elif study.test.cohort.suffix.lower() in STUDY_SUFFIXES:
        own, files = resolve_study(given)
        unset = {
            "outcome",
            "reader",
            "reader_levels",
            "scanner",
            "centre",
            "subgroups",
            "categories",
        }
        own = own.model_copy(update={it: getattr(study, it) for it in unset - own.model_fields_set})
    else:
        own = _moved_to(study)
    if not files:  # the training study's choice of event is applied below, as for a model
        own = own.model_copy(update={"event": None})
    own = own.model_copy(update={"pool": study.pool})
    cohort = load_cohort(given, own, problems, usual_patient=training.cohort.roles.get("patient"))
    cohort.tables[:0] = files

    if (cohort.sources is None) != (training.cohort.sources is None):
        raise InputError(f"{cohort.table.name}: both cohorts must have images, or neither.")
    is_named = all({"ID", "patient"} & set(each.roles) for each in (cohort, training.cohort))
    if is_named and (shared := sorted(set(cohort.patients) & set(training.cohort.patients))):
        raise InputError(
            f"{cohort.table.name} and {training.cohort.table.name} both have the patients "
            f"{listed(shared, 5)}. Exclude them from one or, if they are different people, give "
            "them different IDs."
        )
    as_categories = {name: is_category(column) for name, column in known.clinical.items()}
    clinical = read_predictors(cohort, as_categories, problems)
    return Cases(cohort, read_outcomes(cohort, clinical, own, known.event_level, problems))


def _moved_to(study: Study) -> Study:
    """The training study, pointed at its test cohort. One sheet may serve two folders."""
    assert study.test.cohort is not None
    moved: dict[str, object] = {"cohort": study.test.cohort, "image_folder": None}
    if not study.test.cohort.is_dir():
        moved |= dict.fromkeys(("clinical", "sheet", "image_pattern", "mask_pattern"))
    return study.model_copy(update=moved)


def read_predictors(
    cohort: Cohort, as_categories: Mapping[str, bool], problems: Problems
) -> pd.DataFrame:
    table, columns = cohort.table, {}
    for name, category in as_categories.items():
        with problems.noting():
            columns[name] = cells.as_kind(table, table.require(name), problems, category=category)
    return pd.DataFrame(columns, index=range(len(table)))


def read_outcomes(
    cohort: Cohort, clinical: pd.DataFrame, study: Study, trained_on: str, problems: Problems
) -> StudyData:
    """`trained_on` is the model's event. This cohort may spell it another evident way."""
    table = cohort.table
    outcome = table.require(study.outcome or "")
    event = study.event
    if event is None and (
        not cells.is_evident_event(trained_on)
        or (cells.categories(table, outcome).str.casefold() == trained_on.casefold()).any()
    ):
        event = trained_on
    events, level = cells.outcome(table, outcome, event)
    if study.pool is not None:
        events = patients_outcomes(cohort, outcome, events, problems)
    check_test_size(events, np.array(cohort.patients), cohort)
    context = read_context(table, study, problems, lenient=True)
    return StudyData(outcome, level, events, clinical, context, np.zeros(len(table), bool))
