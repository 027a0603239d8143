"""The page of an audit."""

import pandas as pd

from models.audit import REAL
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.parts import Part
from radiomics_pipeline.reports.exhibits import Report, assemble


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each order: the real outcome's figures, and the means over the shuffled ones."""
    is_real, order = table["outcome"] == REAL, ["method", "order"]
    shuffled = (
        table[~is_real]
        .groupby(order)
        .agg(
            shuffled=("value", "mean"),
            shuffled_low=("value", "min"),
            shuffled_high=("value", "max"),
            shuffled_inflation=("inflation", "mean"),
        )
    )
    return table[is_real].join(shuffled, on=order)


def build(table: pd.DataFrame, part: Part, study: Study) -> Report:
    return assemble(
        "audit.html",
        {"audit": table},
        map,
        simulated=study.simulated,
        study=study,
        rows=summary(table).to_dict("records"),
        shuffles=table["outcome"].nunique() - 1,
        patients=len(set(part.patients)),
        cases=len(part.ids),
        events=int(part.data.event.sum()),
    )
