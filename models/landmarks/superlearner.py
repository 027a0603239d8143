"""The five models and their weighted sum, as plain data that scores and explains rows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import logit

from models.arrays import Array
from models.black_box import turns_of
from models.landmarks.boosters import Boosted
from models.landmarks.encoding import Encoding
from models.landmarks.forests import RiskForest
from models.landmarks.supermodel import Supermodel

SUPERMODEL, SUPERLEARNER = "Supermodel", "Superlearner"
MEMBERS = (SUPERMODEL, "Forest, limited", "Forest, all", "XGBoost, limited", "XGBoost, all")
_SURE = 1e-6  # no risk is nearer to 0 or 1, so that its log-odds are finite
_ORDERS_FOR_A_DAY = 4

Member = Supermodel | RiskForest | Boosted


@dataclass(frozen=True, eq=False)
class Superlearner:
    """Its methods take rows from the `encoding`. `reference` rows belong to no patient."""

    encoding: Encoding
    members: dict[str, Annotated[Member, Field(discriminator="kind")]]
    weights: tuple[float, ...]
    reference: Array

    def __post_init__(self) -> None:
        width = len(self.encoding.design.sources)
        if self.reference.shape[1:] != (width,) or len(self.weights) != len(self.members):
            raise ValueError("its parts differ in size")
        for member in self.members.values():
            member.check(width)

    def risks_of_each(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        found = {
            name: member.risks(rows).clip(_SURE, 1 - _SURE) for name, member in self.members.items()
        }
        return found | {SUPERLEARNER: weighted(self.weights, list(found.values()))}

    def shap(self, row: np.ndarray) -> tuple[float, np.ndarray]:
        """The base value, and each predictor's share of the way from there to the log-odds."""
        return self._shares(self.reference, row)

    def moves(self, before: np.ndarray, row: np.ndarray) -> np.ndarray:
        """Each predictor's share of the change in log-odds from one row to the next."""
        return self._shares(np.tile(before, (_ORDERS_FOR_A_DAY, 1)), row)[1]

    def _shares(self, starts: np.ndarray, end: np.ndarray) -> tuple[float, np.ndarray]:
        """Each start becomes the end one predictor at a time, in one order and in its reverse."""
        turns = turns_of(len(starts), len(self.encoding.predictors))
        ways = np.tile(starts, (2, 1)), end, turns[:, list(self.encoding.design.sources)]
        risks = [
            member.along(*ways).clip(_SURE, 1 - _SURE) if weight else np.zeros(1)
            for weight, member in zip(self.weights, self.members.values(), strict=True)
        ]
        log_odds = logit(weighted(self.weights, risks))
        steps = np.take_along_axis(np.diff(log_odds), turns, axis=1)
        return float(log_odds[:, 0].mean()), steps.mean(axis=0)


def weighted(weights: tuple[float, ...], risks: list[np.ndarray]) -> np.ndarray:
    return sum((weight * it for weight, it in zip(weights, risks, strict=True)), np.zeros(1))
