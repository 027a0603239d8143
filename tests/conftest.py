import os

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from tests.oracles.ask import DATA

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the real data are absent: set RADPIPE_TEST_DATA to their folder")
    return DATA
