"""`radpipe extract`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from imaging.scan import Unit
from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measuring import measure_cohort
from radiomics_pipeline.batch.status import tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import Problems, counted
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.parameters import Params, installed_engine
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath
from radiomics_pipeline.outputs.tables import check_table_output, write_table


def extract(
    cohort: CohortLike,
    output: StrPath | None = None,
    *,
    params: Params | None = None,
    engine: str | None = None,
    equalise: bool | None = None,
    regions: str | Sequence[str] | None = None,
    contact_label: str | int | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> pd.DataFrame:
    """Measure every case, and return the input columns, `status`, `message` and the features.

    A case that cannot be read keeps its row, with the status "failed" and the reason.
    """
    study, files = resolve_study(
        cohort,
        params=params,
        equalise=equalise,
        regions=regions,
        contact_label=contact_label,
        engine=engine,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    task, workers = (
        CaseTask(study.extraction, installed_engine(study.engine)),
        Workers(jobs, cluster),
    )
    with Problems() as problems:
        cases = load_cohort(cohort, study, problems)
    if output is not None:
        check_table_output(Path(output), [*files, *cases.files()])

    task = task.cached_in(cache_folder(cache, output and Path(output).parent))
    table = measure_cohort(cases, task, workers).table()
    tell_problems(table, cases)
    if uncalibrated := int((table["pixel_unit"] == Unit.PIXEL).sum()):
        say(f"No calibration for {counted(uncalibrated, 'case')}, whose sizes are in pixels")
    if output is not None:
        write_table(table, Path(output))
        done = (table["status"] != "failed").sum()
        say(f"Wrote the features of {done:,} of {counted(len(table), 'case')} to {output}")
    return table
