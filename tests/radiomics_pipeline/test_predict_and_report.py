import base64
import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import logit

from radiomics_pipeline import InputError, predict, report
from tests.makers import ellipse, region, save_dicom, speckle


@pytest.fixture
def cases(trained):
    table = pd.read_csv(trained / "cohort.csv", dtype={"ID": str}).drop(columns="outcome")
    for column in ("Image", "Mask"):
        table[column] = [trained / name for name in table[column]]
    return table


def test_a_new_process_gives_the_same_risk_alone_and_shap_adds_up(trained, cases, tmp_path):
    batch = predict(trained / "run/model.zip", cases)
    shap, redrawn = list(batch.filter(like="shap_")), ["risk_redrawn_low", "risk_redrawn_high"]
    assert [*shap[:3], shap[-1]] == ["shap_base", "shap_Age", "shap_Margin", "shap_radiomics_score"]
    assert list(batch) == ["ID", "risk", "risk_group", *shap, *redrawn, "status", "message"]
    np.testing.assert_allclose(batch[shap].sum(axis=1), logit(batch["risk"]), atol=1e-10)
    assert set(batch["status"]) == {"ok"}

    cases.iloc[[10]].to_csv(tmp_path / "one.csv", index=False)  # its Age is missing
    command = ["predict", trained / "run/model.zip", "one.csv", "-o", "risk.csv"]
    subprocess.run([sys.executable, "-m", "radiomics_pipeline", *command], cwd=tmp_path, check=True)
    alone = pd.read_csv(tmp_path / "risk.csv", dtype=str)
    assert (
        list(map(float, alone.loc[0, ["risk", *shap]])) == batch.loc[10, ["risk", *shap]].tolist()
    )


def test_unusual_cases_are_flagged_and_a_missing_column_is_named(trained, cases):
    few = cases.head(5).copy()
    few["Margin"] = ["halo", None, "SMOOTH ", "smooth", "smooth"]
    few["Age"] = [50, 50, 50, 500, 50]
    few.loc[4, "Image"] = "absent.png"
    found = predict(trained / "run", few)
    assert found["status"].tolist() == ["warning", "warning", "ok", "warning", "failed"]
    assert "Margin = halo did not occur" in found["message"][0]
    assert "Margin is missing" in found["message"][1]
    assert "Age = 500 is far outside" in found["message"][3]
    assert found["risk"].isna().tolist() == [False] * 4 + [True]
    with pytest.raises(InputError, match="no column Age"):
        predict(trained / "run", few.drop(columns="Age"))


def test_a_page_shows_the_risk_and_findings_by_name(trained, cases, tmp_path):
    found = report(trained / "run", cases.head(3), tmp_path)
    page, case = (tmp_path / "002.html").read_text(), cases.loc[2]
    assert f"<b>{found['risk'][2]:.0%}</b>" in page or found["risk"][2] > 0.99
    for text in (
        f"Margin = {case['Margin']}",
        f"Age = {case['Age']:g}",
        "Inside the radiomics score",
    ):
        assert text in page
    assert 'href="./002.html"' in (tmp_path / "index.html").read_text()
    assert "images/" not in page and "://" not in page


def test_no_identity_reaches_a_page(trained, tmp_path, rng):
    pixels = speckle(rng, mean=60).clip(max=170)
    pixels[:10] = 255  # a banner, two pixels above the lesion
    image = save_dicom(tmp_path / "Secret_Name.dcm", pixels, [region((0, 10, 63, 47))])
    row = {"Mask": ellipse(radii=(11, 17)), "Age": 50, "Margin": "smooth"}
    cases = pd.DataFrame([row | {"Image": image}, row | {"Image": tmp_path / "Secret_Other.dcm"}])
    report(trained / "run", cases, tmp_path / "pages")
    for page in (tmp_path / "pages").iterdir():
        assert "secret" not in (page.name + page.read_text()).lower()
    encoded = re.search('jpeg;base64,([^"]+)', (tmp_path / "pages/row-1.html").read_text())[1]
    assert np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded)))).max() < 200


def test_any_id_stays_text_and_gets_its_own_page(trained, cases, tmp_path):
    ids = ["../x", "<b>", "=1+1", "index", "a", "A", "a/b", "a_b", "CON", "é" * 300]
    cases = cases.head(len(ids)).assign(ID=ids, Margin="<script>")
    report(trained / "run", cases, tmp_path / "pages")
    pages = list(tmp_path.rglob("*.html"))
    assert len({page.name.lower() for page in pages}) == len(ids) + 1
    assert {page.parent.name for page in pages} == {"pages"}
    assert not any(
        "<script>" in page.read_text() or "<h1><b>" in page.read_text() for page in pages
    )

    predict(trained / "run", cases, tmp_path / "risks.xlsx")
    assert pd.read_excel(tmp_path / "risks.xlsx", engine="calamine")["ID"].tolist() == ids
    predict(trained / "run", cases, tmp_path / "risks.csv")
    assert pd.read_csv(tmp_path / "risks.csv")["ID"][2] == "'=1+1"


def test_a_case_that_now_fails_does_not_keep_its_old_risk(trained, cases, tmp_path):
    report(trained / "run", cases.head(1), tmp_path)
    report(trained / "run", cases.head(1).assign(Image="absent.png"), tmp_path)
    assert "has no risk" in (tmp_path / "000.html").read_text()
