"""A fitted pipeline as plain data, which scores and explains new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.pipeline import Pipeline

from models.predictors import Predictor
from models.risk_groups import group_of
from models.trees import Trees, log_odds_of
from selection.lasso import SCORE
from selection.linear import Formula


@dataclass(frozen=True)
class Explanation:
    """`values` and `shap` are (rows, predictors); `base` and `shap` add up to the log-odds."""

    values: np.ndarray
    base: np.ndarray
    shap: np.ndarray
    risk: np.ndarray
    group: np.ndarray


@dataclass(frozen=True)
class RiskModel:
    """`predictors` are the trees' columns; with a `score`, one of them is the radiomics score."""

    predictors: tuple[Predictor, ...]
    score: Formula | None
    trees: Trees
    cutoffs: tuple[float, float]

    def __post_init__(self) -> None:
        if not len(self.predictors) == len(self.trees.fills) == len(self.trees.categorical):
            raise ValueError("the trees and the predictors differ in number")

    @classmethod
    def of(cls, pipeline: Pipeline) -> Self:
        branches, model = pipeline["predictors"].named_transformers_, pipeline["model"]
        names = model.feature_names_in_[model.order_].tolist()
        clinical = branches["clinical"].predictors_ if "clinical" in branches else []
        known = {SCORE: Predictor(SCORE)} | {each.name: each for each in clinical}
        score = branches["score"].formula_ if "score" in branches and SCORE in names else None
        return cls(tuple(known[name] for name in names), score, model.trees_, model.cutoffs_)

    def is_score(self, predictor: Predictor) -> bool:
        return self.score is not None and predictor.name == SCORE

    @property
    def clinical(self) -> list[Predictor]:
        return [each for each in self.predictors if not self.is_score(each)]

    @property
    def features(self) -> list[str]:
        return list(self.score.features) if self.score else []

    def explain(self, table: pd.DataFrame) -> Explanation:
        """Score a table with the `clinical` columns and the `features`. Rows do not interact."""
        columns = {each.name: each.encode(table[each.name]) for each in self.clinical}
        if self.score:
            columns[SCORE] = self.score.score(table[self.features].to_numpy(np.float64))
        values = np.column_stack([columns[each.name] for each in self.predictors])
        base, shap = self.trees.shap(values)
        risk = expit(log_odds_of(base, shap))
        return Explanation(values, base, shap, risk, group_of(risk, self.cutoffs))
