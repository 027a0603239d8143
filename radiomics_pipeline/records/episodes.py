"""Episodes at risk, and what ended each."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.records.loading import Records
from radiomics_pipeline.records.settings import DISCHARGE, seconds
from radiomics_pipeline.records.stays import keys


@dataclass(frozen=True)
class Episodes:
    """In order of patient and time. `cause` counts from 1, and is 0 where follow-up stopped first.

    `is_open` marks those that were still going on when the records were taken.
    """

    stay: np.ndarray
    patient: np.ndarray
    start: np.ndarray
    end: np.ndarray
    cause: np.ndarray
    is_open: np.ndarray
    evidence: np.ndarray

    def holding(self, patient: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Each moment's episode, or -1."""
        found = np.searchsorted(keys(self.patient, self.start), keys(patient, time), "right") - 1
        return np.where(
            (found >= 0) & (self.patient[found] == patient) & (time <= self.end[found]), found, -1
        )

    def ended_by(self, events: pl.DataFrame, cause: int, records: Records) -> Self:
        """At a tie, the cause that is listed first wins."""
        within = self.holding(events["patient"].to_numpy(), events["time"].to_numpy())
        first = events.with_columns(episode=within).filter(pl.col("episode") >= 0)
        first = first.sort("time", "source", "row").unique("episode", keep="first")
        end, causes, is_open, evidence = (
            it.copy() for it in (self.end, self.cause, self.is_open, self.evidence)
        )
        chosen = first["episode"].to_numpy()
        end[chosen], causes[chosen], is_open[chosen] = first["time"].to_numpy(), cause, False
        if cause == 1:
            evidence[chosen] = [
                it.get("evidence") or records.cited(it) for it in first.iter_rows(named=True)
            ]
        return replace(self, end=end, cause=causes, is_open=is_open, evidence=evidence)


def at_risk(records: Records) -> Episodes:
    """Before any event. One that runs out, or whose stay ends, counts as a discharge."""
    stays, windows = records.stays, records.windowing.windows
    if windows.episodes is None:
        stay, start, end = np.arange(len(stays.start)), stays.start, stays.end
    else:
        stay, start, end = _runs(records, windows.episodes, seconds(windows.gap))
    runs_out, end = end < stays.end[stay], np.minimum(end, stays.end[stay])
    patient = stays.patient[stay]
    # Without dates or recorded stays, all that is known ends with a patient's last record.
    by_calendar = records.is_as_at or (
        records.now is not None and (stays.from_admissions or windows.episodes)
    )
    limit = np.full(len(stay), records.now) if by_calendar else records.last_seen[patient]
    is_open = end > limit
    left = (runs_out | stays.discharged[stay]) & ~is_open
    number = windows.causes.index(DISCHARGE) + 1 if DISCHARGE in windows.causes else 0
    return Episodes(
        stay,
        patient,
        start,
        np.minimum(end, limit),
        left * number,
        is_open,
        np.full(len(stay), "", object),
    )


def _runs(records: Records, name: str, gap: int) -> tuple[np.ndarray, ...]:
    """Observations no more than the `gap` apart are one episode, which outlasts them by the gap."""
    seen = records[name].filter(pl.col("in_stay") >= 0)
    if seen.is_empty():
        raise InputError(
            f"No record within a stay is of {name}, so there are no episodes. Give its `codes` "
            "under `variables`; or, to follow whole stays, set `windows: {episodes: null}`."
        )
    last = pl.col("end") if "end" in seen else pl.col("time")
    so_far = last.cum_max().shift().over("in_stay")
    runs = (
        seen.sort("in_stay", "time")
        .with_columns(run=(pl.col("time") > so_far + gap).fill_null(True).cum_sum())
        .group_by("run")
        .agg(pl.col("in_stay").first(), pl.col("time").min(), until=last.max() + gap)
        .sort("run")
    )
    return tuple(runs[it].to_numpy() for it in ("in_stay", "time", "until"))
