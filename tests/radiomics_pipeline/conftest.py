import shutil

import numpy as np
import pytest

from tests.makers import radpipe, save_cohort


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A simulated cohort with its run in `run/`. Tests must not change it."""
    folder = save_cohort(tmp_path_factory.mktemp("trained"), np.random.default_rng(0))
    assert radpipe("train", folder / "study.yaml", "-o", folder / "run").exit_code == 0
    return folder


@pytest.fixture
def cohort(trained, tmp_path):
    """A copy of `trained` to damage."""
    return shutil.copytree(trained, tmp_path / "cohort")
