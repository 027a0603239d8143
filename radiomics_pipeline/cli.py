"""The `radpipe` command. Anything heavy is imported only once a command runs."""

import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import radiomics_pipeline as api
from radiomics_pipeline.terminal import call, exit_status, explaining_errors

app = typer.Typer(
    help="Ultrasound radiomics: from images to a validated model and a report for each patient.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _option(panel: str, text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, show_default=False)


def _like_pyradiomics(text: str, *names: str) -> Any:
    return _option("As in pyradiomics", text, *names)


class LogLevel(StrEnum):
    NOTSET, DEBUG, INFO = "NOTSET", "DEBUG", "INFO"
    WARNING, ERROR, CRITICAL = "WARNING", "ERROR", "CRITICAL"


_ONLY_FOR_THE_TERMINAL = ("log_file", "logging_level", "verbosity", "version")

Cohort = Annotated[
    Path, Argument(help="A table, a folder of images and masks, records, or a study.yaml.")
]
Model = Annotated[Path, Argument(help="A model.zip, or the run folder that holds it.")]
OutputFile = Annotated[Path, Option("--output", "-o", help="A .csv, .tsv, .parquet or .xlsx file.")]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write to.")]

Trust = Annotated[
    bool, Option("--trust", help="Open a model that holds its author's own estimator.")
]
Outcome = Annotated[str | None, _option("Study", "The column to predict.")]
Event = Annotated[
    str | None, _option("Study", "The outcome's value that is the event, or 'not 0'.")
]
Predictors = Annotated[str | None, _option("Study", "Clinical columns, as A,B,C.")]
Patient = Annotated[str | None, _option("Study", "The column that names each row's patient.")]
Ignore = Annotated[str | None, _option("Study", "Columns to leave out, as A,B.")]
Pool = Annotated[str | None, _option("Study", "One result a patient: largest, mean or max.")]
Recipe = Annotated[
    str | None,
    _option(
        "Study",
        "A published study's steps: thyroid-cclnm, picc-thrombosis, dvt, pulmonary-embolism or "
        "clabsi.",
    ),
]
Seed = Annotated[int | None, _option("Study", "Seeds every random step. Default: 0.")]
Prevalence = Annotated[float | None, _option("Study", "The true one, if the sample is enriched.")]
At = Annotated[str | None, _option("Records", "As known at this time. Default: the last record's.")]

Reader = Annotated[str | None, _option("Report", "A column of a radiologist's verdicts.")]
ReaderLevels = Annotated[str | None, _option("Report", "Their order, as benign,unsure,suspect.")]
Scanner = Annotated[str | None, _option("Report", "The scanner's column. Default: from DICOM.")]
Centre = Annotated[str | None, _option("Report", "The hospital's column.")]
Subgroups = Annotated[str | None, _option("Report", "Columns, as A,B. Default: age and sex.")]

Clinical = Annotated[Path | None, _option("Inputs", "A clinical sheet to join on exact IDs.")]
ImagePattern = Annotated[str | None, _option("Inputs", "A folder's images, as 'scans/{ID}.dcm'.")]
MaskPattern = Annotated[str | None, _option("Inputs", "A folder's masks, as 'roi/{ID}_*.nrrd'.")]

Params = Annotated[Path | None, _option("Features", "A pyradiomics parameter file.")]
Engine = Annotated[str | None, _option("Features", "native (the default) or pyradiomics.")]
Equalise = Annotated[bool | None, _option("Features", "Equalise the histogram within the lesion.")]
Regions = Annotated[str | None, _option("Features", "Further ones, as 'core 30%,ring 3mm'.")]
ContactLabel = Annotated[str | None, _option("Features", "The masks' label of, say, the capsule.")]

Jobs = Annotated[int | None, _option("Work", "Processes. Default: all cores.", "--jobs", "-j")]
Cluster = Annotated[str | None, _option("Work", "A Dask scheduler's address.")]
Cache = Annotated[
    Path | None, _option("Work", "Where finished cases are kept. Default: by the output.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"radpipe {api.__version__}")
        raise typer.Exit


Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
]


@app.callback()
def _options(version: Version = False) -> None:
    pass


@app.command()
def demo(
    output: OutputFolder = Path("radpipe-demo"), recipe: Recipe = None, jobs: Jobs = None
) -> None:
    """Simulate a cohort, then train on it and write its patients' pages."""
    call("demo", locals())


@app.command()
def init(
    cohort: Annotated[Path, Argument(help="A table, or a folder of images and masks.")],
    output: Annotated[Path, Option("--output", "-o", help="The new file.")] = Path("study.yaml"),
    outcome: Outcome = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
) -> None:
    """Write a commented study file to start from."""
    call("init", locals())


@app.command()
def check(
    cohort: Cohort,
    output: Annotated[Path | None, Option("--output", "-o", help="A page of all outlines.")] = None,
    outcome: Outcome = None,
    event: Event = None,
    predictors: Predictors = None,
    patient: Patient = None,
    recipe: Recipe = None,
    params: Params = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Find every problem in the inputs at once, before any long work."""
    findings = call("check", locals())
    raise typer.Exit(max(exit_status(findings.cases), bool(findings.problems)))


@app.command()
def extract(
    cohort: Annotated[
        Path, Argument(help="A table, a folder of images and masks, a study.yaml, or one image.")
    ],
    mask: Annotated[Path | None, Argument(help="That image's mask.", show_default=False)] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "--out", "-o", help="A .csv, .tsv, .parquet or .xlsx table. Default: print."
        ),
    ] = None,
    params: Annotated[
        Path | None,
        _option("Features", "A pyradiomics parameter file.", "--params", "--param", "-p"),
    ] = None,
    setting: Annotated[
        list[str] | None, _option("Features", "Override one, as binWidth:10.", "--setting", "-s")
    ] = None,
    label: Annotated[
        int | None, _option("Features", "The lesion's label.", "--label", "-l")
    ] = None,
    recipe: Recipe = None,
    engine: Engine = None,
    equalise: Equalise = None,
    regions: Regions = None,
    contact_label: ContactLabel = None,
    format: Annotated[
        str | None,
        _like_pyradiomics("txt, csv or json, with its defaults and columns.", "--format", "-f"),
    ] = None,
    mode: Annotated[
        str, _like_pyradiomics("segment, or voxel for NRRD maps.", "--mode", "-m")
    ] = "segment",
    out_dir: Annotated[
        Path | None, _like_pyradiomics("For each case's own table, or maps.", "--out-dir", "-od")
    ] = None,
    skip_nans: Annotated[
        bool, _like_pyradiomics("Omit NaN from txt and json.", "--skip-nans")
    ] = False,
    format_path: Annotated[str | None, _like_pyradiomics("absolute, relative or basename.")] = None,
    unix_path: Annotated[
        bool, _like_pyradiomics("Write paths with /.", "--unix-path", "-up")
    ] = False,
    validate: Annotated[
        bool, _like_pyradiomics("Only check the settings, and that files exist.", "--validate")
    ] = False,
    log_file: Annotated[Path | None, _like_pyradiomics("Add the messages to this file.")] = None,
    logging_level: Annotated[
        LogLevel, _like_pyradiomics("For that file. Default: WARNING.")
    ] = LogLevel.WARNING,
    verbosity: Annotated[
        int, _like_pyradiomics("1 to 5; below 4, only problems are printed.", "--verbosity", "-v")
    ] = 4,
    version: Version = False,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = None,
) -> None:
    """Measure the radiomics features of every case. It also takes pyradiomics' arguments."""
    arguments = {name: it for name, it in locals().items() if name not in _ONLY_FOR_THE_TERMINAL}
    from radiomics_pipeline.console import log_to, set_verbosity

    if format is None and (suffix := output.suffix.lower() if output else ".txt") in (
        ".txt",
        ".json",
    ):
        arguments["format"] = suffix[1:]
    set_verbosity(10 * (6 - verbosity))
    if log_file is not None:
        with explaining_errors():
            log_to(log_file, logging_level)
    raise typer.Exit(exit_status(call("extract", arguments)))


@app.command()
def train(
    cohort: Cohort,
    output: OutputFolder,
    outcome: Outcome = None,
    event: Event = None,
    predictors: Predictors = None,
    ignore: Ignore = None,
    patient: Patient = None,
    pool: Pool = None,
    smote: Annotated[bool | None, _option("Study", "Balance the classes in each fold.")] = None,
    recipe: Recipe = None,
    learner: Annotated[
        str | None, _option("Study", "One or several, as svm or logistic,xgboost.")
    ] = None,
    seed: Seed = None,
    prevalence: Prevalence = None,
    cutoff: Annotated[
        float | None, _option("Study", "The risk that counts as positive. Default: the prevalence.")
    ] = None,
    radiomics: Annotated[
        str | None, _option("Study", "A table's features, as 'tex_*,shape_*'.")
    ] = None,
    harmonise: Annotated[str | None, _option("Centres", "ComBat by scanner or centre.")] = None,
    leave_one_centre_out: Annotated[
        bool | None,
        _option("Centres", "Validate on each centre in turn.", "--leave-one-centre-out"),
    ] = None,
    test: Annotated[Path | None, _option("Test set", "Another cohort.")] = None,
    test_share: Annotated[float | None, _option("Test set", "A random share, as 0.2.")] = None,
    test_where: Annotated[str | None, _option("Test set", "By a column, as Site=B.")] = None,
    test_since: Annotated[str | None, _option("Test set", "By date, as Seen=2021-01-01.")] = None,
    reader: Reader = None,
    reader_levels: ReaderLevels = None,
    second_reading: Annotated[
        str | None, _option("Report", "Findings read twice, as Margin=Margin2,Size=Size2.")
    ] = None,
    scanner: Scanner = None,
    centre: Centre = None,
    subgroups: Subgroups = None,
    params: Params = None,
    engine: Engine = None,
    equalise: Equalise = None,
    regions: Regions = None,
    contact_label: ContactLabel = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = None,
) -> None:
    """Fit and cross-validate a model, and write a run folder with its report."""
    run = call("train", locals())
    raise typer.Exit(
        max((exit_status(it.features) for it in getattr(run, "cohorts", ())), default=0)
    )


@app.command()
def evaluate(
    model: Model,
    cohort: Cohort,
    output: OutputFolder,
    recalibrate: Annotated[
        bool, Option("--recalibrate", help="Also save recalibrated.zip, adjusted to this cohort.")
    ] = False,
    outcome: Annotated[
        str | None, _option("Study", "Default: the column it was trained on.")
    ] = None,
    event: Event = None,
    patient: Patient = None,
    prevalence: Prevalence = None,
    reader: Reader = None,
    reader_levels: ReaderLevels = None,
    scanner: Scanner = None,
    centre: Centre = None,
    subgroups: Subgroups = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    trust: Trust = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = None,
) -> None:
    """Validate a frozen model on a new cohort, and show how that cohort differs."""
    raise typer.Exit(exit_status(call("evaluate", locals()).features))


@app.command()
def audit(
    cohort: Cohort,
    output: OutputFolder,
    outcome: Outcome = None,
    event: Event = None,
    predictors: Predictors = None,
    ignore: Ignore = None,
    patient: Patient = None,
    pool: Pool = None,
    recipe: Recipe = None,
    shuffles: Annotated[int, Option(help="How many shuffled outcomes to try.")] = 5,
    seed: Seed = None,
    params: Params = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = None,
) -> None:
    """Show how much the leaky orders of steps in the literature would inflate the AUC."""
    raise typer.Exit(int(call("audit", locals()).attrs["failed"] > 0))


@app.command()
def predict(
    model: Model,
    cohort: Cohort,
    output: OutputFile,
    at: At = None,
    all_days: Annotated[
        bool,
        _option("Records", "Every landmark, not only the open episodes' last.", "--all-days"),
    ] = False,
    patient: Patient = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    trust: Trust = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = None,
) -> None:
    """Write each case's risk, risk group and SHAP values."""
    raise typer.Exit(exit_status(call("predict", locals())))


@app.command()
def report(
    model: Model,
    cohort: Cohort,
    output: OutputFolder,
    at: At = None,
    patient: Patient = None,
    clinical: Clinical = None,
    image_pattern: ImagePattern = None,
    mask_pattern: MaskPattern = None,
    trust: Trust = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Write a page for each patient that shows the risk and explains it."""
    raise typer.Exit(exit_status(call("report", locals())))


def main() -> None:
    # A job scheduler stops a run with SIGTERM, which should be as clean as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app(_with_bare_verbosity(sys.argv[1:]), prog_name="radpipe")


def _with_bare_verbosity(arguments: list[str]) -> list[str]:
    """In pyradiomics `-v` alone means 4, and Typer has no optional values."""
    return [
        "--verbosity=4" if word in ("-v", "--verbosity") and not following.isdigit() else word
        for word, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]
