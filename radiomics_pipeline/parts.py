"""A measured cohort, and its training and test parts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from models.dataset import BATCH, Dataset
from radiomics_pipeline.batch.cohort_checks import also_in
from radiomics_pipeline.batch.measuring import Measurements
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, counted
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.context import Context
from radiomics_pipeline.inputs.holdout import check_centre_folds, check_test_size, split
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.model import Imaging
from selection.combat import FEWEST_ROWS

FEWEST_SECOND_READINGS = 10
ON_BOTH_SIDES = "Test row whose patient or picture is also in training"


@dataclass(frozen=True)
class Part:
    """Rows that are scored. `data.patients` also joins patients who share a picture."""

    data: Dataset
    ids: np.ndarray
    patients: np.ndarray
    context: Context

    def rows(self, positions: np.ndarray) -> Self:
        context = self.context.changed(lambda frame: frame.iloc[positions])
        return type(self)(
            self.data.rows(positions), self.ids[positions], self.patients[positions], context
        )

    def setting_aside(self, names: list[str]) -> Self:
        """Columns that only a rival gets, to show what they would add."""
        if not names:
            return self
        table = self.data.table
        return replace(
            self, data=replace(self.data, table=table.drop(columns=names), added=table[names])
        )

    def described(self) -> pd.DataFrame:
        outcome = self.data.event.astype(int)
        return pd.DataFrame({"ID": self.ids, "patient": self.patients, "outcome": outcome})


@dataclass(frozen=True)
class Prepared:
    """A cohort, measured and pooled.

    Attributes
    ----------
    everyone
        Each row, or pooled patient, usable or not.
    events, marked
        Their outcomes, NaN for those that cannot be used; and whether they are marked as test.
    features, measurements
        Of every row of the cohort, before pooling.
    left_out
        How many rows were lost for each reason.
    """

    cohort: Cohort
    everyone: Part
    events: np.ndarray
    marked: np.ndarray
    features: pd.DataFrame
    measurements: Measurements | None
    left_out: dict[str, int]
    imaging: Imaging | None

    def without(self, lost: np.ndarray, reason: str) -> Self:
        count = int((lost & ~np.isnan(self.events)).sum())
        if count == 0:
            return self
        say(f"{counted(count, 'row')} left out: {reason[0].lower()}{reason[1:]}")
        events = np.where(lost, np.nan, self.events)
        return replace(self, events=events, left_out=self.left_out | {reason: count})

    def split(self, study: Study) -> tuple[Self, Part, Part | None]:
        """The training part and the test part, and this cohort with any further losses counted."""
        patients = self.everyone.data.patients
        training, test = split(self.events, patients, self.marked, self.cohort, study)
        if (centres := self.everyone.data.centres) is not None:
            check_centre_folds(
                self.events[training], patients[training], centres[training], self.cohort
            )
        lost = ~np.isin(np.arange(len(patients)), [*training, *test])
        tested = self.everyone.rows(test) if len(test) else None
        return (
            self.without(lost, ON_BOTH_SIDES),
            _for_training(self.everyone.rows(training)),
            tested,
        )

    def apart_from(self, other: "Prepared") -> Self:
        """Without the patients whose picture is also in the `other` cohort."""
        if self.measurements is None or other.measurements is None:
            return self
        shared = [
            self.cohort.patients[row] for row in also_in(self.measurements, other.measurements)
        ]
        return self.without(np.isin(self.everyone.patients, shared), ON_BOTH_SIDES)

    def as_test(self) -> Part:
        check_test_size(self.events, self.everyone.data.patients, self.cohort)
        return self.everyone.rows(np.flatnonzero(~np.isnan(self.events)))


def _for_training(part: Part) -> Part:
    """Without what has too few values to be of use."""
    data = part.data
    if BATCH in data.table and (data.table[BATCH].value_counts() >= FEWEST_ROWS).sum() < 2:
        raise InputError(
            f"Harmonising needs two scanners or centres with {FEWEST_ROWS} training rows each. "
            "Name their column with --scanner or --centre."
        )
    repeats = dict(data.repeats)
    if "second_reading" in repeats:
        twice = len(set(data.patients[np.isfinite(repeats["second_reading"]).any(axis=1)]))
        if twice < FEWEST_SECOND_READINGS:
            say(
                f"No ICC filter: it needs a Mask2 for {FEWEST_SECOND_READINGS} training patients, "
                f"and there are {twice}"
            )
            del repeats["second_reading"]
    return replace(part, data=replace(data, repeats=repeats))
