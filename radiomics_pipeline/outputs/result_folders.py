"""The folders of `train`, `evaluate` and `audit`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.evaluation import Evaluation
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.model import Model
from radiomics_pipeline.model_file import FILE_NAME, save_model
from radiomics_pipeline.outputs.files import check_outputs, write_file
from radiomics_pipeline.outputs.tables import write_table
from radiomics_pipeline.parts import Part
from radiomics_pipeline.reports import audit
from radiomics_pipeline.reports.exhibits import EXHIBITS, FIGURE_SUFFIXES, Report
from radiomics_pipeline.training import Run

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.training import LandmarkRun

_RECALIBRATED = "recalibrated.zip"


@dataclass(frozen=True)
class ResultFolder:
    """A result may replace an earlier one of its kind, which is known by its `markers`."""

    kind: str
    markers: tuple[str, ...]
    files: tuple[str, ...]

    def paths(self, folder: Path) -> list[Path]:
        figures = (f"figures/{name}.{suffix}" for name in EXHIBITS for suffix in FIGURE_SUFFIXES)
        tables = (f"tables/{name}.csv" for name in EXHIBITS)
        return [
            folder / it for it in ("report.html", *self.files, *self.markers, *figures, *tables)
        ]

    def check(self, folder: Path, inputs: list[Path]) -> None:
        """Refuse to replace an input, another kind of result, or a user's own files."""
        check_outputs(self.paths(folder), inputs)
        taken = [path for path in self.paths(folder) if path.exists()]
        if taken and not all((folder / name).exists() for name in self.markers):
            raise InputError(
                f"{taken[0]} exists and is not from {self.kind}. Choose another folder with -o."
            )

    @contextmanager
    def writing(self, folder: Path, report: Report) -> Iterator[None]:
        """The page goes first and comes last, so a folder that has one is never a mixture."""
        for path in self.paths(folder):
            if path.name not in self.markers:
                path.unlink(missing_ok=True)
        yield
        for name, table in report.tables.items():
            write_table(table, folder / "tables" / f"{name}.csv")
        for name, content in report.figures.items():
            write_file(folder / "figures" / name, content)
        write_file(folder / "report.html", report.html)


RUN = ResultFolder(
    "a run",
    (FILE_NAME, "metrics.json"),
    (
        *("study.yaml", "features.csv", "predictions.csv"),
        *("test_features.csv", "test_predictions.csv"),
    ),
)
EVALUATION = ResultFolder(
    "an evaluation",
    (".radpipe-evaluation",),
    ("predictions.csv", "metrics.json", "features.csv", _RECALIBRATED),
)
AUDIT = ResultFolder("an audit", (".radpipe-audit",), ())


def write_run(
    run: "Run | LandmarkRun", report: Report, test_features: list[pd.DataFrame], folder: Path
) -> None:
    with RUN.writing(folder, report):
        save_model(run.model, folder / FILE_NAME)
        _write_results(run, folder)
        write_file(folder / "study.yaml", run.study.to_yaml(folder))
        if run.test_predictions is not None:
            write_table(run.test_predictions, folder / "test_predictions.csv")
        for table in test_features:
            write_table(table, folder / "test_features.csv")


def write_evaluation(
    found: "Evaluation | LandmarkRun", report: Report, folder: Path, copy: Model | None = None
) -> None:
    with EVALUATION.writing(folder, report):
        write_file(folder / EVALUATION.markers[0], "")
        _write_results(found, folder)
        if copy is not None:
            save_model(copy, folder / _RECALIBRATED)


def write_audit(table: pd.DataFrame, part: Part, study: Study, folder: Path) -> None:
    with AUDIT.writing(folder, audit.build(table, part, study)):
        write_file(folder / AUDIT.markers[0], "")


def _write_results(found: "Run | Evaluation | LandmarkRun", folder: Path) -> None:
    write_file(folder / "metrics.json", json.dumps(found.metrics, indent=2) + "\n")
    write_table(found.features, folder / "features.csv")
    write_table(found.predictions, folder / "predictions.csv")
