"""The run folder."""

import json
from pathlib import Path

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.model_file import FILE_NAME, save_model
from radiomics_pipeline.outputs.files import check_outputs, write_file
from radiomics_pipeline.outputs.tables import write_table
from radiomics_pipeline.reports import training
from radiomics_pipeline.training import Run

_FILES = ("report.html", FILE_NAME, "study.yaml", "features.csv", "predictions.csv", "metrics.json")


def check_run_folder(folder: Path, inputs: list[Path]) -> None:
    """A run may replace an earlier run, but neither an input nor a user's own files."""
    paths = [
        *(folder / name for name in _FILES),
        *folder.glob("tables/*"),
        *folder.glob("figures/*"),
    ]
    check_outputs(paths, inputs)
    taken = [path for path in paths if path.exists()]
    if taken and not (folder / FILE_NAME).exists():
        raise InputError(f"{taken[0]} exists and is not from a run. Choose another folder with -o.")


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
