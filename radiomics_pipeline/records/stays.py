"""Stays in hospital, and which one a record belongs to."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from radiomics_pipeline.records.tally import Tally
from radiomics_pipeline.records.times import NEVER


def keys(patient: np.ndarray, time: np.ndarray) -> np.ndarray:
    """One number that sorts by patient and then by time."""
    return (patient.astype(np.int64) << 35) + NEVER + np.clip(time, -NEVER, NEVER)


@dataclass(frozen=True)
class Stays:
    """In order of patient and time, and never overlapping. One that is still open ends `NEVER`.

    Attributes
    ----------
    discharged
        Whether its end was recorded.
    labels
        The records' own IDs of the stays, where they have any.
    """

    patient: np.ndarray
    start: np.ndarray
    end: np.ndarray
    discharged: np.ndarray
    labels: pl.Series
    from_admissions: bool

    def holding(self, patient: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Each moment's stay, or -1. Where one ends as the next starts, it is the earlier."""
        return self.first_within(patient, time, time)

    def first_within(self, patient: np.ndarray, since: np.ndarray, until: np.ndarray) -> np.ndarray:
        """The first stay that each span of time touches, or -1."""
        moments = keys(patient, since)
        stay = np.searchsorted(keys(self.patient, self.end), moments).clip(max=len(self.end) - 1)
        touches = (self.start[stay] <= until) & (since <= self.end[stay])
        return np.where(touches & (self.patient[stay] == patient), stay, -1)

    def frame(self) -> pl.DataFrame:
        columns = {"patient": self.patient, "stay": self.labels, "from": self.start, "to": self.end}
        return pl.DataFrame(columns).with_row_index("in_stay").cast({"in_stay": pl.Int32})


def of_admissions(admissions: pl.DataFrame, discharges: pl.DataFrame, tally: Tally) -> Stays:
    """A stay lasts until its record's `end`, or else the next discharge."""
    stays = pl.concat(
        [admissions, pl.DataFrame(schema={"end": pl.Int64, "stay": pl.Categorical})], how="diagonal"
    )
    tally.refuse(stays.filter(pl.col("time").is_null()), "the admission has no time.")
    stays = tally.without(
        stays, pl.col("end") < pl.col("time"), "ending before its start", "admission"
    )
    stays = stays.sort("patient", "time", "end", nulls_last=True)
    again = ~pl.struct("patient", "time").is_first_distinct()
    stays = tally.without(stays, again, "repeated", "admission")
    tally.refuse(
        stays.filter(
            pl.col("stay").is_not_null() & ~pl.struct("patient", "stay").is_first_distinct()
        ),
        "the stay {stay} has a second admission.",
    )
    leaving = discharges.select("patient", left="time").drop_nulls().sort("patient", "left")
    stays = stays.join_asof(
        leaving,
        left_on="time",
        right_on="left",
        by="patient",
        strategy="forward",
        allow_exact_matches=False,
        check_sortedness=False,
    ).with_columns(
        end=pl.coalesce("end", "left", NEVER),
        following=pl.col("time").shift(-1).over("patient").fill_null(NEVER),
    )
    overlaps = pl.col("end") > pl.col("following")
    tally.count(
        "still open at the next admission: censored there", "admission", stays.filter(overlaps)
    )
    return Stays(
        stays["patient"].to_numpy(),
        stays["time"].to_numpy(),
        stays.select(pl.min_horizontal("end", "following")).to_series().to_numpy(),
        stays.select(~overlaps & (pl.col("end") < NEVER)).to_series().to_numpy(),
        stays["stay"],
        from_admissions=True,
    )


def of_patients(first_times: pl.DataFrame, discharges: pl.DataFrame) -> Stays:
    """Without admissions, a patient has one stay: from the first record to the last discharge."""
    left = discharges.group_by("patient").agg(end=pl.col("time").max())
    stays = first_times.join(left, on="patient", how="left").sort("patient")
    return Stays(
        stays["patient"].to_numpy(),
        stays["time"].to_numpy(),
        np.maximum(stays["end"].fill_null(NEVER).to_numpy(), stays["time"].to_numpy()),
        stays["end"].is_not_null().to_numpy(),
        pl.Series([None] * len(stays), dtype=pl.Categorical),
        from_admissions=False,
    )
