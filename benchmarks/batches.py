"""Large batches: growth, reruns and cores."""

import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import COHORT


def growth_reruns_and_cores(scratch):
    """The real files, over and over, each time with another spacing so that no case is cached."""
    real = pd.read_csv(COHORT)
    for column in ("Image", "Mask"):
        real[column] = [COHORT.parent / name for name in real[column]]

    def extract(cases, jobs):
        rows = real.iloc[np.arange(cases) % len(real)]
        table = scratch / f"{cases}.csv"
        rows.assign(ID=range(cases), spacing=rows["spacing"] + 1e-9 * np.arange(cases)).to_csv(
            table
        )
        return _watched("extract", table, "-o", scratch / f"{cases} on {jobs}/out.csv", "-j", jobs)

    extract(16, 2)  # compiles
    seconds = {}
    for cases in (1000, 10_000):
        seconds[cases], parent, worker = extract(cases, 2)
        each, rerun = 1e3 * seconds[cases] / cases, extract(cases, 2)[0]
        yield f"{cases:,} cases: {each:.1f} ms each; worker {worker:.0f} MB, parent {parent:.0f} MB"
        yield f"  rerun: {rerun:.1f} of {seconds[cases]:.1f} s, {rerun / seconds[cases]:.3f}"
    for cases in seconds:
        gain = extract(cases, 1)[0] / seconds[cases]
        yield f"{cases:,} cases, two jobs against one: {gain:.2f} times"


def _watched(*arguments):
    """Seconds, and the peak megabytes of the main process and of its largest worker."""
    start, peaks = time.perf_counter(), {}
    command = [sys.executable, "-m", "radiomics_pipeline", *map(str, arguments)]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            for each in (process, *process.children()):
                peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss / 2**20)
            process.wait(0.25)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return seconds, peaks.pop(process.pid), max(peaks.values(), default=0)
