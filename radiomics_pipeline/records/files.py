"""One file of records as columns with our names: patient, stay, time, known, end, code, value."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import polars as pl

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.table import Table
from radiomics_pipeline.inputs.table_files import TEXT_SUFFIXES, from_frame, read_table
from radiomics_pipeline.inputs.text import check_file
from radiomics_pipeline.records.codes import SEPARATOR
from radiomics_pipeline.records.settings import ADMISSION, DISCHARGE, Source
from radiomics_pipeline.records.times import Times

MAX_RECORDS_BYTES = 20 * 2**30

_TYPED_BY_HAND = 2**20  # bytes, up to which a file gets the slower reader that forgives more
_UNREADABLE = (pl.exceptions.PolarsError, UnicodeDecodeError, EOFError, gzip.BadGzipFile)
_USUAL_NAMES = {
    "patient": ("patient", "patient_id", "subject_id"),
    "stay": ("stay", "stay_id"),
    "time": ("time",),
    "end": ("end",),
    "known": ("known",),
    "variable": ("variable", "code"),
    "value": ("value", "numeric_value"),
    "text": ("text_value",),
    "unit": ("unit",),
}


@dataclass(frozen=True)
class _Opened:
    """`header` finds columns. `cells` have their `(row)` too, and may not have been read yet."""

    header: Table
    cells: pl.LazyFrame


def files_of(source: Source) -> list[Path]:
    """A folder is a MEDS data set, or any other of Parquet files."""
    if not source.path.is_dir():
        return [source.path]
    data = source.path / "data"
    found = sorted((data if data.is_dir() else source.path).rglob("*.parquet"))
    if not found:
        raise InputError(f"{source.path}: the folder holds no Parquet files of records.")
    return found


def is_long(source: Source, given: Path | pd.DataFrame) -> bool:
    """Whether it has the source's columns of times and codes, as no table of stays does."""
    if isinstance(given, Path) and given.is_dir():
        return any(given.rglob("*.parquet"))
    try:
        header = _open(given, str(given) if isinstance(given, Path) else "", source.sheet).header
    except _UNREADABLE:
        return True  # so that reading it says why
    times, codes = (
        [source.time or "time"],
        source.variable or source.wide or _USUAL_NAMES["variable"],
    )
    return all(any(map(header.find, names)) for names in (times, codes))


def read_source(source: Source, given: Path | pd.DataFrame, times: Times) -> list[pl.DataFrame]:
    """One frame, or one for each `wide` column. A column that the file lacks is left out."""
    name = str(given) if isinstance(given, Path) else "the records"
    times.tally.files.append(name)
    try:
        opened = _open(given, name, source.sheet)
        roles = _roles(source, opened.header)
        parts = [*map(opened.header.require, source.variable)] or roles.pop("variable", [])
        wide = [*map(opened.header.require, source.wide)]
        if not (parts or wide or source.name):
            opened.header.require("variable")
        wanted = dict.fromkeys([*parts, *wide, *(it for (it,) in roles.values())])
        cells = opened.cells.select("(row)", *map(pl.selectors.by_name, wanted)).collect(
            engine="in-memory"
        )
    except _UNREADABLE as error:
        raise InputError(f"{name}: it cannot be read ({str(error).splitlines()[0]}).") from error
    cells = cells.filter(pl.any_horizontal(pl.exclude("(row)").is_not_null()))
    places = cells.select(source=pl.lit(len(times.tally.files) - 1, pl.UInt16), row="(row)")

    records = places
    for role, (column,) in roles.items():
        own = cells[column]
        if role in ("time", "end", "known"):
            read = times.read(places.with_columns(cell=own), column)
            own = read["seconds"]
            if read["is_day"].any():
                records = records.with_columns(read["is_day"].alias(f"{role}_is_day"))
        elif role != "value" or not own.dtype.is_numeric():
            own = _labels(own) if role in ("patient", "stay", "unit") else own.cast(pl.String)
        records = records.with_columns(own.alias(role))
    times.tally.refuse(records.filter(pl.col("patient").is_null()), "it has no patient.")
    has_times = "time" in roles or "known" in roles
    if source.known in (ADMISSION, DISCHARGE) and "known" not in roles:
        records = records.with_columns(at_discharge=source.known == DISCHARGE)
    elif not has_times and wide:
        records = records.with_columns(untimed=True)  # which only an outcome may be
    elif not has_times:
        raise InputError(
            f"{name} has no times. Name their column as `time`; or say when the records became "
            "known, as `known: discharge` for a stay's diagnoses, or `known: admission`."
        )

    prefix = [pl.lit(source.name)] if source.name else []
    if wide:
        return [
            records.with_columns(
                code=pl.lit(SEPARATOR.join([*[source.name or ""] * len(prefix), column])).cast(
                    pl.Categorical
                ),
                value=own if own.dtype.is_numeric() else own.cast(pl.String),
            ).filter(pl.col("value").is_not_null())
            for column, own in ((it, cells[it]) for it in wide)
        ]
    pieces: list[pl.Expr | pl.Series] = [*prefix, *(_labels(cells[it]) for it in parts)]
    code = pl.concat_str(pieces, separator=SEPARATOR, ignore_nulls=True).replace("", None)
    return [
        records.with_columns(code=(code if len(pieces) > 1 else pieces[0]).cast(pl.Categorical))
    ]


def _roles(source: Source, header: Table) -> dict[str, list[str]]:
    """The column that the study names for each, or else one with a usual name."""
    roles = {}
    for role, usual in _USUAL_NAMES.items():
        named = getattr(source, role, None)
        if role == "variable" and (named or source.wide):
            continue
        if role == "known" and named in (ADMISSION, DISCHARGE):
            continue
        if named:
            roles[role] = [header.require(named)]
        elif found := next(filter(None, map(header.find, usual)), None):
            roles[role] = [found]
    return roles if "patient" in roles else {"patient": [header.require("patient")]}


def _labels(column: pl.Series) -> pl.Series:
    """As a spreadsheet shows them: 12, not 12.0. Each distinct one is tidied once."""
    distinct = column.unique().drop_nulls()
    text = distinct.cast(pl.String).str.strip_chars().str.replace(r"^(\d+)\.0$", "$1")
    tidied = text.str.normalize("NFC").replace("", None).cast(pl.Categorical)
    if distinct.is_empty():
        return column.cast(pl.String).cast(pl.Categorical)
    return column.replace_strict(distinct, tidied, default=None, return_dtype=pl.Categorical)


def _open(given: Path | pd.DataFrame, name: str, sheet: str | None) -> _Opened:
    if isinstance(given, pd.DataFrame):
        return _of_table(from_frame(name, given))
    check_file(given, MAX_RECORDS_BYTES)
    suffix = given.suffix.lower()
    if suffix == ".parquet":
        return _of_scan(name, pl.scan_parquet(given, glob=False), first_row=1)
    if suffix != ".gz" and (suffix not in TEXT_SUFFIXES or given.stat().st_size <= _TYPED_BY_HAND):
        return _of_table(read_table(given, sheet))
    with (gzip.open if suffix == ".gz" else open)(given, "rb") as file:
        header = file.readline(100_000).decode()
    separator = max(",;\t", key=header.count)
    scan = pl.scan_csv(given, separator=separator, infer_schema=False, glob=False)
    return _of_scan(name, scan, first_row=2)


def _of_scan(name: str, scan: pl.LazyFrame, first_row: int) -> _Opened:
    columns: Sequence[str] = scan.collect_schema().names()
    header = Table.of(name, pd.DataFrame(index=[0], columns=columns))
    tidied = scan.rename(dict(zip(columns, header.origins, strict=True)))
    return _Opened(header, tidied.with_row_index("(row)", first_row))


def _of_table(table: Table) -> _Opened:
    columns = {
        name: pl.from_pandas(
            column.astype("string").replace("", None) if column.dtype == object else column
        )
        for name, column in table.cells.items()
    }
    rows = pl.Series(next(iter(table.origins.values())).rows, dtype=pl.UInt32)
    return _Opened(table, pl.LazyFrame({"(row)": rows, **columns}))
