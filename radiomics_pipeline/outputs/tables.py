"""Tables as CSV, TSV, Parquet or xlsx, in which users' text stays text."""

import io
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.outputs.files import check_outputs, replacing

SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")

_ROWS_AT_ONCE, _PRINTING_THREADS = 500, 4
_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.,]*$)|[=@].")


def check_table_output(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the output must end in {', '.join(SUFFIXES)}.")
    check_outputs([path], inputs)


def write_table(table: pd.DataFrame, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".xlsx"):  # whose cells hold no tuples or dictionaries
        mixed = {name: it.map(_as_cell) for name, it in table.items() if it.dtype == object}
        table = table.assign(**mixed) if mixed else table
    with replacing(path) as file:
        if suffix == ".parquet":
            file.write(table.to_parquet(index=False))
        elif suffix == ".xlsx":
            file.write(_workbook(table))
        else:
            write_separated(table, file, "\t" if suffix == ".tsv" else ",")


def _as_cell(value: object) -> object:
    return str(value) if isinstance(value, tuple | dict) else value


def _workbook(table: pd.DataFrame) -> bytes:
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    buffer = io.BytesIO()
    table.to_excel(buffer, index=False, engine="xlsxwriter", engine_kwargs={"options": options})
    return buffer.getvalue()


def write_separated(table: pd.DataFrame, file: BinaryIO, separator: str) -> None:
    """Through Arrow, which prints numbers several times faster than pandas."""
    from pyarrow import csv

    columns = [
        pa.array(column.to_numpy(), from_pandas=True)
        if column.dtype.kind in "fiu"
        else pa.array([_as_text(value) for value in column], pa.string())
        for _, column in table.items()
    ]
    names = [_as_text(name) for name in table.columns]
    whole = pa.table(columns, names)

    def printed(start: int) -> pa.Buffer:
        buffer = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=start == 0, delimiter=separator)
        csv.write_csv(whole.slice(start, _ROWS_AT_ONCE), buffer, options)
        return buffer.getvalue()

    with ThreadPoolExecutor(_PRINTING_THREADS) as threads:
        file.writelines(threads.map(printed, range(0, max(len(table), 1), _ROWS_AT_ONCE)))


def _as_text(value: object) -> str | None:
    """An apostrophe keeps a spreadsheet from running a formula. Our reader removes it again."""
    text = "" if pd.isna(value) else str(value)
    return f"'{text}" if _FORMULA.match(text) else text or None
