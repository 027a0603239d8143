"""`radpipe predict`."""

from os import PathLike
from pathlib import Path

import pandas as pd

from radiomics_pipeline.batch.measuring import tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import counted
from radiomics_pipeline.inputs.study import CohortLike
from radiomics_pipeline.outputs.files import check_outputs
from radiomics_pipeline.outputs.tables import check_suffix, write_table
from radiomics_pipeline.scoring import ModelLike, open_inputs, score_cohort


def predict(
    model: ModelLike,
    cohort: CohortLike,
    output: str | PathLike[str] | None = None,
    *,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Return `ID, risk, risk_group, shap_base, shap_<predictor>..., status, message`.

    The SHAP columns add up to the log-odds of the risk. Only the predictors that the model kept
    are needed in `cohort`.
    """
    opened, cases, simulated, files = open_inputs(model, cohort)
    if output is not None:
        check_suffix(Path(output))
        check_outputs([Path(output)], files)
    table = score_cohort(opened, cases, Workers(jobs), pictures=False).table()
    tell_problems(table, cases)
    if output is not None:
        write_table(table, Path(output))
        done = f"{table['risk'].count():,} of {counted(len(table), 'case')}"
        say(f"Wrote risks for {done} to {output}{' (from simulated data)' * simulated}")
    return table
