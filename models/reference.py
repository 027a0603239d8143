"""The training cohort in summary, to set a new patient's risk beside. It holds no single row."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from models.metrics import Estimate
from models.risk_groups import GROUPS

if TYPE_CHECKING:  # opening a model must not load the code that fits one
    from models.validation import Validated

RISK_BINS = 20


@dataclass(frozen=True)
class GroupRecord:
    """How many rows were put in a risk group when held out, and how many had the event."""

    rows: float
    events: float


@dataclass(frozen=True)
class Reference:
    """Built from held-out risks. Counts are means over the repeats of cross-validation."""

    patients: int
    rows: int
    events: int
    metrics: dict[str, Estimate]
    percentiles: tuple[float, ...]
    histogram_with_event: tuple[float, ...]
    histogram_without: tuple[float, ...]
    groups: dict[str, GroupRecord]

    @classmethod
    def of(
        cls,
        validated: "Validated",
        event: np.ndarray,
        patients: np.ndarray,
        metrics: dict[str, Estimate],
    ) -> Self:
        risks, held_out = validated.risks(), validated.held_out
        repeats, had_event = len(risks), event[held_out["row"]]

        def histogram(rows: np.ndarray) -> tuple[float, ...]:
            return tuple((np.histogram(risks[:, rows], RISK_BINS, (0, 1))[0] / repeats).tolist())

        def record(members: np.ndarray) -> GroupRecord:
            return GroupRecord(
                float(members.sum() / repeats), float(had_event[members].sum() / repeats)
            )

        return cls(
            patients=len(np.unique(patients)),
            rows=len(event),
            events=int(event.sum()),
            metrics=metrics,
            percentiles=tuple(np.percentile(risks, np.arange(100) + 0.5).round(4).tolist()),
            histogram_with_event=histogram(event),
            histogram_without=histogram(~event),
            groups={name: record(held_out["risk_group"].to_numpy() == name) for name in GROUPS},
        )

    def percent_below(self, risk: float) -> int:
        return int(np.searchsorted(self.percentiles, risk))
