"""From files to each variable's records: cleaned, placed in stays, and sorted by when known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from radiomics_pipeline.errors import InputError, listed
from radiomics_pipeline.records import stays as staying
from radiomics_pipeline.records import values
from radiomics_pipeline.records.codes import matches, parts_of
from radiomics_pipeline.records.files import files_of, read_source
from radiomics_pipeline.records.placing import placed
from radiomics_pipeline.records.settings import (
    ADMISSION,
    DAY,
    DEATH,
    DISCHARGE,
    Moment,
    Variable,
    Windowing,
)
from radiomics_pipeline.records.stays import Stays
from radiomics_pipeline.records.tally import Tally
from radiomics_pipeline.records.times import NEVER, Times

MOST_VARIABLES = 1000
_MANY_PATIENTS = 10  # enough to tell a slip from a patient's own ways
_MOST_STRAYS, _LAST_RECORDS = 10, 200


_BUILT_IN = {
    ADMISSION: Variable(codes=(ADMISSION, "hospital_admission"), kind="flag", predictor=False),
    DISCHARGE: Variable(codes=(DISCHARGE, "hospital_discharge"), kind="flag", predictor=False),
    DEATH: Variable(codes=(DEATH, "meds_death"), kind="flag", predictor=False),
    "age": Variable(codes=("age", "birth", "meds_birth"), kind="age", range=(0, 120)),
}
_NONE = pl.DataFrame(
    schema={"source": pl.UInt16, "row": pl.UInt32, "patient": pl.Int32, "code": pl.Categorical}
    | dict.fromkeys(("time", "known"), pl.Int64)
    | {"number": pl.Float64, "text": pl.String, "in_stay": pl.Int32}
)


@dataclass(frozen=True)
class Records:
    """`windowing` is resolved: it names every variable that has records, with its kind and unit.

    Attributes
    ----------
    patients
        Their IDs, in order. A record has the number of its own.
    last_seen
        The time of each patient's last record.
    now
        When the records were taken, if their times are dates; or the time that they `is_as_at`.
    absent
        The variables that training had, and these records do not.
    """

    windowing: Windowing
    by_variable: Mapping[str, pl.DataFrame]
    stays: Stays
    patients: np.ndarray
    last_seen: np.ndarray
    now: int | None
    is_as_at: bool
    times: Times
    files: list[Path]
    absent: list[str]

    @property
    def tally(self) -> Tally:
        return self.times.tally

    def __getitem__(self, variable: str) -> pl.DataFrame:
        return self.by_variable.get(variable, _NONE)

    def has(self, variable: str) -> bool:
        return len(self[variable]) > 0

    @cached_property
    def stay_ids(self) -> np.ndarray:
        """A stay's own ID if no other has it; or else its patient's, with a number."""
        stays, patients = self.stays, pd.Series(self.patients[self.stays.patient])
        if stays.labels.count() == stays.labels.n_unique() == len(patients):
            return stays.labels.cast(pl.String).to_numpy()
        turns = patients.groupby(stays.patient).cumcount() + 1
        return (patients + "-" + turns.astype(str) if stays.from_admissions else patients).to_numpy(
            object
        )

    def cited(self, record: Mapping[str, object]) -> str:
        value = f" {record['text']}" if record.get("text") else ""
        return f"{record['code']}{value} ({self.tally.place(record)})"


def load_records(
    windowing: Windowing,
    frame: pd.DataFrame | None = None,
    *,
    outcome: str | None = None,
    at: Moment | None = None,
) -> Records:
    """`frame` stands in for the only source. Nothing that became known after `at` is kept."""
    times = Times(windowing.clock, Tally())
    given = (
        [(source, it) for source in windowing.records.values() for it in files_of(source)]
        if frame is None
        else [(next(iter(windowing.records.values())), frame)]
    )
    frames = [part for source, each in given for part in read_source(source, each, times)]
    frames = [_with_known(part, times) for part in frames]
    now = None if at is None else times.moment(at)
    if now is not None:
        frames = [_as_known_at(part, now) for part in frames]
    ids = pl.concat([part["patient"].unique() for part in frames]).cast(pl.String).unique().sort()
    if ids.is_empty():
        raise InputError(
            f"{listed(times.tally.files)}: there are no records{f' by {at}' * (at is not None)}."
        )
    number = pl.col("patient").replace_strict(
        ids.cast(pl.Categorical), np.arange(len(ids), dtype=np.int32)
    )
    frames = [part.with_columns(number) for part in frames if len(part)]

    variables = _variables(windowing, frames, outcome)
    found = dict(_by_variable(frames, variables, times.tally))
    timed = pl.concat([part.group_by("patient").agg(pl.col("time").max()) for part in frames])
    if now is None and times.is_calendar:
        now = _end_of_records(frames, found.get(ADMISSION, _NONE), len(ids), times.tally)
    del frames
    last_seen = np.full(len(ids), -NEVER)
    np.maximum.at(
        last_seen, timed["patient"].to_numpy(), timed["time"].fill_null(-NEVER).to_numpy()
    )
    stays = _stays(found, variables, times.tally)
    for name in found:
        found[name], variables[name] = placed(
            found[name], variables[name], name, stays, times.tally
        )
    absent = [
        name
        for name, it in variables.items()
        if it.predictor and it.has_had_records and name not in found
        if it.kind != "flag" or len(ids) >= _MANY_PATIENTS
    ]
    times.tally.findings += [("absent, though training had them", it, 0, "") for it in absent]
    return Records(
        windowing.model_copy(update={"variables": variables, "other_codes": False}),
        found,
        stays,
        ids.to_numpy(),
        last_seen,
        now,
        at is not None,
        times,
        [each for _, each in given if isinstance(each, Path)],
        absent,
    )


def _end_of_records(
    frames: list[pl.DataFrame], admissions: pl.DataFrame, patients: int, tally: Tally
) -> int:
    """The last time, or the last end of a stay.

    A few mistyped dates would close every episode, so those long after all others do not count.
    """
    if "end" in admissions:
        frames = [*frames, admissions.filter(pl.col("end") < NEVER).with_columns(time="end")]
    latest = pl.concat(
        [it.select("source", "row", "time").top_k(_LAST_RECORDS, by="time") for it in frames]
    )
    latest = latest.drop_nulls().sort("time", descending=True).head(_LAST_RECORDS)
    time, strays = latest["time"].to_numpy(), 0
    if patients >= _MANY_PATIENTS and len(time) == _LAST_RECORDS:
        usual = max(7 * DAY, time[_MOST_STRAYS] - time[-1])
        strays = int(max(np.flatnonzero(-np.diff(time[: _MOST_STRAYS + 1]) > usual) + 1, default=0))
    tally.count("long after all others: not taken as the records' end", "any", latest[:strays])
    return int(time[strays]) if len(time) else -NEVER


def _with_known(records: pl.DataFrame, times: Times) -> pl.DataFrame:
    """A record is never known before its time; nor, with only a date, before that day ends."""
    if "time" not in records:
        records = records.with_columns(
            time=pl.col("known") if "known" in records else pl.lit(None, pl.Int64)
        )

    def at_latest(role: str) -> pl.Expr:
        is_day = f"{role}_is_day" in records and times.has_clock_times
        return pl.col(role) + (pl.col(f"{role}_is_day") * (DAY - 1) if is_day else 0)

    known = at_latest("time")
    if "known" in records:
        stated = pl.when(pl.col("time").is_not_null()).then(at_latest("known").fill_null(NEVER))
        known = pl.max_horizontal(known, stated)
    ends = {"end": at_latest("end").clip(upper_bound=NEVER)} if "end" in records else {}
    if "time_is_day" in records:
        ends["day_ends"] = at_latest("time")
    records = records.with_columns(known=known, **ends).select(pl.exclude("^.*_is_day$"))
    return times.tally.without(
        records, pl.col("time").abs() == NEVER, "with an impossible time", "any"
    )


def _as_known_at(records: pl.DataFrame, now: int) -> pl.DataFrame:
    if "end" in records:
        records = records.with_columns(
            end=pl.when(pl.col("end") > now).then(NEVER).otherwise("end")
        )
    return records.filter((pl.col("known") <= now).fill_null(True))


def _codes(frames: list[pl.DataFrame]) -> list[str]:
    return sorted({code for part in frames for code in part["code"].unique().drop_nulls()})


def _takes(name: str, variable: Variable, code: str) -> bool:
    patterns = (*variable.codes, *variable.doses)
    is_its = matches(code, patterns) if patterns else parts_of(code) == parts_of(name)
    return is_its and not matches(code, variable.unless)


def _variables(
    windowing: Windowing, frames: list[pl.DataFrame], outcome: str | None
) -> dict[str, Variable]:
    """The study's own, over those that are built in; and the outcome's, which predict nothing."""
    variables, windows = dict(windowing.variables), windowing.windows
    for name, usual in _BUILT_IN.items():
        name = next((it for it in variables if parts_of(it) == (name,)), name)
        own = variables.get(name, Variable())
        variables[name] = usual.model_copy(
            update={it: getattr(own, it) for it in own.model_fields_set}
        )
    if windows.episodes:
        variables.setdefault(windows.episodes, Variable(kind="flag", predictor=False))
    for name in windows.causes if windowing.by_landmarks else filter(None, [outcome]):
        own = variables.get(name, Variable())
        kind = "flag" if windowing.by_landmarks else own.kind
        variables[name] = own.model_copy(update={"predictor": False, "kind": kind})
    if windowing.other_codes:
        others = [
            it for it in _codes(frames) if not any(_takes(*each, it) for each in variables.items())
        ]
        spellings = {parts_of(code): code for code in reversed(others)}
        if len(spellings) > MOST_VARIABLES:
            raise InputError(
                f"The records have {len(spellings):,} codes, past the limit of {MOST_VARIABLES:,} "
                "variables. List those that you need under `variables` in a study file."
            )
        variables |= {
            code: Variable() for code in sorted(spellings.values()) if code not in variables
        }
    return variables


def _by_variable(
    frames: list[pl.DataFrame], variables: dict[str, Variable], tally: Tally
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Those that have records, whose kinds and units are then filled in."""
    places = []
    for part in frames:
        grouped = part.select("code").with_row_index().group_by("code").agg("index")
        places.append(dict(zip(grouped["code"], grouped["index"], strict=True)))
    codes, taken = _codes(frames), set()
    for name, variable in variables.items():
        own = [code for code in codes if _takes(name, variable, code)]
        taken |= set(own)
        parts = [
            values.with_values(part[pl.concat(rows)], variable, name, tally)
            for part, place in zip(frames, places, strict=True)
            if (rows := [place[code] for code in own if code in place])
        ]
        if parts:
            marked = [it.with_columns(has_end=True) if "end" in it else it for it in parts]
            records = pl.concat(marked, how="diagonal")
            variable = variable.model_copy(
                update={"kind": variable.kind or values.kind_of(records)}
            )
            records, variables[name] = values.cleaned(records, variable, name, tally)
            if len(records):
                yield name, records
    for part in frames:
        unused = ~pl.col("code").cast(pl.String).is_in(list(taken)).fill_null(False)
        tally.count(
            "of a code that no variable takes",
            "any",
            part.select("source", "row", "code").filter(unused),
        )


def _stays(
    found: Mapping[str, pl.DataFrame], variables: Mapping[str, Variable], tally: Tally
) -> Stays:
    discharges = found.get(DISCHARGE, _NONE)
    if ADMISSION in found:
        return staying.of_admissions(found[ADMISSION], discharges, tally)
    firsts = [
        records.filter(pl.col("number").is_not_null() | (variables[name].kind != "age"))
        .group_by("patient")
        .agg(pl.col("time").min())
        for name, records in found.items()
        if not variables[name].reaches_back
    ]
    first = (
        pl.concat([_NONE.select("patient", "time"), *firsts]).group_by("patient").min().drop_nulls()
    )
    if first.is_empty():
        raise InputError(
            f"{listed(tally.files)}: no record with a time is of the variables "
            f"{listed([it for it, own in variables.items() if own.predictor])}. Give their `codes` "
            "under `variables` in a study file."
        )
    return staying.of_patients(first, discharges)
