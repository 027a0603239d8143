"""`radpipe evaluate`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import Problems
from radiomics_pipeline.evaluation import Evaluation, evaluate_on
from radiomics_pipeline.inputs.further_cohort import read_outcomes
from radiomics_pipeline.inputs.holdout import check_training_size
from radiomics_pipeline.inputs.study import CohortLike, StrPath, resolve_study
from radiomics_pipeline.inputs.study_data import Cases
from radiomics_pipeline.outputs.files import check_outputs
from radiomics_pipeline.outputs.result_folders import (
    EVALUATION,
    RECALIBRATED_FILE,
    write_evaluation,
)
from radiomics_pipeline.reports.wording import auc_sentence
from radiomics_pipeline.scoring import ModelLike, open_request


def evaluate(
    model: ModelLike,
    cohort: CohortLike,
    output: StrPath | None = None,
    *,
    recalibrate: bool = False,
    outcome: str | None = None,
    event: str | int | None = None,
    patient: str | None = None,
    prevalence: float | None = None,
    reader: str | None = None,
    reader_levels: str | Sequence[str] | None = None,
    scanner: str | None = None,
    centre: str | None = None,
    subgroups: str | Sequence[str] | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> Evaluation:
    """Validate a frozen model on a new cohort. `recalibrate` also makes an adjusted copy of it."""
    study, files = resolve_study(
        cohort,
        outcome=outcome,
        event=None if event is None else str(event),
        patient=patient,
        risk={"prevalence": prevalence},
        reader=reader,
        reader_levels=reader_levels,
        scanner=scanner,
        centre=centre,
        subgroups=subgroups,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    workers, request = Workers(jobs, cluster), open_request(model, cohort, study, files)
    study, cases = request.study, request.cohort
    with Problems() as problems:
        known = read_outcomes(cases, request.clinical, study, request.model.event_level, problems)
        if recalibrate:
            check_training_size(
                known.events, np.array(cases.patients), cases, study.validation.folds
            )
    if output is not None:
        EVALUATION.check(Path(output), request.files)
        if recalibrate:
            check_outputs([Path(output, RECALIBRATED_FILE)], request.files)

    say(cases.grouping())
    say(known.event_sentence())
    found = evaluate_on(
        request.model,
        Cases(cases, known),
        study,
        workers,
        cache_folder(cache, output),
        update=recalibrate,
    )
    say(auc_sentence("External", found.metrics["test"]))
    if output is not None:
        write_evaluation(found, Path(output), workers)
        say(f"Open {Path(output, 'report.html')}")
    return found
