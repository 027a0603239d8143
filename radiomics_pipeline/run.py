"""The result of training, and the run folder that holds it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.validation import Validated
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.model_file import FILE_NAME, Model, save_model
from radiomics_pipeline.outputs.files import write_file
from radiomics_pipeline.outputs.tables import write_table
from radiomics_pipeline.reports import training

_FILES = ("report.html", FILE_NAME, "study.yaml", "features.csv", "predictions.csv", "metrics.json")


@dataclass(frozen=True)
class Run:
    """What `train` returns.

    Attributes
    ----------
    features
        Every row of the cohort, as `extract` gives it.
    predictions
        Held-out risks: `ID, patient, outcome, repeat, fold, risk`.
    left_out
        How many rows did not reach the model, for each reason.
    """

    study: Study
    model: Model
    features: pd.DataFrame
    predictions: pd.DataFrame
    left_out: dict[str, int]
    data: Dataset
    validated: Validated

    @property
    def metrics(self) -> dict[str, Any]:
        estimates = self.model.reference.metrics
        return {
            "simulated": self.study.simulated,
            "cross_validation": {name: asdict(each) for name, each in estimates.items()},
            "test": {},
        }


def held_out_table(validated: Validated, data: Dataset, ids: np.ndarray) -> pd.DataFrame:
    rows = validated.held_out["row"].to_numpy()
    known = {
        "ID": ids[rows],
        "patient": data.patients[rows],
        "outcome": data.event[rows].astype(int),
    }
    return pd.DataFrame(known).join(validated.held_out[["repeat", "fold", "risk"]])


def run_paths(folder: Path) -> list[Path]:
    return [
        *(folder / name for name in _FILES),
        *folder.glob("tables/*"),
        *folder.glob("figures/*"),
    ]


def write_run(run: Run, folder: Path) -> None:
    report = training.build(run)
    # First out and last in, so that a folder with a report is never a mixture of two runs.
    (folder / "report.html").unlink(missing_ok=True)
    save_model(run.model, folder / FILE_NAME)
    write_file(folder / "study.yaml", run.study.to_yaml(folder))
    write_table(run.features, folder / "features.csv")
    write_table(run.predictions, folder / "predictions.csv")
    write_file(folder / "metrics.json", json.dumps(run.metrics, indent=2) + "\n")
    for name, table in report.tables.items():
        write_table(table, folder / "tables" / f"{name}.csv")
    for name, content in report.figures.items():
        write_file(folder / "figures" / name, content)
    write_file(folder / "report.html", report.html)
