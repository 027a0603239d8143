"""Asking the independent implementations, for tests and benchmarks."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ORACLE_PYTHON = ROOT / ".venv-oracle/bin/python"
OPTIONAL_ENGINES = ROOT / ".venv-oracle/engines"
DATA = Path(os.environ.get("RADPIPE_TEST_DATA", ROOT.parent / "shared/data")).absolute()
ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_THREAD_LIMIT": "1",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1",
}


def ask(oracle, job, **arrays):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("job.json", "arrays.npz", "answer.json")]
        paths[0].write_text(json.dumps(job))
        np.savez(paths[1], **arrays)
        command = [ORACLE_PYTHON, HERE / "live.py", oracle, *paths]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD)
        return json.loads(paths[2].read_text())


def ask_pyradiomics(cases):
    """Each case is (image, mask, spacing in array order, parameters)."""
    job = [{"spacing": list(spacing), "params": params} for _, _, spacing, params in cases]
    images = {f"image{index}": case[0] for index, case in enumerate(cases)}
    masks = {f"mask{index}": case[1] for index, case in enumerate(cases)}
    return ask("pyradiomics", job, **images, **masks)


def r_answers():
    return json.loads((HERE / "r_answers.json").read_text())
