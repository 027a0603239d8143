from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import shap
import xgboost
from imblearn.over_sampling import SMOTE
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from models.boosting import TunedXGBoost
from models.calibration import recalibrate
from models.resampling import smote
from models.ridge import Ridge
from models.risk_groups import choose_cutoffs, group_of
from models.statistics.metrics import area
from models.trees import effects_of
from tests.makers import signal_table


def test_shap_values_are_the_shap_packages_after_calibration(rng):
    X, y = signal_table(rng, columns=4)
    X = X.mask(rng.random(X.shape) < 0.1)
    model = TunedXGBoost(depths=(3,), rounds=(30,), linear_share=0).fit(X, y)
    trees, columns = model.learner_, X.to_numpy()[:, model.order_]
    booster = xgboost.Booster(model_file=bytearray(trees.booster, "utf-8"))
    # Without this the package would ask XGBoost, as we do, instead of using its own algorithm.
    explainer = shap.TreeExplainer(booster)
    explainer.model.model_type = "internal"
    base, values = trees.shap(columns)
    expected = explainer.shap_values(columns.astype(np.float32), check_additivity=False)
    np.testing.assert_allclose(values, trees.slope * trees.share * expected, atol=1e-5)
    margin = booster.predict(xgboost.DMatrix(columns), output_margin=True)
    np.testing.assert_allclose(
        base + values.sum(axis=1), trees.intercept + trees.slope * trees.share * margin, atol=1e-5
    )


def test_sharing_boosters_across_the_grid_changes_no_loss(rng):
    X, y = signal_table(rng, columns=4)
    together = TunedXGBoost(depths=(1, 2), rounds=(5, 20)).fit(X, y).losses_
    apart = [
        [
            TunedXGBoost(depths=(depth,), rounds=(rounds,)).fit(X, y).losses_.item()
            for rounds in (5, 20)
        ]
        for depth in (1, 2)
    ]
    np.testing.assert_allclose(together, apart, atol=1e-7)


def test_a_category_is_not_treated_as_ordered(rng):
    levels = rng.integers(0, 3, 300)
    y = rng.random(300) < np.array([0.1, 0.9, 0.4])[levels]
    for codes in permutations([0.0, 1.0, 2.0]):
        model = TunedXGBoost(depths=(1,), rounds=(60,), categorical=["kind"])
        model.fit(pd.DataFrame({"kind": np.array(codes)[levels]}), y)
        risks = model.predict_proba(pd.DataFrame({"kind": codes}))[:, 1]
        np.testing.assert_allclose(
            risks, [y[levels == level].mean() for level in range(3)], atol=0.05
        )


def test_an_increasing_column_never_lowers_the_risk(rng):
    X, y = signal_table(rng, columns=3)
    model = TunedXGBoost(depths=(3,), rounds=(100,), increasing=["x0"]).fit(X, y)
    risks = model.decision_function(
        pd.DataFrame({"x0": np.linspace(-3, 3, 50), "x1": 0.0, "x2": 0.0})
    )
    assert np.diff(risks).min() > -1e-6 < risks[-1] - risks[0] - 1


@pytest.mark.parametrize(
    "categorical", [[False] * 3, [False, False, True], [False, True, True], [True] * 3]
)
def test_smote_balances_with_real_categories_only(categorical, rng):
    columns, event = rng.choice([0.0, 3.0, 7.0], (60, 3)), np.arange(60) < 12
    resampled, outcome = smote(columns, event, np.array(categorical), 0)
    assert (len(outcome), outcome.sum()) == (96, 48)
    np.testing.assert_array_equal(resampled[:60], columns)
    assert set(resampled[:, categorical].ravel()) <= {0, 3, 7}


def test_smote_on_numbers_is_imbalanced_learns(rng):
    columns, event = scale(rng.normal(size=(90, 4))), np.arange(90) < 20
    expected, _ = SMOTE(random_state=3).fit_resample(columns, event.astype(int))
    np.testing.assert_allclose(smote(columns, event, np.zeros(4, bool), 3)[0], expected)


def test_smote_keeps_an_uncommon_findings_share_of_the_events(rng):
    columns = np.column_stack([rng.normal(size=(2000, 10)), np.arange(2000) % 10 == 0])
    resampled, _ = smote(columns, np.arange(2000) < 200, np.arange(11) == 10, 0)
    assert resampled[2000:, 10].mean() == pytest.approx(0.1, abs=0.02)


def test_recalibration_recovers_the_true_line_and_never_reverses(rng):
    margins = rng.normal(0, 2, 40_000)
    event = rng.random(40_000) < expit(0.5 * margins - 1)
    assert recalibrate(margins, event) == pytest.approx((-1, 0.5), abs=0.04)
    intercept, slope = recalibrate(-margins, event)
    assert (expit(intercept), slope) == pytest.approx((event.mean(), 0), abs=1e-4)


def test_risk_groups_split_three_clusters_halfway():
    cutoffs = choose_cutoffs(np.repeat([0.09, 0.11, 0.49, 0.51, 0.89, 0.91], 5))
    assert cutoffs == pytest.approx((0.3, 0.7))
    assert group_of(np.array([0.1, 0.5, 0.9]), cutoffs).tolist() == ["low", "intermediate", "high"]


def test_the_linear_part_is_scikit_learns_ridge_and_its_own_shap_value(rng):
    X = rng.choice([-1.0, 0.0, 2.0], (200, 3))  # so that no tail is clipped
    y = X @ [1, -1, 0] + rng.logistic(size=200) > 0
    terms = Ridge(X, y, 1, [0] * 3, [False] * 3, [10], by_rank=False).terms()
    z_scores = (X - X.mean(axis=0)) / X.std(axis=0)
    ridge = LogisticRegression(C=0.1, tol=1e-10).fit(z_scores, y)
    expected = shap.LinearExplainer(ridge, shap.maskers.Independent(z_scores, 200)).shap_values(
        z_scores
    )
    np.testing.assert_allclose(effects_of(terms, X), expected, atol=2e-3)
    assert terms[0](np.array([1e9, np.nan])).tolist() == [terms[0](np.array(2.0)), 0]


def test_a_one_way_column_cannot_become_a_suppressor(rng):
    signal, nuisance = rng.standard_normal((2, 600))
    X = pd.DataFrame({"a": signal + nuisance, "b": 0.4 * signal + nuisance})
    y = 2 * signal + rng.logistic(size=600) > 0
    probe = pd.DataFrame({"a": 0.0, "b": [-1.0, 1.0]})
    free, held = (
        np.diff(TunedXGBoost(one_way=names).fit(X, y).decision_function(probe))
        for names in ((), ("b",))
    )
    assert free < -1 < 0 <= held + 1e-6


def test_the_default_is_as_good_as_the_score_that_feeds_it(rng):
    gaps = []
    for _ in range(6):
        X = rng.standard_normal((3150, 3))
        y = 1.8 * X[:, 0] + rng.logistic(size=3150) > 0
        gaps.append(
            area(X[150:, 0], y[150:])
            - area(TunedXGBoost().fit(X[:150], y[:150]).decision_function(X[150:]), y[150:])
        )
    assert np.mean(gaps) < 0.01
