"""`radpipe extract`."""

from os import PathLike
from pathlib import Path

import pandas as pd

from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measuring import measure_cohort, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import counted
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.parameters import Params, installed_engine
from radiomics_pipeline.inputs.study import CohortLike, resolve_study
from radiomics_pipeline.outputs.files import check_outputs
from radiomics_pipeline.outputs.tables import check_suffix, write_table


def extract(
    cohort: CohortLike,
    output: str | PathLike[str] | None = None,
    *,
    params: Params | None = None,
    engine: str | None = None,
    equalise: bool | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Measure every case, and return the input columns, `status`, `message` and the features.

    A case that cannot be read keeps its row, with the status "failed" and the reason.
    """
    study, files = resolve_study(
        cohort, params=params, equalise=equalise, options={"engine": engine}
    )
    task = CaseTask(study.extraction, installed_engine(study.engine))
    cases = load_cohort(cohort, study)
    if output is not None:
        check_suffix(Path(output))
        check_outputs([Path(output)], [*files, *cases.files()])

    measurements = measure_cohort(cases, task, Workers(jobs))
    table = measurements.table()
    tell_problems(table, cases)
    if output is not None:
        write_table(table, Path(output))
        done = f"{measurements.succeeded.sum():,} of {counted(len(table), 'case')}"
        say(f"Wrote {counted(len(measurements.columns), 'feature')} for {done} to {output}")
    return table
