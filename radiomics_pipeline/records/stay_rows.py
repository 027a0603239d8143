"""One row for each stay, a set time after it starts; and why some stays are left out."""

import numpy as np
import pandas as pd
import polars as pl

from radiomics_pipeline.errors import InputError, listed
from radiomics_pipeline.records.codes import parts_of
from radiomics_pipeline.records.features import Rows, features, summarised, window_of
from radiomics_pipeline.records.loading import Records
from radiomics_pipeline.records.settings import in_words, seconds
from radiomics_pipeline.records.stay_outcomes import Outcomes
from radiomics_pipeline.records.times import NEVER


def stay_table(records: Records, outcomes: Outcomes | None) -> pd.DataFrame:
    """`ID, patient, start, time, exclude`, the features, and any outcome with its `evidence`."""
    stays, windows = records.stays, records.windowing.windows
    since = _first_measurements(records) if windows.start == "first_measurement" else stays.start
    never_measured = since == NEVER
    since = np.where(never_measured, stays.start, since)
    rows = Rows(stays.patient, stays.start, since, since + seconds(windows.after))

    unfit = ineligible(records, rows)
    reasons = dict([unfit.popitem()] if records.windowing.eligibility.least_age else [])
    reasons["No measurements"] = never_measured
    reasons[f"Left within {in_words(windows.after)}"] = stays.end < rows.time
    if records.now is not None:
        reasons[f"Records end within {in_words(windows.after)}"] = records.now < rows.time
    reasons |= unfit
    if outcomes is not None:
        reasons["Had the outcome already"] = outcomes.onset <= rows.time
    head = {
        "ID": records.stay_ids,
        "patient": records.patients[stays.patient],
        "start": records.times.shown(stays.start),
        "time": records.times.shown(rows.time),
        "exclude": np.select(list(reasons.values()), list(reasons), ""),
    }
    tail = {outcomes.name: outcomes.values, "evidence": outcomes.evidence} if outcomes else {}
    return pd.DataFrame(head | dict(features(records, rows)) | tail)


def ineligible(records: Records, rows: Rows) -> dict[str, np.ndarray]:
    """The rows that fail each rule, by what was known at their time. That of age is the last."""
    rules, variables = records.windowing.eligibility, records.windowing.variables
    age = next(name for name in variables if parts_of(name) == ("age",))

    def exists(name: str) -> bool:
        return name in variables and variables[name].has_had_records

    needs = [[it] for it in (*rules.all_of, *[age] * bool(rules.least_age))] + [list(rules.any_of)]
    for names in filter(None, needs):
        if not any(map(exists, names)):
            raise InputError(
                f"`eligibility` asks for {' or '.join(names)}, of which there are no records. Give "
                "its `codes` under `variables`, or change the rule."
            )

    def has(name: str) -> np.ndarray:
        return window_of(records, name, rows).any()

    found = {}
    if rules.all_of:
        found[f"Without all of {listed(rules.all_of, 5)}"] = ~np.all(
            [*map(has, rules.all_of)], axis=0
        )
    if any_of := list(filter(exists, rules.any_of)):
        found[f"Without any of {listed(any_of, 3)}"] = ~np.any([*map(has, any_of)], axis=0)
    if rules.least_age:
        years = summarised(records, age, window_of(records, age, rows), "age", rows)
        found[f"Younger than {rules.least_age:g}, or of unknown age"] = ~(years >= rules.least_age)
    return found


def _first_measurements(records: Records) -> np.ndarray:
    """Of the variables that eligibility names, or else of any that are numbers with times."""
    rules = records.windowing.eligibility
    names = [*rules.all_of, *rules.any_of] or [
        name
        for name, it in records.windowing.variables.items()
        if it.predictor and it.kind == "number" and not (it.fixed or it.lookback)
    ]
    first = np.full(len(records.stays.start), NEVER)
    for name in names:
        own = records[name].filter(pl.col("in_stay") >= 0)
        np.minimum.at(first, own["in_stay"].to_numpy(), own["known"].to_numpy())
    return first
