import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from radiomics_pipeline import FeatureExtractor, extract
from tests.makers import ellipse, radpipe, speckle
from tests.oracles.ask import OPTIONAL_ENGINES


def test_the_real_cohort_gives_pyradiomics_values(data, tmp_path):
    folder, output = data / "breast_usg", tmp_path / "features.csv"
    result = radpipe(
        "extract", folder / "cohort.csv", "--params", folder / "pyradiomics_939.yaml", "-o", output
    )
    assert result.exit_code == 0
    ours, theirs = (
        pd.read_csv(it, index_col="ID") for it in (output, folder / "pyradiomics_939.csv.gz")
    )
    assert theirs.shape == (252, 939)
    assert list(ours.columns[-939:]) == list(theirs.columns)
    error = (ours[theirs.columns] - theirs).abs()
    assert (error <= np.maximum(1e-6 * theirs.abs(), 1e-9)).all(axis=None)
    assert ours["message"].dropna().to_dict() == {
        "case186": "the lesion seems cut off by the field of view"  # it is
    }


def test_a_failed_case_keeps_its_row_and_the_status_is_1(cohort):
    whole = extract(cohort / "cohort.csv")
    (cohort / "images/000.png").write_bytes((cohort / "images/000.png").read_bytes()[:300])
    (cohort / "masks/007.png").unlink()
    result = radpipe("extract", cohort / "cohort.csv", "-o", cohort / "out.parquet")
    assert result.exit_code == 1
    assert "cohort.csv, row 9 (007)" in result.stderr
    table = pd.read_parquet(cohort / "out.parquet")
    assert list(table.columns) == list(whole.columns)
    assert table["ID"][table["status"] == "failed"].tolist() == ["000", "007"]
    assert table["message"][7] == os.path.normpath("masks/007.png") + ": no such file"
    features = table.filter(like="original_")
    assert features.loc[[0, 7]].isna().all(axis=None)
    pd.testing.assert_frame_equal(features.drop([0, 7]), whole[features.columns].drop([0, 7]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "-o", "out.csv"], "absent.csv: no such file"),
        (["cohort.csv", "-o", "out.doc"], "must end in"),
        (["cohort.csv", "-o", "images/../cohort.csv"], "is an input"),
        (["cohort.csv", "-o", "cohort.csv/out.csv"], "cannot be written"),
        (["cohort.csv", "-o", "out.csv", "--jobs", "0"], "at least 1"),
        (["cohort.csv", "-o", "out.csv", "--engine", "pyradiomics"], "pip install"),
    ],
)
def test_when_nothing_can_run_the_status_is_2(arguments, cause, cohort, monkeypatch):
    monkeypatch.chdir(cohort)
    before = (cohort / "cohort.csv").read_bytes()
    result = radpipe("extract", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert (cohort / "cohort.csv").read_bytes() == before


def test_jobs_change_no_byte(trained, tmp_path):
    for jobs in (1, 2):
        extract(trained / "cohort.csv", tmp_path / f"{jobs}/out.csv", jobs=jobs)
    assert (tmp_path / "1/out.csv").read_bytes() == (tmp_path / "2/out.csv").read_bytes()


def test_arrays_and_simpleitk_images_in_a_frame(rng):
    pixels, mask = speckle(rng), ellipse()
    image = sitk.GetImageFromArray(pixels)
    image.SetSpacing((0.2, 0.2))
    rows = [{"Image": pixels, "Mask": mask, "spacing": 0.2}, {"Image": image, "Mask": mask}]
    table, expected = extract(pd.DataFrame(rows)), FeatureExtractor()(pixels, mask, spacing=0.2)
    assert table[list(expected)].to_dict("records") == [expected, expected]


def test_a_lesion_in_one_bin_gets_a_warning(rng):
    table = extract(pd.DataFrame([{"Image": speckle(rng) / 255, "Mask": ellipse()}]))
    assert table["status"][0] == "warning"
    assert "one bin of width 25" in table["message"][0]


@pytest.mark.oracle
@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--equalise"],
        [f"-s{it}" for it in ("normalize:1", "binCount:9", "distances:2", "resegmentRange:-1")],
    ],
)
def test_the_real_pyradiomics_as_an_engine(options, cohort):
    pd.read_csv(cohort / "cohort.csv", dtype=str).head(4).to_csv(cohort / "few.csv", index=False)
    tables = []
    for engine in ("native", "pyradiomics"):
        command = ["extract", "few.csv", "-o", f"{engine}.csv", "--engine", engine, *options]
        environment = os.environ | {"PYTHONPATH": str(OPTIONAL_ENGINES)}
        subprocess.run(
            [sys.executable, "-m", "radiomics_pipeline", *command],
            cwd=cohort,
            env=environment,
            check=True,
        )
        tables.append(pd.read_csv(cohort / f"{engine}.csv"))
    pd.testing.assert_frame_equal(*tables, rtol=1e-6, atol=1e-9, check_dtype=False)
    assert not tables[0].equals(tables[1])  # two programs round differently


def test_help_imports_nothing_heavy():
    code = (
        "import sys, radiomics_pipeline.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
