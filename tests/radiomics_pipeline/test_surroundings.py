"""Where and how Python was started."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.oracles.ask import ROOT

STORED = Path(__file__).with_name("format_1")
PREDICT = f"rp.predict({str(STORED)!r}, {str(STORED / 'cases.csv')!r})"


def python(folder, script):
    (folder / "script.py").write_text(script)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "script.py"], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("own", ["models.py", "selection.py", "models/__init__.py"])
def test_a_users_module_that_shadows_ours_is_named(own, tmp_path):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).touch()
    assert (
        f"{tmp_path / own} shadows radpipe's own"
        in python(tmp_path, "import radiomics_pipeline").stderr
    )


def test_a_script_needs_no_main_guard_under_spawn_and_scoring_loads_no_plots(tmp_path):
    (tmp_path / "models").mkdir()
    script = f"""
import multiprocessing, sys
multiprocessing.set_start_method("spawn")
import radiomics_pipeline as rp
heavy = {{"numba", "matplotlib", "polars", "SimpleITK", "sklearn.cluster", "imblearn"}}
print({PREDICT}["risk"].count(), sorted(heavy & set(sys.modules)))
"""
    assert python(tmp_path, script).stdout == "3 []\n"
