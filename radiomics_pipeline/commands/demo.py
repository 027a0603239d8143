"""`radpipe demo`."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from radiomics_pipeline.commands.report import report
from radiomics_pipeline.commands.train import train
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.recipes import recipe_named
from radiomics_pipeline.outputs.files import write_file
from radiomics_pipeline.simulation.files import write_cohort, write_table_of
from radiomics_pipeline.simulation.tables import TABLES
from radiomics_pipeline.training import Run

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.training import LandmarkRun

_PATIENTS = 200
_MARKER = "SIMULATED.txt"


def demo(
    output: str | PathLike[str] = "radpipe-demo",
    *,
    recipe: str | None = None,
    jobs: int | None = None,
) -> "Run | LandmarkRun":
    """Simulate a cohort in `data/`, then `train` into `run/` and `report` into `pages/`.

    It has the `recipe`'s variables, or else is of thyroid nodules.
    """
    recipe_named(recipe or "default")
    folder = Path(output)
    data, run, pages = (folder / name for name in ("data", "run", "pages"))
    taken = [path for path in (data, run, pages) if path.exists()]
    if taken and not (folder / _MARKER).exists():
        raise InputError(
            f"{taken[0]} exists and is not from a demo. Choose another folder with -o."
        )
    write_file(
        folder / _MARKER, "radpipe demo simulated data/, run/ and pages/. No patient is real.\n"
    )

    if "windows" in recipe_named(recipe or "default"):
        from radiomics_pipeline.simulation.records import write_records

        study, new = write_records(recipe or "", data, seed=0)
    elif recipe in TABLES:
        study = new = write_table_of(recipe, data, seed=0)
    else:
        study = new = write_cohort(data, _PATIENTS, recipe, seed=0)
    say(f"\n$ radpipe train {study} -o {run}")
    result = train(study, run, jobs=jobs)
    say(f"\n$ radpipe report {run / 'model.zip'} {new} -o {pages}")
    report(run / "model.zip", new, pages, jobs=jobs)
    return result
