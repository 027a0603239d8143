"""A cohort: one row for each case, with its ID, its patient and where its image is."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imaging.io.case import CaseSource
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import CaseError, InputError, counted, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.study import CohortLike, Study, portable
from radiomics_pipeline.inputs.table import Table
from radiomics_pipeline.inputs.table_files import from_frame, read_table

ROLES = ("ID", "patient", "Image", "Mask", "Label", "Frame", "spacing", "exclude")
_NOT_EXCLUDED = {"", "0", "no", "n", "false", "na", "n/a", "-"}


@dataclass(frozen=True)
class Cohort:
    """The rows that are not excluded.

    Attributes
    ----------
    roles
        The column that plays each of `ROLES`, where there is one.
    sources
        Where each case's files are, or why it has none. None for a cohort without images.
    excluded
        How many rows were left out for each reason.
    """

    table: Table
    roles: Mapping[str, str]
    ids: list[str]
    patients: list[str]
    sources: list[CaseSource | CaseError] | None
    excluded: Mapping[str, int]
    folder: Path
    tables: list[Path]

    def files(self) -> list[Path]:
        """Every input file, none of which may be overwritten."""
        sources = [each for each in self.sources or () if isinstance(each, CaseSource)]
        parts = [part for source in sources for part in (source.image, source.mask)]
        return [*self.tables, *(part for part in parts if isinstance(part, Path))]

    def place(self, position: int) -> str:
        column = self.roles.get("Image") or next(iter(self.table.origins))
        return f"{self.table.place(column, position)} ({self.ids[position]})"

    def beside_inputs(self, *results: pd.DataFrame) -> pd.DataFrame:
        """An ID, the input columns (but not images in memory), and then the `results`."""
        taken = {name for part in results for name in part.columns}
        identifiers = {self.roles.get(role) for role in ("ID", "patient")}
        columns = {} if "ID" in self.roles else {"ID": pd.Series(self.ids)}
        for name, column in self.table.cells.items():
            if name in identifiers:
                columns[name] = pd.Series(cells.texts(self.table, name))
            elif column.dtype != object or not any(map(_is_in_memory, column)):
                columns[name] = cells.as_written(column)
        inputs = {f"input_{name}" if name in taken else name: it for name, it in columns.items()}
        return pd.concat([pd.DataFrame(inputs), *results], axis=1)


def load_cohort(given: CohortLike, study: Study) -> Cohort:
    if isinstance(given, pd.DataFrame):
        table, folder, tables = from_frame("the cohort", given), Path(), []
    else:
        assert study.cohort is not None
        table, folder = read_table(study.cohort, study.sheet), study.cohort.parent
        tables = [study.cohort]
    roles = _roles(table, study)
    table, excluded = _without_excluded(table, roles)
    ids, patients = _identifiers(table, roles)
    sources = _sources(table, roles, folder.absolute(), study) if "Image" in roles else None
    return Cohort(table, roles, ids, patients, sources, excluded, folder.absolute(), tables)


def _roles(table: Table, study: Study) -> dict[str, str]:
    found = {role: table.find(role) for role in ROLES}
    if study.patient is not None:
        found["patient"] = table.require(study.patient)
    # Overlooking this column would put one patient on both sides of a split.
    found["patient"] = found["patient"] or table.find("patient ID") or table.find("subject ID")
    if found["Image"] or found["Mask"]:
        found |= {role: table.require(role) for role in ("Image", "Mask")}
    # An outcome is often called "label".
    outcome = study.outcome and table.find(study.outcome)
    return {role: column for role, column in found.items() if column and column != outcome}


def _without_excluded(table: Table, roles: Mapping[str, str]) -> tuple[Table, Counter[str]]:
    if "exclude" not in roles:
        return table, Counter()
    reasons = [cells.level_of(text) for text in cells.texts(table, roles["exclude"])]
    kept = np.array([reason.casefold() in _NOT_EXCLUDED for reason in reasons])
    if not kept.any():
        raise InputError(f"{table.name}: every row is excluded.")
    excluded = Counter(reason for reason, keep in zip(reasons, kept, strict=True) if not keep)
    for reason, count in excluded.items():
        say(f"{counted(count, 'row')} excluded: {reason}")
    return table.take(np.flatnonzero(kept)), excluded


def _identifiers(table: Table, roles: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Without an ID column, IDs come from the patient or the row: a file name may hold a name."""
    found = {
        role: required_texts(table, roles[role]) for role in ("ID", "patient") if role in roles
    }
    if "ID" in found and roles["ID"] != roles.get("patient"):
        refuse_repeats(table, roles["ID"], found["ID"])
        return found["ID"], found.get("patient", found["ID"])
    rows = next(iter(table.origins.values())).rows
    patients = found.get("patient") or [f"row-{row}" for row in rows]
    if len(set(patients)) == len(patients):
        return patients, patients
    return [f"{patient}-row-{row}" for patient, row in zip(patients, rows, strict=True)], patients


def required_texts(table: Table, column: str) -> list[str]:
    values = cells.texts(table, column)
    if "" in values:
        raise table.error(column, values.index(""), "it is blank, and every row needs one.")
    return values


def refuse_repeats(table: Table, column: str, ids: list[str]) -> None:
    repeated = [each for each, count in Counter(ids).items() if count > 1]
    if repeated:
        raise table.error(
            column,
            ids.index(repeated[0], ids.index(repeated[0]) + 1),
            f"repeated IDs: {listed(repeated)}. Give each row its own ID, and put what a "
            "patient's rows share in a `patient` column.",
        )


def _sources(
    table: Table, roles: Mapping[str, str], folder: Path, study: Study
) -> list[CaseSource | CaseError]:
    def optional_numbers(role: str) -> np.ndarray:
        if role not in roles:
            return np.full(len(table), np.nan)
        values = cells.numbers(table, roles[role])
        wrong = (values <= 0) | ((values % 1 > 0) & (role == "Frame"))
        for position in np.flatnonzero(wrong)[:1]:
            rule = "frames count from 1" if role == "Frame" else "a spacing is above 0"
            raise table.error(roles[role], position, f"it is {values[position]:g}, but {rule}.")
        return values

    labels = cells.texts(table, roles["Label"]) if "Label" in roles else [""] * len(table)
    images, masks = (
        [_source(cell, folder) for cell in table.cells[roles[role]]] for role in ("Image", "Mask")
    )
    rows = zip(images, masks, labels, *map(optional_numbers, ("Frame", "spacing")), strict=True)
    return [
        CaseError(f"the row names no {'image' if image is None else 'mask'}")
        if image is None or mask is None
        else CaseSource(
            image,
            mask,
            label=cells.level_of(label) or None,
            frame=None if np.isnan(frame) else int(frame),
            spacing=None if np.isnan(spacing) else float(spacing),
        )
        for image, mask, label, frame, spacing in rows
    ]


def _source(cell: Any, folder: Path) -> Any:
    if _is_in_memory(cell):
        return cell
    text = cells.cell_text(cell)
    return folder / portable(text) if text else None


def _is_in_memory(cell: Any) -> bool:
    return not (isinstance(cell, str | os.PathLike) or cell is None or pd.api.types.is_scalar(cell))
