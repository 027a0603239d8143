"""Asking the independent implementations, for tests and benchmarks."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from imaging.grid import Grid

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


def ask_extractor(cases, *, voxels=False, **overrides):
    """Each case is (image, mask, parameters), with paths or SimpleITK images."""
    arrays = {}

    def described(source):
        if not isinstance(source, sitk.Image):
            return str(source)
        arrays[name := f"array{len(arrays)}"] = sitk.GetArrayFromImage(source)
        return {"array": name} | Grid.of(source)._asdict()

    job = [
        {
            "image": described(image),
            "mask": described(mask),
            "voxels": voxels,
            "overrides": overrides,
        }
        | {"params": params if isinstance(params, dict) else str(params)}
        for image, mask, params in cases
    ]
    return ask("pyradiomics", job, **arrays)


def as_images(image, mask, spacing):
    grid = Grid.upright(image.shape, spacing)
    return grid.image(image), grid.image(mask.astype(np.uint8))


def ask_pyradiomics(cases):
    """Each case is (image, mask, spacing in array order, parameters)."""
    return ask_extractor([(*as_images(*case[:3]), case[3]) for case in cases])


def r_answers():
    return json.loads((HERE / "r_answers.json").read_text())
