"""`radpipe extract`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from imaging.io.formats import format_of
from imaging.scan import Unit
from radiomics_pipeline.batch.cache import cache_folder
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measuring import map_cohort, measure_cohort
from radiomics_pipeline.batch.status import status_columns, tell_problems
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import CaseError, InputError, Problems, counted
from radiomics_pipeline.inputs.cohort import Cohort, load_cohort
from radiomics_pipeline.inputs.parameters import (
    PYRADIOMICS_DEFAULTS,
    Params,
    installed_engine,
    with_overrides,
)
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.sources import files_of
from radiomics_pipeline.inputs.study import STUDY_SUFFIXES, CohortLike, StrPath, Study
from radiomics_pipeline.outputs.extraction import ExtractionOutput
from radiomics_pipeline.outputs.pyradiomics_formats import Format, PathFormat
from radiomics_pipeline.outputs.tables import SUFFIXES, check_table_output, write_table

Choice = TypeVar("Choice", bound=StrEnum)


class Mode(StrEnum):
    SEGMENT = "segment"
    VOXEL = "voxel"


def extract(
    cohort: CohortLike,
    output: StrPath | None = None,
    *,
    mask: Any = None,
    recipe: str | None = None,
    params: Params | None = None,
    setting: Mapping[str, Any] | Sequence[str] | None = None,
    label: int | None = None,
    mode: str = "segment",
    format: str | None = None,
    out_dir: StrPath | None = None,
    skip_nans: bool = False,
    format_path: str | None = None,
    unix_path: bool = False,
    validate: bool = False,
    engine: str | None = None,
    equalise: bool | None = None,
    regions: str | Sequence[str] | None = None,
    contact_label: str | int | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: StrPath | None = None,
) -> pd.DataFrame:
    """Measure every case, and return the input columns, `status`, `message` and the features.

    A case that cannot be read keeps its row, with the status "failed" and the reason.
    With a `mask`, `cohort` is its image. With a `format`, or in voxel mode, the defaults, the
    reading of files and the columns are those of pyradiomics' command line.
    """
    as_maps = _one_of(Mode, mode, "mode") is Mode.VOXEL
    literal = as_maps or format is not None
    if mask is not None:
        cohort = pd.DataFrame([{"Image": cohort, "Mask": mask}])
    elif not isinstance(cohort, pd.DataFrame) and _is_an_image(Path(cohort)):
        raise InputError(f"{cohort} is an image, so its mask must follow it.")
    study, files = resolve_study(
        cohort,
        recipe=recipe,
        params=params,
        usual_params=PYRADIOMICS_DEFAULTS if literal else None,
        equalise=equalise,
        regions=regions,
        contact_label=contact_label,
        engine=engine,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    if study.records:
        if literal:
            raise InputError("Records give a table. Name its file with -o, as table.csv.")
        return _of_records(cohort, study, files, output)
    settings, workers = with_overrides(study.extraction, setting, label), Workers(jobs, cluster)
    if (diagnosed := settings.setting.additional_info) is None:
        diagnosed = literal or params is not None
    task = (CaseTask.literally if literal else CaseTask)(
        settings,
        engine=installed_engine(study.engine, settings, as_maps),
        with_diagnostics=diagnosed,
    )
    with Problems() as problems:
        cases = load_cohort(cohort, study, problems, literal=literal)
    target = ExtractionOutput(
        None if output is None else Path(output),
        None if out_dir is None and not as_maps else Path(out_dir or ""),
        (format and _one_of(Format, format, "format")) or None,
        _one_of(PathFormat, format_path or "absolute", "path format")
        if format_path or literal
        else None,
        as_maps=as_maps,
        skip_nans=skip_nans,
        unix_path=unix_path,
    )
    target.check([*files, *cases.files()])
    if validate:
        return _validated(cases)

    if target.folder is not None and as_maps:
        found = map_cohort(cases, task, target.folder, workers)
    else:
        kept_in = cache_folder(cache, target.folder if output is None else Path(output).parent)
        found = measure_cohort(cases, task.cached_in(kept_in), workers)
    table = target.table_of(found, task, settings)
    tell_problems(table, cases)
    if uncalibrated := sum(it.unit is Unit.PIXEL for it in found.measured.values()):
        say(f"No calibration for {counted(uncalibrated, 'case')}, whose sizes are in pixels")
    target.write(table, found)
    return table


def _of_records(
    cohort: CohortLike, study: Study, files: list[Path], output: StrPath | None
) -> pd.DataFrame:
    """Every stay, with the reason for any that is left out; or every landmark."""
    from radiomics_pipeline.records.landmark_rows import landmark_table
    from radiomics_pipeline.records.stay_cohort import Windowed, read_stays, records_of

    if study.by_landmarks:
        records = records_of(study, cohort)
        table, windowed = landmark_table(records, labelled=False).whole(), Windowed.told(records)
    else:
        table, windowed = read_stays(study, cohort, labelled=study.outcome is not None)
    if output is not None:
        check_table_output(Path(output), [*files, *windowed.files])
        write_table(table, Path(output))
        say(
            f"Wrote {counted(len(table), 'row')} to "
            f"{output}{' (from simulated data)' * study.simulated}"
        )
    return table


def _is_an_image(path: Path) -> bool:
    is_table = path.suffix.lower() in (*SUFFIXES, *STUDY_SUFFIXES) or path.name.endswith(".csv.gz")
    return not is_table and path.is_file() and format_of(path) not in ("", "labelme")


def _one_of(choices: type[Choice], given: str, name: str) -> Choice:
    if given not in list(choices):
        raise InputError(f"The {name} is {' or '.join(choices)}, not {given}.")
    return choices(given)


def _validated(cases: Cohort) -> pd.DataFrame:
    """The settings have been read by now, so this looks only whether the files exist."""
    notes = [
        source
        if isinstance(source, CaseError)
        else next(
            (CaseError("no such file", str(it)) for it in files_of([source]) if not it.exists()), ()
        )
        for source in cases.require_images()
    ]
    table = cases.beside_inputs(status_columns(notes, cases))
    tell_problems(table, cases, None)
    found = (table["status"] != "failed").sum()
    say(f"The settings are valid, and {found:,} of {counted(len(table), 'case')} have their files")
    return table
