"""What the cells of a column mean: text, numbers, categories or an outcome."""

import math
import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from radiomics_pipeline.errors import InputError, Problems, listed
from radiomics_pipeline.inputs.table import Table

MISSING = {"", "?", "na", "n/a", "n.a", "nan", "null", "#n/a", "missing", "unknown"}
MISSING |= {"not available", "not applicable"}
MISSING_NUMBER = MISSING | {"-", "--", "nd"}  # but not "none", which may well mean 0

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_DRESSED_NUMBER = re.compile(r"[<>≤≥~]=? ?[\d.,]+.*|[+-]?[\d.,]+( ?%| \S+|[a-zµ/]{2,})")
_GRADE = re.compile(r"\d[a-e]")  # BI-RADS 4a, Gleason 7b
_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d{1,2})?)?", re.ASCII)
_PUNCTUATION = str.maketrans(dict.fromkeys("\u2010\u2012\u2013\u2014\u2212", "-") | {"\u2019": "'"})

EVIDENT_EVENTS = {"1": "0", "yes": "no", "y": "n", "true": "false", "positive": "negative"}
EVIDENT_EVENTS |= {"pos": "neg", "present": "absent", "malignant": "benign"}


def cell_text(value: Any) -> str:
    """A cell as its spreadsheet shows it: 12, not 12.0."""
    if isinstance(value, str):
        return value.strip()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def tidy(text: str) -> str:
    """Remove differences that only typing makes: widths, dashes, spaces, a final full stop."""
    words = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split()
    return " ".join(words).removesuffix(".")


def level_of(text: str) -> str:
    """A category's name, in which 1.0 is 1."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", tidy(text))


def texts(table: Table, column: str) -> list[str]:
    """Exact text, for IDs and paths. A blank cell gives ""."""
    return [unicodedata.normalize("NFC", cell_text(value)) for value in table.cells[column]]


def numbers(table: Table, column: str, problems: Problems) -> np.ndarray:
    """A column that must hold numbers. Missing values give NaN, and so do problems."""
    if pd.api.types.is_numeric_dtype(table.cells[column]):
        values = table.cells[column].to_numpy(np.float64, na_value=np.nan)
    elif (values := _plain_numbers(table, column)) is None:
        cells = [tidy(text) for text in texts(table, column)]
        values = np.full(len(cells), np.nan)
        comma = _has_decimal_comma(cells, table.origins[column].decimal_comma)
        for position, text in enumerate(cells):
            if text.casefold() in MISSING_NUMBER:
                continue
            if cause := _why_no_number(text, comma):
                problems.add(table.error(column, position, cause))
            else:
                values[position] = float(text.replace(",", "."))
    for position in np.flatnonzero(np.isinf(values)).tolist():
        problems.add(table.error(column, position, "the number is infinite."))
    return np.where(np.isinf(values), np.nan, values)


def categories(table: Table, column: str) -> pd.Series:
    """A column of categories, each in its commonest spelling. Missing values give None."""
    levels = [level_of(text) for text in texts(table, column)]
    spellings = {level.casefold(): level for level, _ in Counter(levels).most_common()[::-1]}
    unified = [
        None if each.casefold() in MISSING else spellings[each.casefold()] for each in levels
    ]
    return pd.Series(unified, name=column, dtype=object)


def predictor(table: Table, column: str, problems: Problems) -> pd.Series:
    """Numbers if most cells look like numbers, so that one odd cell is an error, not a category."""
    dtype = table.cells[column].dtype
    if isinstance(dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(dtype):
        return categories(table, column)
    if not pd.api.types.is_numeric_dtype(dtype):
        known = [tidy(text).casefold() for text in texts(table, column)]
        known = [text for text in known if text not in MISSING_NUMBER]
        numeric = sum(bool(is_number(text) or _DRESSED_NUMBER.fullmatch(text)) for text in known)
        graded = len(set(known)) <= 12 and sum(bool(_GRADE.fullmatch(it)) for it in known) > 1
        if graded or 2 * numeric < len(known):
            return categories(table, column)
    before = len(problems.messages)
    values = numbers(table, column, problems)
    if len(problems.messages) > before:
        problems.messages[-1] += (
            f" If {column} holds categories, list it under `categories` in a study file."
        )
    return pd.Series(values, name=column)


def as_kind(table: Table, column: str, problems: Problems, *, category: bool) -> pd.Series:
    """A column whose kind is already known."""
    if category:
        return categories(table, column)
    return pd.Series(numbers(table, column, problems), name=column)


def outcome(table: Table, column: str, event: str | None) -> tuple[np.ndarray, tuple[str, str]]:
    """Return 1, 0 or NaN for each row, and the two levels with the event first."""
    values = categories(table, column)
    counts = Counter(values.dropna())
    levels = {level.casefold(): level for level, _ in counts.most_common()}
    spelt = (event or "").strip().casefold()
    other = (
        level_of(spelt[4:].strip()) if spelt.startswith("not ") and spelt not in levels else None
    )
    if other in levels and len(levels) > 1:
        coded = [math.nan if it is None else float(it != levels[other]) for it in values]
        return np.array(coded), (f"not {levels[other]}", levels[other])
    if len(levels) > 2:
        rarest = counts.most_common()[-1][0]
        found = listed([f"{level} ({count})" for level, count in counts.most_common()])
        cause = f'an outcome has two values, but "{rarest}" is one of {len(levels)}: {found}.'
        cause += f' If all but one are the event, write --event "not {counts.most_common()[0][0]}".'
        raise table.error(column, values.tolist().index(rarest), cause)
    if len(levels) < 2:
        found = f"every value is {next(iter(counts))}" if counts else "it is empty"
        raise InputError(f"{table.name}, column {column}: an outcome has two values, but {found}.")

    chosen = level_of(event).casefold() if event is not None else evident_event(list(levels))
    if chosen not in levels:
        raise InputError(
            f"{table.name}, column {column}: the values are {' and '.join(levels.values())}. "
            "Say which is the event with --event."
        )
    coded = [math.nan if value is None else float(value == levels[chosen]) for value in values]
    return np.array(coded), (levels.pop(chosen), next(iter(levels.values())))


def evident_event(levels: list[str]) -> str | None:
    """Of two levels in lower case, the one that plainly means yes."""
    return next((level for level in levels if EVIDENT_EVENTS.get(level) in levels), None)


def looks_like_identifiers(column: pd.Series) -> bool:
    return column.nunique() > max(column.count() / 2, 10)


def as_written(column: pd.Series) -> pd.Series:
    """For passing through: plain numbers become numbers again, while 007 stays text."""
    if column.dtype != object:
        return column
    cells = pd.Series([cell_text(value) for value in column], name=column.name, dtype=object)
    if all(map(_PLAIN_NUMBER.fullmatch, cells)):
        whole = all(cell.lstrip("-").isdigit() for cell in cells)
        return cells.replace("", "nan").astype(np.int64 if whole else np.float64)
    return cells


def _plain_numbers(table: Table, column: str) -> Any:
    """A quick way for the usual column, which matters in a table of a thousand features."""
    written = table.cells[column].tolist()
    if table.origins[column].decimal_comma or not all(isinstance(each, str) for each in written):
        return None
    if not all(map(_PLAIN_NUMBER.fullmatch, written)):
        return None
    return np.array([each or "nan" for each in written], np.float64)


def _has_decimal_comma(cells: list[str], likely: bool) -> bool:
    with_comma = [text for text in cells if "," in text and is_number(text)]
    return likely or any(not _THOUSANDS.fullmatch(text) for text in with_comma)


def _why_no_number(text: str, decimal_comma: bool) -> str | None:
    if not is_number(text):
        return f'"{text[:60]}" is not a number. Correct it or leave it blank.'
    if ("." if decimal_comma else ",") in text and _THOUSANDS.fullmatch(text.replace(".", ",")):
        return f'"{text}" may be a decimal or have a thousands separator. Write it plainly.'
    return None
