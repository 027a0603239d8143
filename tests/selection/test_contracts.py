"""What every estimator owes: scikit-learn's checks, and indifference to column order and units."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from radiomics_pipeline.estimators import (
    AgreementFilter,
    BorutaSelector,
    DropInvalid,
    ForestImputer,
    LassoScore,
    ModeratedTTest,
    MRMRSelector,
    RadiomicsScore,
    StabilityFilter,
    TunedLearners,
    TunedXGBoost,
    ZScore,
)
from tests.makers import signal_table

SELECTORS = [
    DropInvalid(),
    ModeratedTTest(),
    *(MRMRSelector(n_features=6, criterion=name) for name in ("MID", "MIQ", "FCQ")),
    BorutaSelector(n_estimators=30, max_iter=15),
]
SCORES = [
    LassoScore(cv=3),
    LassoScore(cv=3, rule="1se"),
    RadiomicsScore(cv=2, lasso=LassoScore(cv=3)),
]
LEARNER = TunedXGBoost(depths=(2,), rounds=(30,), cv=2)
CROSS_FITTED = "fit_transform is cross-fitted, so it differs from fit and then transform"


def expected_failures(estimator):
    checks = ("check_transformer_general", "check_transformer_data_not_an_array")
    return dict.fromkeys(checks, CROSS_FITTED) if isinstance(estimator, RadiomicsScore) else {}


@parametrize_with_checks(
    [
        ZScore(),
        AgreementFilter(),
        StabilityFilter(),
        *SELECTORS,
        *SCORES,
        LEARNER,
        ForestImputer(trees=3),
        TunedLearners(),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


@pytest.fixture(params=range(3))
def tables(request):
    """A table with copies and ties, and the same with its columns shuffled and in other units."""
    rng = np.random.default_rng(request.param)
    X, y = signal_table(rng)
    X = X.assign(copy=2 * X["x0"], near_copy=X["x1"] + 1e-3 * X["x9"], steps=X["x2"].round())
    other = X * 10 ** rng.uniform(-4, 4, X.shape[1])
    other += other.std() * rng.uniform(-5, 5, X.shape[1])
    return X, other[rng.permutation(X.columns)], y


@pytest.mark.parametrize("selector", SELECTORS, ids=repr)
def test_selection_ignores_order_and_units(selector, tables):
    *frames, y = tables
    first, second = (set(clone(selector).fit(X, y).get_feature_names_out()) for X in frames)
    assert first == second


@pytest.mark.parametrize("score", SCORES, ids=repr)
def test_scores_ignore_order_and_units(score, tables):
    *frames, y = tables
    first, second = (clone(score).fit_transform(X, y) for X in frames)
    assert first.std() > 0.1
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_risks_ignore_order_and_units(tables):
    *frames, y = tables
    first, second = (clone(LEARNER).fit(X, y).predict_proba(X) for X in frames)
    np.testing.assert_allclose(first, second, atol=1e-6)
