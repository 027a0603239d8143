"""Scored rows and their outcomes: cross-validated, tested, external or apparent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from models.statistics.bootstrap import Z_95, Resampled, resample

# (risks, events, (resamples, rows) weights) -> a value, or several, for each resample
Metric = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Sample:
    """`risks`, `positive` and `groups` are (repeats, rows), and figures are means over the repeats.

    A resample draws the same patients for every repeat, so repeats never count as more patients.

    Attributes
    ----------
    positive, groups
        Whether each risk reached its model's cut-off, and its risk group.
    weights
        What a row counts for: 1, unless the sample is enriched.
    rivals
        Other models' risks for the same rows.
    """

    event: np.ndarray
    patients: np.ndarray
    risks: np.ndarray
    positive: np.ndarray
    groups: np.ndarray
    weights: np.ndarray
    seed: int = 0
    rivals: Mapping[str, np.ndarray] = field(default_factory=dict)

    def rows(self, chosen: np.ndarray) -> Self:
        by_row = {name: getattr(self, name)[chosen] for name in ("event", "patients", "weights")}
        scored = {name: getattr(self, name)[:, chosen] for name in ("risks", "positive", "groups")}
        rivals = {name: risks[:, chosen] for name, risks in self.rivals.items()}
        return replace(self, **by_row, **scored, rivals=rivals)

    @property
    def prevalence(self) -> float:
        return float(np.average(self.event, weights=self.weights))

    def measure(self, metric: Metric, risks: np.ndarray | None = None) -> Resampled:
        """Resample a metric of our own risks, or of others' for the same rows."""

        def mean_over_repeats(weights: np.ndarray) -> np.ndarray:
            weights = weights * self.weights
            repeats = self.risks if risks is None else risks
            found = np.mean([metric(each, self.event, weights) for each in repeats], axis=0)
            return found.reshape(len(weights), -1)

        return resample(mean_over_repeats, self.patients, self.seed)

    def shares(self, hits: np.ndarray, among: np.ndarray) -> pd.DataFrame:
        """The share of `hits` `among` some rows. Both broadcast to (figures, repeats, rows)."""
        hits, among = np.broadcast_arrays(hits & among, among)
        above, below = (each.mean(axis=1) * self.weights for each in (hits, among))
        found = resample(lambda it: it @ above.T / (it @ below.T), self.patients, self.seed).frame()
        # Resampling can never move a share of 0 or 1, so those get Wilson's limit.
        for figure in np.flatnonzero(found["value"].isin([0, 1])):
            patients = np.mean([len(set(self.patients[rows])) for rows in among[figure]])
            reach, value = Z_95**2 / (patients + Z_95**2), found["value"][figure]
            found.loc[figure, ["low", "high"]] = max(value - reach, 0), min(value + reach, 1)
        return found


def weights_for(event: np.ndarray, prevalence: float | None) -> np.ndarray:
    """Weights under which the events' share is the `prevalence`."""
    if prevalence is None:
        return np.ones(len(event))
    return np.where(event, prevalence / event.mean(), (1 - prevalence) / (1 - event.mean()))
