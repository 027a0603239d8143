"""Real processes, really interrupted. Faults are planted through `sitecustomize`."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest

from radiomics_pipeline import extract
from tests.makers import ellipse, save_picture, save_volume, speckle

RADPIPE = [sys.executable, "-m", "radiomics_pipeline"]
EXTRACT = [*RADPIPE, "extract", "cohort.csv", "-o", "out/features.csv"]
FAULTS = """\
import os, time
from PIL import Image

plain_open = Image.open
def faulty_open(file, *arguments, **options):
    name = os.path.basename(str(getattr(file, "name", file)))
    if name in os.environ.get("CRASH", "").split():
        os.kill(os.getpid(), 11)
    if name == os.environ.get("STALL"):
        open(os.environ["STALLED"], "w").write(str(os.getpid()))
        time.sleep(60)
    return plain_open(file, *arguments, **options)
Image.open = faulty_open
"""


@pytest.fixture(scope="module")
def expected(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("expected") / "features.csv"
    extract(trained / "cohort.csv", path)
    return path.read_bytes()


@pytest.fixture
def faulty(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    return os.environ | {"PYTHONPATH": str(tmp_path), "STALLED": str(tmp_path / "stalled")}


def run(cohort, *options, command=EXTRACT, **settings):
    return subprocess.run(
        [*command, *options], cwd=cohort, capture_output=True, text=True, timeout=120, **settings
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def entries(cohort):
    return {path: path.stat().st_mtime_ns for path in cohort.glob("out/.radpipe-cache/*/*")}


def test_a_rerun_measures_only_what_changed(cohort, expected, capsys):
    def reused(**options):
        extract(cohort / "cohort.csv", cohort / "out/features.csv", **options)
        message = capsys.readouterr().err
        return (
            int(message.split(" of 60 cases were unchanged")[0].split()[-1])
            if "unchanged" in message
            else 0
        )

    assert reused() == 0
    (cohort / "images/001.png").touch()
    assert reused() == 60
    next(iter(entries(cohort))).write_bytes(b"torn by a power cut")
    assert reused() == 59
    assert (cohort / "out/features.csv").read_bytes() == expected

    save_picture(cohort / "masks/002.png", ellipse(radii=(5, 5)))
    assert reused() == 59
    assert (
        pd.read_csv(cohort / "out/features.csv")["lesion_pixels"][2] == ellipse(radii=(5, 5)).sum()
    )
    assert reused(equalise=True) == 0


def test_a_changed_data_file_behind_an_unchanged_header_is_noticed(tmp_path, rng):
    cases = pd.DataFrame(
        [{"Image": tmp_path / "a.mhd", "Mask": save_picture(tmp_path / "m.png", ellipse())}]
    )
    means = []
    for mean in (60, 160):
        save_volume(tmp_path / "a.mhd", speckle(rng, mean=mean))
        means.append(extract(cases, tmp_path / "out.csv")["original_firstorder_Mean"][0])
    np.testing.assert_allclose(means, [60, 160], atol=15)


@pytest.mark.parametrize("stop", ["Ctrl-C", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_loses_nothing_and_leaves_nothing(
    stop, cohort, expected, faulty, tmp_path
):
    process = subprocess.Popen(
        [*EXTRACT, "-j", "1"],
        cwd=cohort,
        env=faulty | {"STALL": "021.png"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job passes on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for((tmp_path / "stalled").exists)
    workers = psutil.Process(process.pid).children(recursive=True)
    if stop == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == (-9 if stop == "SIGKILL" else 130)
    wait_for(lambda: not any(each.is_running() and each.status() != "zombie" for each in workers))
    assert [path for path in (cohort / "out").rglob("*") if path.is_file()] == list(entries(cohort))

    assert "21 of 60 cases were unchanged" in run(cohort).stderr
    assert (cohort / "out/features.csv").read_bytes() == expected


def test_a_process_killed_while_it_writes_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "features.csv").write_text("old")
    code = """\
import os, pathlib
from radiomics_pipeline.outputs.files import replacing
with replacing(pathlib.Path("features.csv")) as file:
    file.write(b"half"), file.flush(), os.kill(os.getpid(), 9)
"""
    assert run(tmp_path, command=[sys.executable, "-c", code]).returncode == -9
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"features.csv": "old"}


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.slow
def test_a_decoder_that_kills_its_worker_fails_only_its_case(jobs, cohort, expected, faulty):
    result = run(cohort, "-j", jobs, env=faulty | {"CRASH": "000.png 041.png"})
    assert result.returncode == 1
    assert "images/041.png: reading it or its mask killed the worker" in result.stderr
    ours, whole = (
        text.splitlines() for text in ((cohort / "out/features.csv").read_bytes(), expected)
    )
    assert [row - 1 for row in range(61) if ours[row] != whole[row]] == [0, 41]


@pytest.mark.parametrize(("room", "kept"), [(100_000, 60), (4_000, 0)])
@pytest.mark.slow
def test_a_full_disk_loses_nothing_and_spoils_no_file(room, kept, cohort, expected):
    (cohort / "out").mkdir()
    (cohort / "out/features.csv").write_text("old")
    result = run(cohort, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert result.returncode == 2
    assert "File too large" in result.stderr and "Traceback" not in result.stderr
    assert (cohort / "out/features.csv").read_text() == "old"
    assert (
        len(entries(cohort)) == kept == sum(path.is_file() for path in cohort.glob("out/**/*")) - 1
    )
    assert run(cohort).returncode == 0
    assert (cohort / "out/features.csv").read_bytes() == expected


def test_two_runs_share_a_cache(cohort, expected):
    commands = [[*EXTRACT[:-1], f"{name}.csv", "--cache", "out/.radpipe-cache"] for name in "ab"]
    assert [each.wait() for each in [subprocess.Popen(it, cwd=cohort) for it in commands]] == [0, 0]
    assert (cohort / "a.csv").read_bytes() == (cohort / "b.csv").read_bytes() == expected
    assert len(entries(cohort)) == 60


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_files_though_a_worker_is_killed(
    cohort, expected, faulty, tmp_path
):
    from distributed import Client

    def start(program, *options, **environment):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{program}",
            *local,
            "--scheduler-file",
            "at.json",
        ]
        environment = faulty | {"OPENBLAS_NUM_THREADS": "1"} | environment
        return subprocess.Popen(
            [*command, *options], cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL
        )

    one_thread = ("--nthreads", "1", "--no-nanny")
    cluster = [start("scheduler", "--port", "0"), start("worker", *one_thread, STALL="003.png")]
    try:
        with Client(scheduler_file=tmp_path / "at.json", timeout=60) as client:
            address = client.scheduler.address
            client.wait_for_workers(1, timeout=60)
            cluster.append(batch := subprocess.Popen([*EXTRACT, "--cluster", address], cwd=cohort))
            wait_for((tmp_path / "stalled").exists)
            cluster.append(start("worker", *one_thread))
            client.wait_for_workers(2, timeout=60)
        cluster[1].kill()
        assert batch.wait(120) == 0
        assert (cohort / "out/features.csv").read_bytes() == expected

        before = (cohort / "run/predictions.csv").read_bytes()
        shutil.rmtree(cohort / "run")
        result = run(
            cohort, "--cluster", address, command=[*RADPIPE, "train", "study.yaml", "-o", "run"]
        )
        assert (
            result.stderr.count("The cluster has 1 thread") == 5
        )  # sizes, measure, fit, analyse, draw
        assert (cohort / "run/predictions.csv").read_bytes() == before
    finally:
        for process in cluster:
            process.kill()
            process.wait()
