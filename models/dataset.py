"""What every study ends up as: a table, an outcome and a patient grouping."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Dataset:
    """`table` holds the `radiomics` features that feed the score, and the clinical columns.

    Attributes
    ----------
    repeats
        Further measurements of the `radiomics` features, by the fit parameter that takes them.
    simple
        By model's name, the columns of a simple alternative, which our own model never sees.
    """

    table: pd.DataFrame
    radiomics: tuple[str, ...]
    event: np.ndarray
    patients: np.ndarray
    repeats: Mapping[str, np.ndarray] = field(default_factory=dict)
    simple: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def clinical(self) -> list[str]:
        return self.table.columns.difference(self.radiomics, sort=False).tolist()

    def rows(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            table=self.table.iloc[positions],
            event=self.event[positions],
            patients=self.patients[positions],
            repeats={name: each[positions] for name, each in self.repeats.items()},
            simple={name: each.iloc[positions] for name, each in self.simple.items()},
        )

    def with_columns(self, table: pd.DataFrame) -> "Dataset":
        """The same rows, as a table with no radiomics features."""
        return Dataset(table, (), self.event, self.patients)
