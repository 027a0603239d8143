"""What trips a new user."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from models.statistics.baseline import baseline
from radiomics_pipeline import InputError, check, predict, train
from radiomics_pipeline.reports.wording import p_value
from tests.makers import QUICK, read, save_cohort


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rng, study = np.random.default_rng(0), tmp_path_factory.mktemp("table") / "study.yaml"
    table = pd.DataFrame({"Age": rng.normal(60, 9, 80), "Stage": rng.choice(["I", "II"], 80)})
    study.write_text(QUICK)
    return train(table.assign(ill=rng.random(80) < 0.4), outcome="ill", study=study).model


def test_a_row_with_nothing_in_it_gets_no_risk(model):
    found = predict(model, pd.DataFrame({"Age": [np.nan, np.nan], "Stage": [None, "III"]}))
    assert found["risk"].isna().tolist() == [True, False]
    assert "which had I, II" in found["message"][1]


def test_another_predictor_is_not_offered_for_a_missing_one(model):
    with pytest.raises(InputError, match=r"no column Stage. The model needs it"):
        predict(model, pd.DataFrame({"Age": [50]}))


def test_a_tiny_baseline_table_can_be_shown():
    table = pd.DataFrame({"Margin": list("abcdefgh"), "Shape": list("aabbaccc")})
    found = baseline(table, np.arange(8) < 3, np.arange(8))
    assert found["p"].dtype == float and p_value(found["p"][1]) == "1.00"


@pytest.fixture
def folder(tmp_path, rng):
    table = read(save_cohort(tmp_path / "scans", rng, rows=30) / "cohort.csv")
    return tmp_path / "scans", table.drop(columns=["Image", "Mask"]), tmp_path / "sheet.csv"


def test_a_patient_without_a_mask_is_in_the_flow(folder):
    scans, table, sheet = folder
    table.rename(columns={"ID": "Patient No."}).to_csv(sheet, index=False)
    Path(scans, "masks/007.png").unlink()
    (sheet.parent / "quick.yaml").write_text(QUICK)
    run = train(scans, clinical=sheet, outcome="outcome", study=sheet.parent / "quick.yaml")
    assert run.tables["flow"]["rows"].tolist() == [30, 1, 29]


def test_lost_leading_zeros_are_named(folder):
    scans, table, sheet = folder
    table.astype({"ID": int}).to_csv(sheet, index=False)
    with pytest.raises(InputError, match="lost their leading zeros"):
        check(scans, clinical=sheet)
