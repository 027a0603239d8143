"""CSV, TSV, Excel and Parquet files as tables."""

import csv
import io
import re
import zipfile
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from radiomics_pipeline.errors import InputError, listed
from radiomics_pipeline.inputs.cells import cell_text, is_number
from radiomics_pipeline.inputs.table import Table
from radiomics_pipeline.inputs.text import check_file, read_text

MAX_TABLE_BYTES = 2**30
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_HEADER_SEARCH_ROWS = 30
_ESCAPED_FORMULA = re.compile(r"^'(?=[=+\-@])")  # as our own CSV files keep such text from Excel


def read_table(path: Path, sheet: str | None = None) -> Table:
    check_file(path, MAX_TABLE_BYTES)
    suffix = path.suffix.lower()
    if suffix in TEXT_SUFFIXES:
        return _read_separated(path)
    if suffix not in (*WORKBOOK_SUFFIXES, ".parquet"):
        raise InputError(f"{path}: a table must be .csv, .tsv, .xlsx or .parquet.")
    try:
        return _read_parquet(path) if suffix == ".parquet" else _read_workbook(path, sheet)
    except InputError:
        raise
    except Exception as error:  # both libraries raise many kinds on a damaged file
        raise InputError(f"{path}: it cannot be read as {suffix} ({error}).") from error


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    named_index = any(level is not None and level not in frame for level in frame.index.names)
    return Table.of(name, frame.reset_index() if named_index else frame)


def _read_parquet(path: Path) -> Table:
    return from_frame(str(path), pd.read_parquet(path))


def _read_separated(path: Path) -> Table:
    text = read_text(path)

    def regularity(separator: str) -> tuple[int, int]:
        """How many of the first lines it cuts into equally many cells, and into how many."""
        lines = islice(io.StringIO(text), _HEADER_SEARCH_ROWS)
        widths = Counter(
            len(next(csv.reader([line[:100_000]], delimiter=separator), ())) for line in lines
        )
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    separator = max(",;\t", key=regularity)
    # Strict, or a stray quotation mark would swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            rows.append([_ESCAPED_FORMULA.sub("", cell.strip(" \t\n\0\xa0")) for cell in row])
    except csv.Error as error:
        cause = f"a quotation mark is not closed where its cell ends ({error})"
        raise InputError(f"{path}, row {len(rows) + 1}: {cause}.") from error
    has_commas = separator == ";" and any("," in it and is_number(it) for row in rows for it in row)
    return _from_rows(str(path), rows, decimal_comma=has_commas)


def _read_workbook(path: Path, sheet: str | None) -> Table:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
                raise InputError(
                    f"{path}: it unpacks to over {MAX_TABLE_BYTES:,} bytes, the limit."
                )
    with CalamineWorkbook.from_path(path) as workbook:
        names = workbook.sheet_names
        if sheet is not None and sheet not in names:
            raise InputError(f"{path} has no sheet {sheet}, only {listed(names)}.")
        sheets = {
            name: _unmerged(workbook.get_sheet_by_name(name, load_merged_cells=True))
            for name in (names if sheet is None else [sheet])
        }
    sizes = {name: sum(cell != "" for row in rows for cell in row) for name, rows in sheets.items()}
    # Notes and code lists are far smaller than the data. Between two tables, the user chooses.
    candidates = [name for name, size in sizes.items() if 4 * size >= max(sizes.values())]
    if len(candidates) > 1:
        raise InputError(
            f"{path} has tables on the sheets {listed(candidates)}. "
            "Name one as `sheet` in a study file, or save it alone."
        )
    return _from_rows(str(path), [list(map(cell_text, row)) for row in sheets[candidates[0]]])


def _unmerged(sheet: Any) -> list[list[Any]]:
    """A cell merged down a column, as over a patient's lesions, holds for each of its rows."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _from_rows(name: str, rows: list[list[str]], *, decimal_comma: bool = False) -> Table:
    """Skip titles above the header, empty rows and empty columns."""
    filled = [(number, row) for number, row in enumerate(rows, start=1) if any(row)]
    if not filled:
        raise InputError(f"{name}: the file holds no table.")
    widths = [sum(map(bool, row)) for _, row in filled[:_HEADER_SEARCH_ROWS]]
    widths[0] += all(filled[0][1][1:]) and not filled[0][1][0]  # pandas and R name no index
    # Titles, export details and group names fill few cells; a header may leave one or two blank.
    start = next(index for index, width in enumerate(widths) if width > 0.7 * max(widths))
    (header_number, header), body = filled[start], filled[start + 1 :]
    if 2 * sum(map(is_number, header)) > widths[start]:
        raise InputError(f"{name}, row {header_number}: expected column names, but found numbers.")

    for number, row in body:
        if any(row[len(header) :]):
            raise InputError(
                f"{name}, row {number}: it has {len(row)} cells, but the header has {len(header)}. "
                "Put quotation marks around a value that holds the separator."
            )
    padded = [(row + [""] * len(header))[: len(header)] for _, row in body]
    names = [column or f"column {index}" for index, column in enumerate(header, start=1)]
    used = [bool(column) or any(row[i] for row in padded) for i, column in enumerate(header)]
    cells = pd.DataFrame(padded, columns=names, dtype=object).loc[:, used]
    return Table.of(name, cells, [number for number, _ in body], decimal_comma=decimal_comma)
