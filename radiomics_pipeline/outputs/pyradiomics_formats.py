"""Results as pyradiomics' command line writes them."""

import json
import math
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Any

import pandas as pd

from radiomics_pipeline.console import printable
from radiomics_pipeline.outputs.files import replacing
from radiomics_pipeline.outputs.tables import write_separated


class Format(StrEnum):
    TXT = "txt"
    CSV = "csv"
    JSON = "json"


class PathFormat(StrEnum):
    ABSOLUTE = "absolute"
    RELATIVE = "relative"
    BASENAME = "basename"

    def applied_to(self, path: Path, folder: Path) -> str:
        if self is PathFormat.BASENAME:
            return path.name
        return (
            os.path.relpath(path, folder) if self is PathFormat.RELATIVE else os.path.normpath(path)
        )


def write_cases(
    table: pd.DataFrame,
    lacking: list[Collection[str]],
    path: Path | None,
    form: Format,
    skip_nans: bool,
) -> None:
    """To standard output without a `path`. Each case is `lacking` some columns altogether."""
    with nullcontext(sys.stdout.buffer) if path is None else replacing(path) as file:
        if form is Format.CSV:
            write_separated(table, file, ",")
        elif form is Format.JSON:
            cases = [_without_nans(case) for case in _cases(table, lacking, skip_nans)]
            file.write(json.dumps(cases, indent=2, default=str).encode() + b"\n")
        else:
            for number, case in enumerate(_cases(table, lacking, skip_nans), 1):
                lines = (f"Case-{number}_{name}: {value}" for name, value in case.items())
                file.write(
                    "".join(printable(it.replace("\n", " ")) + "\n" for it in lines).encode()
                )
        file.flush()


def _cases(
    table: pd.DataFrame, lacking: list[Collection[str]], skip_nans: bool
) -> Iterator[dict[str, Any]]:
    names = table.columns.tolist()
    for values, own in zip(table.to_numpy(object), lacking, strict=True):
        yield {
            name: value
            for name, value in zip(names, values, strict=True)
            if name not in own and not (skip_nans and _is_no_number(value))
        }


def _without_nans(case: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN, and strict readers refuse it."""
    return {
        name: _without_nans(it) if isinstance(it, dict) else None if _is_no_number(it) else it
        for name, it in case.items()
    }


def _is_no_number(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)
