"""`radpipe train`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imaging.scan import Unit
from models.dataset import Dataset
from models.metrics import estimate_all
from models.reference import Reference
from models.risk_model import RiskModel
from models.validation import validate
from radiomics_pipeline.batch.case_task import CaseTask, Measured
from radiomics_pipeline.batch.compilation import announcing
from radiomics_pipeline.batch.measuring import (
    Measurements,
    measure_cohort,
    status_columns,
    tell_problems,
)
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say, with_progress
from radiomics_pipeline.errors import InputError, counted, listed
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.parameters import Params, installed_engine
from radiomics_pipeline.inputs.study import CohortLike, Study, resolve_study
from radiomics_pipeline.inputs.study_data import StudyData, check_class_sizes, read_study_data
from radiomics_pipeline.model_file import Imaging, Model
from radiomics_pipeline.outputs.files import check_outputs
from radiomics_pipeline.run import Run, held_out_table, run_paths, write_run
from selection.mrmr import PYMRMR_ADVICE


def train(
    cohort: CohortLike,
    output: str | PathLike[str] | None = None,
    *,
    outcome: str | None = None,
    event: str | int | None = None,
    predictors: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    patient: str | None = None,
    smote: bool | None = None,
    seed: int | None = None,
    params: Params | None = None,
    engine: str | None = None,
    equalise: bool | None = None,
    study: str | PathLike[str] | None = None,
    jobs: int | None = None,
) -> Run:
    """Fit score -> Boruta -> XGBoost, cross-validate the whole chain, and write a run folder.

    `study` is a study file for a `cohort` that is not one itself. Options override either.
    """
    options = {
        "outcome": outcome,
        "event": None if event is None else str(event),
        "predictors": predictors,
        "ignore": ignore,
        "patient": patient,
        "learner": {"smote": smote},
        "seed": seed,
        "engine": engine,
    }
    settings, files = resolve_study(
        cohort, study, params=params, equalise=equalise, options=options
    )
    installed_engine(settings.engine)
    if settings.selection.mrmr_engine == "pymrmr" and find_spec("pymrmr") is None:
        raise InputError(PYMRMR_ADVICE)
    cases = load_cohort(cohort, settings)
    known = read_study_data(cases, settings)
    if output is not None:
        check_outputs(run_paths(Path(output)), [*files, *cases.files()])

    names = ["the radiomics score"] * (cases.sources is not None) + list(known.clinical)
    events = counted(int(np.nansum(known.events)), "row")
    say(f"Event: {known.outcome} = {known.event_level}, in {events}")
    say(f"Predictors (each must be known before the outcome): {listed(names, 100)}")
    run = _train(cases, known, _resolved(settings, cases, known), Workers(jobs))

    auc = run.model.reference.metrics["auc"]
    say(f"Cross-validated AUC {auc.value:.3f} (95% interval {auc.low:.3f} to {auc.high:.3f})")
    if output is not None:
        write_run(run, Path(output))
        say(f"Open {Path(output, 'report.html')}")
    return run


def _resolved(study: Study, cohort: Cohort, known: StudyData) -> Study:
    found = {
        "outcome": known.outcome,
        "event": known.event_level,
        "predictors": tuple(known.clinical),
        "patient": cohort.roles.get("patient"),
    }
    return study.model_copy(update=found)


def _train(cohort: Cohort, known: StudyData, study: Study, workers: Workers) -> Run:
    if cohort.sources is None:
        imaging, measured = None, np.ones(len(cohort.ids), bool)
        radiomics = pd.DataFrame(index=known.clinical.index)
        features = cohort.beside_inputs(status_columns([()] * len(measured), cohort))
    else:
        measurements = measure_cohort(cohort, CaseTask(study.extraction, study.engine), workers)
        features, radiomics = measurements.table(), measurements.features()
        measured = measurements.succeeded
        tell_problems(features, cohort)
        check_class_sizes(np.where(measured, known.events, np.nan), cohort, study)
        imaging = Imaging(study.extraction, study.engine, _common_unit(measurements))

    has_outcome = ~np.isnan(known.events)
    left_out = {f"Excluded: {reason}": count for reason, count in cohort.excluded.items()}
    left_out["No outcome"] = int((~has_outcome).sum())
    left_out["Image or mask unusable"] = int((has_outcome & ~measured).sum())
    if left_out["No outcome"]:
        say(f"{counted(left_out['No outcome'], 'row')} left out for having no outcome")

    rows = np.flatnonzero(has_outcome & measured)
    table = pd.concat([radiomics, known.clinical], axis=1)
    data = Dataset(table, tuple(radiomics), known.events == 1, np.array(cohort.patients)).rows(rows)
    validated = validate(study, data, partial(_fit_in_workers, workers))

    metrics = estimate_all(validated.risks(), data.event, data.patients, study.seed)
    reference = Reference.of(validated, data.event, data.patients, metrics)
    steps = RiskModel.of(validated.pipeline)
    model = Model(known.outcome, known.event_name, study.simulated, imaging, steps, reference)
    predictions = held_out_table(validated, data, np.array(cohort.ids)[rows])
    left_out = {reason: count for reason, count in left_out.items() if count}
    return Run(study, model, features, predictions, left_out, data, validated)


def _fit_in_workers(
    workers: Workers, fit: Callable[[Any], Any], samples: Sequence[Any]
) -> Iterator[Any]:
    return with_progress(workers.map(partial(announcing, fit), samples), len(samples), "Fitting")


def _common_unit(measurements: Measurements) -> Unit:
    ids: dict[Unit, list[str]] = {}
    for case, result in zip(measurements.cohort.ids, measurements.results, strict=True):
        if isinstance(result, Measured):
            ids.setdefault(result.unit, []).append(case)
    if len(ids) > 1:
        raise InputError(
            f"Millimetres and pixels cannot meet in one model: {len(ids[Unit.MILLIMETRE])} cases "
            f"are calibrated, but not {listed(ids[Unit.PIXEL])}. "
            "Give their pixel size in a spacing column, or exclude them."
        )
    return next(iter(ids))
