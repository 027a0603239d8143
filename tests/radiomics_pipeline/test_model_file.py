import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from radiomics_pipeline import InputError, load_model, predict
from radiomics_pipeline.inputs.resolution import resolve_study

FORMAT_1 = Path(__file__).parent / "format_1"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: json.loads(archive.read(name)) for name in archive.namelist()}


def save(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path


def test_it_holds_only_json_with_no_ids_or_module_paths(trained):
    text = json.dumps(members(trained / "run/model.zip"))
    assert not any(word in text for word in ('"007"', "images/", "selection.", "models."))


def first_tree(contents):
    return contents["booster.json"]["learner"]["gradient_booster"]["model"]["trees"][0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda it: it["manifest.json"].update(format=99), "format is 99"),
        (lambda it: it["manifest.json"]["model"]["steps"]["learner"].update(slope=9), "reproduce"),
        (
            lambda it: it["manifest.json"]["model"]["steps"]["score"]["weights"].pop(),
            "each feature",
        ),
        (lambda it: it["manifest.json"]["model"].pop("reference"), "model.reference"),
        (lambda it: it.pop("booster.json"), "missing"),
        (lambda it: first_tree(it)["left_children"].__setitem__(0, 10**6), "malformed"),
        (lambda it: first_tree(it)["split_indices"].__setitem__(0, 10**6), "malformed"),
        (lambda it: it.update({"manifest.json": "[" * 10**6}), "nested deeper"),
        (lambda it: it.update({"manifest.json": " " * (10**7 + 1)}), "the limit"),
    ],
)
def test_a_damaged_model_is_refused(damage, cause, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("radiomics_pipeline.model_file.MAX_MODEL_BYTES", 10**7)
    contents = members(trained / "run/model.zip")
    damage(contents)
    with pytest.raises(InputError, match=cause):
        load_model(save(tmp_path / "model.zip", contents))


def test_format_1_still_opens_and_gives_its_risks():
    """These simulated files are as format 1 wrote them. Never regenerate them."""
    found = predict(FORMAT_1 / "model.zip", FORMAT_1 / "cases.csv")
    assert found["risk"].tolist() == pytest.approx(
        pd.read_csv(FORMAT_1 / "cases.csv")["risk"], abs=1e-6
    )
    study, _ = resolve_study(FORMAT_1 / "study.yaml")
    assert (study.predictors, study.learner.rounds) == (("Age", "Margin", "Side"), (20, 40))


def test_format_2_still_opens_and_gives_its_risks():
    """Simulated, with descriptors, ComBat and a linear part. Never regenerate them."""
    folder = FORMAT_1.with_name("format_2")
    found = predict(folder / "model.zip", folder / "cases.csv")
    assert found["risk"].tolist() == pytest.approx(
        pd.read_csv(folder / "cases.csv")["risk"], abs=1e-6
    )
    assert resolve_study(folder / "study.yaml")[0].harmonise == "scanner"


@pytest.mark.parametrize("learner", ["svm", "neighbours", "network", "naive_bayes"])
def test_format_3_still_opens_and_gives_its_risks(learner):
    """Simulated; the SVM has a forest imputer. Never regenerate them."""
    folder = FORMAT_1.with_name("format_3")
    found = predict(folder / f"{learner}.zip", folder / "cases.csv")
    assert found["risk"].tolist() == pytest.approx(
        pd.read_csv(folder / "cases.csv")[learner], abs=1e-6
    )
    assert resolve_study(folder / "study.yaml")[0].learner.imputer == "forest"


@pytest.mark.parametrize("recipe", ["clabsi", "pulmonary-embolism"])
def test_format_4_still_opens_and_gives_its_risks(recipe):
    """Simulated records, by landmarks and by stays. Never regenerate them."""
    folder = FORMAT_1.with_name("format_4") / recipe
    found = predict(folder / "model.zip", folder / "records.csv", all_days=recipe == "clabsi")
    assert found["risk"].tolist() == pytest.approx(
        pd.read_csv(folder / "risks.csv")["risk"], abs=1e-6
    )
    assert resolve_study(folder / "study.yaml")[0].windows == load_model(folder).windowing.windows
