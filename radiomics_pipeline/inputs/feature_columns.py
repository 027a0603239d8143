"""Features that were extracted elsewhere, and come as columns of the table."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

import pandas as pd

from imaging.catalogue import DESCRIPTOR_PREFIX, DIAMETER
from imaging.scan import Unit
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, did_you_mean
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import Cohort
from radiomics_pipeline.inputs.sources import files_of
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.table import Table

# R and spreadsheets change the case and the separators. `Lesion_shape_type` is no feature.
_PYRADIOMICS = re.compile(
    r"(.*[\W_])?(original|wavelet\d*|log|lbp|square|squareroot|logarithm|exponential|gradient"
    r"|mean|laws|gabor|simoncelli\d*)[\W_](.*[\W_])?"
    r"(firstorder|shape|shape2D|glcm|glrlm|glszm|gldm|ngtdm|gldzm|histogram|ivh|local|morphology)[\W_]\w.*",
    re.IGNORECASE,
)
_RECORD = (
    "status",
    "message",
    "pixel_width",
    "pixel_height",
    "pixel_unit",
    "lesion_pixels",
    "frame_used",
)


def feature_columns(table: Table, study: Study) -> list[str]:
    """Those named under `radiomics`; or else by pyradiomics, unless `predictors` picks some."""
    ignored = set(map(table.find, (*study.ignore, study.outcome or "")))
    names = [name for name in table.origins if name not in ignored]
    if study.radiomics is None:
        found = [
            it for it in names if _PYRADIOMICS.fullmatch(it) or it.startswith(DESCRIPTOR_PREFIX)
        ]
        picked = set(map(table.find, study.predictors or ())).intersection(found)
        return [name for name in found if name in picked or not picked]
    chosen = set()
    for pattern in study.radiomics:
        matches = (
            [pattern]
            if pattern in table.origins
            else [it for it in names if fnmatchcase(it, pattern)]
        )
        if not matches:
            raise InputError(
                f"{table.name} has no column like {pattern}, which `radiomics` names."
                + did_you_mean(pattern, names)
            )
        chosen.update(matches)
    return [name for name in names if name in chosen]


def without_absent_images(cohort: Cohort, study: Study) -> Cohort:
    """A feature table often still names its images. They are measured only if they are here."""
    if cohort.sources is None or not feature_columns(cohort.table, study):
        return cohort
    files = files_of(cohort.sources)
    if study.radiomics is None and (not files or any(path.exists() for path in files)):
        return cohort
    say("Using the table's features, not its images")
    return replace(cohort, sources=None, second_sources={})


def is_bookkeeping(name: str) -> bool:
    """What an extractor writes beside its features."""
    return name in _RECORD or name.startswith("diagnostics_")


def read_features(table: Table, names: list[str], study: Study, problems: Problems) -> pd.DataFrame:
    """Our own tables record their unit, which must be one."""
    units = (
        set(cells.texts(table, "pixel_unit")) if names and "pixel_unit" in table.origins else set()
    )
    if units >= {Unit.MILLIMETRE, Unit.PIXEL}:
        cause = "millimetres and pixels cannot meet in one model. Extract these with a spacing."
        problems.add(
            table.error("pixel_unit", cells.texts(table, "pixel_unit").index(Unit.PIXEL), cause)
        )
    unwanted = {DIAMETER} if Unit.PIXEL in units else set()
    if not study.extraction.descriptors:  # as in a published recipe
        unwanted |= {name for name in names if name.startswith(DESCRIPTOR_PREFIX)}
    columns = {name: cells.numbers(table, name, problems) for name in names if name not in unwanted}
    return pd.DataFrame(columns, index=range(len(table)))
