"""Training, scoring and evaluating on raw records, which are simulated unless they are `data`."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from models.landmarks.boosters import has_cuda
from models.landmarks.supermodel import Terms, fit_supermodel
from radiomics_pipeline import (
    InputError,
    demo,
    evaluate,
    extract,
    load_model,
    predict,
    report,
    train,
)
from radiomics_pipeline.dynamic.cohort import Part, followed, read_landmarks
from radiomics_pipeline.dynamic.drift import drift as yearly_drift
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.records.stay_cohort import read_stays
from radiomics_pipeline.records.studies import like_training
from radiomics_pipeline.simulation.catheters import simulate_catheters
from radiomics_pipeline.simulation.stays import simulate_stays
from tests.makers import example, radpipe
from tests.oracles.ask import HERE

QUICK = {
    "simulated": True,
    "landmarks": {"budget": "quick", "limited_count": 5},
    "validation": {"folds": 2},
}


def written(folder, records, **settings):
    records.write_parquet(folder / "records.parquet")
    (folder / "study.yaml").write_text(yaml.safe_dump({"records": "records.parquet"} | settings))
    return folder / "study.yaml"


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    return train(
        written(folder, simulate_catheters(1500, 0).records, recipe="clabsi", **QUICK),
        folder / "run",
    ), folder


@pytest.fixture(scope="module")
def stays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stays")
    study = written(
        folder,
        simulate_stays(1200, 0)[0],
        recipe="pulmonary-embolism",
        validation={"folds": 2, "repeats": 1},
    )
    return train(study, folder / "run"), folder


def with_another_future(records, now, rng):
    """Later records are dropped, altered, moved or added. Some earlier ones become known late."""
    later = records[records["time"] > now]
    later = later.sample(frac=rng.random(), random_state=rng)
    later = later[later["variable"] != "admission"].assign(
        time=lambda it: now + pd.to_timedelta(rng.integers(1, 200_000, len(it)), "s"),
        value=lambda it: it["value"].where(
            pd.to_numeric(it["value"], errors="coerce").isna(), "40"
        ),
    )
    later = pd.concat([later, records[:1].assign(variable="note", time=now + pd.Timedelta(days=1))])
    past = records[records["time"] <= now]
    late = past[past["variable"].isin(["heart_rate", "crp", "temperature"])].assign(value="41")
    return pd.concat(
        [
            past.assign(known=past["time"]),
            later.assign(known=later["time"]),
            late.assign(known=now + pd.Timedelta(seconds=1)),
        ]
    )


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.floats(0, 1))
def test_nothing_after_a_landmark_changes_its_features_or_risk(lines, seed, share):
    model, records = lines[0].model, simulate_catheters(1, seed).records.to_pandas()

    def scored(table):
        study = like_training(resolve_study(table)[0], model.windowing, table)
        features = read_landmarks(study, table, labelled=False)[0].features
        return features.join(predict(model, table, all_days=True).filter(regex="^(time|risk|shap)"))

    before = scored(records)
    row = int(share * (len(before) - 1))
    after = scored(with_another_future(records, before["time"][row], np.random.default_rng(seed)))
    pd.testing.assert_frame_equal(before[: row + 1], after[: row + 1], check_exact=True)


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_nothing_after_three_hours_changes_a_stays_features_or_risk(stays, seed):
    model, records = stays[0].model, simulate_stays(1, seed)[0].to_pandas()
    rules = model.windowing.model_copy(update={"eligibility": type(model.windowing.eligibility)()})

    def features(table):
        return read_stays(
            like_training(resolve_study(table)[0], rules, table), table, labelled=False
        )[0]

    before = features(records)
    after = features(with_another_future(records, before["time"][0], np.random.default_rng(seed)))
    pd.testing.assert_frame_equal(
        before.drop(columns="exclude"), after.drop(columns="exclude"), check_exact=True
    )
    assert model.steps.risks(before) == model.steps.risks(after)


def test_the_days_alert_list_is_that_of_the_whole_history(lines):
    run, folder = lines
    alerts = predict(folder / "run", folder / "records.parquet", at="2019-06-01 08:00")
    assert len(alerts) > 2 and alerts["risk"].is_monotonic_decreasing
    assert alerts["time"].between("2019-05-31 08:00:01", "2019-06-01 08:00").all()
    assert expit(alerts.filter(like="shap_").sum(axis=1)).tolist() == pytest.approx(
        alerts["risk"].tolist(), rel=1e-6
    )
    tested = run.test_predictions.set_index(["ID", "time"])["risk"]
    assert (
        tested[pd.MultiIndex.from_frame(alerts[["ID", "time"]])].tolist() == alerts["risk"].tolist()
    )
    current = tested.reset_index().query("'2019-05-31 08:00' < time <= '2019-06-01 08:00'")
    assert set(alerts["ID"]) <= set(current["ID"])


def test_a_mistyped_year_does_not_empty_the_alert_list(lines):
    records = pd.read_parquet(lines[1] / "records.parquet").query("time < '2019-06-01'")
    slip = records[-1:].assign(time=pd.Timestamp("2091-05-30 10:00"))
    alerts = predict(lines[0].model, records)
    assert len(alerts) > 2
    pd.testing.assert_frame_equal(predict(lines[0].model, pd.concat([records, slip])), alerts)
    lacking = predict(lines[0].model, records[records["variable"] != "crp"])
    assert lacking["message"].str.contains("no record at all is of crp").all()


def test_one_stay_is_scored_as_soon_as_it_is_due(stays):
    run, folder = stays
    tested = run.test_predictions.iloc[0]
    due = extract(folder / "study.yaml").set_index("ID").loc[tested["ID"]]
    records = pd.read_parquet(folder / "records.parquet")
    own = records[(records["patient"] == due["patient"]) & (records["time"] < due["time"])]
    assert predict(run.model, own, at=str(due["time"]))["risk"].item() == pytest.approx(
        tested["risk"]
    )


def test_what_moved_a_risk_adds_up_to_its_change(lines):
    run, _ = lines
    steps, table = run.model.steps, run.parts["Test"].table
    rows = steps.encoding(table.features, table.episodes)[:2]
    rows[1, 3:] = rows[0, 3:]
    first, second = steps.risks_of_each(rows)["Superlearner"]
    moves = steps.moves(*rows)
    assert moves.sum() == pytest.approx(
        np.log(second / (1 - second) * (1 - first) / first), abs=1e-6
    )
    assert not moves[3:].any()


def test_the_run_is_temporal_and_reruns_to_the_same_numbers(lines):
    run, folder = lines
    assert (
        run.features["start"].max()
        < pd.Timestamp(run.study.test.since["start"])
        <= run.test_predictions["time"].min()
    )
    assert (run.predictions.groupby("patient")["fold"].nunique() == 1).all()
    assert run.metrics["test"]["auc"]["value"] == pytest.approx(
        roc_auc_score(*run.test_predictions[["outcome", "risk"]].to_numpy(float).T)
    )
    assert train(folder / "run/study.yaml", jobs=1).metrics == json.loads(
        (folder / "run/metrics.json").read_text()
    )
    stored = zipfile.ZipFile(folder / "run/model.zip").read("manifest.json").decode()
    assert "simulated-0" not in stored and str(folder) not in stored


def test_new_records_are_evaluated_and_get_pages(lines, tmp_path):
    _, folder = lines
    records = simulate_catheters(400, 5).records.to_pandas()
    records["patient"] = "<b>" + records["patient"]
    records.to_csv(tmp_path / "new.csv", index=False)
    assert (
        radpipe("evaluate", folder / "run", tmp_path / "new.csv", "-o", tmp_path / "out").exit_code
        == 0
    )
    assert "Simulated data" in (tmp_path / "out/report.html").read_text()
    found = report(
        folder / "run", records[records["patient"] < "<b>simulated-00004"], tmp_path / "pages"
    )
    pages = [it.read_text() for it in (tmp_path / "pages").glob("*.html")]
    assert len(pages) == len(found) + 1 == 4
    assert all("&lt;b&gt;simulated" in it and "<b>simulated" not in it for it in pages)
    assert (
        radpipe(
            "predict", folder / "run", tmp_path / "new.csv", "-o", tmp_path / "new.csv"
        ).exit_code
        == 2
    )
    assert (
        radpipe(
            "predict", folder / "run", tmp_path / "new.csv", "-o", tmp_path / "none.csv"
        ).exit_code
        == 0
    )


def test_a_damaged_model_by_landmarks_is_refused(lines, tmp_path):
    manifest = json.loads(zipfile.ZipFile(lines[1] / "run/model.zip").read("manifest.json"))
    manifest["model"]["steps"]["members"]["Supermodel"]["times"] = manifest["model"]["steps"][
        "reference"
    ]
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        archive.writestr("booster.json", "{}")
    with pytest.raises(InputError, match="supermodel is malformed"):
        load_model(tmp_path / "model.zip")


@pytest.mark.skipif(has_cuda(), reason="it tests the CPU build")
def test_cuda_stops_with_instructions(tmp_path):
    study = written(
        tmp_path, simulate_catheters(5, 0).records, recipe="clabsi", landmarks={"device": "cuda"}
    )
    with pytest.raises(InputError, match="pip install xgboost"):
        train(study)


def test_an_option_that_landmarks_would_ignore_is_refused(lines):
    with pytest.raises(InputError, match="takes no learner"):
        train(lines[1] / "study.yaml", learner="svm")


def test_the_embolism_study_compares_the_papers_models_at_a_fixed_sensitivity(stays):
    run, folder = stays
    calls = run.tables["comparison_calls"].query("sample == 'Test'").set_index("model")
    assert {
        "XGBoost, gaps kept",
        "Multilayer perceptron",
        "Logistic regression",
        "With prior anticoagulant",
    } < set(calls.index)
    assert "prior_anticoagulant" not in run.model.steps.inputs
    for row in calls.to_dict("records"):
        sensitivity, specificity = row["recall"], row["specificity"]
        if 0 < specificity < 1 and sensitivity < 1:
            assert row["positive_likelihood_ratio"] == pytest.approx(
                sensitivity / (1 - specificity)
            )
            assert row["diagnostic_odds_ratio"] == pytest.approx(
                sensitivity * specificity / (1 - sensitivity) / (1 - specificity)
            )
    inner = run.validated.pipeline["model"].event_risks_[""]
    assert (
        (inner >= run.model.steps.threshold).mean()
        >= 0.81
        > (inner > run.model.steps.threshold).mean()
    )
    flow = run.tables["flow"]
    assert flow["rows"][0] == 1200 and flow["step"].str.contains("Younger than 40").any()
    scored = predict(folder / "run", folder / "records.parquet").set_index("ID")["risk"]
    assert scored[run.test_predictions["ID"]].tolist() == pytest.approx(
        run.test_predictions["risk"].tolist()
    )


def test_an_extracted_table_with_a_ready_outcome_is_scored_alike(stays, tmp_path):
    run, folder = stays
    extract(folder / "study.yaml", tmp_path / "table.csv")
    of_records, of_table = (
        evaluate(run.model, it).predictions
        for it in (folder / "study.yaml", tmp_path / "table.csv")
    )
    pd.testing.assert_frame_equal(of_records, of_table)


@pytest.mark.parametrize(
    ("name", "columns", "interacting", "landmark"),
    [
        ("pbcseq", ["age", "bili", "albumin"], "albumin", 1460),
        ("icu_pneu", ["age", "pneu"], "pneu", 7),
    ],
)
def test_the_supermodel_agrees_with_r(name, columns, interacting, landmark, data, tmp_path):
    theirs, path = (
        json.loads((HERE / "r_landmarks.json").read_text())[name],
        example(name, data, tmp_path),
    )
    table = followed(read_landmarks(resolve_study(path)[0], path)[0])
    follow_up, names = table.follow_up, pd.Index(["landmark", *columns, "male"])
    features = table.features.assign(male=table.features["sex"].str.lower() == "m")[names]
    rows = features.astype(float).groupby(table.episodes).ffill().to_numpy()
    assert len(rows) == theirs["rows"]

    terms = Terms.of(
        rows, follow_up.landmark, np.arange(1, len(names)), names == "bili", names == interacting
    )
    model, causes = fit_supermodel(rows, follow_up, terms, 0, table.patients)
    for fit, slopes, errors, baseline in zip(
        causes, *map(theirs.get, ("coefficients", "robust_errors", "baselines")), strict=True
    ):
        assert fit.coefficients / terms.scales == pytest.approx(slopes, rel=1e-4)
        assert fit.covariance.diagonal() ** 0.5 / terms.scales == pytest.approx(errors, rel=1e-4)
        uncentred = np.append(0, fit.increments.cumsum()) * np.exp(
            -fit.coefficients @ (terms.means / terms.scales)
        )
        assert uncentred[fit.times.searchsorted(model.times, "right")] == pytest.approx(
            baseline, rel=1e-4
        )
    some = np.array(theirs["some"])[np.array(theirs["supermodel"]) > 0]
    assert model.risks(rows[some]) == pytest.approx(
        [min(it, 1) for it in theirs["supermodel"] if it], rel=1e-4
    )

    one = follow_up.landmark == landmark
    terms = Terms.of(
        rows[one], follow_up.landmark[one], np.arange(1, len(names)), names == "bili", names == ""
    )
    alone = fit_supermodel(rows[one], follow_up.rows(one), terms, 0).model
    assert alone.risks(rows[one]) == pytest.approx(
        np.minimum(theirs["risks_at_one_landmark"], 1), rel=1e-4
    )
    assert np.mean(follow_up.weights[one] * follow_up.event[one]) == pytest.approx(
        theirs["incidence"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pbcseq", "icu_pneu"])
def test_the_examples_of_competing_risks_run(name, data, tmp_path):
    path = example(name, data, tmp_path)
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | QUICK | {"simulated": False}))
    found = train(path, tmp_path / "run").metrics["cross_validation"]
    assert found["expected_over_observed"]["low"] < 1 < found["expected_over_observed"]["high"]
    assert found["auc"]["value"] > {"pbcseq": 0.8, "icu_pneu": 0.5}[name]


def unchanged_cohort(model, seed, folder):
    path = folder / "new.parquet"
    simulate_catheters(3000, seed, variables=5, drift=False).records.write_parquet(path)
    study = like_training(resolve_study(path)[0], model.windowing, path)
    return Part(followed(read_landmarks(study, path)[0]))


@pytest.mark.slow
@pytest.mark.parametrize("drift", [False, True])
def test_risks_are_the_true_ones_and_only_an_injected_drift_is_found(drift, tmp_path):
    records, truth = simulate_catheters(20_000, 3, variables=5, drift=drift)
    run = train(
        written(tmp_path, records, recipe="clabsi", **QUICK | {"landmarks": {"budget": "quick"}})
    )
    drifted = run.tables["drift"].query("drifted")[["year", "what", "variable"]]
    injected = {
        ("2020", "values", "d_dimer"),
        ("2020", "missing", "crp"),
        ("2020", "outcome", run.model.event_name),
    }
    if drift:
        assert set(drifted.itertuples(index=False)) == injected
    else:  # a test at 5% may raise a false alarm, so it is their rate that is checked
        cohorts = (unchanged_cohort(run.model, seed, tmp_path) for seed in range(100, 120))
        assert sum(yearly_drift(it, run.model)["drifted"].any() for it in cohorts) <= 3
    both = run.predictions.merge(
        truth.to_pandas(), on=["patient", "landmark"], suffixes=("", "_true")
    )
    assert len(both) == len(run.predictions)
    surplus = (both["outcome"] - both["risk_true"]).groupby(both["patient"]).sum()
    assert abs(surplus.sum()) < 3 * np.linalg.norm(surplus.to_numpy(float))  # standard errors
    fifths = both.groupby(pd.qcut(both["risk"], 5))[["risk", "risk_true"]].mean()
    assert fifths["risk"].tolist() == pytest.approx(fifths["risk_true"].tolist(), rel=0.25)


@pytest.mark.slow
def test_the_embolism_recipe_is_at_chance_on_noise(tmp_path):
    records = simulate_stays(2500, 1)[0]
    ids = records["patient"].unique().sort()
    pd.DataFrame({"patient": ids, "died": np.random.default_rng(0).random(len(ids)) < 0.3}).to_csv(
        tmp_path / "outcomes.csv"
    )
    sources = {"records": "records.parquet", "outcomes": {"path": "outcomes.csv", "wide": "died"}}
    study = written(tmp_path, records, recipe="pulmonary-embolism")
    study.write_text(
        yaml.safe_dump({"recipe": "pulmonary-embolism", "records": sources, "outcome": "died"})
    )
    assert train(study, test_share=0).tables["comparison"]["auc"].between(0.45, 0.55).all()


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["clabsi", "pulmonary-embolism"])
def test_the_demos(recipe, tmp_path):
    assert demo(tmp_path, recipe=recipe).metrics["test"]["auc"]["low"] > 0.5
    assert all("Simulated data" in it.read_text() for it in tmp_path.rglob("*.html"))
