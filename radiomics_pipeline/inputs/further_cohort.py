"""A cohort that tests a model: its outcome and predictors are read as the training ones were."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from models.predictors import is_category
from radiomics_pipeline.errors import InputError, Problems, did_you_mean, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.context import read_context
from radiomics_pipeline.inputs.holdout import check_test_size
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import STUDY_SUFFIXES, CohortLike, Study
from radiomics_pipeline.inputs.study_data import Cases, StudyData, patients_outcomes
from radiomics_pipeline.records.studies import like_training, windowing_of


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
    if study.records:
        own = own if files else own.model_copy(update={"records": {}})
        own = like_training(own, windowing_of(study), given)
        own = own.model_copy(update={"outcome": study.outcome})
    if not files:  # the training study's choice of event is applied below, as for a model
        own = own.model_copy(update={"event": None})
    usual = training.cohort.roles.get("patient")
    own = own.model_copy(update={"pool": study.pool, "patient": own.patient if files else None})
    cohort = load_cohort(given, own, problems, usual_patient=usual)
    cohort.tables[:0] = files
    if training.cohort.sources is None:
        cohort = replace(cohort, sources=None)
    else:
        cohort.require_images()
    as_categories = {name: is_category(column) for name, column in known.clinical.items()}
    clinical = read_predictors(cohort, as_categories, problems)
    features = read_predictors(cohort, dict.fromkeys(known.features, False), problems)
    found = replace(read_outcomes(cohort, clinical, own, known.levels, problems), features=features)
    _refuse_overlap(Cases(cohort, found), training)
    return Cases(cohort, found)


def _refuse_overlap(test: Cases, training: Cases) -> None:
    both = f"{test.cohort.table.name} and {training.cohort.table.name} both have"
    names = [
        {*it.ids, *it.patients} if {"ID", "patient"} & set(it.roles) else set()
        for it in (test.cohort, training.cohort)
    ]
    if shared := sorted(names[0] & names[1]):
        raise InputError(
            f"{both} the patients {listed(shared, 5)}. Exclude them from one or, if they are "
            "different people, give them different IDs."
        )
    if training.cohort.sources is None:  # pictures are compared once they are read
        ours, theirs = (
            pd.util.hash_pandas_object(it.known.clinical.join(it.known.features), index=False)
            for it in (test, training)
        )
        # A few coarse columns repeat by chance, but then they do so within the training rows too.
        if theirs.is_unique and (same := int(ours.isin(theirs).sum())) > max(len(ours) / 10, 2):
            raise InputError(f"{both} {same} rows with the same values. Exclude them from one.")
        if ours.tolist() == theirs.tolist():
            raise InputError(f"{both} the very same rows. A test needs other patients.")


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
            if (column := table.find(name)) is None:
                raise _lacking(cohort, name, as_categories)
            columns[name] = cells.as_kind(table, column, problems, category=category)
    return pd.DataFrame(columns, index=range(len(table)))


def _lacking(cohort: Cohort, name: str, needed: Collection[str]) -> InputError:
    table = cohort.table
    taken = {*map(table.find, needed), *cohort.roles.values()}
    advice = " Give a sheet that has it with --clinical."
    if spare := [it for it in table.origins if it not in taken]:
        advice = did_you_mean(name, spare) or f" It has {listed([*table.origins], 30)}."
    elif cohort.sources is None:
        advice = " The model needs it."
    return InputError(f"{table.name} has no column {name}.{advice}")


def read_outcomes(
    cohort: Cohort,
    clinical: pd.DataFrame,
    study: Study,
    trained_on: tuple[str, str],
    problems: Problems,
) -> StudyData:
    """`trained_on` is the model's event and other value, which this cohort may spell otherwise."""
    table = cohort.table
    outcome = table.require(study.outcome or "")
    found = cells.categories(table, outcome).dropna().str.casefold().unique().tolist()
    event, other = (level.casefold() for level in trained_on)
    chosen = study.event
    is_known = event in found and (other in found or not cells.is_number(event))
    if chosen is None and (is_known or (event == f"not {other}" and other in found)):
        chosen = event
    elif chosen is None and len(found) == 2:
        chosen = (
            cells.evident_event(found) if cells.evident_event([event, other]) == event else None
        )
        if chosen is None:
            raise InputError(
                f"{table.name}, column {outcome}: the values are {' and '.join(found)}, and the "
                f"event in training was {trained_on[0]}. Say which is the event here, with "
                "evaluate's "
                "--event or in this cohort's own study file."
            )
    events, levels = cells.outcome(table, outcome, chosen)
    if study.pool is not None:
        events = patients_outcomes(cohort, outcome, events, problems)
    check_test_size(events, np.array(cohort.patients), cohort)
    context = read_context(table, study, problems, lenient=True)
    return StudyData(
        outcome, levels, events, clinical, clinical[[]], context, np.zeros(len(table), bool)
    )
