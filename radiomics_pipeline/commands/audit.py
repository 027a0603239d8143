"""`radpipe audit`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from models.audit import audit as run_orders
from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.commands.train import open_study
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.parameters import Params
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath
from radiomics_pipeline.outputs.result_folders import AUDIT, write_audit
from radiomics_pipeline.preparation import prepare
from radiomics_pipeline.reports.audit import summary
from radiomics_pipeline.training import in_workers

MOST_SHUFFLES = 100


def audit(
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
    shuffles: int = 5,
    seed: int | None = None,
    params: Params | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    study: StrPath | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> pd.DataFrame:
    """Cross-validate a recipe in leaky orders and in the right one. No model is kept.

    Returns `method, order, outcome, value, low, high, inflation`, where `value` is the AUC.
    A test set stays untouched.
    """
    if not 1 <= shuffles <= MOST_SHUFFLES:
        raise InputError(f"--shuffles must be 1 to {MOST_SHUFFLES}, not {shuffles}.")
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
        seed=seed,
        params=params,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    workers, (settings, cases) = Workers(jobs, cluster), open_study(cohort, settings)
    if output is not None:
        AUDIT.check(Path(output), [*files, *cases.cohort.files()])
    prepared = prepare(*cases, settings, workers, cache_folder(cache, output))
    _, training, _ = prepared.split(settings)
    table = run_orders(settings, training.data, shuffles, in_workers(workers, "Auditing"))
    table.attrs["failed"] = int((prepared.features["status"] == "failed").sum())

    for row in summary(table).to_dict("records"):
        say(
            "{method}. {order}: AUC {value:.2f}, and {shuffled:.2f} on shuffled outcomes".format(
                **row
            )
        )
    if output is not None:
        write_audit(table, training, settings, Path(output))
        say(f"Open {Path(output, 'report.html')}")
    return table
