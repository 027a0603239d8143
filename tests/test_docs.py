import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from models.settings import LandmarkSettings
from radiomics_pipeline import __version__
from radiomics_pipeline.inputs.parameters import read_parameters
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.records.settings import (
    Clock,
    Eligibility,
    Infection,
    Source,
    Variable,
    Windows,
)
from radiomics_pipeline.simulation.catheters import simulate_catheters
from tests.makers import radpipe, read, region, save_cohort, save_dicom, save_volume
from tests.oracles.ask import ROOT


def blocks(page, language):
    return re.findall(
        f"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )


def run_commands(page):
    """But for the demo, which has its own tests."""
    lines = re.findall("^radpipe (?!demo)(.*)", "".join(blocks(page, "sh")), re.MULTILINE)
    assert lines
    for line in lines:
        assert radpipe(*shlex.split(line)).exit_code == 0, line


@pytest.fixture
def users_folder(tmp_path, rng, monkeypatch):
    table = save_cohort(tmp_path, rng, rows=30) / "cohort.csv"
    table.write_text(table.read_text().replace("outcome", "malignant"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_the_readmes_commands(users_folder):
    run_commands("README.md")
    assert len(list(users_folder.glob("pages/*.html"))) == 31


@pytest.mark.slow
def test_the_python_page(users_folder):
    names = {}
    exec("".join(blocks("docs/python.md", "python")), names)
    assert names["X"].shape == (30, 939)
    assert names["model"] == names["run"].model


@pytest.mark.slow
def test_the_first_study(tmp_path, rng, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, sheet in (("scans", "clinical.xlsx"), ("new_scans", "new.xlsx")):
        table = read(save_cohort(tmp_path / "made", rng, rows=40) / "cohort.csv")
        table["ID"] = folder[0] + table["ID"]
        (tmp_path / folder).mkdir()
        for case in table.itertuples():
            image, mask = (np.asarray(Image.open(f"made/{it}")) for it in (case.Image, case.Mask))
            save_dicom(f"{folder}/{case.ID}.dcm", image, [region((0, 0, 63, 47))])
            save_volume(f"{folder}/{case.ID}_mask.nii.gz", mask[None] > 0)
        table.rename(columns={"outcome": "malignant"}).drop(
            columns=["Image", "Mask", "spacing"]
        ).to_excel(sheet, index=False)
    run_commands("docs/first-study.md")
    page = (ROOT / "docs/first-study.md").read_text(encoding="utf-8")
    named = re.findall(r"`((?:tables|figures)/.*?)`", page)
    assert len(named) == 6 and [it for it in named if not (tmp_path / "run" / it).exists()] == []


@pytest.mark.slow
def test_the_other_pages_commands(users_folder):
    table = read("cohort.csv")
    table[["ID", "Age", "Margin"]].assign(
        Thrombosis=table["malignant"], Discharge=table["Side"]
    ).to_excel("patients.xlsx", index=False)
    for case in table[:2].itertuples():
        save_dicom(made(f"export/scans/{case.ID}-1.dcm"), np.asarray(Image.open(case.Image)))
        save_volume(made(f"export/drawn/{case.ID}/reader1.nrrd"), np.asarray(Image.open(case.Mask)))
    for page in ("tables", "recipes", "inputs"):
        run_commands(f"docs/{page}.md")
    assert read("features.csv")["status"].ne("failed").tolist() == [True, True]


def made(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return name


def test_every_link_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in titles}

    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(
            r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                path,
                anchor,
            )


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__


def test_the_records_pages_name_every_setting():
    Study.model_validate(yaml.safe_load(*blocks("docs/records.md", "yaml")))
    pages = "".join(
        (ROOT / f"docs/{it}.md").read_text(encoding="utf-8")
        for it in ("records", "landmarks", "recipes")
    )
    sections = (Source, Variable, Clock, Windows, Eligibility, Infection, LandmarkSettings)
    assert [name for it in sections for name in it.model_fields if f"`{name}`" not in pages] == []


@pytest.mark.slow
def test_the_records_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_catheters(1500, 0).records.write_csv("records.csv")
    run_commands("docs/records.md")
    assert (tmp_path / "alerts.csv").read_text().count("\n") > 1


def test_the_settings_pages():
    assert len(read_parameters(yaml.safe_load(*blocks("docs/features.md", "yaml"))).columns()) == 19
    study = Study.model_validate(
        yaml.safe_load(*blocks("docs/study-files.md", "yaml"))
    ).model_dump()
    names = [
        *study,
        *study["selection"],
        *study["learner"],
        *study["validation"],
        *study["risk"],
        *study["stability"],
        *study["analyses"],
    ]
    page = (ROOT / "docs/study-files.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in page] == []
