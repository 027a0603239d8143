"""Putting one variable's records in their stays, without repeats, in the order of being known."""

import numpy as np
import polars as pl

from radiomics_pipeline.records.settings import DAY, DEATH, Variable
from radiomics_pipeline.records.stays import Stays
from radiomics_pipeline.records.tally import Tally
from radiomics_pipeline.records.times import NEVER


def placed(
    records: pl.DataFrame, variable: Variable, name: str, stays: Stays, tally: Tally
) -> tuple[pl.DataFrame, Variable]:
    """Each record with the stay that it is in, without repeats, and in order."""
    has_no_time = pl.col("time").is_null()
    if "at_discharge" not in records:
        records = records.with_columns(at_discharge=pl.lit(None, pl.Boolean))
    if variable.predictor and "untimed" in records:
        tally.refuse(
            records.filter("untimed").head(1),
            "{name} has no time. Name its column as `time`; or, if every value in this file was "
            "known at admission, say `known: admission`.",
            name=name,
        )
    is_constant = has_no_time & ~(pl.col("at_discharge").fill_null(False) & variable.predictor)
    fixed = variable.fixed if variable.has_had_records else records.select(is_constant.all()).item()
    variable = variable.model_copy(update={"fixed": fixed})
    if not fixed:  # it would count as known from the start
        is_undated = has_no_time & pl.col("at_discharge").is_null()
        records = tally.without(records, is_undated, "without a time", name)

    timed = _in_stays(records.filter(~has_no_time), name, stays, tally)
    in_stay = timed["in_stay"].to_numpy()
    if timed["at_discharge"].any():
        ends = pl.Series(np.where(in_stay >= 0, stays.end[in_stay], NEVER))
        timed = timed.with_columns(known=pl.when("at_discharge").then(ends).otherwise("known"))
    if len(timed) < len(records):
        timed = pl.concat(
            [timed, _at_stays_ends(records.filter(has_no_time), name, stays, tally)], how="diagonal"
        )
    records = timed.drop("at_discharge", "stay", "untimed", "day_ends", strict=False)
    if variable.predictor and variable.kind != "age" and not variable.reaches_back:
        records = tally.without(records, pl.col("in_stay") < 0, "outside every stay", name)
    if "has_end" in records:
        records = _within_their_stays(records, name, stays, tally)
    tally.count(
        "with no time of becoming known: no row sees it",
        name,
        records.filter((pl.col("known") == NEVER) & variable.predictor),
    )
    return _without_repeats(records, variable, name, tally), variable


def _in_stays(records: pl.DataFrame, name: str, stays: Stays, tally: Tally) -> pl.DataFrame:
    """A record that belongs to a stay but lies outside it is moved to its edge."""
    patient, time = records["patient"].to_numpy(), records["time"].to_numpy()
    in_stay = stays.holding(patient, time)
    if lasting := [it for it in ("end", "day_ends") if it in records]:
        until = records.select(pl.max_horizontal("time", *lasting)).to_series().to_numpy()
        in_stay = np.where(in_stay < 0, stays.first_within(patient, time, until), in_stay)
    if name == DEATH:  # it is often entered just after the discharge
        in_stay = np.where(in_stay < 0, stays.first_within(patient, time - DAY, time), in_stay)
    if "stay" in records and stays.labels.count():
        # A diagnosis may be coded weeks later, but a death weeks later is not in the stay.
        slack = NEVER if name.endswith("_code") else DAY
        named = records.select("patient", "stay", "time").join(
            stays.frame(), on=["patient", "stay"], how="left", maintain_order="left"
        )
        is_near = pl.col("time").is_between(pl.col("from") - slack, pl.col("to") + slack)
        chosen = named.select(pl.when(is_near).then("in_stay").otherwise(pl.Series(in_stay)))
        in_stay = chosen.to_series().to_numpy()
    inside = np.where(in_stay < 0, time, time.clip(stays.start[in_stay], stays.end[in_stay]))
    tally.count("just outside its stay: moved to the edge", name, records.filter(inside != time))
    return records.with_columns(
        in_stay=pl.Series(in_stay, dtype=pl.Int32),
        time=pl.Series(inside),
        known=pl.max_horizontal("known", pl.Series(inside)),
    )


def _at_stays_ends(records: pl.DataFrame, name: str, stays: Stays, tally: Tally) -> pl.DataFrame:
    """Records without a time are of the stay that they name, or else of each of the patient's."""
    if "stay" not in records or stays.labels.count() == 0:
        records = records.with_columns(stay=pl.lit(None, pl.Categorical))
    named, others = (
        records.filter(it) for it in (pl.col("stay").is_not_null(), pl.col("stay").is_null())
    )
    joined = pl.concat(
        [
            named.join(stays.frame(), on=["patient", "stay"], how="left"),
            others.join(stays.frame().drop("stay"), on="patient", how="left"),
        ]
    )
    tally.refuse(
        joined.filter(pl.col("at_discharge") & pl.struct("source", "row").is_duplicated()),
        "it is known at discharge, but its patient has several stays. Name the `stay` column here "
        "and in the admissions.",
    )
    joined = tally.without(joined, pl.col("in_stay").is_null(), "outside every stay", name)
    known = pl.when("at_discharge").then("to").otherwise("from")
    return joined.with_columns(time="from", known=known).drop("from", "to")


def _within_their_stays(
    records: pl.DataFrame, name: str, stays: Stays, tally: Tally
) -> pl.DataFrame:
    """An interval whose end is blank lasts as long as its stay."""
    records = tally.without(
        records, pl.col("end") < pl.col("time"), "ending before its start", name
    )
    in_stay = records["in_stay"].to_numpy()
    latest = pl.Series(np.where(in_stay >= 0, stays.end[in_stay], records["time"].to_numpy()))
    end = pl.when("has_end").then(pl.min_horizontal("end", latest)).otherwise("time")
    return records.with_columns(end=end).drop("has_end")


def _without_repeats(
    records: pl.DataFrame, variable: Variable, name: str, tally: Tally
) -> pl.DataFrame:
    """Sorted by their contents too, so that the order of a file's rows changes nothing."""
    value = {"category": ["text"], "flag": ["end"] * ("end" in records)}.get(
        variable.kind or "", ["number"]
    )
    records = records.sort("patient", "time", *value, "known", "source", "row")

    def as_before(*columns: str) -> pl.Expr:
        return pl.all_horizontal(pl.col(it).eq_missing(pl.col(it).shift()) for it in columns)

    same_code = ["code"] * (
        variable.kind == "flag" or (variable.kind == "category" and not variable.predictor)
    )
    records = tally.without(
        records, as_before("patient", "time", *value, *same_code), "repeated", name
    )
    if variable.kind != "flag" and (variable.predictor or variable.fixed):
        differing = records.filter(as_before("patient", "time"))
        if variable.fixed:
            tally.refuse(
                differing, "{name} has no time, and another value for the same stay.", name=name
            )
        tally.count("with another value at the same time: both kept", name, differing)
    if (records["known"] == records["time"]).all():
        return records
    return records.sort("patient", "known", maintain_order=True)
