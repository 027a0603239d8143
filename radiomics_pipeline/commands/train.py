"""`radpipe train`."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from imaging.catalogue import DESCRIPTOR_PREFIX
from models.functions import Supplied
from models.learners.catalogue import LEARNERS
from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, counted, listed
from radiomics_pipeline.inputs.cohort import load_study
from radiomics_pipeline.inputs.feature_columns import without_absent_images
from radiomics_pipeline.inputs.further_cohort import read_test_cohort
from radiomics_pipeline.inputs.parameters import Params, installed_engine
from radiomics_pipeline.inputs.recipes import with_table_defaults
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath, Study
from radiomics_pipeline.inputs.study_data import Cases, read_study_data
from radiomics_pipeline.outputs.result_folders import RUN, write_run
from radiomics_pipeline.reports import studies
from radiomics_pipeline.reports.wording import auc_sentence
from radiomics_pipeline.training import Run, in_workers, train_on
from selection.mrmr import PYMRMR_ADVICE

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.training import LandmarkRun

_IN_MEMORY = "(a DataFrame)"  # so that the saved study cannot rerun without its test set


def train(
    cohort: CohortLike,
    output: StrPath | None = None,
    *,
    outcome: str | None = None,
    event: str | int | None = None,
    predictors: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    patient: str | None = None,
    pool: str | None = None,
    recipe: str | None = None,
    learner: Any = None,
    selector: Any = None,
    test: CohortLike | None = None,
    test_share: float | None = None,
    test_where: str | Mapping[str, Any] | None = None,
    test_since: str | Mapping[str, Any] | None = None,
    reader: str | None = None,
    reader_levels: str | Sequence[str] | None = None,
    second_reading: str | Mapping[str, str] | None = None,
    scanner: str | None = None,
    centre: str | None = None,
    subgroups: str | Sequence[str] | None = None,
    harmonise: str | None = None,
    leave_one_centre_out: bool | None = None,
    radiomics: str | Sequence[str] | None = None,
    prevalence: float | None = None,
    cutoff: float | None = None,
    smote: bool | None = None,
    seed: int | None = None,
    params: Params | None = None,
    engine: str | None = None,
    equalise: bool | None = None,
    regions: str | Sequence[str] | None = None,
    contact_label: str | int | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    study: StrPath | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> "Run | LandmarkRun":
    """Fit a model, cross-validate every step of it, and write a run folder.

    `learner` names one or several, or is a scikit-learn classifier or pipeline. `selector` is a
    scikit-learn feature selector, in place of Boruta.
    `study` is a study file for a `cohort` that is not one itself. Options override either.
    """
    settings, files = resolve_study(
        cohort,
        study,
        outcome=outcome,
        event=None if event is None else str(event),
        predictors=predictors,
        ignore=ignore,
        patient=patient,
        pool=pool,
        recipe=recipe,
        test={
            "cohort": _IN_MEMORY if isinstance(test, pd.DataFrame) else test,
            "share": test_share,
            "where": test_where,
            "since": test_since,
        },
        reader=reader,
        reader_levels=reader_levels,
        second_reading=second_reading,
        scanner=scanner,
        centre=centre,
        subgroups=subgroups,
        harmonise=harmonise,
        validation={"leave_one_centre_out": leave_one_centre_out},
        radiomics=radiomics,
        risk={"prevalence": prevalence, "cutoff": cutoff},
        selection={"selector": selector},
        learner={"smote": smote} | _chosen(learner),
        seed=seed,
        params=params,
        engine=engine,
        equalise=equalise,
        regions=regions,
        contact_label=contact_label,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    workers, further = Workers(jobs, cluster), None
    if settings.by_landmarks:
        from radiomics_pipeline.dynamic import commands

        return commands.train(cohort, test, settings, files, output, workers)
    settings, cases = open_study(cohort, settings)
    files += cases.cohort.files()
    if settings.test.cohort is not None:
        with Problems() as problems:
            given = settings.test.cohort if test is None else test
            further = read_test_cohort(given, cases, settings, problems)
        say(f"Test cohort: {further.cohort.grouping()}. {further.known.event_sentence()}")
        files += further.cohort.files()
    if output is not None:
        RUN.check(Path(output), files)
    run = train_on(cases, further, settings, workers, cache_folder(cache, output))

    say(auc_sentence("Cross-validated", run.metrics["cross_validation"]))
    if run.metrics["test"]:
        say(auc_sentence("Test", run.metrics["test"]))
    if output is not None:
        report = studies.of_run(run, in_workers(workers, "Drawing"))
        write_run(run, report, [it.features for it in run.cohorts[1:]], Path(output))
        say(f"Open {Path(output, 'report.html')}")
    return run


def open_study(cohort: CohortLike, study: Study) -> tuple[Study, Cases]:
    """Read and check what a recipe will be fitted to, and list it for the user to review."""
    installed_engine(study.engine, study.extraction)
    if study.selection.mrmr_engine == "pymrmr" and find_spec("pymrmr") is None:
        raise InputError(PYMRMR_ADVICE)
    with Problems() as problems:
        study, cases = load_study(cohort, study, problems)
        cases = without_absent_images(cases, study)
        known = read_study_data(cases, study, problems)
    study = with_table_defaults(study, Cases(cases, known))
    _check_learners(study, len(cases.ids))
    measured = study.extraction.columns() if cases.sources else list(known.features)
    descriptors = sum(name.startswith(DESCRIPTOR_PREFIX) for name in measured)
    names = [
        *["the radiomics score" if study.selection.score else counted(len(measured), "feature")]
        * (len(measured) > descriptors),
        *["the sonographic descriptors of 2D images"] * bool(descriptors),
        *known.clinical,
    ]
    say(cases.grouping())
    say(known.event_sentence())
    say(f"Predictors (each must be known before the outcome): {listed(names, 100)}")
    return study, Cases(cases, known)


def _chosen(learner: Any) -> dict[str, Any]:
    if learner is None:
        return {}
    return (
        {"estimator": learner, "candidates": {}}
        if hasattr(learner, "fit")
        else {"candidates": learner}
    )


def _check_estimator(estimator: object) -> None:
    if not (hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")):
        raise InputError(f"{type(estimator).__name__} gives no risks: it has no predict_proba.")
    try:
        Supplied.of(estimator).opened()
    except (AttributeError, ImportError, TypeError) as error:
        raise InputError(
            f"{type(estimator).__name__} could not be saved and opened again: {error}. "
            "Define its functions and classes by name, at the top of a module."
        ) from error


def _check_learners(study: Study, rows: int) -> None:
    """Say beforehand which will not run, and which will not see every row."""
    settings = study.learner
    if settings.estimator is not None:
        _check_estimator(settings.estimator)
    if (own := study.selection.selector) is not None and not hasattr(own, "get_support"):
        raise InputError(
            f"{type(own).__name__} selects no columns. Put it in a Pipeline, as the learner."
        )
    learners = [LEARNERS[name] for name in settings.candidates]
    if learners and settings.estimator is None and not any(it.is_installed for it in learners):
        raise InputError(f"{learners[0].title} cannot run. {learners[0].advice}")
    for each in learners:
        if not each.is_installed:
            say(f"{each.title} will not be run. {each.advice}")
        elif each.is_capped(rows, settings.smote):
            say(f"{each.title}: to bound its time, each fit takes at most {each.most_rows:,} rows")
