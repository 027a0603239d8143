"""Records as a table of stays, which from then on is studied like any other."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, listed
from radiomics_pipeline.inputs.study import CohortLike, Study
from radiomics_pipeline.records.loading import Records, load_records
from radiomics_pipeline.records.settings import Moment, Windowing
from radiomics_pipeline.records.stay_outcomes import read_outcomes
from radiomics_pipeline.records.stay_rows import stay_table
from radiomics_pipeline.records.studies import as_columns, dated, windowing_of


@dataclass(frozen=True)
class Windowed:
    """How a table was made from records, and what was found wrong with them."""

    windowing: Windowing
    findings: pd.DataFrame
    files: list[Path]
    absent: list[str]

    @classmethod
    def told(cls, records: Records) -> "Windowed":
        records.tally.tell()
        return cls(records.windowing, records.tally.table(), records.files, records.absent)

    def doubts(self, columns: Collection[str]) -> list[str]:
        """About every row, for a model that uses these."""
        used = [it for it in self.absent if set(as_columns([it], self.windowing)) & set(columns)]
        return [f"no record at all is of {listed(used, 6)}"] if used else []

    def applied_to(self, study: Study, stays: pd.DataFrame) -> Study:
        """The study with its windows resolved, its variables as columns, and its test set dated."""
        predictors = study.predictors and as_columns(study.predictors, self.windowing)
        changes = {"predictors": predictors, "ignore": as_columns(study.ignore, self.windowing)}
        return study.model_copy(
            update=dict(self.windowing) | changes | {"test": dated(study.test, stays["start"])}
        )


def records_of(study: Study, cohort: CohortLike, at: Moment | None = None) -> Records:
    frame = cohort if isinstance(cohort, pd.DataFrame) else None
    return load_records(windowing_of(study), frame, outcome=study.outcome, at=at)


def read_stays(
    study: Study, cohort: CohortLike, *, labelled: bool, at: Moment | None = None
) -> tuple[pd.DataFrame, Windowed]:
    if labelled and study.outcome is None:
        raise InputError("Name the outcome's variable with --outcome.")
    records = records_of(study, cohort, at)
    try:
        outcomes = read_outcomes(records, study.outcome or "") if labelled else None
        table = stay_table(records, outcomes)
    finally:  # what was left out may be why it failed
        windowed = Windowed.told(records)
    if not labelled and table["exclude"].str.startswith("Records end").any():
        say("Some stays are not yet due by the last record. If they are by now, give --at")
    return table, windowed
