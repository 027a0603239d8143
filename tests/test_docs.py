import re
import shlex

import pytest
import yaml

from models.settings import LandmarkSettings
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
from tests.makers import radpipe, save_cohort
from tests.oracles.ask import ROOT


def blocks(page, language):
    return re.findall(
        f"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )


@pytest.fixture
def users_folder(tmp_path, rng, monkeypatch):
    table = save_cohort(tmp_path, rng, rows=30) / "cohort.csv"
    table.write_text(table.read_text().replace("outcome", "malignant"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_readmes_commands(users_folder):
    for line in re.findall("^radpipe (.*)", "".join(blocks("README.md", "sh")), re.MULTILINE):
        assert radpipe(*shlex.split(line)).exit_code == 0, line
    assert len(list(users_folder.glob("pages/*.html"))) == 31


@pytest.mark.slow
def test_the_python_page(users_folder):
    names = {}
    exec("".join(blocks("docs/python.md", "python")), names)
    assert names["X"].shape == (30, 939)
    assert names["model"] == names["run"].model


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
    for line in blocks("docs/records.md", "sh")[0].splitlines():
        assert radpipe(*shlex.split(line)[1:]).exit_code == 0, line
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
