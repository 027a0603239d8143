"""What every study ends up as: a table, an outcome and a patient grouping."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Dataset:
    """`table` holds the `radiomics` features that feed the score, and the clinical columns."""

    table: pd.DataFrame
    radiomics: tuple[str, ...]
    event: np.ndarray
    patients: np.ndarray

    @property
    def clinical(self) -> list[str]:
        return self.table.columns.difference(self.radiomics, sort=False).tolist()

    def rows(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            table=self.table.iloc[positions],
            event=self.event[positions],
            patients=self.patients[positions],
        )
