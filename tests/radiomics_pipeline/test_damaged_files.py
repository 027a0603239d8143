"""However a file is damaged, our readers succeed or raise one of our own errors."""

import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radiomics_pipeline import CaseError, FeatureExtractor, InputError, load_model
from radiomics_pipeline.errors import Problems
from radiomics_pipeline.inputs.cohort import load_cohort
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.inputs.study_data import read_study_data
from tests.makers import ellipse, region, save_dicom, save_picture, speckle
from tests.radiomics_pipeline.test_model_file import members, save

TOKENS = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\t",
    b"\0",
    b": ",
    b"[",
    b"{",
    b"- ",
    b"*a",
    b"!!",
    b"1e999",
    b"-",
    b"\xc3\xa9",
    b"~",
    b"? ",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(TOKENS) | st.binary(max_size=3)),
    min_size=1,
    max_size=4,
)
VALUES = st.sampled_from([None, -1, 0, 10**30, 1e300, float("nan"), "", "x", [], {}, [[]], True])
EXTRACTOR = FeatureExtractor()


def edited(content, edits):
    for place, cut, inserted in edits:
        start = int(place * len(content))
        content = content[:start] + inserted + content[start + cut :]
    return content


def read_study(path):
    study, _ = resolve_study(path)
    with Problems() as problems:
        cohort = load_cohort(path, study, problems)
        read_study_data(cohort, study, problems)
    cohort.beside_inputs()


@pytest.mark.parametrize("name", ["cohort.csv", "cohort.xlsx", "cohort.parquet", "run/study.yaml"])
@settings(max_examples=100)
@given(edits=EDITS)
def test_tables_and_study_files(name, cohort, edits):
    path, study = cohort / name, cohort / "run/study.yaml"
    if not path.exists():
        table = pd.read_csv(cohort / "cohort.csv", dtype=str)
        (table.to_excel if name.endswith("xlsx") else table.to_parquet)(path, index=False)
        study.write_text(study.read_text().replace("cohort.csv", name))
    clean = path.read_bytes()
    read_study(study)
    path.write_bytes(edited(clean, edits))
    with suppress(InputError):
        read_study(study)
    path.write_bytes(clean)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.dcm", "m.png", "m.json"])
@settings(max_examples=100)
@given(edits=EDITS)
def test_images_and_masks(name, tmp_path, edits):
    files, path = (
        {"a": speckle(np.random.default_rng(0), (16, 16)), "m": ellipse((16, 16), (5, 5))},
        tmp_path / name,
    )
    if name == "a.dcm":
        save_dicom(path, files["a"], [region((0, 0, 15, 15))], SOPInstanceUID="1.2")
    elif name == "m.json":
        path.write_text(
            json.dumps(
                {"shapes": [{"label": "a", "points": [[2, 2], [12, 3], [8, 13]]}], "imageWidth": 16}
            )
        )
    else:
        save_picture(path, files[name[0]])
    files[name[0]] = path
    EXTRACTOR(*files.values())
    path.write_bytes(edited(path.read_bytes(), edits))
    with suppress(CaseError):
        assert len(EXTRACTOR(*files.values())) == 960


@settings(max_examples=300)
@given(st.randoms(use_true_random=False), VALUES)
def test_model_files(trained, tmp_path, random, value):
    parent = contents = members(trained / "run/model.zip")
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not isinstance(parent[key], dict | list) or not parent[key] or random.random() < 0.1:
            break
        parent = parent[key]
    parent[key] = value
    with suppress(InputError):
        load_model(save(tmp_path / "model.zip", contents))
    assert [path.name for path in tmp_path.iterdir()] == ["model.zip"]
