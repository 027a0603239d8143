from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from models.dataset import Dataset
from models.metrics import auc
from models.pipeline import fit_pipeline
from models.risk_model import RiskModel
from models.settings import Recipe
from models.validation import outer_folds, validate
from tests.makers import QUICK, signal_table


def recipe(smote=False):
    settings = yaml.safe_load(QUICK)
    settings["learner"]["smote"] = smote
    return Recipe.model_validate(settings)


def with_clinical(features, event, patients, rng):
    count = patients.max() + 1
    age = np.where(rng.random(count) < 0.2, np.nan, rng.normal(50, 9, count))
    side = rng.choice(np.array(["left", "right", "both", None]), count)
    table = features.assign(Age=age[patients], Side=pd.Series(side[patients], dtype=object))
    return Dataset(table, tuple(features), event, patients)


def noise(rng, rows_each):
    patients = np.repeat(np.arange(90), rows_each)
    values = rng.standard_normal((90, 150))[patients] + 0.05 * rng.standard_normal(
        (len(patients), 150)
    )
    return with_clinical(pd.DataFrame(values).add_prefix("x"), patients % 3 == 0, patients, rng)


@pytest.mark.parametrize(("smote", "rows_each"), [(False, 1), (True, 1), (False, 3), (True, 3)])
def test_pure_noise_gives_an_auc_near_one_half(smote, rows_each, rng):
    areas = []
    for _ in range(8):
        data = noise(rng, rows_each)
        risks = validate(recipe(smote), data).risks()
        areas.append(auc(risks[0], data.event, np.ones(risks.shape))[0])
    assert 0.44 < np.mean(areas) < 0.56


@pytest.fixture
def signal(rng):
    features, event = signal_table(rng, rows=150)
    return with_clinical(features, event, np.arange(150), rng)


@pytest.mark.parametrize("smote", [False, True])
def test_a_real_signal_is_found_with_risks_of_the_right_size(smote, rng):
    areas = []
    for _ in range(4):
        data = with_clinical(*signal_table(rng, rows=200), np.arange(200), rng)
        rare = data.rows(np.flatnonzero(~data.event | (np.arange(200) % 2 == 0)))
        risks = validate(recipe(smote), rare).risks()
        areas.append(auc(risks[0], rare.event, np.ones(risks.shape))[0])
        assert risks.mean() == pytest.approx(rare.event.mean(), abs=0.06)
    assert np.mean(areas) > 0.75


def test_a_held_out_risk_depends_on_no_other_held_out_row(signal, rng):
    watched, *others = outer_folds(recipe(), signal)[0].held_out
    table = signal.table.copy()
    table.loc[others, [*signal.radiomics, "Age"]] = rng.normal(9, 99, (len(others), 31))
    table.loc[others, "Side"] = "new"
    before, after = (
        validate(recipe(True), it).risks()[0] for it in (signal, replace(signal, table=table))
    )
    assert before[watched] == after[watched]
    assert not np.allclose(before, after)


def test_the_stored_form_gives_the_pipelines_risks(signal):
    pipeline = fit_pipeline(recipe(), signal)
    risks = RiskModel.of(pipeline).explain(signal.table).risk
    np.testing.assert_array_equal(risks, pipeline.predict_proba(signal.table)[:, 1])
