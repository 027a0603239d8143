import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from radiomics_pipeline import InputError, demo, predict, train
from tests.makers import QUICK, radpipe, read


def test_the_run_folder(trained):
    run = trained / "run"
    predictions = read(run / "predictions.csv")
    assert list(predictions) == ["ID", "patient", "outcome", "repeat", "fold", "risk"]
    assert predictions["ID"].tolist() == read(trained / "cohort.csv")["ID"].tolist()
    auc = json.loads((run / "metrics.json").read_text())["cross_validation"]["auc"]
    assert auc["value"] == pytest.approx(roc_auc_score(predictions["outcome"], predictions["risk"]))
    assert 0.7 < auc["low"] < auc["value"] < auc["high"]
    assert read(run / "features.csv").filter(like="_glcm_").shape == (60, 240)
    assert f"<b>{auc['value']:.2f}</b>" in (run / "report.html").read_text()
    assert {path.suffix for path in (run / "figures").iterdir()} == {".svg", ".png"}


@pytest.mark.slow
def test_the_saved_study_reruns_to_the_same_files(trained, tmp_path):
    train(trained / "run/study.yaml", tmp_path, jobs=1)
    for name in ("predictions.csv", "metrics.json", "model.zip", "features.csv"):
        assert (tmp_path / name).read_bytes() == (trained / "run" / name).read_bytes(), name
    with pytest.raises(InputError, match="is an input"):
        train(tmp_path / "study.yaml", tmp_path)


def test_failed_excluded_and_unknown_rows_are_counted(cohort):
    table = read(cohort / "cohort.csv").assign(exclude="")
    table.loc[0, "Image"], table.loc[1, "outcome"], table.loc[2, "exclude"] = (
        "gone.png",
        "?",
        "surgery",
    )
    table.to_csv(cohort / "cohort.csv", index=False)
    assert radpipe("train", cohort / "study.yaml", "-o", cohort / "again").exit_code == 1
    assert len(read(cohort / "again/predictions.csv")) == 57
    page = (cohort / "again/report.html").read_text()
    assert all(reason in page for reason in ("Excluded: surgery", "No outcome", "mask unusable"))


def test_with_images_only_named_columns_are_predictors_and_patients_stay_whole(cohort):
    table = read(cohort / "cohort.csv")
    table.assign(patient_id=table.index // 4 * 2 + table.index % 2).to_csv(
        cohort / "cohort.csv", index=False
    )
    (cohort / "quick.yaml").write_text(QUICK)
    run = train(cohort / "cohort.csv", outcome="OUTCOME", study=cohort / "quick.yaml")
    assert run.study.predictors == () and run.model.from_the_table == []
    folds = run.predictions.groupby("patient")["fold"].nunique()
    assert folds.tolist() == [1] * 30


def test_millimetres_and_pixels_never_meet(cohort):
    table = read(cohort / "cohort.csv")
    table.loc[5, "spacing"] = np.nan
    table.to_csv(cohort / "cohort.csv", index=False)
    with pytest.raises(InputError, match="calibrated, but not 005"):
        train(cohort / "study.yaml")
    assert "no calibration" in predict(cohort / "run", cohort / "cohort.csv")["message"][5]


@pytest.fixture
def table(trained):
    return read(trained / "cohort.csv").drop(columns=["Image", "Mask", "spacing"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, {"outcome": "outcom"}, "Did you mean outcome"),
        ({}, {"outcome": "Side"}, "Say which is the event"),
        ({}, {"predictors": "Age,outcome"}, "cannot be predictors"),
        ({"outcome": "yes"}, {}, "every value is yes"),
        ({"outcome": ["yes"] * 3 + ["no"] * 57}, {}, "3 usable patients have the event"),
        ({"biopsy": lambda t: t["outcome"].map({"yes": "ca", "no": "cyst"})}, {}, "biopsy alone"),
        ({"stage": lambda t: t["outcome"].map({"yes": 2.0})}, {}, "stage alone"),
        ({"record": range(700_000, 700_060)}, {}, "like an identifier"),
        ({"name": lambda t: "Person " + t["ID"]}, {}, "look like identifiers"),
    ],
)
def test_a_doubtful_study_stops_early(change, options, cause, table):
    with pytest.raises(InputError, match=cause):
        train(table.assign(**change), **{"outcome": "outcome"} | options)


@pytest.mark.parametrize("predictors", [["Age", "Margin"], ["Side"]])
def test_a_table_alone_trains_even_if_nothing_predicts(predictors, table, tmp_path):
    run = train(table, tmp_path, outcome="outcome", predictors=predictors, smote=True)
    assert (run.metrics["cross_validation"]["auc"]["low"] > 0.5) == ("Age" in predictors)
    assert ("not been shown to beat chance" in (tmp_path / "report.html").read_text()) == (
        "Side" in predictors
    )
    assert predict(tmp_path, table)["risk"].mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.slow
def test_the_real_cohort_meets_its_targets(data):
    findings = (
        "Age,Shape,Margin,Echogenicity,Posterior_features,Halo,Calcifications,Skin_thickening"
    )
    run = train(data / "breast_usg/cohort.csv", outcome="malignant", predictors=findings)
    found = run.metrics["cross_validation"]
    assert found["auc"]["value"] >= 0.9
    assert 0.8 <= found["calibration_slope"]["value"] <= 1.25


@pytest.mark.slow
def test_the_demo_is_calibrated_useful_and_labelled(tmp_path):
    run = demo(tmp_path)
    assert set(run.features["pixel_unit"]) == {"mm"}
    assert run.metrics["cross_validation"]["auc"]["low"] > 0.7
    pages = [tmp_path / "run/report.html", *(tmp_path / "pages").iterdir()]
    assert len(pages) == 202
    assert all("Simulated data" in page.read_text() for page in pages)


def test_a_run_does_not_replace_a_users_own_study_file(cohort):
    with pytest.raises(InputError, match=r"study\.yaml exists and is not from a run"):
        train(cohort / "cohort.csv", cohort, outcome="outcome")


def test_the_demo_leaves_a_users_data_folder_alone(tmp_path):
    (tmp_path / "data").mkdir()
    with pytest.raises(InputError, match="not from a demo"):
        demo(tmp_path)
