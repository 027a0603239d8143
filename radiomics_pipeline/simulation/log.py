"""Gathering simulated records into one long table."""

import numpy as np
import polars as pl

FIRST_DAY = 1_388_534_400  # of 2014, in seconds


class Log:
    def __init__(self, random: np.random.Generator) -> None:
        self._random, self._parts = random, list[pl.DataFrame]()

    def add(
        self,
        patients: np.ndarray,
        seconds: np.ndarray,
        variable: str,
        values: np.ndarray | None = None,
    ) -> None:
        part = pl.DataFrame({"patient": patients, "time": seconds.astype(np.int64)})
        given = (
            pl.lit(None)
            if values is None
            else pl.Series(values.round(2) if values.dtype.kind == "f" else values)
        )
        self._parts.append(
            part.with_columns(variable=pl.lit(variable), value=given.cast(pl.String))
        )

    def minutes(self, patients: np.ndarray, within: int) -> np.ndarray:
        """In seconds: a whole number of minutes for each."""
        return 60 * self._random.integers(0, within, len(patients))

    @staticmethod
    def ids(patients: np.ndarray | pl.Series) -> pl.Series:
        return "simulated-" + (pl.Series(patients) + 1).cast(pl.String).str.zfill(5)

    def records(self) -> pl.DataFrame:
        records = pl.concat(self._parts).sort("patient", "time", maintain_order=True)
        return records.with_columns(
            patient=self.ids(records["patient"]), time=pl.from_epoch("time")
        )
