"""Records as a table of stays, which from then on is studied like any other."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.study import CohortLike, Study
from radiomics_pipeline.records.loading import Moment, Records, load_records
from radiomics_pipeline.records.settings import Windowing
from radiomics_pipeline.records.stay_outcomes import read_outcomes
from radiomics_pipeline.records.stay_rows import stay_table
from radiomics_pipeline.records.studies import as_columns, dated, windowing_of


@dataclass(frozen=True)
class Windowed:
    """How a table was made from records, and what was found wrong with them."""

    windowing: Windowing
    findings: pd.DataFrame
    files: list[Path]

    @classmethod
    def told(cls, records: Records) -> "Windowed":
        records.tally.tell()
        return cls(records.windowing, records.tally.table(), records.files)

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
    study: Study, cohort: CohortLike, *, labelled: bool
) -> tuple[pd.DataFrame, Windowed]:
    if labelled and study.outcome is None:
        raise InputError("Name the outcome's variable with --outcome.")
    records = records_of(study, cohort)
    table = stay_table(records, read_outcomes(records, study.outcome or "") if labelled else None)
    return table, Windowed.told(records)
