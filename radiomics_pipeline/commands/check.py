"""`radpipe check`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.cohort_checks import common_geometry, find_duplicates
from radiomics_pipeline.batch.measuring import measure_cohort
from radiomics_pipeline.batch.second_reader import with_second_reading
from radiomics_pipeline.batch.status import status_columns, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, counted
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort, load_study
from radiomics_pipeline.inputs.feature_columns import without_absent_images
from radiomics_pipeline.inputs.parameters import Params
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import CohortLike, StrPath, Study
from radiomics_pipeline.inputs.study_data import read_study_data
from radiomics_pipeline.outputs.files import check_outputs, write_file
from radiomics_pipeline.reports.contact_sheet import contact_sheet


@dataclass(frozen=True)
class Findings:
    """`cases` has each case's `status` and `message`; `problems` would stop `train`."""

    cases: pd.DataFrame
    problems: list[str]


def check(
    cohort: CohortLike,
    output: StrPath | None = None,
    *,
    outcome: str | None = None,
    event: str | int | None = None,
    predictors: str | Sequence[str] | None = None,
    patient: str | None = None,
    recipe: str | None = None,
    params: Params | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Findings:
    """Find every problem in a cohort. `output` is a page, or a folder for one, of all outlines."""
    study, files = resolve_study(
        cohort,
        outcome=outcome,
        event=None if event is None else str(event),
        predictors=predictors,
        patient=patient,
        recipe=recipe,
        params=params,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    problems, events = Problems(), None
    if study.by_landmarks:
        from radiomics_pipeline.dynamic import commands

        return Findings(*commands.check(cohort, study))
    study, cases = load_study(cohort, study, problems)
    cases = without_absent_images(cases, study)
    if study.outcome is not None:
        with problems.noting():
            events = read_study_data(cases, study, problems).events
    else:
        _check_clinical_columns(cases, study, problems)
    page = None if output is None else _page_path(Path(output))
    if page is not None:
        check_outputs([page], [*files, *cases.files()])

    measurements, workers = None, Workers(jobs, cluster)
    if cases.sources is None:
        record = status_columns([()] * len(cases.ids), cases)
    else:
        task = CaseTask(study.extraction, with_fingerprint=True, with_picture=page is not None)
        measurements = measure_cohort(cases, task, workers)
        measurements = with_second_reading(measurements, replace(task, with_picture=False), workers)
        measurements = measurements.with_warnings(find_duplicates(measurements, events).warnings)
        record = measurements.record()
        with problems.noting():
            common_geometry(measurements)

    tell_problems(record, cases, most=None)
    for message in problems.messages:
        say(f"Problem: {message}")
    say(cases.grouping())
    counts = record["status"].value_counts()
    tally = ", ".join(
        f"{counts.get(status, 0):,} {status}" for status in ("ok", "warning", "failed")
    )
    others = counted(len(problems.messages), "other problem")
    left_out = "".join(f" Left out ({why}): {count:,}." for why, count in cases.excluded.items())
    say(f"{counted(len(record), 'case')}: {tally}. {others}.{left_out}")
    if page is not None:
        write_file(page, contact_sheet(measurements, len(problems.messages), study.simulated))
        say(f"Open {page}")
    return Findings(pd.concat([pd.DataFrame({"ID": cases.ids}), record], axis=1), problems.messages)


def _page_path(output: Path) -> Path:
    if output.suffix and output.suffix.lower() != ".html" and not output.is_dir():
        raise InputError(f"{output}: the contact sheet is an .html file, or goes in a folder.")
    return output if output.suffix.lower() == ".html" else output / "index.html"


def _check_clinical_columns(cohort: Cohort, study: Study, problems: Problems) -> None:
    """With no outcome named, any column may yet become a predictor."""
    table = cohort.table
    settled = {*cohort.roles.values(), *map(table.find, (*study.categories, *study.ignore))}
    for name in table.origins if study.predictors is None else study.predictors:
        with problems.noting():
            if table.require(name) not in settled:
                cells.predictor(table, table.require(name), problems)
