"""Where and how `extract` writes its results."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from imaging.io.case import CaseSource
from imaging.settings import ExtractionSettings
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.batch.measuring import Measurements
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import counted
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.outputs.files import check_outputs
from radiomics_pipeline.outputs.pyradiomics_formats import Format, PathFormat, write_cases
from radiomics_pipeline.outputs.tables import check_table_output, write_table
from radiomics_pipeline.provenance import listed_settings, provenance


@dataclass(frozen=True)
class ExtractionOutput:
    """With a `form` and no `path`, results are printed. `folder` gets each case's own files."""

    path: Path | None
    folder: Path | None
    form: Format | None
    path_format: PathFormat | None
    as_maps: bool
    skip_nans: bool
    unix_path: bool

    def check(self, inputs: list[Path]) -> None:
        if self.path is not None and self.form is None:
            check_table_output(self.path, inputs)
        elif self.path is not None:
            check_outputs([self.path], inputs)
        if self.folder is not None:
            pattern = "Case-*_*.nrrd" if self.as_maps else "features_*.csv"
            check_outputs(
                [self.folder / pattern.replace("*", "1"), *self.folder.glob(pattern)], inputs
            )

    def table_of(
        self, found: Measurements, task: CaseTask, settings: ExtractionSettings
    ) -> pd.DataFrame:
        """The inputs, the status, any diagnostics, and then the features or the maps' paths."""
        status, measured = found.record(), found.measured
        shared = {}
        if task.with_diagnostics:
            shared = provenance(
                listed_settings(settings), settings.model_dump(mode="json")["imageType"]
            )
        rows = [shared | measured[row].record if row in measured else {} for row in status.index]
        records = pd.DataFrame(rows, dtype=object)
        if self.as_maps and self.unix_path:
            records = records.map(lambda it: it.replace(os.sep, "/") if isinstance(it, str) else it)
        features = pd.DataFrame(index=status.index) if self.as_maps else found.features()
        if task.literal:
            status = status[["status", "message"]]
            lacking = set.intersection(*map(set, self._lacking(found, features.columns)))
            features = features.drop(columns=list(lacking))
        table = found.cohort.beside_inputs(status, records, features, literal=task.literal)
        return self._with_paths(table, found.cohort)

    def write(self, table: pd.DataFrame, found: Measurements) -> None:
        if self.folder is not None and not self.as_maps:
            for row in range(len(table)):
                write_table(table.iloc[[row]], self.folder / f"features_{row + 1}.csv")
        if self.form is not None:
            results = table.columns[table.columns.get_loc("message") + 1 :]
            write_cases(table, self._lacking(found, results), self.path, self.form, self.skip_nans)
        elif self.path is not None:
            write_table(table, self.path)
        if place := self.folder if self.as_maps else self.path:
            done = f"{len(found.measured):,} of {counted(len(table), 'case')}"
            say(f"Wrote the {'maps' if self.as_maps else 'features'} of {done} to {place}")

    def _lacking(self, found: Measurements, columns: pd.Index) -> list[Collection[str]]:
        """For each case, the columns of results that it does not have, not even as NaN."""
        known: dict[tuple[object, ...], set[str]] = {}

        def of(case: Measured) -> set[str]:
            if (key := (case.dimensions, case.absent, *case.record)) not in known:
                own = [] if self.as_maps else found.settings.columns(case.dimensions)
                has = {*case.record, *(it for it in own if not it.startswith(case.absent))}
                shared = ("diagnostics_Versions", "diagnostics_Configuration")
                known[key] = {it for it in columns if it not in has and not it.startswith(shared)}
            return known[key]

        everything = set(columns)
        return [of(it) if isinstance(it, Measured) else everything for it in found.results]

    def _with_paths(self, table: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
        for role in ("Image", "Mask"):
            if (column := cohort.roles[role]) not in table or not (
                self.path_format or self.unix_path
            ):
                continue
            texts = table[column].astype(str).tolist()
            for row, source in enumerate(cohort.require_images()):
                if self.path_format and isinstance(source, CaseSource):
                    texts[row] = self.path_format.applied_to(
                        getattr(source, role.lower()), cohort.folder
                    )
            table[column] = [it.replace(os.sep, "/") if self.unix_path else it for it in texts]
        return table
