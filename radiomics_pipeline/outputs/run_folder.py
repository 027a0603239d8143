"""The run folder."""

import json
from pathlib import Path

from radiomics_pipeline.model_file import FILE_NAME, save_model
from radiomics_pipeline.outputs.files import write_file
from radiomics_pipeline.outputs.tables import write_table
from radiomics_pipeline.reports import training
from radiomics_pipeline.training import Run

_FILES = ("report.html", FILE_NAME, "study.yaml", "features.csv", "predictions.csv", "metrics.json")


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
