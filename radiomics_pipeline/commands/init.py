"""`radpipe init`."""

from pathlib import Path

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study import STUDY_SUFFIXES, StrPath
from radiomics_pipeline.outputs.files import check_outputs, write_file
from radiomics_pipeline.outputs.study_draft import draft_study


def init(
    cohort: StrPath,
    output: StrPath = "study.yaml",
    *,
    outcome: str | None = None,
    clinical: StrPath | None = None,
    image_pattern: str | None = None,
    mask_pattern: str | None = None,
) -> Path:
    """Write a commented study file for a table or folder, and return its path."""
    path = Path(output)
    if path.exists():
        raise InputError(f"{path} exists, and may hold your edits. Choose another name with -o.")
    if path.suffix.lower() not in STUDY_SUFFIXES:
        raise InputError(f"{path}: a study file ends in .yaml.")
    check_outputs([path], [])
    study, _ = resolve_study(
        cohort,
        outcome=outcome,
        clinical=clinical,
        image_pattern=image_pattern,
        mask_pattern=mask_pattern,
    )
    write_file(path, draft_study(study, path.parent))
    say(f"Wrote {path}. Read it through, fill it in, and run: radpipe check {path}")
    return path
