"""Counting what was wrong with the records, and naming where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import pandas as pd
import polars as pl

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, listed

_COLUMNS = ["finding", "variable", "records", "first"]


@dataclass
class Tally:
    """A record has the number of its `source` among the `files`, and its `row` there."""

    files: list[str] = field(default_factory=list)
    findings: list[tuple[str, str, int, str]] = field(default_factory=list)

    def place(self, record: Mapping[str, Any]) -> str:
        """Without its folder, since it goes into reports."""
        return f"{PurePath(self.files[record['source']]).name}, row {record['row']}"

    def count(self, finding: str, variable: str, records: pl.DataFrame) -> None:
        if len(records):
            self.findings.append((finding, variable, len(records), self.place(_first(records))))

    def without(
        self, records: pl.DataFrame, wrong: pl.Expr, finding: str, variable: str
    ) -> pl.DataFrame:
        marked = records.select(wrong.fill_null(False)).to_series()
        if not marked.any():
            return records
        self.count(f"{finding}: left out", variable, records.filter(marked))
        return records.filter(~marked)

    def refuse(self, records: pl.DataFrame, cause: str, **words: object) -> None:
        """If there are any. The `cause` may name the first one's cells, and `words`, in braces."""
        if len(records):
            first, others = _first(records), len(records) - 1
            shown = {name: str(cell)[:60] for name, cell in first.items()} | words
            raise InputError(
                f"{self.files[first['source']]}, row {first['row']}: {cause.format_map(shown)}"
                + f" {others:,} more are like it." * bool(others)
            )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.findings, columns=_COLUMNS).sort_values(
            ["finding", "records"], ascending=[True, False], ignore_index=True
        )

    def tell(self) -> None:
        for finding, own in self.table().groupby("finding"):
            names = listed(own["variable"].unique().tolist(), 4)
            where = f"; first in {first}" if (first := own["first"].iloc[0]) else ""
            count = f"{total:,} \N{MULTIPLICATION SIGN} " if (total := own["records"].sum()) else ""
            say(f"{count}{finding} ({names}{where})")


def _first(records: pl.DataFrame) -> dict[str, Any]:
    return records.bottom_k(1, by=["source", "row"]).row(0, named=True)
