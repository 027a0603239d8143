"""Timing whole commands."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import loky
import psutil

from tests.oracles.ask import DATA, ONE_THREAD, ORACLE_PYTHON

COHORT = DATA / "breast_usg/cohort.csv"
PARAMS = DATA / "breast_usg/pyradiomics_939.yaml"

# A forked child starts with its parent's peak memory, so a small process launches the command.
_LAUNCHER = """\
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process
    messages: str


def run(*command: object, environment: dict[str, str] | None = None) -> Cost:
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(
        launch, capture_output=True, text=True, env=os.environ | (environment or {})
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, megabytes = map(float, done.stdout.split())
    return Cost(seconds, megabytes, done.stderr)


def radpipe(*arguments: object, environment: dict[str, str] | None = None) -> Cost:
    return run(Path(sys.executable).with_name("radpipe"), *arguments, environment=environment)


def run_whole(*arguments: object) -> Cost:
    """radpipe, with the memory of all its processes together, looked at five times a second."""
    command = [Path(sys.executable).with_name("radpipe"), *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as messages:
        start, peak, process = time.perf_counter(), 0, psutil.Popen(command, stderr=messages)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(it.memory_info().rss for it in family))
            time.sleep(0.2)
        seconds = time.perf_counter() - start
        messages.seek(0)
        if process.returncode:
            raise RuntimeError(messages.read())
        return Cost(seconds, peak / 2**20, messages.read())


def median_seconds(action, repeats: int = 3) -> float:
    """After one untimed call, which fills the caches of compiled code."""
    action()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@cache
def pyradiomics_on_the_cohort(cohort: Path = COHORT) -> Cost:
    script = Path(__file__).with_name("pyradiomics_batch.py")
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (cohort, PARAMS, Path(scratch, "features.csv"), loky.cpu_count())
        return run(ORACLE_PYTHON, script, *arguments, environment=ONE_THREAD)
