"""A model's risks for landmarks that have no outcome yet, and what drives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from models.landmarks.superlearner import SUPERLEARNER, Superlearner
from models.risk_groups import group_of
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import with_progress
from radiomics_pipeline.dynamic.model import LandmarkModel
from radiomics_pipeline.records.landmark_rows import LandmarkTable
from radiomics_pipeline.records.stay_cohort import Windowed

ROWS_FOR_A_WORKER = 1000  # fewer are explained sooner than workers start


@dataclass(frozen=True)
class Scored:
    """`rows` are as the models see them."""

    model: LandmarkModel
    table: LandmarkTable
    rows: np.ndarray
    risk: np.ndarray
    of_all_rows: list[str]  # doubts

    @classmethod
    def of(cls, model: LandmarkModel, table: LandmarkTable, windowed: Windowed) -> "Scored":
        rows = model.steps.encoding(table.features, table.episodes)
        risk = model.steps.risks_of_each(rows)[SUPERLEARNER] if len(rows) else np.zeros(0)
        return cls(
            model,
            table,
            rows,
            risk,
            windowed.doubts([it.name for it in model.steps.encoding.predictors]),
        )

    def listed(self, chosen: np.ndarray, explained: np.ndarray | None = None) -> pd.DataFrame:
        """Some rows as `predict` gives them. `explained` has their base and SHAP values."""
        table, model = self.table, self.model
        head = table.described.iloc[chosen][["ID", "patient", "time"]].reset_index(drop=True)
        columns = {"landmark": table.follow_up.landmark[chosen]}
        if model.ward:
            columns[model.ward] = table.features[model.ward].to_numpy()[chosen]
        columns |= {
            "risk": self.risk[chosen],
            "risk_group": group_of(self.risk[chosen], model.cutoffs),
        }
        if explained is not None:
            names = ["base", *(each.name for each in model.steps.encoding.predictors)]
            columns |= {f"shap_{name}": it for name, it in zip(names, explained.T, strict=True)}
        messages = ["; ".join(it) for it in self.doubts(chosen)]
        columns |= {"status": ["warning" if it else "ok" for it in messages], "message": messages}
        return pd.concat([head, pd.DataFrame(columns)], axis=1)

    def explained(self, chosen: np.ndarray, workers: Workers) -> np.ndarray:
        pieces = np.array_split(self.rows[chosen], len(chosen) // ROWS_FOR_A_WORKER + 1)
        work = partial(_explained, self.model.steps)
        if len(pieces) == 1:
            return work(pieces[0])
        return np.vstack(list(with_progress(workers.map(work, pieces), len(pieces), "Explaining")))

    def doubts(self, chosen: np.ndarray) -> Iterator[list[str]]:
        predictors, features = (
            self.model.steps.encoding.predictors,
            self.table.features.iloc[chosen],
        )
        far = np.column_stack(
            [it.is_far_outside(it.encode(features[it.name])) for it in predictors]
        )
        for row in far:
            own = [f"{predictors[it].name} is unlike any in training" for it in np.flatnonzero(row)]
            yield self.of_all_rows + own


def _explained(steps: Superlearner, rows: np.ndarray) -> np.ndarray:
    found = [np.append(*steps.shap(row)) for row in rows]
    return np.reshape(found, (len(rows), 1 + len(steps.encoding.predictors)))
