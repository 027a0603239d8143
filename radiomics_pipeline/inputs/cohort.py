"""A cohort: one row for each case, with its ID, its patient and where its image is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from imaging.io.case import CaseSource
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import CaseError, InputError, Problems, counted
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.clinical import id_column, join_clinical
from radiomics_pipeline.inputs.folder_table import read_folder
from radiomics_pipeline.inputs.roles import (
    PATIENT_FOLDER,
    as_pyradiomics_reads,
    exclusions,
    find_roles,
    identifiers,
)
from radiomics_pipeline.inputs.sources import case_sources, files_of, is_in_memory, second_sources
from radiomics_pipeline.inputs.study import CohortLike, Study
from radiomics_pipeline.inputs.table import Table
from radiomics_pipeline.inputs.table_files import from_frame, read_table
from radiomics_pipeline.records.settings import Moment

if TYPE_CHECKING:
    from radiomics_pipeline.records.stay_cohort import Windowed


@dataclass(frozen=True)
class Cohort:
    """The rows that are not excluded.

    Attributes
    ----------
    roles
        The column that plays each role, where there is one.
    sources
        Where each case's files are, or why it has none. None for a cohort without images.
    second_sources
        By row, for the cases that a second reader outlined.
    excluded
        How many rows were left out for each reason.
    folder
        Where relative paths start.
    windowed
        How the table was made, if from records.
    """

    table: Table
    roles: Mapping[str, str]
    ids: list[str]
    patients: list[str]
    sources: list[CaseSource | CaseError] | None
    second_sources: Mapping[int, CaseSource]
    excluded: Mapping[str, int]
    folder: Path
    tables: list[Path]
    windowed: "Windowed | None" = None

    def files(self) -> list[Path]:
        """Every input file, none of which may be overwritten."""
        return [*self.tables, *files_of([*(self.sources or ()), *self.second_sources.values()])]

    def require_images(self) -> list[CaseSource | CaseError]:
        if self.sources is None:
            raise InputError(
                f"{self.table.name} has no Image and Mask columns. "
                "If it calls them something else, run `radpipe init` on it."
            )
        return self.sources

    def place(self, position: int) -> str:
        column = self.roles.get("Image") or next(iter(self.table.origins))
        return f"{self.table.place(column, position)} ({self.ids[position]})"

    def grouping(self) -> str:
        """How the rows were grouped into patients, which users must be able to check."""
        rows = counted(len(self.ids), "row")
        if "patient" not in self.roles:
            return f"{rows}, each taken as one patient. If a patient has several, give --patient"
        patients = counted(len(set(self.patients)), "patient")
        return f"{rows} of {patients}, by the column {self.roles['patient']}"

    def rows_by_patient(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, patient in enumerate(self.patients):
            rows.setdefault(patient, []).append(row)
        return rows

    def without(self, lost: np.ndarray, reason: str) -> Self:
        """As if those rows had been excluded."""
        rows = np.flatnonzero(~lost).tolist()
        return replace(
            self,
            table=self.table.take(np.array(rows)),
            ids=[self.ids[row] for row in rows],
            patients=[self.patients[row] for row in rows],
            sources=self.sources and [self.sources[row] for row in rows],
            second_sources={
                new: it for new, row in enumerate(rows) if (it := self.second_sources.get(row))
            },
            excluded={**self.excluded, reason: int(lost.sum())},
        )

    def as_patients(self, rows: np.ndarray) -> Self:
        """The cohort of these rows, one for each patient, whose IDs are now the patients'."""
        patients = [self.patients[row] for row in rows]
        sources = self.sources and [self.sources[row] for row in rows]
        return replace(
            self,
            table=self.table.take(rows),
            ids=patients,
            patients=patients,
            sources=sources,
            second_sources={},
        )

    def beside_inputs(self, *results: pd.DataFrame, literal: bool = False) -> pd.DataFrame:
        """An ID, the input columns (but not images in memory), and then the `results`.

        If `literal`, no ID is added, and every cell stays as it was typed.
        """
        taken = {name for part in results for name in part.columns}
        as_text = {self.roles.get(role) for role in ("ID", "patient")}
        columns = {} if "ID" in self.roles or literal else {"ID": pd.Series(self.ids)}
        for name, column in self.table.cells.items():
            in_memory = column.dtype == object and any(map(is_in_memory, column))
            if name in as_text:
                columns[name] = pd.Series(cells.texts(self.table, name))
            elif not in_memory:
                columns[name] = column.map(cells.cell_text) if literal else cells.as_written(column)
        inputs = {f"input_{name}" if name in taken else name: it for name, it in columns.items()}
        return pd.concat([pd.DataFrame(inputs), *results], axis=1)


def load_cohort(
    given: CohortLike,
    study: Study,
    problems: Problems,
    *,
    usual_patient: str | None = None,
    literal: bool = False,
    labelled: bool = True,
    at: Moment | None = None,
) -> Cohort:
    """Read a cohort. Faulty cells go to `problems`, and count as blank.

    `usual_patient` is the patient column if the table has it and the study names none.
    A `literal` reading is pyradiomics': few columns have a meaning, and IDs may repeat.
    Records need no outcome unless `labelled`, and are read as known `at` a time.
    """
    sheet = None if study.clinical is None else read_table(study.clinical, study.sheet)
    tables = [] if study.clinical is None else [study.clinical]
    unpaired: dict[str, CaseError] = {}
    windowed = None
    if at is not None and not study.records:
        raise InputError("--at is for time-stamped records, and this cohort is none.")
    if study.records:
        from radiomics_pipeline.records.stay_cohort import read_stays

        stays, windowed = read_stays(study, given, labelled=labelled, at=at)
        table, folder, tables = from_frame("the stays", stays), Path(), [*windowed.files, *tables]
    elif isinstance(given, pd.DataFrame) or study.cohort is None:
        table, folder = from_frame("the cohort", given), Path()
    elif study.cohort.is_dir():
        known_ids = set(cells.texts(sheet, id_column(sheet, study))) if sheet else set()
        (table, unpaired), folder = read_folder(study.cohort, study, known_ids), study.cohort
    elif study.image_pattern or study.mask_pattern:
        raise InputError(f"{study.cohort} is no folder, so it takes no image or mask pattern.")
    else:
        table = read_table(study.cohort, None if sheet else study.sheet)
        folder, tables = study.cohort.parent, [study.cohort, *tables]
    _refuse_records(table, study)
    caseless = 0
    if sheet is not None:
        table, caseless = join_clinical(table, sheet, study, problems)

    if (
        usual_patient not in (None, PATIENT_FOLDER)
        and not study.patient
        and table.find(usual_patient or "")
    ):
        study = study.model_copy(update={"patient": usual_patient})
    roles = find_roles(table, study)
    if literal and not (study.cohort and study.cohort.is_dir()):
        roles = as_pyradiomics_reads(roles, study)
    reasons = exclusions(table, roles, study)
    excluded = Counter(filter(None, reasons))
    for reason, count in excluded.items():
        say(f"{counted(count, 'row')} excluded: {reason}")
    excluded += Counter({"in the sheet, but no case was found": caseless})
    table = table.take(np.flatnonzero([reason is None for reason in reasons]))

    if literal and not unpaired:
        ids = patients = [f"Case-{row + 1}" for row in range(len(table))]
    else:
        ids, patients = identifiers(table, roles, problems)
    folder, sources, second = (study.image_folder or folder).absolute(), None, {}
    if "Image" in roles:
        found = case_sources(table, roles, folder, study, problems)
        sources = [unpaired.get(case, source) for case, source in zip(ids, found, strict=True)]
        second = second_sources(table, roles["Mask2"], folder, sources) if "Mask2" in roles else {}
    return Cohort(table, roles, ids, patients, sources, second, excluded, folder, tables, windowed)


def _refuse_records(table: Table, study: Study) -> None:
    long_forms = (("patient", "time", "variable", "value"), ("subject_id", "time", "numeric_value"))
    if any(all(map(table.find, it)) for it in long_forms) and not (
        study.records or table.find(study.outcome or "Image")
    ):
        raise InputError(
            f"{table.name} looks like time-stamped records. Give --recipe clabsi or "
            "pulmonary-embolism, or name it under `records` in a study file."
        )


def load_study(given: CohortLike, study: Study, problems: Problems) -> tuple[Study, Cohort]:
    """A cohort to train on, and the study with what only its records can settle."""
    if study.by_landmarks:
        raise InputError("This needs one row for each stay, and the study is by landmarks.")
    cohort = load_cohort(given, study, problems)
    if cohort.windowed is not None:
        return cohort.windowed.applied_to(study, cohort.table.cells), cohort
    if study.test.latest:
        raise InputError("`test.latest` is for records. Split a table with --test-since.")
    return study, cohort
