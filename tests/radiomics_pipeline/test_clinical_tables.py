"""Studies with only a spreadsheet: the default, named learners, and the two thrombosis recipes."""

import json
import os
import subprocess
import sys
import zipfile
from base64 import b64decode, b64encode

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import logit
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeClassifier

from models.learners.catalogue import LEARNERS
from radiomics_pipeline import InputError, audit, check, demo, evaluate, load_model, predict, train
from radiomics_pipeline.model_file import save_model
from radiomics_pipeline.simulation.tables import picc_table
from tests.makers import noise_like, radpipe, read
from tests.oracles.ask import ROOT

QUICK = {
    "validation": {"folds": 2, "repeats": 1},
    "learner": {"tuning_folds": 2, "population": 6, "generations": 3, "imputer_trees": 10},
    "analyses": {"comparators": False, "learning_curve": False},
}
TABLE = picc_table(np.random.default_rng(0))[
    ["ID", "Age", "BMI", "D_dimer", "Platelets", "Vein", "Proper_tip_position", "Thrombosis"]
][:260].assign(Weight=lambda table: (2.8 * table["BMI"]).round())


@pytest.fixture
def quick(tmp_path):
    def trained(table=TABLE, output=None, settings=QUICK, **options):
        (tmp_path / "quick.yaml").write_text(yaml.safe_dump(settings))
        options = {"outcome": "Thrombosis", "study": tmp_path / "quick.yaml", "jobs": 1} | options
        return train(table, output and tmp_path / output, **options)

    return trained


def saved_and_loaded(run, folder, **options):
    save_model(run.model, folder / "model.zip")
    found = predict(folder / "model.zip", TABLE[:12], **options)
    np.testing.assert_allclose(found["risk"], run.model.steps.risks(TABLE[:12]), atol=1e-9)
    np.testing.assert_allclose(
        found.filter(like="shap_").sum(axis=1), logit(found["risk"]), atol=1e-9
    )
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_saves_loads_and_explains(name, quick, tmp_path, capsys):
    assert saved_and_loaded(quick(learner=name), tmp_path)["shap_D_dimer"].std() > 0
    assert ("holds training patients" in capsys.readouterr().err) == (name in ("svm", "neighbours"))


def test_the_picc_recipe_stores_its_imputer_and_refuses_a_damaged_one(quick, tmp_path):
    run = quick(recipe="picc-thrombosis")
    assert (len(run.test_predictions), len(run.tables["fitness"])) == (78, 3)
    saved_and_loaded(run, tmp_path)
    row = predict(tmp_path / "model.zip", TABLE[:1].assign(BMI=None, Vein=None)).loc[0]
    assert "are missing, so estimates stood in" in row["message"] and 0 < row["risk"] < 1

    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        manifest = json.loads(archive.read("manifest.json"))
    imputation = manifest["model"]["steps"]["imputation"]
    step = [*imputation["complete"], *(it for sweep in imputation["sweeps"] for it in sweep)][0]
    links = step["forest"]["links"]
    links["bytes"] = b64encode(
        (np.frombuffer(b64decode(links["bytes"]), "<i4") + 10**6).tobytes()
    ).decode()
    with zipfile.ZipFile(tmp_path / "damaged.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        archive.writestr("booster.json", "{}")
    with pytest.raises(InputError, match="a forest is malformed"):
        load_model(tmp_path / "damaged.zip")


def test_a_supplied_estimator_and_selector_open_only_on_trust(quick, tmp_path):
    run = quick(
        learner=make_pipeline(PCA(2), LinearDiscriminantAnalysis()), selector=SelectKBest(k=3)
    )
    assert len(run.model.steps.predictors) <= 3
    saved_and_loaded(run, tmp_path, trust=True)
    with pytest.raises(InputError, match="--trust"):
        load_model(tmp_path / "model.zip")
    (tmp_path / "again.yaml").write_text(run.study.to_yaml(tmp_path))
    with pytest.raises(InputError, match="only Python can pass"):
        train(TABLE, study=tmp_path / "again.yaml")


def test_a_supplied_selector_gets_the_studys_seed(quick):
    own = {"selector": SelectFromModel(ExtraTreeClassifier(max_depth=1)), "learner": "logistic"}
    assert quick(**own).predictions.equals(quick(**own).predictions)


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        ("svn", "svn is no learner"),
        ({"svm": {"C": 1}}, "svm.C.*Its settings are cost, gamma"),
        ({"xgboost": {"depth": [3, 99]}}, "xgboost.depth.*less than or equal to 30"),
        (PCA(), "PCA gives no risks"),
        (LinearDiscriminantAnalysis, "must be an instance"),
        (
            make_pipeline(FunctionTransformer(lambda it: it), LinearDiscriminantAnalysis()),
            "could not be saved",
        ),
    ],
)
def test_a_wrong_learner_is_explained(learner, cause, quick):
    with pytest.raises(InputError, match=cause):
        quick(learner=learner)


def test_the_default_takes_a_tables_features_directly_unless_clinical_columns_join(quick, rng):
    features = pd.DataFrame(rng.normal(size=(260, 30))).add_prefix("original_glcm_F")
    features["original_glcm_F0"] += 2 * TABLE["Thrombosis"]
    alone = quick(features.assign(Thrombosis=TABLE["Thrombosis"]))
    assert (len(alone.model.steps.predictors), alone.model.steps.score) == (30, None)
    assert alone.metrics["cross_validation"]["auc"]["value"] > 0.85
    assert quick(features.join(TABLE[["Age", "Thrombosis"]])).model.steps.score is not None


def test_all_values_but_one_can_be_the_event(quick):
    causes = TABLE.assign(Thrombosis=TABLE["Thrombosis"] * (1 + TABLE.index % 3))
    with pytest.raises(InputError, match='--event "not 0"'):
        quick(causes)
    run = quick(causes, event="not 0", learner="logistic")
    assert run.predictions["outcome"].tolist() == TABLE["Thrombosis"].tolist()
    assert (
        evaluate(run.model, causes).predictions["outcome"].tolist() == TABLE["Thrombosis"].tolist()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recipe", "figures"),
    [
        ("picc-thrombosis", ["fitness", "shap_summary", "confusion"]),
        ("dvt", ["correlation", "comparison_roc_log", "comparison_confusion"]),
    ],
)
def test_a_recipes_demo(recipe, figures, tmp_path):
    run = demo(tmp_path, recipe=recipe)
    assert run.metrics["test"]["auc"]["value"] > 0.65
    assert all((tmp_path / f"run/figures/{name}.png").exists() for name in figures)
    assert "Simulated data" in (tmp_path / "pages/simulated-001.html").read_text(encoding="utf-8")
    checklists = (tmp_path / "run/tables/checklists.csv").read_text(encoding="utf-8")
    assert ("no patient's row" in checklists) == (not run.model.privacy_note)
    assert len(read(tmp_path / "run/tables/candidates.csv")) == {"dvt": 8}.get(recipe, 1)


@pytest.mark.slow
def test_a_learner_without_its_extra_is_named_as_not_run(tmp_path):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "study.yaml").write_text(
        yaml.safe_dump(QUICK | {"cohort": "table.csv", "outcome": "Thrombosis"})
    )
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['catboost'] = None")

    def without_catboost(learner):
        command = [sys.executable, "-m", "radiomics_pipeline", "train", "study.yaml", "-o", "run"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [*command, "--learner", learner], cwd=tmp_path, env=environment
        ).returncode

    assert (without_catboost("catboost"), without_catboost("catboost,logistic")) == (2, 0)
    assert "CatBoost</td><td colspan" in (tmp_path / "run/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["picc-thrombosis", "dvt", "default"])
def test_pure_noise_gives_an_auc_near_one_half(recipe, quick):
    tables = (noise_like(recipe.replace("default", "dvt"), seed) for seed in range(8))
    runs = [
        quick(table, outcome="outcome", recipe=recipe, test_share=0, jobs=2) for table in tables
    ]
    assert 0.45 < np.mean([run.metrics["cross_validation"]["auc"]["value"] for run in runs]) < 0.55


@pytest.mark.slow
def test_the_audit_shows_what_the_papers_order_gains_on_noise(tmp_path):
    (tmp_path / "quick.yaml").write_text(yaml.safe_dump(QUICK | {"validation": {"folds": 5}}))
    table = noise_like("picc-thrombosis", 0)
    found = audit(
        table,
        outcome="outcome",
        recipe="picc-thrombosis",
        shuffles=1,
        study=tmp_path / "quick.yaml",
    )
    areas = found[found["method"] == "The recipe"].groupby("order")["value"].mean()
    assert areas["SMOTE before the split"] > 0.85 > 0.58 > areas["Every step inside the folds"]


@pytest.mark.parametrize(("name", "rows"), [("ist_picc_thrombosis", 19_435), ("mi_dvt", 1700)])
def test_the_examples_read_their_tables(name, rows, data, tmp_path):
    study = yaml.safe_load((ROOT / f"examples/{name}.yaml").read_text(encoding="utf-8"))
    study["cohort"] = str(data / "tabular" / study["cohort"].rpartition("/")[2])
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    found = check(tmp_path / "study.yaml")
    assert (len(found.cases), found.problems) == (rows, [])
    assert radpipe("demo", "--recipe", "dvd", "-o", tmp_path / "demo").exit_code == 2
