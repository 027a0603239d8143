from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from models.dataset import BATCH, Dataset
from models.learning_curve import learning_curve, smaller_folds
from models.pipeline import fit_pipeline
from models.risk_model import RiskModel
from models.settings import AnalysisSettings, Recipe
from models.statistics.metrics import area, auc_interval
from models.validation import held_out_sample, outer_folds, validate
from tests import coverage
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


@pytest.mark.parametrize(
    ("smote", "rows_each"),
    [
        (False, 1),
        *(pytest.param(*it, marks=pytest.mark.slow) for it in [(True, 1), (True, 3), (False, 3)]),
    ],
)
def test_pure_noise_gives_an_auc_near_one_half(smote, rows_each, rng):
    areas = []
    for _ in range(8):
        data = noise(rng, rows_each)
        areas.append(area(validate(recipe(smote), data).held_out.risks[0], data.event))
    assert 0.44 < np.mean(areas) < 0.56


@pytest.mark.slow
def test_pure_noise_with_copies_descriptors_and_combat(rng):
    areas = []
    for _ in range(8):
        data = noise(rng, 2)
        values = data.table[list(data.radiomics)].to_numpy()
        data = replace(
            data,
            table=data.table.assign(**{BATCH: np.where(data.patients % 2, "A", "B")}),
            radiomics=data.radiomics[:-10],
            descriptors=data.radiomics[-10:],
            repeats={"copies": values[:, None] + rng.normal(0, 0.3, (180, 3, 150))},
            changes=("a", "b", "c"),
        )
        areas.append(area(validate(recipe(), data).held_out.risks[0], data.event))
    assert 0.44 < np.mean(areas) < 0.56


@pytest.mark.slow
def test_pure_noise_fools_no_rival_no_test_set_and_no_learning_curve(rng):
    everything, areas = recipe(True).model_copy(update={"analyses": AnalysisSettings()}), []
    for _ in range(6):
        data = noise(rng, 2)
        features = data.table[list(data.radiomics)]
        data = replace(
            data,
            repeats={"second_reading": (features + rng.normal(0, 0.8, features.shape)).to_numpy()},
            simple={"Size only": features[["x0"]]},
        )
        training = data.rows(np.arange(130))
        found = validate(
            everything,
            training,
            data.rows(np.arange(130, 180)),
            extra=smaller_folds(everything, training),
        )
        risks = {"ours": found.held_out.risks, **found.held_out.rivals}
        areas.append(
            {name: area(each[0], training.event) for name, each in risks.items()}
            | {
                "test": np.mean(
                    [
                        area(it[0], found.test.event)
                        for it in (found.test.risks, *found.test.rivals.values())
                    ]
                )
            }
            | {"curve": learning_curve(training, found)["value"].mean()}
        )
    means = pd.DataFrame(areas).mean()
    assert len(means) == 13
    assert means.between(0.41, 0.58).all(), means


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
        risks = validate(recipe(smote), rare).held_out.risks
        areas.append(area(risks[0], rare.event))
        assert risks.mean() == pytest.approx(rare.event.mean(), abs=0.06)
    assert np.mean(areas) > 0.75


def test_a_held_out_risk_depends_on_no_other_held_out_row(signal, rng):
    watched, *others = outer_folds(recipe(), signal)[0].held_out
    table = signal.table.copy()
    table.loc[others, [*signal.radiomics, "Age"]] = rng.normal(9, 99, (len(others), 31))
    table.loc[others, "Side"] = "new"
    before, after = (
        validate(recipe(True), it).held_out.risks[0]
        for it in (signal, replace(signal, table=table))
    )
    assert before[watched] == after[watched]
    assert not np.allclose(before, after)


def test_the_stored_form_gives_the_pipelines_risks(signal):
    pipeline = fit_pipeline(recipe(), signal).pipeline
    risks = RiskModel.of(pipeline).explain(signal.table).risk
    np.testing.assert_array_equal(risks, pipeline.predict_proba(signal.table)[:, 1])


@pytest.mark.slow
@pytest.mark.parametrize("most_images", [1, 5])
def test_a_cross_validated_interval_covers_the_true_auc(most_images, rng):
    """With least squares, so that hundreds of studies are quick. The benchmark has ours."""
    covered = []
    for _ in range(600):
        design = coverage.Design(120, most_images, 0.6, features=6)
        data, everyone = (coverage.cohort(rng, design._replace(patients=it)) for it in (120, 3000))
        X, folds = data.table.to_numpy(), outer_folds(Recipe(), data)

        def risks(rows, unseen, X=X, event=data.event):
            weights = np.linalg.lstsq(np.insert(X[rows], 0, 1, axis=1), event[rows] - 0.5)[0]
            return np.insert(unseen, 0, 1, axis=1) @ weights

        scored = [
            dict.fromkeys(("risks", "positive", "groups"), risks(it.training, X[it.held_out]))
            for it in folds
        ]
        found = auc_interval(held_out_sample(Recipe(), data, folds, scored))
        truth = area(risks(slice(None), everyone.table.to_numpy()), everyone.event)
        covered.append(found["low"] <= truth <= found["high"])
    assert 0.9 <= np.mean(covered) <= 0.98
