"""A stay's outcome: a ready column, an event with a time, or a diagnosis that was treated."""

from typing import NamedTuple

import numpy as np
import polars as pl

from radiomics_pipeline.errors import InputError, did_you_mean
from radiomics_pipeline.records.loading import Records
from radiomics_pipeline.records.times import NEVER
from radiomics_pipeline.records.values import NO


class Outcomes(NamedTuple):
    """By stay. `onset` is `NEVER` where there is none, and `evidence` names the records."""

    name: str
    values: np.ndarray
    onset: np.ndarray
    evidence: np.ndarray


def read_outcomes(records: Records, name: str) -> Outcomes:
    """Where `name` has no records of its own, `name_code` and `name_treatment` together give it."""
    variables, count = records.windowing.variables, len(records.stays.start)
    values, onset, evidence = (
        np.full(count, "", object),
        np.full(count, NEVER),
        np.full(count, "", object),
    )
    written = pl.col("text") if "text" in records[name] else pl.lit(None, pl.String)
    own = records[name].with_columns(
        written=pl.coalesce(written, pl.col("number").cast(pl.String)).str.replace(r"\.0$", "")
    )
    if variables[name].fixed and variables[name].kind != "flag":
        for stay, record in _first_in_each_stay(own).items():
            values[stay] = record["written"]
        return Outcomes(name, values, onset, evidence)

    if records.has(name):
        happened = own.filter(~pl.col("written").str.to_lowercase().is_in(NO).fill_null(False))
        cases = {stay: [it] for stay, it in _first_in_each_stay(happened).items()}
    elif all(map(records.has, parts := (f"{name}_code", f"{name}_treatment"))):
        codes, treatments = (_first_in_each_stay(records[it]) for it in parts)
        cases = {stay: [codes[stay], treatments[stay]] for stay in codes.keys() & treatments.keys()}
        untreated = records[parts[0]].filter(~pl.col("in_stay").is_in(list(cases)))
        records.tally.count("diagnosed but not treated in the stay: no event", parts[0], untreated)
    else:
        lacking = next((it for it in parts if it in variables and not records.has(it)), name)
        raise InputError(
            f"No record is of {lacking}, so there is no "
            f"outcome.{did_you_mean(name, records.by_variable)} Give its `codes` under "
            "`variables`, or name another variable with --outcome."
        )
    # While a stay lasts, the event may yet come.
    values[records.stays.discharged | (not records.stays.from_admissions)] = "0"
    for stay, found in cases.items():
        values[stay], evidence[stay] = "1", "; ".join(map(records.cited, found))
        onset[stay] = NEVER if variables[name].fixed else found[-1]["time"]
    return Outcomes(name, values, onset, evidence)


def _first_in_each_stay(records: pl.DataFrame) -> dict[int, dict]:
    first = (
        records.filter(pl.col("in_stay") >= 0)
        .sort("time", "source", "row")
        .unique("in_stay", keep="first")
    )
    return {it["in_stay"]: it for it in first.iter_rows(named=True)}
