"""A commented study file. What is only a guess is written as a comment, for the user to confirm."""

import os
import re
from pathlib import Path

import yaml

from models.settings import Recipe
from radiomics_pipeline.errors import Problems, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.folder_listing import FILE_SUFFIX
from radiomics_pipeline.inputs.roles import column_for
from radiomics_pipeline.inputs.study import FORMAT, Study, portable, relative_to
from radiomics_pipeline.inputs.table import Table
from radiomics_pipeline.inputs.table_files import read_table

_LOOKS_LIKE = {
    "ID": r"id$|^(case|no|number)$",
    "Image": r"image|img|scan|dicom|file",
    "Mask": r"mask|seg|roi|label|outline",
    "spacing": r"pixel|spacing|resolution",
}


def draft_study(study: Study, folder: Path) -> str:
    """The study as a file in `folder`."""
    assert study.cohort is not None
    if study.cohort.is_dir():
        table, lines = load_cohort(study.cohort, study, Problems()).table, _patterns(study)
    else:
        table = read_table(study.cohort)
        lines = _columns(table, study, study.cohort.parent, folder)
    paths = {name: getattr(study, name) for name in ("cohort", "clinical")}
    head = [
        "# A radpipe study. Paths start at this file. Lines that begin with # have no effect.",
        _setting("format", FORMAT),
        *(_setting(name, relative_to(folder, path)) for name, path in paths.items() if path),
        *["# clinical: sheet.xlsx  # joined to the cases on its ID column"] * (not study.clinical),
    ]
    return "\n".join([*head, "", *lines, "", *_question(table, study), "", *_defaults(), ""])


def _patterns(study: Study) -> list[str]:
    examples = {"image_pattern": "scans/{ID}.dcm", "mask_pattern": "drawn/{ID}_*.nrrd"}
    return ["# Only for a layout that radpipe does not recognise."] + [
        _setting(name, getattr(study, name) or example, active=bool(getattr(study, name)))
        for name, example in examples.items()
    ]


def _columns(table: Table, study: Study, source: Path, folder: Path) -> list[str]:
    lines = ["# Which of your columns holds what, where it has another name.", "columns:"]
    guesses = {
        role: _guess(role, table) for role in _LOOKS_LIKE if not column_for(role, table, study)
    }
    for role, column in guesses.items():
        # A wrong unit would give wrong sizes and no error, so a spacing waits for the user.
        lines.append(
            "  " + _setting(role, column or "...", active=bool(column) and role != "spacing")
        )
    lines.append("# spacing_unit: mm  # of the spacing column: mm, cm or um")
    image = guesses.get("Image") or column_for("Image", table, study)
    home = image and _folder_that_holds(cells.texts(table, image)[0], source)
    active = bool(home) and home != source
    lines.append(
        _setting("image_folder", relative_to(folder, home or source / "images"), active=active)
    )
    return lines


def _guess(role: str, table: Table) -> str | None:
    """The fullest column whose name and content fit the role."""
    fitting = {}
    for name in table.origins:
        filled = list(filter(None, cells.texts(table, name)))
        if not filled or not re.search(_LOOKS_LIKE[role], name, re.I):
            continue
        holds_files = bool(FILE_SUFFIX.search(filled[0]))
        if {
            "ID": len(set(filled)) == len(table) and not holds_files,
            "Image": holds_files and not re.search(_LOOKS_LIKE["Mask"], name, re.I),
            "Mask": holds_files,
            "spacing": cells.is_number(filled[0]),
        }[role]:
            fitting[name] = len(filled)
    return max(fitting, key=fitting.__getitem__, default=None)


def _folder_that_holds(name: str, source: Path) -> Path | None:
    places = [source, *sorted(path for path in source.iterdir() if path.is_dir())]
    return next((place for place in places if os.path.exists(place / portable(name))), None)  # noqa: PTH110


def _question(table: Table, study: Study) -> list[str]:
    roles = {
        column_for(role, table, study) for role in ("ID", "patient", "Image", "Mask", "spacing")
    }
    roles |= {_guess(role, table) for role in _LOOKS_LIKE}
    others = [name for name in table.origins if name not in roles]
    return [
        "# The column to predict. It has two values; `event` names the one whose risk you want.",
        _setting("outcome", table.require(study.outcome)) if study.outcome else "outcome:",
        "# event: malignant",
        "# patient: ...  # the column that a patient's rows share, if there are several",
        "# pool: largest  # one result for each patient: largest, mean or max",
        "# exclude_where: {Classification: normal}",
        "",
        "# Clinical columns for the model. Name only what is known before the outcome is.",
        "# predictors: [Age, Margin]",
        *(["# Your other columns:"] if others else []),
        *(f"#   {_printable(name)}: {_summary(table, name)}" for name in others[:200]),
    ]


def _summary(table: Table, name: str) -> str:
    column = cells.predictor(table, name, Problems())
    missing = f"; {column.isna().sum()} missing" if column.isna().any() else ""
    if column.dtype != object:
        return f"numbers from {column.min():g} to {column.max():g}{missing}"
    counts = column.value_counts()
    # Values that occur once may be names.
    shown = len(counts) <= 6 and counts.min() > 1
    return (
        _printable(listed(counts.index.tolist())) if shown else f"{len(counts)} values"
    ) + missing


def _defaults() -> list[str]:
    settings = yaml.safe_dump(
        Recipe().model_dump(mode="json"), sort_keys=False, default_flow_style=None
    )
    return [
        "# extraction: params.yaml  # a parameter file; the default: 939 features and descriptors",
        "",
        "# The other settings, at their defaults.",
        *(f"# {line}" for line in settings.splitlines()),
    ]


def _setting(name: str, value: object, *, active: bool = True) -> str:
    line = yaml.safe_dump({name: value}, allow_unicode=True, width=2**20).strip()
    return line if active else f"# {_printable(line)}"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
