"""`radpipe predict`."""

from datetime import date
from pathlib import Path

import pandas as pd

from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.status import tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, counted
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath
from radiomics_pipeline.model import Model
from radiomics_pipeline.outputs.tables import check_table_output, write_table
from radiomics_pipeline.scoring import ModelLike, open_request, opened, score


def predict(
    model: ModelLike,
    cohort: CohortLike,
    output: StrPath | None = None,
    *,
    at: str | float | date | None = None,
    all_days: bool = False,
    patient: str | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    trust: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> pd.DataFrame:
    """Return `ID, risk, risk_group, shap_base, shap_<predictor>..., status, message`.

    The SHAP columns add up to the log-odds of the risk. Only the predictors that the model kept
    are needed in `cohort`. Records are read as known `at` a time, by default the last one's. A
    model by landmarks gives the episodes open then, with the highest risk first; or `all_days` of
    every episode.
    """
    study, files = resolve_study(
        cohort,
        patient=patient,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    model, files = opened(model, files, trust)
    if not isinstance(model, Model):
        from radiomics_pipeline.dynamic import commands

        return commands.predict(
            model, cohort, study, files, output, Workers(jobs, cluster), at, all_days
        )
    if all_days:
        raise InputError("--all-days is for a model by landmarks, and this is none.")
    request = open_request(model, cohort, study, files, at=at)
    if output is not None:
        check_table_output(Path(output), request.files)
    scored = score(
        request, Workers(jobs, cluster), cache=cache_folder(cache, output and Path(output).parent)
    )
    table = scored.table()
    tell_problems(table, scored.cohort)
    if output is not None:
        write_table(table, Path(output))
        done = f"{table['risk'].count():,} of {counted(len(table), 'case')}"
        say(
            f"Wrote risks for {done} to "
            f"{output}{' (from simulated data)' * request.study.simulated}"
        )
    return table
