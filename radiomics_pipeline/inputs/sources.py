"""Where each row's image and mask are, and how to read them."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imaging.io.case import CaseSource
from radiomics_pipeline.errors import CaseError, Problems
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.study import MILLIMETRES_IN, Study, portable
from radiomics_pipeline.inputs.table import Table

_RULES: dict[str, tuple[Callable[[np.ndarray], np.ndarray], str]] = {
    "spacing": (lambda values: values <= 0, "a spacing is above 0"),
    "Frame": (lambda values: (values < 1) | (values % 1 > 0), "frames count from 1"),
    "Label_channel": (lambda values: (values < 0) | (values % 1 > 0), "channels count from 0"),
}


def case_sources(
    table: Table, roles: Mapping[str, str], folder: Path, study: Study, problems: Problems
) -> list[CaseSource | CaseError]:
    numbers = {role: _numbers(table, roles.get(role), role, problems) for role in _RULES}
    labels = cells.texts(table, roles["Label"]) if "Label" in roles else [""] * len(table)
    images, masks = (
        [_source(it, folder) for it in table.cells[roles[role]]] for role in ("Image", "Mask")
    )

    def source(row: int) -> CaseSource | CaseError:
        if images[row] is None or masks[row] is None:
            return CaseError(f"the row names no {'image' if images[row] is None else 'mask'}")
        spacing, frame, channel = (numbers[role][row] for role in _RULES)
        return CaseSource(
            images[row],
            masks[row],
            label=cells.level_of(labels[row])
            if cells.is_number(labels[row])
            else labels[row] or None,
            label_channel=None if channel is None else int(channel),
            frame=None if frame is None else int(frame),
            # Rounded, so that 0.007 cm is the same number as 0.07 mm.
            spacing=spacing and float(f"{spacing * MILLIMETRES_IN[study.spacing_unit]:.14g}"),
        )

    return [source(row) for row in range(len(table))]


def second_sources(
    table: Table, column: str, folder: Path, first: list[CaseSource | CaseError]
) -> dict[int, CaseSource]:
    """By row, the same case with the second reader's mask."""
    masks = [_source(cell, folder) for cell in table.cells[column]]
    return {
        row: replace(source, mask=mask)
        for row, (source, mask) in enumerate(zip(first, masks, strict=True))
        if mask is not None and isinstance(source, CaseSource)
    }


def files_of(sources: Iterable[CaseSource | CaseError]) -> list[Path]:
    parts = (part for it in sources if isinstance(it, CaseSource) for part in (it.image, it.mask))
    return [part for part in parts if isinstance(part, Path)]


def _numbers(table: Table, column: str | None, role: str, problems: Problems) -> list[float | None]:
    if column is None:
        return [None] * len(table)
    values, (is_wrong, rule) = cells.numbers(table, column, problems), _RULES[role]
    wrong = is_wrong(values)
    for position in np.flatnonzero(wrong).tolist():
        problems.add(table.error(column, position, f"it is {values[position]:g}, but {rule}."))
    return [
        None if np.isnan(value) else value for value in np.where(wrong, np.nan, values).tolist()
    ]


def _source(cell: Any, folder: Path) -> Any:
    if is_in_memory(cell):
        return cell
    text = cells.cell_text(cell).strip('"')  # as Windows' "Copy as path" leaves it
    return folder / portable(text) if text else None


def is_in_memory(cell: Any) -> bool:
    return not (isinstance(cell, str | os.PathLike) or cell is None or pd.api.types.is_scalar(cell))
