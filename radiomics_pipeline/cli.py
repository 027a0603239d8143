"""The `radpipe` command. Anything heavy is imported only once a command runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import radiomics_pipeline as api

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(
    help="Ultrasound radiomics: from images to a validated model and a report for each patient.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Cohort = Annotated[Path, Argument(help="A table (CSV, TSV, xlsx, Parquet) or a study.yaml.")]
Model = Annotated[Path, Argument(help="A model.zip, or the run folder that holds it.")]
OutputFile = Annotated[Path, Option("--output", "-o", help="A .csv, .tsv, .parquet or .xlsx file.")]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write to.")]
Params = Annotated[Path | None, Option(help="A pyradiomics parameter file.")]
Engine = Annotated[str | None, Option(help="native (the default) or pyradiomics.")]
Equalise = Annotated[bool | None, Option(help="Equalise the histogram within the lesion.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", help="Worker processes. Default: all cores.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"radpipe {api.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    from radiomics_pipeline.batch.workers import spare_the_collector

    spare_the_collector()


@app.command()
def demo(output: OutputFolder = Path("radpipe-demo"), jobs: Jobs = None) -> None:
    """Simulate a thyroid cohort, then train on it and write its patients' pages."""
    with _expected_errors():
        api.demo(output, jobs=jobs)


@app.command()
def extract(
    cohort: Cohort,
    output: OutputFile,
    params: Params = None,
    engine: Engine = None,
    equalise: Equalise = None,
    jobs: Jobs = None,
) -> None:
    """Measure the radiomics features of every case."""
    with _expected_errors():
        table = api.extract(
            cohort, output, params=params, engine=engine, equalise=equalise, jobs=jobs
        )
    _exit_by_status(table)


@app.command()
def train(
    cohort: Cohort,
    output: OutputFolder,
    outcome: Annotated[str | None, Option(help="The column to predict.")] = None,
    event: Annotated[str | None, Option(help="The outcome's value that is the event.")] = None,
    predictors: Annotated[str | None, Option(help="Clinical columns, as A,B,C.")] = None,
    ignore: Annotated[str | None, Option(help="Columns to leave out of a table's study.")] = None,
    patient: Annotated[str | None, Option(help="The column that names each row's patient.")] = None,
    smote: Annotated[bool | None, Option(help="Balance the classes within each fold.")] = None,
    seed: Annotated[int | None, Option(help="Seeds every random step. Default: 0.")] = None,
    params: Params = None,
    engine: Engine = None,
    equalise: Equalise = None,
    jobs: Jobs = None,
) -> None:
    """Fit and cross-validate a model, and write a run folder with its report."""
    with _expected_errors():
        run = api.train(
            cohort,
            output,
            outcome=outcome,
            event=event,
            predictors=predictors,
            ignore=ignore,
            patient=patient,
            smote=smote,
            seed=seed,
            params=params,
            engine=engine,
            equalise=equalise,
            jobs=jobs,
        )
    _exit_by_status(run.features)


@app.command()
def predict(model: Model, cohort: Cohort, output: OutputFile, jobs: Jobs = None) -> None:
    """Write each case's risk, risk group and SHAP values."""
    with _expected_errors():
        table = api.predict(model, cohort, output, jobs=jobs)
    _exit_by_status(table)


@app.command()
def report(model: Model, cohort: Cohort, output: OutputFolder, jobs: Jobs = None) -> None:
    """Write a page for each patient that shows the risk and explains it."""
    with _expected_errors():
        table = api.report(model, cohort, output, jobs=jobs)
    _exit_by_status(table)


@contextmanager
def _expected_errors() -> Iterator[None]:
    from radiomics_pipeline.console import say

    try:
        yield
    except api.InputError as error:
        say(f"Error: {error}")
        raise typer.Exit(2) from error
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        raise typer.Exit(2) from error


def _exit_by_status(table: "pd.DataFrame") -> None:
    failed = table["status"] == "failed"
    raise typer.Exit(2 if failed.all() else int(failed.any()))
