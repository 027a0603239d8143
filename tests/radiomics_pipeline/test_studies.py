"""Recipes, test sets, second readers and the report."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from scipy.ndimage import binary_dilation
from sklearn.metrics import roc_auc_score

from radiomics_pipeline import InputError, audit, check, predict, train
from radiomics_pipeline.inputs.resolution import resolve_study
from tests.makers import QUICK, noise_table, radpipe, read, save_cohort, save_picture

HOSTILE = "<b>$x$</b>"


@pytest.fixture(scope="module")
def thyroid(tmp_path_factory):
    """The recipe with everything that it can use, on a simulated cohort."""
    rng = np.random.default_rng(1)
    folder = save_cohort(tmp_path_factory.mktemp("thyroid"), rng, rows=70)
    table = read(folder / "cohort.csv")
    for case in table["ID"][:40]:
        mask = binary_dilation(np.array(Image.open(folder / f"masks/{case}.png")), iterations=2)
        save_picture(folder / f"second/{case}.png", np.roll(mask, rng.integers(-3, 4), 1))
    grades = np.array(["2", "3", "4a", "4b", "5"])
    table.assign(
        Mask2=[f"second/{case}.png" if row < 41 else "" for row, case in enumerate(table["ID"])],
        TIRADS=grades[rng.integers(0, 4, 70) + (table["outcome"] == "yes")],
        Margin2=table["Margin"].mask(rng.random(70) < 0.2, "smooth"),
        Scanner=rng.choice(["A", HOSTILE], 70),
        Centre=rng.choice(["north", "south"], 70),
    ).to_csv(folder / "cohort.csv", index=False)
    settings = yaml.safe_load(QUICK) | {"cohort": "cohort.csv", "outcome": "outcome"}
    del settings["analyses"], settings["stability"]
    (folder / "study.yaml").write_text(yaml.safe_dump(settings | {"recipe": "thyroid-cclnm"}))
    options = "--predictors Age,Margin,Side --reader TIRADS --second-reading Margin=Margin2"
    assert (
        radpipe("train", folder / "study.yaml", *options.split(), "-o", folder / "run").exit_code
        == 0
    )
    return folder / "run"


def test_the_recipe_is_the_papers():
    study, _ = resolve_study("cohort.csv", recipe="thyroid-cclnm")
    selection, learner = study.selection, study.learner
    assert (
        study.test.share,
        study.extraction.setting.equalise,
        len(study.extraction.columns()),
    ) == (0.2, True, 939)
    assert (selection.icc_threshold, selection.mrmr_features, selection.lasso_folds) == (
        0.75,
        100,
        10,
    )
    assert (selection.boruta, learner.smote, learner.tuning_folds) == (True, True, 10)
    with pytest.raises(InputError, match="Did you mean thyroid-cclnm"):
        resolve_study("cohort.csv", recipe="thyroid-clnm")


def test_a_recipe_given_as_an_option_overrides_a_saved_study(trained):
    study, _ = resolve_study(trained / "run/study.yaml", recipe="thyroid-cclnm")
    assert (study.test.share, study.learner.smote, study.extraction.setting.equalise) == (
        0.2,
        True,
        True,
    )
    assert study.validation.folds == 3


def test_the_test_set_is_a_fifth_that_no_fold_saw(thyroid):
    training, test = read(thyroid / "predictions.csv"), read(thyroid / "test_predictions.csv")
    assert (len(training), len(test), test["outcome"].sum()) == (56, 14, 7)
    assert not set(training["ID"]) & set(test["ID"])
    found = json.loads((thyroid / "metrics.json").read_text())["test"]
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(test["outcome"], test["risk"]))
    risks = predict(thyroid, thyroid.parent / "cohort.csv").set_index("ID")["risk"]
    assert risks[test["ID"]].tolist() == pytest.approx(test["risk"].tolist())


def test_every_figure_has_its_files_and_is_on_the_page(thyroid):
    names = {path.stem for path in (thyroid / "figures").iterdir()}
    page = (thyroid / "report.html").read_text()
    assert len(names) == 29
    assert set(re.findall(r"<code>(\w+)</code>", page)) == names
    for name in names:
        assert Image.open(thyroid / f"figures/{name}.png").info["dpi"] == pytest.approx(
            (300, 300), abs=0.1
        )
        assert (thyroid / f"figures/{name}.svg").stat().st_size
        assert len(read(thyroid / f"tables/{name}.csv"))
    assert HOSTILE not in page
    assert "&lt;b&gt;$x$" in page
    assert not re.search(r"\bnan\b", re.sub(r'src="[^"]*"', "", page))


def test_only_features_that_the_readers_agree_on_enter_the_score(thyroid):
    agreement = read(thyroid / "tables/feature_agreement.csv").set_index("feature")["value"]
    assert (agreement[read(thyroid / "tables/score.csv")["feature"]] > 0.75).all()
    funnel = read(thyroid / "tables/funnel.csv").set_index("step")["left"]
    assert funnel["Reader agreement (ICC)"] < funnel["Moderated t-test"]
    assert "Mask2 was not used" in read(thyroid / "features.csv")["message"][40]
    assert "Mask2 was not used" in check(thyroid.parent / "cohort.csv").cases["message"][40]


def test_all_rivals_and_the_reader_are_compared(thyroid):
    models = read(thyroid / "tables/comparison.csv").groupby("sample")["model"].nunique()
    assert models.to_dict() == {"Cross-validation": 12, "Test": 12}
    reader = read(thyroid / "tables/reader.csv").query("sample == 'Cross-validation'")
    assert reader["positive_from"].tolist() == ["3", "4a", "4b", "5"]
    assert {"Centre", "Scanner", "Age"} < set(read(thyroid / "tables/subgroups.csv")["column"])


def test_each_checklist_item_is_there_and_says_what_really_ran(thyroid, trained):
    full, plain = (
        read(run / "tables/checklists.csv").set_index(["checklist", "item"])["status"]
        for run in (thyroid, trained / "run")
    )
    assert full["CLEAR"].index.tolist() == [str(item) for item in range(1, 59)]
    assert full["METRICS"].index.tolist() == [str(item) for item in range(1, 31)]
    assert {int(re.sub(r"\D", "", item)) for item in full["TRIPOD+AI"].index} == set(range(1, 28))
    for item in (("METRICS", "14"), ("METRICS", "24"), ("TRIPOD+AI", "23b")):
        assert (full[item], plain[item]) == ("filled", "not done")
    assert full["METRICS", "27"] == "not done"  # a random share is no external test
    pages = [(run / "report.html").read_text() for run in (thyroid, trained / "run")]
    for words in ("SMOTE balanced", "histogram-equalised", "had an ICC(2,1) above 0.75"):
        assert [words in page for page in pages] == [True, False]


@pytest.mark.slow
def test_the_saved_study_reruns_to_the_same_files_and_leaves_nothing_stale(thyroid, tmp_path):
    train(thyroid / "study.yaml", tmp_path, jobs=1)
    for path in (
        *thyroid.glob("tables/*"),
        *thyroid.glob("*.csv"),
        thyroid / "model.zip",
        thyroid / "report.html",
    ):
        assert (tmp_path / path.relative_to(thyroid)).read_bytes() == path.read_bytes(), path.name
    (tmp_path / "tables/mine.csv").write_text("kept")
    (tmp_path / "quick.yaml").write_text(QUICK)
    table = read(thyroid.parent / "cohort.csv")[["outcome", "Age"]]
    train(table, tmp_path, outcome="outcome", study=tmp_path / "quick.yaml")
    assert not [*tmp_path.glob("*/volcano.*"), *tmp_path.glob("test_*")]
    assert (tmp_path / "tables/mine.csv").exists()


@pytest.fixture
def quickly(trained, tmp_path):
    """Train on the simulated table alone, with some columns changed."""
    table = read(trained / "cohort.csv").drop(columns=["Image", "Mask", "spacing"])
    table["Age"] += np.resize([-8, -8, 8, 8], 60)  # or it alone gives the outcome
    (tmp_path / "quick.yaml").write_text(QUICK)

    def run(change=None, **options):
        return train(
            table.assign(**change or {}),
            outcome="outcome",
            study=tmp_path / "quick.yaml",
            **options,
        )

    run.table = table
    return run


DAYS = pd.date_range("2020-01-01", periods=60, freq="10D")


@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({"Split": ["train"] * 45 + ["Test"] * 15}, {"test_where": "split=test"}),
        ({"Site": [1] * 45 + [2] * 5 + [3] * 10}, {"test_where": "Site=2,3"}),
        ({"Seen": DAYS}, {"test_since": {"Seen": DAYS[45].date()}}),
        ({"Seen": DAYS.strftime("%d.%m.%Y")}, {"test_since": f"Seen={DAYS[45].date()}"}),
        ({"Seen": DAYS.strftime("%m/%d/%Y 14:05")}, {"test_since": f"Seen={DAYS[45].date()}"}),
        ({"Seen": DAYS.strftime("%Y%m%d")}, {"test_since": f"Seen={DAYS[45].date()}"}),
        ({"Year": [2019] * 45 + [2021] * 15}, {"test_since": "Year=2021"}),
    ],
)
def test_a_column_or_a_date_sets_rows_aside_and_is_no_predictor(change, options, quickly):
    run = quickly(change, **options)
    assert run.test_predictions["ID"].tolist() == quickly.table["ID"][45:].tolist()
    assert run.study.predictors == ("Age", "Margin", "Side")


def test_the_model_is_the_same_whatever_the_test_set_holds(quickly):
    split = {"Split": ["train"] * 45 + ["test"] * 15}
    wild = {
        "Age": lambda t: t["Age"].mask(t.index >= 45, 900),
        "outcome": lambda t: t["outcome"].mask(t.index >= 52, "no"),
    }
    first, second = (quickly(change, test_where="Split=test") for change in (split, split | wild))
    assert first.model == second.model
    assert first.metrics["test"] != second.metrics["test"]


def test_a_training_patients_later_rows_are_left_out_of_the_test(quickly):
    run = quickly(
        {"Seen": DAYS, "patient": [*range(58), 0, 1]}, test_since=f"Seen={DAYS[45].date()}"
    )
    assert len(run.test_predictions) == 13
    assert run.tables["flow"].query("kind == 'lost'")["rows"].tolist() == [2]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, {"test_share": 0.8}, "outside the test set, 6 usable patients have the event"),
        ({}, {"test_share": 0.05}, "A test needs at least 3 of each"),
        ({}, {"test_share": 0.2, "test_where": "Side=left"}, "only one of"),
        ({}, {"test_where": "Side=lefft"}, "no row is lefft"),
        ({}, {"test_where": "Side"}, "write COLUMN=VALUE"),
        (
            {"Seen": ["01/02/2020", "03/04/2021"] * 30},
            {"test_since": "Seen=2021"},
            "day or the month",
        ),
        (
            {"Seen": ["2020-01-02"] * 59 + ["soon"]},
            {"test_since": "Seen=2021"},
            'row 60, column Seen: "soon"',
        ),
        ({}, {"reader": "Margin"}, "order of smooth, spiculated is not evident"),
        ({}, {"reader": "Margin", "reader_levels": "smooth,rough"}, "not one of the reader_levels"),
        (
            {"Name": lambda t: "Person " + t["ID"]},
            {"centre": "Name", "ignore": "Name"},
            "identifiers",
        ),
    ],
)
def test_a_doubtful_analysis_stops_early(change, options, cause, quickly):
    with pytest.raises(InputError, match=cause):
        quickly(change, **options)


def test_too_few_events_are_refused_before_any_image_is_read(cohort):
    shutil.rmtree(cohort / "images")
    read(cohort / "cohort.csv")[:24].to_csv(cohort / "cohort.csv", index=False)
    done = radpipe(
        "train", cohort / "study.yaml", "--recipe", "thyroid-cclnm", "-o", cohort / "new"
    )
    assert done.exit_code == 2
    assert "needs at least 10 of each" in done.output
    assert "Measuring" not in done.output


def test_a_stated_prevalence_and_cutoff_reach_the_model(quickly):
    plain, moved = quickly(), quickly(prevalence=0.1, cutoff=0.2)
    odds = [run.predictions["risk"] / (1 - run.predictions["risk"]) for run in (plain, moved)]
    assert (odds[1] / odds[0]).tolist() == pytest.approx([1 / 9] * 60, rel=1e-5)
    assert (plain.model.steps.threshold, moved.model.steps.threshold) == (0.5, 0.2)
    before, after = (run.metrics["cross_validation"] for run in (plain, moved))
    assert after["auc"]["value"] == pytest.approx(before["auc"]["value"])
    assert after["calibration_intercept"]["low"] < 0 < after["calibration_intercept"]["high"]


def test_another_cohort_is_a_test_without_its_shared_pictures(cohort, rng):
    other = save_cohort(cohort / "other", np.random.default_rng(5), rows=20)
    with pytest.raises(InputError, match="both have the patients 000"):
        train(cohort / "study.yaml", test=other / "cohort.csv")
    for kind in ("images", "masks"):
        shutil.copy(cohort / kind / "000.png", other / kind)
    table = read(other / "cohort.csv")
    table.assign(ID="B" + table["ID"], outcome=table["outcome"].eq("yes") * 1).to_csv(
        other / "cohort.csv", index=False
    )
    run = train(cohort / "study.yaml", cohort / "new", test=other / "cohort.csv")
    assert run.test_predictions["ID"].tolist() == [f"B{row:03}" for row in range(1, 20)]
    assert run.metrics["test"]["auc"]["value"] > 0.7
    assert (cohort / "new/model.zip").read_bytes() == (cohort / "run/model.zip").read_bytes()
    assert resolve_study(cohort / "new/study.yaml")[0].test.cohort.samefile(other / "cohort.csv")


@pytest.mark.slow
def test_an_audit_writes_a_page_and_never_a_model(cohort):
    table = audit(cohort / "study.yaml", cohort / "audit", shuffles=1)
    assert set(table["outcome"]) == {"real", "shuffle 1"}
    written = {path.name for path in (cohort / "audit").glob("[!.]*/*")}
    assert written == {"audit.svg", "audit.png", "audit.csv"}
    assert [path.name for path in (cohort / "audit").glob("[!.]*.*")] == ["report.html"]
    with pytest.raises(InputError, match="not from an audit"):
        audit(cohort / "study.yaml", cohort / "run")


def test_pooling_never_carries_a_test_image_into_training(cohort):
    table = read(cohort / "cohort.csv").assign(
        patient=[*range(56), 0, 1, 2, 3], Site=["A"] * 44 + ["B"] * 16
    )
    table.to_csv(cohort / "cohort.csv", index=False)
    run = train(cohort / "study.yaml", pool="mean", test_where="Site=B")
    column = "original_firstorder_Mean"
    assert run.training.data.table[column].tolist() == run.features[column][:44].tolist()
    assert run.tables["flow"].query("kind == 'lost'")["rows"].tolist() == [4]


def test_a_test_cohort_is_neither_inverted_nor_the_training_rows(quickly):
    coded = quickly.table.assign(
        ID=lambda it: "B" + it["ID"], outcome=lambda it: it["outcome"].eq("yes") + 1
    )
    with pytest.raises(InputError, match="Say which is the event"):
        quickly({"outcome": lambda it: it["outcome"].eq("yes") * 1}, test=coded)
    with pytest.raises(InputError, match="same"):
        quickly(test=quickly.table.drop(columns="ID"))


def test_methods_say_when_a_filter_passed_nothing(rng, tmp_path):
    table, event = noise_table(rng, 60, 8, 30)
    settings = yaml.safe_load(QUICK)
    settings["selection"]["t_test_alpha"] = 1e-6
    (tmp_path / "quick.yaml").write_text(yaml.safe_dump(settings))
    table = table.rename(columns={"x7": "importance"}).assign(y=event)
    train(table, tmp_path / "run", outcome="y", radiomics="x*", study=tmp_path / "quick.yaml")
    assert "none passed a moderated t-test" in (tmp_path / "run/report.html").read_text()
