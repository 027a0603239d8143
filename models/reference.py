"""The training cohort in summary, to set new patients beside. It holds no single row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.predictors import is_category
from models.risk_groups import GROUPS
from models.statistics.bootstrap import Estimate
from models.statistics.sample import Sample

RISK_BINS = 20
HEADLINE = ("auc", "brier", "calibration_slope")


@dataclass(frozen=True)
class GroupRecord:
    """How many rows were put in a risk group when held out, and how many had the event."""

    rows: float
    events: float


@dataclass(frozen=True)
class Summary:
    """A column's share of `missing` values; and its `mean` and `sd`, or its levels' `shares`."""

    missing: float
    mean: float | None = None
    sd: float | None = None
    shares: dict[str, float] | None = None

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        known = column.replace([np.inf, -np.inf], np.nan).dropna()
        missing = 1 - len(known) / len(column)
        if is_category(column):
            return cls(missing, shares=known.value_counts(normalize=True).sort_index().to_dict())
        return (
            cls(missing, float(known.mean()), float(known.std()))
            if len(known) > 1
            else cls(missing)
        )


@dataclass(frozen=True)
class Reference:
    """Built from held-out risks. Counts are means over the repeats of cross-validation.

    In an enriched sample, the histograms and groups are weighted to the true prevalence.
    """

    patients: int
    rows: int
    events: int
    metrics: dict[str, Estimate]
    percentiles: tuple[float, ...]
    histogram_with_event: tuple[float, ...]
    histogram_without: tuple[float, ...]
    groups: dict[str, GroupRecord]

    @classmethod
    def of(cls, sample: Sample, patients: int, performance: pd.DataFrame) -> Self:
        risks, event = sample.risks, sample.event
        weights = np.broadcast_to(sample.weights / len(risks), risks.shape)

        def histogram(rows: np.ndarray) -> tuple[float, ...]:
            counts = np.histogram(risks[:, rows], RISK_BINS, (0, 1), weights=weights[:, rows])[0]
            return tuple(counts.tolist())

        def record(members: np.ndarray) -> GroupRecord:
            return GroupRecord(float(weights[members].sum()), float(weights[members & event].sum()))

        percentiles = np.percentile(
            risks.ravel(), np.arange(100) + 0.5, weights=weights.ravel(), method="inverted_cdf"
        )
        return cls(
            patients=patients,
            rows=len(event),
            events=int(event.sum()),
            metrics={name: Estimate(*performance.loc[name].tolist()) for name in HEADLINE},
            percentiles=tuple(percentiles.round(4).tolist()),
            histogram_with_event=histogram(event),
            histogram_without=histogram(~event),
            groups={name: record(sample.groups == name) for name in GROUPS},
        )

    def percent_below(self, risk: float) -> int:
        return int(np.searchsorted(self.percentiles, risk))
