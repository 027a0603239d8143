import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from radiomics_pipeline import InputError, check, extract, predict, report, train
from tests.makers import MARKS, ellipse, radpipe, speckle


def table_of(cohort):
    return pd.read_csv(cohort / "cohort.csv", dtype=str)


def copy_picture(cohort, source, target):
    """The same picture, compressed and brighter."""
    brighter = np.asarray(Image.open(cohort / f"images/{source}.png")) * 1.1
    Image.fromarray(brighter.clip(0, 254).astype(np.uint8)).save(
        cohort / f"images/{target}.png", "JPEG"
    )


def test_a_clean_cohort_passes(trained):
    result = radpipe("check", trained / "study.yaml")
    assert result.exit_code == 0
    assert "60 cases: 60 ok, 0 warning, 0 failed. 0 other problems." in result.stderr


def test_every_problem_is_told_at_once_and_flagged_cases_come_first(cohort):
    table = table_of(cohort)
    table.loc[1, "Age"], table.loc[2, "Age"], table.loc[3, "spacing"] = "<18", "old", "-1"
    table.loc[4, "ID"], table.loc[5, "outcome"] = "000", "maybe"
    table.to_csv(cohort / "cohort.csv", index=False)
    (cohort / "masks/050.png").unlink()
    copy_picture(cohort, "020", "030")
    picture = Image.open(cohort / "images/040.png").point(lambda grey: grey // 2)
    MARKS["plus"](ImageDraw.Draw(picture), 31, 23)
    picture.save(cohort / "images/040.png")

    result = radpipe("check", cohort / "study.yaml", "-o", cohort / "sheet.html")
    assert result.exit_code == 1
    for expected in (
        'row 3, column Age: "<18"',
        'row 4, column Age: "old"',
        "row 5, column spacing",
        "repeated IDs: 000",
        '"maybe" is one of 3',
        "calibrated, but not 003",
        "050.png: no such file",
        "(030): the same or nearly the same picture as 020",
        "(040): callipers",
    ):
        assert expected in result.stderr
    page = (cohort / "sheet.html").read_text()
    assert re.findall("<strong>(.*?)</strong>", page)[:5] == ["050", "020", "030", "040", "000"]
    assert page.count("data:image/jpeg") == 59
    with pytest.raises(
        InputError, match=r'(?s)repeated IDs.*column spacing.*"maybe".*"<18".*"old"'
    ):
        train(cohort / "study.yaml")


def test_train_keeps_repeated_pictures_in_one_fold(cohort):
    pairs = [(f"{row:03}", f"{row + 31:03}") for row in range(10)]
    for pair in pairs:
        copy_picture(cohort, *pair)
    run = train(cohort / "study.yaml")
    folds = run.predictions.set_index("ID")["fold"]
    assert all(folds[first] == folds[second] for first, second in pairs)
    assert run.features["message"][0].endswith("picture as 031 (with the other outcome)")
    assert run.predictions["patient"].nunique() == 60


def test_two_lesions_of_one_patient_in_one_picture_are_no_duplicates(rng):
    image = speckle(rng, (100, 160))
    rows = [{"Image": image, "Mask": ellipse(image.shape, (20, 20), (50, x))} for x in (40, 120)]
    assert set(check(pd.DataFrame(rows).assign(patient="a")).cases["status"]) == {"ok"}
    assert set(check(pd.DataFrame(rows)).cases["status"]) == {"warning"}


def test_the_real_cohort_raises_no_false_alarm(data):
    findings = check(data / "breast_usg/cohort.csv")
    assert findings.problems == []
    assert findings.cases["ID"][findings.cases["status"] != "ok"].tolist() == ["case186"]


@pytest.mark.parametrize(
    "rule", ["largest", *(pytest.param(it, marks=pytest.mark.slow) for it in ("mean", "max"))]
)
def test_pooling_gives_one_result_for_each_patient(rule, cohort, tmp_path):
    table = table_of(cohort).assign(Record=[f"p{row % 30}" for row in range(60)])
    table.loc[30:, "Margin"] = None  # written once for each patient
    table.to_csv(cohort / "cohort.csv", index=False)
    run = train(cohort / "study.yaml", tmp_path / "run", pool=rule, patient="Record")
    assert run.training.data.table["Margin"].tolist() == table["Margin"][:30].tolist()
    column = "original_firstorder_Mean"
    by_patient = run.features.sort_values("lesion_pixels", kind="stable").groupby("Record")[column]
    expected = {"largest": by_patient.last, "mean": by_patient.mean, "max": by_patient.max}[rule]()
    assert run.training.data.table[column].tolist() == pytest.approx(
        expected[run.predictions["ID"]].tolist()
    )

    (cohort / "images/031.png").unlink()
    found = report(tmp_path / "run", cohort / "cohort.csv", tmp_path / "pages")
    assert found["ID"].tolist() == [f"p{row}" for row in range(30)]
    assert found["status"][1] == "failed"
    assert (tmp_path / "pages/p29.html").exists()


def test_a_pooled_patient_with_both_outcomes_is_named(cohort):
    table_of(cohort).assign(patient=["x", "x", *map(str, range(58))]).to_csv(
        cohort / "cohort.csv", index=False
    )
    with pytest.raises(InputError, match="row 3, column outcome: patient x has both outcomes"):
        train(cohort / "study.yaml", pool="mean")


def test_volumes_are_measured_but_not_scored_by_a_2d_model(data, trained, tmp_path):
    shutil.copytree(data / "segmentations/rtstruct_mr/image", tmp_path / "p1/image")
    shutil.copy(data / "segmentations/rtstruct_mr/rtstruct.dcm", tmp_path / "p1")
    row = extract(tmp_path).loc[0]
    assert (row["ID"], row["lesion_pixels"], row["pixel_unit"]) == ("p1", 9655, "mm")
    assert row.filter(like="wavelet-HLH").count() == 93
    assert row["original_shape_MeshVolume"] == pytest.approx(
        row["original_shape_VoxelVolume"], 0.05
    )
    case = pd.DataFrame(
        [{"Image": tmp_path / row["Image"], "Mask": tmp_path / row["Mask"], "Age": 5, "Margin": ""}]
    )
    assert "trained in 2D" in predict(trained / "run", case)["message"][0]
