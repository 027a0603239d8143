"""Joining a clinical sheet to the cases, on exact IDs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, Problems, counted, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.roles import column_for, refuse_repeats, required_texts
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.table import Table, column_key

_LOST_ZEROS = (
    " The sheet's IDs have lost their leading zeros: Excel stores 7 even where it shows 007. Fill "
    'a new ID column with =TEXT(A2,"000").'
)


def id_column(table: Table, study: Study) -> str:
    """What a table is joined on: its IDs, or else its patients."""
    column = column_for("ID", table, study) or column_for("patient", table, study)
    if column is None:
        raise InputError(
            f"{table.name} has no ID column to join on, only {listed([*table.origins], 30)}. "
            "Rename one to ID, or name it with --patient, or under `columns` in a study file."
        )
    return column


def join_clinical(
    table: Table, sheet: Table, study: Study, problems: Problems
) -> tuple[Table, int]:
    """Add the sheet's columns, blank where it lacks a case. Also count its rows without a case."""
    key = id_column(sheet, study)
    sheet_ids = required_texts(sheet, key, problems)
    refuse_repeats(sheet, key, sheet_ids, problems)
    row_of = {each: row for row, each in enumerate(sheet_ids)}

    # A sheet has a row for each case, or one for each patient.
    own = [id_column(table, study), *filter(None, [column_for("patient", table, study)])]
    ids = max(
        (cells.texts(table, it) for it in own), key=lambda ids: sum(it in row_of for it in ids)
    )
    lacking = [each for each in dict.fromkeys(ids) if each not in row_of]
    unused = sorted(row_of.keys() - set(ids), key=row_of.__getitem__)
    if len(lacking) == len(set(ids)):
        raise InputError(
            f"No ID in {sheet.name} ({listed(unused, 3)}) matches one in {table.name} "
            f"({listed(lacking, 3)}). IDs are text and must match exactly: 007 is not 7."
            + _LOST_ZEROS
            * any(it.lstrip("0") in row_of for it in lacking)
        )
    if lacking:
        say(f"{sheet.name} has no row for {counted(len(lacking), 'ID')}: {listed(lacking, 50)}")
    if unused:
        say(f"{sheet.name} has {counted(len(unused), 'ID')} with no case: {listed(unused, 50)}")

    present = {column_key(name) for name in table.origins}
    patient = column_for("patient", sheet, study)
    added = [
        name
        for name in sheet.origins
        if name != key or (name == patient and column_key(name) not in present)
    ]
    if shared := [name for name in added if column_key(name) in present]:
        raise InputError(f"{table.name} and {sheet.name} both give {listed(shared)}. Keep one.")
    rows = np.array([row_of.get(each, -1) for each in ids])
    joined = sheet.cells[added].reindex(rows).reset_index(drop=True)
    if patient in added:  # a case that the sheet lacks is a patient of its own
        joined[patient] = joined[patient].astype(object).where(rows >= 0, pd.Series(ids))
    origin = sheet.origins[key]._replace(rows=np.append(sheet.origins[key].rows, 0)[rows])
    whole = replace(
        table,
        name=f"{table.name} with {sheet.name}",
        cells=pd.concat([table.cells, joined], axis=1),
        origins={**table.origins, **dict.fromkeys(added, origin)},
    )
    return whole, len(unused)
