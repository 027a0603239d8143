"""`radpipe report`."""

from datetime import date
from pathlib import Path

import pandas as pd

from radiomics_pipeline.batch.status import tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say, with_progress
from radiomics_pipeline.errors import CaseError, counted
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath
from radiomics_pipeline.model import Model
from radiomics_pipeline.outputs.files import check_outputs, file_stems, write_file
from radiomics_pipeline.reports.patient import PatientPages
from radiomics_pipeline.scoring import ModelLike, open_request, opened, score


def report(
    model: ModelLike,
    cohort: CohortLike,
    output: StrPath,
    *,
    at: str | float | date | None = None,
    patient: str | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    trust: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
) -> pd.DataFrame:
    """Write `<ID>.html` for each case, and `index.html`. Return the table that `predict` gives."""
    study, files = resolve_study(
        cohort,
        patient=patient,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    model, files = opened(model, files, trust)
    if not isinstance(model, Model):
        from radiomics_pipeline.dynamic import commands

        return commands.report(model, cohort, study, files, output, Workers(jobs, cluster), at)
    request = open_request(model, cohort, study, files, at=at)
    index = Path(output, "index.html")
    paths = [Path(output, f"{stem}.html") for stem in file_stems(request.ids)]
    check_outputs([index, *paths], request.files)

    scored = score(request, Workers(jobs, cluster), pictures=True)
    pages = PatientPages(request.model, scored, request.study.simulated)
    for row, path in with_progress(enumerate(paths), len(paths), "Writing pages"):
        # A failed case replaces the page of an earlier run, whose risk no longer holds.
        if not isinstance(scored.notes[row], CaseError) or path.exists():
            write_file(path, pages.page(row))
    write_file(index, pages.index([path.name for path in paths]))

    table = scored.table()
    tell_problems(table, scored.cohort)
    say(f"Wrote {counted(table['risk'].count(), 'page')}. Open {index}")
    return table
