"""Simulated records as files: those to train on, and a few new patients' to score."""

from pathlib import Path

import polars as pl

from radiomics_pipeline.outputs.files import replacing, write_file
from radiomics_pipeline.simulation.catheters import simulate_catheters
from radiomics_pipeline.simulation.stays import simulate_stays

_PATIENTS, _NEW = 5000, 60
_STUDY = """\
# Simulated hospital records. No real patient is described.
simulated: true
recipe: {recipe}
records: simulated_records.csv
"""
_FOR_A_DEMO = """\
validation: {folds: 3}
landmarks:
  budget: quick
  limited: [age, ward, temperature, crp, catheter]
"""


def write_records(recipe: str, folder: Path, seed: int) -> tuple[Path, Path]:
    """Return the study file, and the new patients' records."""
    by_landmarks = recipe == "clabsi"
    simulate = simulate_catheters if by_landmarks else simulate_stays
    old, new = (simulate(count, seed + turn)[0] for turn, count in enumerate((_PATIENTS, _NEW)))
    new = new.with_columns(pl.col("patient").str.replace("-", "-new-"))
    if by_landmarks:
        new = _on_the_ward_today(new)
    for name, records in (("simulated_records.csv", old), ("simulated_new_records.csv", new)):
        with replacing(folder / name) as file:
            file.write(records.write_csv(datetime_format="%Y-%m-%d %H:%M:%S").encode())
    write_file(folder / "study.yaml", _STUDY.format(recipe=recipe) + _FOR_A_DEMO * by_landmarks)
    return folder / "study.yaml", folder / "simulated_new_records.csv"


def _on_the_ward_today(records: pl.DataFrame) -> pl.DataFrame:
    """Moved in time, so that every patient's line was last seen on the same morning."""
    last_seen = pl.col("time").filter(pl.col("variable") == "catheter").max().over("patient")
    moved = pl.col("time") - last_seen + pl.datetime(2021, 1, 15, 8)
    return records.filter(pl.col("time") <= last_seen).with_columns(time=moved)
