"""`radpipe train`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, counted, listed
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.parameters import Params, installed_engine
from radiomics_pipeline.inputs.study import CohortLike, StrPath, resolve_study
from radiomics_pipeline.inputs.study_data import read_study_data
from radiomics_pipeline.outputs.run_folder import check_run_folder, write_run
from radiomics_pipeline.training import Run, train_on
from selection.mrmr import PYMRMR_ADVICE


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
    smote: bool | None = None,
    seed: int | None = None,
    params: Params | None = None,
    engine: str | None = None,
    equalise: bool | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    study: StrPath | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> Run:
    """Fit score -> Boruta -> XGBoost, cross-validate the whole chain, and write a run folder.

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
        learner={"smote": smote},
        seed=seed,
        params=params,
        engine=engine,
        equalise=equalise,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    workers = Workers(jobs, cluster)
    installed_engine(settings.engine)
    if settings.selection.mrmr_engine == "pymrmr" and find_spec("pymrmr") is None:
        raise InputError(PYMRMR_ADVICE)
    with Problems() as problems:
        cases = load_cohort(cohort, settings, problems)
        known = read_study_data(cases, settings, problems)
    if output is not None:
        check_run_folder(Path(output), [*files, *cases.files()])

    names = ["the radiomics score"] * (cases.sources is not None) + list(known.clinical)
    events = counted(int(np.nansum(known.events)), "row")
    say(cases.grouping())
    say(f"Event: {known.outcome} = {known.event_level}, in {events}")
    say(f"Predictors (each must be known before the outcome): {listed(names, 100)}")
    run = train_on(cases, known, settings, workers, cache_folder(cache, output))

    auc = run.model.reference.metrics["auc"]
    say(f"Cross-validated AUC {auc.value:.3f} (95% interval {auc.low:.3f} to {auc.high:.3f})")
    if output is not None:
        write_run(run, Path(output))
        say(f"Open {Path(output, 'report.html')}")
    return run
