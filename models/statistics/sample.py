"""Scored rows and their outcomes: cross-validated, tested, external or apparent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from models.statistics.bootstrap import Resampled, Statistic, resample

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
    rivals_positive
        The calls of those that have a cut-off of their own.
    """

    event: np.ndarray
    patients: np.ndarray
    risks: np.ndarray
    positive: np.ndarray
    groups: np.ndarray
    weights: np.ndarray
    seed: int = 0
    rivals: Mapping[str, np.ndarray] = field(default_factory=dict)
    rivals_positive: Mapping[str, np.ndarray] = field(default_factory=dict)

    def rows(self, chosen: np.ndarray) -> Self:
        by_row = {name: getattr(self, name)[chosen] for name in ("event", "patients", "weights")}
        scored = {name: getattr(self, name)[:, chosen] for name in ("risks", "positive", "groups")}
        for part in ("rivals", "rivals_positive"):
            scored[part] = {name: it[:, chosen] for name, it in getattr(self, part).items()}
        return replace(self, **by_row, **scored)

    @property
    def prevalence(self) -> float:
        return float(np.average(self.event, weights=self.weights))

    @property
    def class_sizes(self) -> list[int]:
        """The patients with the event, and those without."""
        return [len(set(self.patients[side])) for side in (self.event, ~self.event)]

    def measure(self, metric: Metric, risks: np.ndarray | None = None) -> Resampled:
        """Resample a metric of our own risks, or of others' for the same rows."""
        repeats = self.risks if risks is None else risks

        def of_each_repeat(weights: np.ndarray) -> np.ndarray:
            weights = weights * self.weights
            return np.column_stack([metric(each, self.event, weights) for each in repeats])

        return self._resampled(of_each_repeat, len(repeats))

    def shares(self, hits: np.ndarray, among: np.ndarray) -> pd.DataFrame:
        """The share of `hits` `among` some rows. Both broadcast to (figures, repeats, rows)."""
        hits, among = np.broadcast_arrays(hits & among, among)
        above, below = (
            each.swapaxes(0, 1).reshape(-1, len(self.event)).T * self.weights[:, None]
            for each in (hits, among)
        )
        found = self._resampled(lambda it: it @ above / (it @ below), hits.shape[1])
        extreme = np.flatnonzero(np.isin(found.values, (0, 1))).tolist()
        return found.frame(
            {it: max(len(set(self.patients[rows])) for rows in among[it]) for it in extreme}
        )

    def _resampled(self, statistic: Statistic, repeats: int) -> Resampled:
        found = resample(statistic, self.patients, self.seed).over_repeats(repeats)
        return replace(found, fewest=min(filter(None, self.class_sizes)))


def weights_for(event: np.ndarray, prevalence: float | None) -> np.ndarray:
    """Weights under which the events' share is the `prevalence`."""
    if prevalence is None:
        return np.ones(len(event))
    return np.where(event, prevalence / event.mean(), (1 - prevalence) / (1 - event.mean()))
