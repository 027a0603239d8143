"""What every study ends up as: a table, an outcome and a patient grouping."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

BATCH = "(batch)"  # the column of scanners or centres to harmonise, which is no predictor


@dataclass(frozen=True)
class Dataset:
    """`table` holds the `radiomics` features that feed the score, and the other predictors.

    Attributes
    ----------
    descriptors
        Measured on the image too, but offered to Boruta beside the clinical columns.
    repeats
        Further measurements of the `measured` columns, by the fit parameter that takes them: a
        `second_reading` is (rows, columns), and `copies` are (rows, `changes`, columns).
    simple
        By model's name, the columns of a simple alternative, which our own model never sees.
    added
        Columns that only a rival gets, beside all the others.
    centres
        Where validation leaves one out at a time.
    """

    table: pd.DataFrame
    radiomics: tuple[str, ...]
    event: np.ndarray
    patients: np.ndarray
    descriptors: tuple[str, ...] = ()
    repeats: Mapping[str, np.ndarray] = field(default_factory=dict)
    changes: tuple[str, ...] = ()
    simple: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    added: pd.DataFrame | None = None
    centres: np.ndarray | None = None

    @property
    def measured(self) -> list[str]:
        return [*self.radiomics, *self.descriptors]

    @property
    def clinical(self) -> list[str]:
        return self.table.columns.difference([*self.measured, BATCH], sort=False).tolist()

    @property
    def direct(self) -> list[str]:
        """The predictors that do not go through the score."""
        return [*self.descriptors, *self.clinical]

    @property
    def radiomics_repeats(self) -> dict[str, np.ndarray]:
        return {name: each[..., : len(self.radiomics)] for name, each in self.repeats.items()}

    def changed(self, change: str) -> pd.DataFrame:
        """The table, as measured under one of the `changes`."""
        values = self.repeats["copies"][:, self.changes.index(change)].astype(np.float64)
        measured = pd.DataFrame(values, self.table.index, self.measured)
        return pd.concat([measured, self.table.drop(columns=self.measured)], axis=1)

    def rows(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            table=self.table.iloc[positions],
            event=self.event[positions],
            patients=self.patients[positions],
            repeats={name: each[positions] for name, each in self.repeats.items()},
            simple={name: each.iloc[positions] for name, each in self.simple.items()},
            added=None if self.added is None else self.added.iloc[positions],
            centres=None if self.centres is None else self.centres[positions],
        )

    def with_columns(self, table: pd.DataFrame, radiomics: tuple[str, ...] = ()) -> "Dataset":
        """The same rows, with other columns and nothing measured twice."""
        descriptors = tuple(name for name in self.descriptors if name in table)
        return Dataset(
            table, radiomics, self.event, self.patients, descriptors, centres=self.centres
        )
