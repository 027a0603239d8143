"""Every command and its Python function, on simulated DICOM cohorts that nothing was tuned to."""

import itertools
import json
import sys
import time
from pathlib import Path

import pandas as pd

from benchmarks.timing import PARAMS, pyradiomics_on_the_cohort, radpipe, run
from radiomics_pipeline.simulation.files import write_cohort

SEED = 2027
# Its second call has a new output folder, so that no case is cached.
_TWICE = """\
import json, sys, time
import radiomics_pipeline as rp
name, inputs, outputs, options = json.loads(sys.argv[1])
for output in outputs:
    start = time.perf_counter()
    getattr(rp, name)(*inputs, output, **options)
print(f"\\n{time.perf_counter() - start}", file=sys.stderr)
"""
_numbers = itertools.count()


def _doors(study: Path, model: Path):
    """Each one's inputs, output and options."""
    return {
        "init": ([study.with_name("simulated_cohort.xlsx")], "study.yaml", {}),
        "check": ([study], "outlines.html", {}),
        "extract": ([study], "features.csv", {"params": str(PARAMS)}),
        "train": ([study], "run", {}),
        "evaluate": ([model, study], "evaluation", {}),
        "audit": ([study], "audit", {"shuffles": 1}),
        "predict": ([model, study], "risks.csv", {}),
        "report": ([model, study], "pages", {}),
    }


def _command(name, inputs, output, options):
    flags = [it for option, value in options.items() for it in (f"--{option}", value)]
    return radpipe(name, *inputs, "-o", output, *flags)


def _function(name, inputs, outputs, options):
    """The cost of a new process that calls it once, and the seconds of a second call."""
    job = json.dumps([name, list(map(str, inputs)), list(map(str, outputs)), options])
    both = run(sys.executable, "-c", _TWICE, job)
    warm = float(both.messages.split()[-1])
    return both.seconds - warm, warm, both.megabytes


def _pyradiomics(study: Path):
    """The baseline: any other pipeline must first extract the features."""
    table = study.with_name("cohort.csv")
    sheet = pd.read_excel(study.with_name("simulated_cohort.xlsx"), engine="calamine")
    sheet.to_csv(table, index=False)
    return pyradiomics_on_the_cohort(table)


def _timed(scratch: Path, patients: int, names=None, *, from_python=True):
    study, model = write_cohort(scratch / str(patients), patients, None, SEED), scratch / "model"
    theirs = _pyradiomics(study)
    yield f"pyradiomics, {patients:,}: {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB"
    for name, (inputs, output, options) in _doors(study, model).items():
        if names is not None and name not in names:
            continue
        first, *others = (scratch / f"out{next(_numbers)}" / output for _ in range(3))
        cost = _command(name, inputs, model if name == "train" else first, options)
        line = f"  {name}, {patients:,}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB"
        if from_python:
            line += "; Python cold {:.2f} s, warm {:.3f} s, {:.0f} MB".format(
                *_function(name, inputs, others, options)
            )
        yield line


def usual_and_one(scratch: Path):
    yield from _timed(scratch, 250)
    yield from _timed(scratch, 1, ("extract", "predict", "report"))
    yield f"One patient's page, warm: {1e3 * _page_seconds(scratch):.0f} ms"


def large(scratch: Path):
    """Start-up no longer shows here, and both interfaces run the same function."""
    yield from _timed(scratch, 2500, from_python=False)


def _page_seconds(scratch: Path) -> float:
    """From the DICOM file to the written page, with the model open: the median of 20 patients."""
    from radiomics_pipeline import load_model, report

    model, times = load_model(scratch / "model"), []
    cases = pd.read_csv(scratch / "250/cohort.csv")
    for column in ("Image", "Mask"):
        cases[column] = [scratch / "250" / it for it in cases[column]]
    for row in range(21):
        start = time.perf_counter()
        report(model, cases[row : row + 1], scratch / f"page{row}")
        times.append(time.perf_counter() - start)
    return pd.Series(times[1:]).median()
