import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score, roc_auc_score

from radiomics_pipeline.estimators import (
    BorutaSelector,
    DropInvalid,
    LassoScore,
    MRMRSelector,
    RadiomicsScore,
)
from selection.folds import patient_folds
from tests.makers import signal_table
from tests.oracles.ask import OPTIONAL_ENGINES, ask


def discrete_table(rng, states=4, rows=150, columns=25):
    X, y = signal_table(rng, rows, columns)
    return np.digitize(X, np.linspace(-1, 1, states - 1)), y


def greedy(relevance, redundancy, combine, count):
    chosen = [int(np.argmax(relevance))]
    while len(chosen) < count:
        scores = combine(relevance, redundancy[chosen].mean(axis=0))
        scores[chosen] = -np.inf
        chosen.append(int(np.argmax(scores)))
    return chosen


def test_mrmr_follows_its_definition(rng):
    X, y = discrete_table(rng, columns=14)
    relevance = np.array([mutual_info_score(y, column) for column in X.T])
    redundancy = np.array([[mutual_info_score(a, b) for a in X.T] for b in X.T])
    assert MRMRSelector(n_features=8).fit(X, y).ranking_.tolist() == greedy(
        relevance, redundancy, np.subtract, 8
    )
    expected = greedy(f_classif(X, y)[0], np.abs(np.corrcoef(X.T)), np.divide, 8)
    assert MRMRSelector(n_features=8, criterion="FCQ").fit(X, y).ranking_.tolist() == expected


@pytest.mark.oracle
@pytest.mark.parametrize("criterion", ["MID", "MIQ"])
@pytest.mark.parametrize("states", [3, 8])
def test_mrmr_is_pymrmrs(criterion, states, rng):
    X, y = discrete_table(rng, states, columns=40)
    expected = ask("pymrmr", {"criterion": criterion, "count": 15}, states=X, outcome=y.astype(int))
    assert (
        MRMRSelector(n_features=15, criterion=criterion).fit(X, y).ranking_.tolist()
        == expected["chosen"]
    )


@pytest.mark.oracle
def test_pymrmr_as_an_engine(rng, monkeypatch):
    monkeypatch.syspath_prepend(OPTIONAL_ENGINES)
    X, y = signal_table(rng, columns=12)
    theirs, ours = (
        MRMRSelector(n_features=4, engine=name).fit(X, y) for name in ("pymrmr", "native")
    )
    assert theirs.ranking_.tolist() == ours.ranking_.tolist()


def test_a_missing_pymrmr_says_how_to_install_it(rng, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymrmr", None)
    with pytest.raises(ImportError, match="pip install"):
        MRMRSelector(engine="pymrmr").fit(*signal_table(rng))


def test_invalid_columns_are_dropped_whatever_their_size():
    X = [[1e-20, 0.1 + 0.2, np.inf, np.nan, 0], [2e-20, 0.3, 1, 1, 0]]
    assert DropInvalid().fit(X).get_support().tolist() == [True, False, False, False, False]


def test_cross_fitting_removes_the_scores_optimism(rng):
    X, y = rng.standard_normal((150, 600)), np.arange(150) % 2
    score = RadiomicsScore()
    cross_fitted = score.fit_transform(X, y)
    assert roc_auc_score(y, score.transform(X)) > 0.9
    assert abs(roc_auc_score(y, cross_fitted) - 0.5) < 0.13


def test_cross_fitting_keeps_patients_whole(rng):
    patients = np.repeat(np.arange(60), 3)
    X, y = rng.standard_normal((60, 200))[patients], (np.arange(60) % 2)[patients]
    assert roc_auc_score(y, RadiomicsScore().fit_transform(X, y)) > 0.85
    assert roc_auc_score(y, RadiomicsScore().fit_transform(X, y, groups=patients)) < 0.68


def test_an_empty_lasso_scores_the_prevalence(rng):
    X, y = rng.standard_normal((80, 3)), np.arange(80) % 4 == 0
    lasso = LassoScore(rule="1se").fit(X, y)
    assert not lasso.coef_.any()
    np.testing.assert_allclose(lasso.transform(X), np.log(1 / 3))


def test_boruta_finds_planted_numbers_and_binary_columns(rng):
    X = rng.standard_normal((400, 12))
    X[:, 1:4] = X[:, 1:4] > 0.3
    y = 1.3 * X[:, 0] + 1.8 * X[:, 1] + rng.logistic(size=400) > 0.7
    X[rng.random(400) < 0.1, 0] = np.nan
    boruta = BorutaSelector().fit(X, y)
    assert boruta.decisions_[:2].tolist() == ["confirmed"] * 2
    assert boruta.support_[2:].sum() <= 1


def test_boruta_is_not_fooled_by_repeated_patients(rng):
    patients = np.repeat(np.arange(60), 5)
    X, y = rng.standard_normal((60, 8))[patients], (np.arange(60) % 2)[patients]
    assert BorutaSelector().fit(X, y).support_.all()
    assert BorutaSelector().fit(X, y, groups=patients).support_.sum() <= 3


@given(st.lists(st.integers(1, 4), min_size=12, max_size=40), st.integers(2, 6), st.integers(0, 99))
def test_folds_partition_the_rows_by_patient_and_balance_the_classes(sizes, folds, seed):
    patients = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    event = patients % 2 == 0
    splits = patient_folds(event, patients.astype(str), folds, seed)
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(len(event)))
    for training, held_out in splits:
        assert not set(patients[training]) & set(patients[held_out])
    with_event = [len(set(patients[held_out][event[held_out]])) for _, held_out in splits]
    assert max(with_event) - min(with_event) <= 1
