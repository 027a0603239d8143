import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from radiomics_pipeline import InputError, evaluate, load_model, predict, train
from tests.makers import QUICK, radpipe, read, save_cohort
from tests.radiomics_pipeline.test_model_file import FORMAT_1


def patients(rng, rows, shift=0.0, age=50):
    ages = rng.normal(age, 10, rows)
    died = rng.random(rows) < expit((ages - 50) / 7 + shift)
    return pd.DataFrame({"Age": ages.round(1), "state": np.where(died, "dead", "alive")})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    study = tmp_path_factory.mktemp("model") / "quick.yaml"
    study.write_text(QUICK)
    return train(
        patients(np.random.default_rng(0), 1500), outcome="state", event="dead", study=study
    ).model


def test_new_images_get_the_risks_that_predict_gives(trained, tmp_path):
    other = save_cohort(tmp_path / "other", np.random.default_rng(3), rows=30) / "cohort.csv"
    before = (trained / "run/model.zip").read_bytes()
    assert radpipe("evaluate", trained / "run", other, "-o", tmp_path / "out").exit_code == 0
    found = read(tmp_path / "out/predictions.csv")
    assert found["risk"].tolist() == pytest.approx(predict(trained / "run", other)["risk"].tolist())
    auc = json.loads((tmp_path / "out/metrics.json").read_text())["test"]["auc"]
    assert auc["value"] == pytest.approx(roc_auc_score(found["outcome"], found["risk"]))
    assert "This is the training cohort" not in (tmp_path / "out/report.html").read_text()
    with pytest.raises(InputError, match="not from an evaluation"):
        evaluate(trained / "run", other, trained / "run")
    assert (trained / "run/model.zip").read_bytes() == before

    evaluate(trained / "run", trained / "cohort.csv", tmp_path / "out")
    assert "This is the training cohort" in (tmp_path / "out/report.html").read_text()


def test_a_shift_is_shown_and_recalibration_mends_it(model, rng, tmp_path):
    found = evaluate(model, patients(rng, 2000, shift=-1.2, age=55), tmp_path, recalibrate=True)
    assert found.tables["shift"]["value"].tolist() == pytest.approx([0.5], abs=0.1)
    assert found.metrics["test"]["calibration_intercept"]["value"] == pytest.approx(-1.2, abs=0.25)
    assert "too high on average" in (tmp_path / "report.html").read_text()

    copy, more = load_model(tmp_path / "recalibrated.zip"), patients(rng, 4000, shift=-1.2, age=55)
    risks = predict(copy, more)
    assert risks["risk"].mean() == pytest.approx((more["state"] == "dead").mean(), abs=0.03)
    assert expit(risks.filter(like="shap_").sum(axis=1)).tolist() == pytest.approx(
        risks["risk"].tolist()
    )
    assert (copy.recalibrated, copy.reference.rows, copy.profile) == (True, 2000, model.profile)


def test_the_event_is_never_guessed(model, rng):
    coded = patients(rng, 200).assign(state=lambda t: t["state"].eq("dead") * 1)
    with pytest.raises(InputError, match="Say which is the event"):
        evaluate(model, coded)
    assert evaluate(model, coded, event=1).metrics["test"]["auc"]["value"] > 0.7
    with pytest.raises(InputError, match="no better than chance"):
        evaluate(model, coded, event=0, recalibrate=True)


def test_a_model_of_format_1_can_be_evaluated(trained):
    found = evaluate(FORMAT_1 / "model.zip", trained / "cohort.csv")
    assert found.metrics["test"]["auc"]["value"] > 0.7
    assert found.model.steps.threshold == found.model.reference.events / found.model.reference.rows
