"""`radpipe evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, counted
from radiomics_pipeline.evaluation import Evaluation, evaluate_on
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.further_cohort import read_outcomes
from radiomics_pipeline.inputs.holdout import check_training_size
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath
from radiomics_pipeline.inputs.study_data import Cases
from radiomics_pipeline.inputs.table_files import read_table
from radiomics_pipeline.model import Model
from radiomics_pipeline.model_file import model_path
from radiomics_pipeline.outputs.result_folders import (
    EVALUATION,
    write_evaluation,
)
from radiomics_pipeline.reports import studies
from radiomics_pipeline.reports.wording import auc_sentence
from radiomics_pipeline.scoring import ModelLike, open_request, opened
from radiomics_pipeline.training import in_workers

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.training import LandmarkRun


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
    trust: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> "Evaluation | LandmarkRun":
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
    workers, (frozen, files) = Workers(jobs, cluster), opened(model, files, trust)
    if not isinstance(frozen, Model):
        from radiomics_pipeline.dynamic import commands

        if recalibrate:
            raise InputError("A model by landmarks is not recalibrated. Train it on these records.")
        return commands.evaluate(frozen, cohort, study, files, output, workers)
    request = open_request(frozen, cohort, study, files, labelled=True)
    study, cases = request.study, request.cohort
    with Problems() as problems:
        known = read_outcomes(
            cases, request.clinical, study, request.model.outcome_levels, problems
        )
        if recalibrate:
            check_training_size(
                known.events, np.array(cases.patients), cases, study.validation.folds
            )
    if output is not None:
        EVALUATION.check(Path(output), request.files)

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
    if isinstance(model, str | PathLike):
        found = replace(found, in_training=_in_training(found.predictions, model_path(model)))
    if found.in_training:
        say(
            f"{counted(found.in_training, 'case')} seem to be training cases, which flatter the "
            "model"
        )
    say(auc_sentence("External", found.metrics["test"]))
    if output is not None:
        report = studies.of_evaluation(found, in_workers(workers, "Drawing"))
        write_evaluation(found, report, Path(output), found.recalibrated)
        say(f"Open {Path(output, 'report.html')}")
    return found


def _in_training(predictions: pd.DataFrame, model: Path) -> int:
    """A model holds no IDs, but its run folder does. IDs can match by chance; outcomes hardly."""
    try:
        table = read_table(model.with_name("predictions.csv"))
        trained = dict(
            zip(*(cells.texts(table, table.require(it)) for it in ("ID", "outcome")), strict=True)
        )
        table.require("fold")
    except InputError:
        return 0
    shared = predictions[predictions["ID"].isin(trained)]
    agree = (shared["ID"].map(trained) == shared["outcome"].astype(str)).all()
    return (
        len(shared) if agree and shared["outcome"].value_counts().reindex([0, 1]).ge(5).all() else 0
    )
