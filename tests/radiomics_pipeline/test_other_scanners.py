"""Stability, centres, doubts about a case, and features from elsewhere."""

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from scipy.special import expit

from radiomics_pipeline import InputError, evaluate, extract, predict, report, train
from radiomics_pipeline.inputs.feature_columns import feature_columns
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.table import Table
from tests.makers import (
    QUICK,
    ellipse,
    radpipe,
    read,
    save_dicom,
    save_picture,
    signal_table,
    speckle,
)


def settings(folder, **changes):
    (folder / "own.yaml").write_text(yaml.safe_dump(yaml.safe_load(QUICK) | changes))
    return folder / "own.yaml"


def lesions(folder, rng, rows, zoom=1.0, gain=1.0):
    """Lobulated when the outcome is yes. At home, those were also scanned brighter: a shortcut."""
    records = []
    for row in range(rows):
        event, size = row % 2 == 0, round(90 * zoom)
        down, across = (np.indices((size, size)) - size / 2) / zoom / rng.uniform(13, 20)
        lobes = abs(rng.normal(0.05 + 0.12 * event, 0.04)) * np.cos(
            5 * np.arctan2(down, across) + row
        )
        mask = np.hypot(down, across) < 1 + lobes
        brightness = gain * rng.normal(1 + 0.12 * (event if gain == 1 else not event), 0.03)
        image = (speckle(rng, mask.shape) * np.where(mask, 0.6, 1) * brightness).clip(0, 255)
        files = {"Image": save_picture(folder / f"{row}.png", image.astype(np.uint8))}
        records.append(
            files | {"Mask": save_picture(folder / f"{row}m.png", mask), "outcome": int(event)}
        )
    return pd.DataFrame(records)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    table = lesions(folder, np.random.default_rng(0), 60)
    study = settings(
        folder, stability={}, analyses=yaml.safe_load(QUICK)["analyses"] | {"robustness": True}
    )
    return train(table, folder / "run", outcome="outcome", study=study), table, folder


def test_the_default_survives_a_scanner_that_reverses_a_shortcut(home, rng, tmp_path):
    run, table, _ = home
    away = lesions(tmp_path, rng, 40, zoom=1.8, gain=0.8)
    assert evaluate(run.model, away).metrics["test"]["auc"]["value"] > 0.9
    assert "original_sonographic_Diameter" not in run.training.data.table  # in pixels
    plain = train(
        table,
        outcome="outcome",
        params={"featureClass": {"firstorder": None}},
        study=settings(tmp_path),
    )
    assert evaluate(plain.model, away).metrics["test"]["auc"]["value"] < 0.6


def test_only_stable_features_feed_the_score_and_the_report_shows_the_rest(home):
    run, _, folder = home
    stability = run.tables["stability"].set_index("feature")
    assert not stability["kept"]["original_firstorder_Mean"]
    assert (
        stability["gain"]["original_firstorder_Mean"]
        < 0.9
        < stability["JPEG"]["original_firstorder_Mean"]
    )
    assert stability["kept"][run.tables["score"]["feature"]].all()
    changes = run.tables["robustness"].set_index("change")
    assert len(changes) == 11
    assert changes["auc"]["unchanged"] == pytest.approx(
        run.metrics["cross_validation"]["auc"]["value"]
    )
    assert (changes["risk_moved"][1:] > 0).all()
    page = (folder / "run/report.html").read_text()
    assert all(
        words in page
        for words in ("Lobulation (measured)", "<code>robustness</code>", "<code>stability</code>")
    )


def test_copies_come_back_from_the_cache(home):
    run, table, folder = home
    again = train(
        table, outcome="outcome", study=folder / "own.yaml", cache=folder / "run/.radpipe-cache"
    )
    assert all(each.reused for each in again.cohorts[0].measurements.results)
    assert again.model == run.model


def test_a_case_shows_how_far_its_outline_moves_it_and_a_strange_one_is_flagged(
    home, rng, tmp_path
):
    run, table, _ = home
    sliver = ellipse((90, 90), (38, 5))
    strange = {
        "Image": save_picture(tmp_path / "a.png", speckle(rng, (90, 90))),
        "Mask": save_picture(tmp_path / "b.png", sliver),
    }
    cases = pd.concat([table, pd.DataFrame([strange])], ignore_index=True).assign(
        ID=lambda it: it.index
    )
    found = report(run.model, cases, tmp_path / "pages")
    assert (found["risk_redrawn_low"] <= found["risk"]).all() and (
        found["risk"] <= found["risk_redrawn_high"]
    ).all()
    assert (found["risk_redrawn_low"] < found["risk_redrawn_high"]).mean() > 0.9
    flagged = found["message"].str.contains("training")
    assert flagged[60] and flagged[:60].sum() <= 2
    assert "With the outline redrawn" in (tmp_path / "pages/0.html").read_text()
    pd.testing.assert_frame_equal(predict(run.model, cases[7:8]), found[7:8].reset_index(drop=True))
    assert expit(found.filter(like="shap_").sum(axis=1)).tolist() == pytest.approx(
        found["risk"].tolist()
    )


def test_calibrated_images_get_one_pixel_size_unless_the_features_are_given(trained, tmp_path):
    cohort = read(trained / "cohort.csv").assign(spacing=0.07)
    options = {"outcome": "outcome", "study": settings(tmp_path, image_folder=str(trained))}
    run = train(cohort, **options, regions="ring 1mm")
    assert (
        run.study.extraction.setting.pixel_size
        == run.model.imaging.settings.setting.pixel_size
        == 0.1
    )
    assert run.features.filter(like="ring1mm-").shape == (60, 939)
    given = train(cohort, **options, params={"featureClass": {"firstorder": None}})
    assert (given.study.extraction.setting.pixel_size, given.training.data.descriptors) == (
        None,
        (),
    )


def feature_table(rng, rows=240):
    """Three centres, whose features are shifted and stretched."""
    X, event = signal_table(rng, rows, 20)
    centre = np.arange(rows) % 3
    X = (X * (1 + centre[:, None]) + 6 * centre[:, None] * rng.normal(size=20)).add_prefix(
        "wavelet.LH_glcm_"
    )
    return X.assign(
        ID=range(rows),
        Age=rng.normal(50, 9, rows),
        centre=np.array(list("ABC"))[centre],
        y=event * 1,
    )


def test_columns_with_pyradiomics_names_feed_the_score(rng, tmp_path):
    table = (
        feature_table(rng)[::3]
        .assign(diagnostics_Versions_PyRadiomics="v3.0.1")
        .drop(columns="centre")
    )
    table.to_csv(tmp_path / "features.csv", index=False)
    run = train(tmp_path / "features.csv", tmp_path / "run", outcome="y", study=settings(tmp_path))
    assert (len(run.study.radiomics), run.study.predictors) == (20, ("Age",))
    assert run.metrics["cross_validation"]["auc"]["value"] > 0.7
    assert train(tmp_path / "run/study.yaml").model == run.model
    table.loc[0, table.columns[:20]] = np.nan
    found = report(tmp_path / "run", table, tmp_path / "pages")
    assert found["status"].eq("failed").tolist() == [True] + [False] * 79
    assert "shap_radiomics_score" in found
    assert len(evaluate(tmp_path / "run", table).predictions) == 79

    renamed = table.rename(columns=lambda name: name.replace("wavelet.LH_glcm_", "tex "))
    named = train(
        renamed, tmp_path / "named", outcome="y", radiomics="tex *", study=settings(tmp_path)
    )
    assert named.training.data.radiomics[0] == "tex x0"
    assert len(named.predictions) == 79
    with pytest.raises(InputError, match=r"no column like txe \*"):
        train(renamed, outcome="y", radiomics="txe *")


def test_our_own_feature_table_trains_without_its_images(trained, tmp_path):
    extract(trained / "cohort.csv", tmp_path / "features.csv")
    run = train(tmp_path / "features.csv", outcome="outcome", study=settings(tmp_path))
    data = run.training.data
    assert (run.model.imaging, len(data.radiomics), len(data.descriptors), data.clinical) == (
        None,
        939,
        21,
        [],
    )
    table = read(tmp_path / "features.csv")
    table.assign(pixel_unit=["mm", "pixel"] * 30).to_csv(tmp_path / "features.csv", index=False)
    with pytest.raises(InputError, match="row 3, column pixel_unit: millimetres and pixels"):
        train(tmp_path / "features.csv", outcome="outcome")


def test_combat_recovers_the_signal_and_states_its_rule_for_a_new_centre(rng, tmp_path):
    table, study = feature_table(rng), settings(tmp_path)
    plain = train(table, outcome="y", ignore="centre", study=study)
    run = train(
        table, tmp_path / "run", outcome="y", ignore="centre", harmonise="centre", study=study
    )
    before, after = (each.metrics["cross_validation"]["auc"]["value"] for each in (plain, run))
    assert after > max(before + 0.03, 0.8)
    found = predict(
        tmp_path / "run", table.assign(centre=lambda it: it["centre"].replace("C", "D"))
    )
    assert (
        found["message"].str.contains("not harmonised").tolist() == table["centre"].eq("C").tolist()
    )
    known = table["centre"] != "C"
    expected = run.validated.pipeline.predict_proba(run.training.data.table)[:, 1]
    np.testing.assert_allclose(found["risk"][known], expected[known])
    renamed = table.rename(columns={"centre": "place"})
    assert (
        evaluate(tmp_path / "run", renamed, centre="place").predictions["risk"].tolist()
        == expected.tolist()
    )
    with pytest.raises(InputError, match="no column centre"):
        predict(tmp_path / "run", renamed)


def test_scanners_come_from_dicom(cohort, tmp_path):
    table = read(cohort / "cohort.csv")
    for row, name in enumerate(table["Image"]):
        pixels = np.asarray(Image.open(cohort / name))
        save_dicom(
            cohort / name, pixels, Manufacturer="Maker", ManufacturerModelName=f"M{row // 30}"
        ).rename(cohort / f"{row}.dcm")
    table.assign(Image=[f"{row}.dcm" for row in range(60)]).to_csv(
        cohort / "cohort.csv", index=False
    )
    options = {"params": {"featureClass": {"firstorder": None}}, "predictors": "Side"}
    run = train(cohort / "study.yaml", harmonise="scanner", **options)
    assert list(run.model.steps.harmonisation.offsets) == ["maker m0", "maker m1"]
    risks = predict(run.model, cohort / "cohort.csv")
    assert not risks["message"].str.contains("harmonised").any()
    assert (
        evaluate(run.model, cohort / "cohort.csv").predictions["risk"].tolist()
        == risks["risk"].tolist()
    )


def test_leaving_one_centre_out(rng, tmp_path):
    table = feature_table(rng, 150).assign(patient=[*range(149), 0])  # seen at two centres
    table.to_csv(tmp_path / "t.csv", index=False)
    study = settings(tmp_path, cohort="t.csv", outcome="y", ignore=["centre"])
    assert radpipe("train", study, "--leave-one-centre-out", "-o", tmp_path / "run").exit_code == 0
    folds = read(tmp_path / "run/predictions.csv")["fold"]
    assert folds[:149].groupby(table["centre"]).unique().map(len).tolist() == [1, 1, 1]
    assert (folds.nunique(), folds[149]) == (3, folds[0])
    for change, cause in (
        ({"centre": ["A"] * 140 + ["B"] * 10}, "without A, "),
        ({"centre": ["A", "B"] * 74 + ["", "A"]}, "row 149, column centre: it is blank"),
    ):
        with pytest.raises(InputError, match=cause):
            train(table.assign(**change), study=study, leave_one_centre_out=True)


def test_which_names_are_pyradiomics():
    features = [
        "ORIGINAL_GLCM_IDM",
        "log.sigma.3.0.mm.3D_firstorder_Mean",
        "T1 wavelet-LH glszm ZoneEntropy",
    ]
    table = Table.of(
        "t",
        pd.DataFrame(0, [0], [*features, "Lesion_shape_type", "diagnostics_Mask-original_Size"]),
    )
    assert feature_columns(table, Study()) == features
