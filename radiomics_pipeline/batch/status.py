"""Each case's `status` and `message`."""

import logging
import os
from collections.abc import Sequence

import numpy as np
import pandas as pd

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import CaseError, counted
from radiomics_pipeline.inputs.cohort import Cohort

Note = CaseError | tuple[str, ...]  # why a case failed, or its warnings


def status_columns(notes: Sequence[Note], cohort: Cohort) -> pd.DataFrame:
    rows = [
        ("failed", str(note).removeprefix(f"{cohort.folder}{os.sep}"))
        if isinstance(note, CaseError)
        else ("warning" if note else "ok", "; ".join(note))
        for note in notes
    ]
    return pd.DataFrame(rows, columns=["status", "message"])


def tell_problems(table: pd.DataFrame, cohort: Cohort, most: int | None = 20) -> None:
    """Print the warnings and failures of a table with `status` and `message`."""
    kinds = (("warning", "warning", logging.WARNING), ("failed", "failed case", logging.ERROR))
    for status, noun, level in kinds:
        positions = np.flatnonzero(table["status"] == status)
        for position in positions[:most]:
            say(
                f"{status.capitalize()}: {cohort.place(position)}: {table['message'][position]}",
                level,
            )
        if most is not None and len(positions) > most:
            say(
                f"... and {counted(len(positions) - most, f'more {noun}')}: see the message "
                "column.",
                level,
            )
