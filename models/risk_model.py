"""A fitted pipeline as plain data, which scores and explains new rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit, logit

from models.black_box import BlackBox
from models.calibration import prevalence_shift
from models.dataset import BATCH
from models.imputation import Imputation
from models.predictors import Predictor
from models.risk_groups import group_of
from models.settings import RiskSettings
from models.trees import Trees, log_odds_of
from selection.combat import Harmonisation
from selection.linear import SCORE, Formula

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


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
    """`predictors` are the learner's columns; with a `score`, one of them is the radiomics score.

    `cutoffs` part the risk groups. A risk of `threshold` or more counts as a positive call.
    """

    predictors: tuple[Predictor, ...]
    score: Formula | None
    learner: Annotated[Trees | BlackBox, Field(discriminator="kind")]
    cutoffs: tuple[float, float]
    threshold: float
    harmonisation: Harmonisation | None
    imputation: Imputation | None

    def __post_init__(self) -> None:
        if not len(self.predictors) == len(self.learner.fills) == len(self.learner.categorical):
            raise ValueError("the learner and the predictors differ in number")
        if self.harmonisation and list(self.harmonisation.features) != self.features:
            raise ValueError("it harmonises other features than its score's")
        if self.imputation and sorted(self.imputation.names) != sorted(
            it.name for it in self.predictors
        ):
            raise ValueError("it imputes other columns than its predictors")

    @classmethod
    def of(cls, pipeline: "Pipeline") -> Self:
        branches, model = pipeline["predictors"].named_transformers_, pipeline["model"]
        names = model.feature_names_in_[model.order_].tolist()
        clinical = branches["clinical"].predictors_ if "clinical" in branches else []
        known = {SCORE: Predictor(SCORE)} | {each.name: each for each in clinical}
        score = branches["score"].formula_ if "score" in branches and SCORE in names else None
        predictors = tuple(known[name] for name in names)
        combat, imputer = map(pipeline.named_steps.get, ("harmonise", "impute"))
        harmonisation = combat.harmonisation_.of_only(score.features) if combat and score else None
        return cls(
            predictors,
            score,
            model.learner_,
            model.cutoffs_,
            model.event_share_,
            harmonisation,
            imputer and imputer.imputation_,
        )

    def recalibrated(self, intercept: float, slope: float = 1.0) -> Self:
        """Log-odds become `intercept + slope * log-odds`. The cut-offs stay the same risks."""
        intercept, slope = intercept + slope * self.learner.intercept, slope * self.learner.slope
        return replace(self, learner=replace(self.learner, intercept=intercept, slope=slope))

    def under(self, settings: RiskSettings) -> Self:
        """A freshly fitted model, moved to the user's prevalence and cut-offs."""
        model = self
        if settings.prevalence is not None:
            shift = prevalence_shift(self.threshold, settings.prevalence)
            low, high = expit(logit(self.cutoffs) + shift).tolist()
            model = replace(self.recalibrated(shift), cutoffs=(low, high))
        threshold = settings.cutoff or settings.prevalence or self.threshold
        return replace(model, threshold=threshold, cutoffs=settings.group_cutoffs or model.cutoffs)

    def is_score(self, predictor: Predictor) -> bool:
        return self.score is not None and predictor.name == SCORE

    @property
    def direct(self) -> list[Predictor]:
        """The clinical columns and the descriptors."""
        return [each for each in self.predictors if not self.is_score(each)]

    @property
    def features(self) -> list[str]:
        return list(self.score.features) if self.score else []

    @property
    def inputs(self) -> list[str]:
        """The columns that a table must have."""
        return [
            *(each.name for each in self.direct),
            *self.features,
            *[BATCH] * bool(self.harmonisation),
        ]

    def feature_values(self, table: pd.DataFrame) -> np.ndarray:
        """As the score sees them."""
        values = table[self.features].to_numpy(np.float64)
        return self.harmonisation.apply(values, table[BATCH]) if self.harmonisation else values

    def numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        """Every number that goes in: the direct predictors', and the score's features."""
        features = pd.DataFrame(self.feature_values(table), table.index, self.features)
        return table[[each.name for each in self.direct if each.levels is None]].join(features)

    def values(self, table: pd.DataFrame) -> np.ndarray:
        """(rows, predictors) numbers and category codes."""
        columns = {each.name: each.encode(table[each.name]) for each in self.direct}
        if self.score:
            columns[SCORE] = self.score.score(self.feature_values(table))
        return np.column_stack([columns[each.name] for each in self.predictors])

    def explain(self, table: pd.DataFrame) -> Explanation:
        """Score a table that has the `inputs`. Rows do not interact."""
        values = self.values(table)
        base, shap = self.learner.shap(self._imputed(values))
        risk = expit(log_odds_of(base, shap))
        return Explanation(values, base, shap, risk, group_of(risk, self.cutoffs))

    def risks_of_each(self, tables: Iterable[pd.DataFrame]) -> np.ndarray:
        """The (tables, rows) risks of several versions of the same rows."""
        versions = [table[self.inputs] for table in tables]
        values = self.values(pd.concat(versions, ignore_index=True))
        return expit(self.learner.log_odds(self._imputed(values), exact=False)).reshape(
            len(versions), -1
        )

    def risks(self, table: pd.DataFrame) -> np.ndarray:
        """As `explain` gives them, without the cost of a model-agnostic explanation."""
        return expit(self.learner.log_odds(self._imputed(self.values(table))))

    def _imputed(self, values: np.ndarray) -> np.ndarray:
        if self.imputation is None:
            return values
        order = pd.Index([each.name for each in self.predictors]).get_indexer(self.imputation.names)
        return self.imputation(values[:, order])[:, np.argsort(order)]
