"""`radpipe report`."""

from os import PathLike
from pathlib import Path

import pandas as pd

from radiomics_pipeline.batch.measuring import tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say, with_progress
from radiomics_pipeline.errors import CaseError, counted
from radiomics_pipeline.inputs.study import CohortLike
from radiomics_pipeline.outputs.files import check_outputs, file_stems, write_file
from radiomics_pipeline.reports.patient import PatientPages
from radiomics_pipeline.scoring import ModelLike, open_inputs, score_cohort


def report(
    model: ModelLike, cohort: CohortLike, output: str | PathLike[str], *, jobs: int | None = None
) -> pd.DataFrame:
    """Write `<ID>.html` for each case, and `index.html`. Return the table that `predict` gives."""
    opened, cases, simulated, files = open_inputs(model, cohort)
    index = Path(output, "index.html")
    paths = [Path(output, f"{stem}.html") for stem in file_stems(cases.ids)]
    check_outputs([index, *paths], files)

    scored = score_cohort(opened, cases, Workers(jobs), pictures=True)
    pages = PatientPages(opened, scored, simulated)
    for row, path in with_progress(enumerate(paths), len(paths), "Writing pages"):
        # A failed case replaces the page of an earlier run, whose risk no longer holds.
        if not isinstance(scored.notes[row], CaseError) or path.exists():
            write_file(path, pages.page(row))
    write_file(index, pages.index([path.name for path in paths]))

    table = scored.table()
    tell_problems(table, cases)
    say(f"Wrote {counted(table['risk'].count(), 'page')}. Open {index}")
    return table
