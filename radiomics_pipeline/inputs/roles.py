"""The columns with a meaning of their own: IDs, files and exclusions."""

from collections import Counter
from collections.abc import Mapping

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.study import ROLES, Study
from radiomics_pipeline.inputs.table import Table

PATIENT_FOLDER = "patient_folder"  # a guess from a folder's layout, so any other column beats it

# Overlooking such a column would put one patient on both sides of a split.
_PATIENT_NAMES = (
    *("patient ID", "patient no", "patient no.", "patient #", "patient number"),
    *("subject ID", "subject", "MRN"),
)
_OTHER_NAMES = {"patient": (*_PATIENT_NAMES, PATIENT_FOLDER)}
_NOT_EXCLUDED = {"", "0", "no", "n", "false", "none", "null", "nan", "na", "n/a", "-"}


def column_for(role: str, table: Table, study: Study) -> str | None:
    named = (role == "patient" and study.patient) or study.columns.get(role)
    names = [named] if named else []
    found = (table.find(name) for name in (*names, role, *_OTHER_NAMES.get(role, ())))
    return next(filter(None, found), None)


def find_roles(table: Table, study: Study) -> dict[str, str]:
    for name in filter(None, (study.patient, *study.columns.values())):
        # A sheet's own ID column is gone once it is joined.
        if study.clinical is None or name != study.columns.get("ID"):
            table.require(name)
    found = {role: column_for(role, table, study) for role in ROLES}
    if found["Image"] or found["Mask"]:
        found |= {role: found[role] or table.require(role) for role in ("Image", "Mask")}
    outcome = study.outcome and table.find(study.outcome)  # which is often called "label"
    return {role: column for role, column in found.items() if column and column != outcome}


def as_pyradiomics_reads(roles: Mapping[str, str], study: Study) -> dict[str, str]:
    """Its four columns, a label only as it spells it; and any that a study file maps."""
    kept = {}
    for role, column in roles.items():
        if role in ("ID", "patient", "Image", "Mask", *study.columns) or role == column in (
            "Label",
            "Label_channel",
        ):
            kept[role] = column
        elif role != "Mask2":
            say(f"As in pyradiomics, the column {column} is only passed through")
    return kept


def exclusions(table: Table, roles: Mapping[str, str], study: Study) -> list[str | None]:
    """Why each row is left out, if it is."""
    reasons: list[str | None] = [None] * len(table)
    if "exclude" in roles:
        written = map(cells.level_of, cells.texts(table, roles["exclude"]))
        reasons = [None if reason.casefold() in _NOT_EXCLUDED else reason for reason in written]
    for name, levels in study.exclude_where.items():
        column, unwanted = table.require(name), {cells.level_of(it).casefold() for it in levels}
        for row, level in enumerate(map(cells.level_of, cells.texts(table, column))):
            if reasons[row] is None and level.casefold() in unwanted:
                reasons[row] = f"{column} = {level}"
    if None not in reasons:
        raise InputError(f"{table.name}: every row is excluded: {listed([*Counter(reasons)])}.")
    return reasons


def identifiers(
    table: Table, roles: Mapping[str, str], problems: Problems
) -> tuple[list[str], list[str]]:
    """IDs and patients. Missing IDs come from the patient or row: a file name may hold a name."""
    found = {
        role: required_texts(table, roles[role], problems)
        for role in ("ID", "patient")
        if role in roles
    }
    if "ID" in found and roles["ID"] != roles.get("patient"):
        refuse_repeats(table, roles["ID"], found["ID"], problems)
        return found["ID"], found.get("patient", found["ID"])
    rows = next(iter(table.origins.values())).rows
    patients = found.get("patient") or [f"row-{row}" for row in rows]
    if len(set(patients)) == len(patients):
        return patients, patients
    say(f"{roles['patient']} repeats and there is no ID column, so IDs are PATIENT-row-NUMBER")
    return [f"{patient}-row-{row}" for patient, row in zip(patients, rows, strict=True)], patients


def required_texts(table: Table, column: str, problems: Problems) -> list[str]:
    values = cells.texts(table, column)
    for position, value in enumerate(values):
        if not value:
            problems.add(table.error(column, position, "it is blank, and every row needs one."))
    return values


def refuse_repeats(table: Table, column: str, ids: list[str], problems: Problems) -> None:
    repeated = [each for each, count in Counter(ids).items() if each and count > 1]
    if repeated:
        cause = (
            f"repeated IDs: {listed(repeated, 50)}. Give each row its own ID, and put what a "
            "patient's rows share in a `patient` column."
        )
        problems.add(table.error(column, ids.index(repeated[0], ids.index(repeated[0]) + 1), cause))
