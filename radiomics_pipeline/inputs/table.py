"""A table whose cells remember which file and row they came from."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from radiomics_pipeline.errors import InputError, did_you_mean, listed


class Origin(NamedTuple):
    file: str
    rows: np.ndarray  # as a spreadsheet numbers them; 0 where there is none, as in a folder
    decimal_comma: bool = False  # as in a file with semicolons and numbers such as 1,5


@dataclass(frozen=True)
class Table:
    """`cells` are text if they came from a CSV file or a workbook, and otherwise as given."""

    name: str
    cells: pd.DataFrame
    origins: Mapping[str, Origin]

    @classmethod
    def of(
        cls,
        name: str,
        cells: pd.DataFrame,
        rows: Sequence[int] | None = None,
        *,
        decimal_comma: bool = False,
    ) -> Self:
        cells = cells.rename(columns=lambda column: " ".join(str(column).split()))
        if cells.columns.has_duplicates:
            repeated = cells.columns[cells.columns.duplicated()].unique().tolist()
            raise InputError(f"{name}: more than one column is called {listed(repeated)}.")
        if len(cells) == 0:
            raise InputError(f"{name}: the table has no rows.")
        origin = Origin(
            name, np.arange(1, len(cells) + 1) if rows is None else np.array(rows), decimal_comma
        )
        return cls(name, cells.reset_index(drop=True), dict.fromkeys(cells.columns, origin))

    def __len__(self) -> int:
        return len(self.cells)

    def find(self, name: str) -> str | None:
        """The column called `name`, whatever its letter case, spaces or underscores."""
        if name in self.origins:
            return name
        matches = [column for column in self.origins if column_key(column) == column_key(name)]
        if len(matches) > 1:
            raise InputError(f"{self.name}: {name} could be any of the columns {listed(matches)}.")
        return matches[0] if matches else None

    def require(self, name: str) -> str:
        column = self.find(name)
        if column is None:
            advice = did_you_mean(name, self.origins) or f" It has {listed([*self.origins], 30)}."
            raise InputError(f"{self.name} has no column {name}.{advice}")
        return column

    def place(self, column: str, position: int) -> str:
        origin = self.origins[column]
        row = origin.rows[position]
        return f"{origin.file}, row {row}" if row else origin.file

    def error(self, column: str, position: int, cause: str) -> InputError:
        return InputError(f"{self.place(column, position)}, column {column}: {cause}")

    def take(self, positions: np.ndarray) -> Self:
        moved = {
            id(each): each._replace(rows=each.rows[positions]) for each in self.origins.values()
        }
        origins = {column: moved[id(origin)] for column, origin in self.origins.items()}
        return replace(
            self, cells=self.cells.iloc[positions].reset_index(drop=True), origins=origins
        )


def column_key(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name)).casefold()
