import json

import numpy as np
import pytest

from selection.boruta import BorutaSelector
from selection.lasso import LassoScore
from selection.moderated_t import ModeratedTTest, moderated_t_test
from tests.oracles.ask import r_answers
from tests.oracles.planted import ANSWERS, TABLES, planted, tally


@pytest.fixture(params=["tall", "wide"])
def r(request):
    return r_answers()[request.param]


def test_moderated_t_is_limmas(r):
    X, event = np.array(r["x"]), np.array(r["y"]) == 1
    raw, scaled = moderated_t_test(X, event), ModeratedTTest().fit(X, event)
    np.testing.assert_allclose([raw.t, raw.p], [r["t_raw"]["t"], r["t_raw"]["p"]], rtol=1e-7)
    expected = [r["t_scaled"]["t"], r["t_scaled"]["p"]]
    np.testing.assert_allclose([scaled.t_, scaled.pvalues_], expected, rtol=1e-7)


@pytest.mark.parametrize("early_stop", [True, False])
@pytest.mark.parametrize("rule", ["min", "1se"])
def test_lasso_is_glmnets(r, rule, early_stop):
    X, folds = np.array(r["x"]), np.array(r["folds"])
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(1, 11)]
    lasso = LassoScore(cv=splits, rule=rule, early_stop=early_stop).fit(X, r["y"])
    shared = min(len(lasso.penalties_), len(r["penalties"]))
    assert shared > 20
    np.testing.assert_allclose(lasso.penalties_[:shared], r["penalties"][:shared], rtol=1e-7)
    np.testing.assert_allclose(lasso.deviance_[:shared], r["deviance"][:shared], rtol=5e-3)
    np.testing.assert_allclose(
        lasso.deviance_error_[:shared], r["deviance_error"][:shared], rtol=1e-2
    )
    assert lasso.penalty_ == pytest.approx(r[rule]["penalty"])
    assert np.flatnonzero(lasso.coef_).tolist() == r[rule]["kept"]
    np.testing.assert_allclose(lasso.transform(X)[:, 0], r[rule]["score"], atol=5e-3)


@pytest.mark.slow
def test_boruta_finds_as_many_planted_signals_as_rs_with_no_more_false_ones():
    ours = tally([BorutaSelector().fit(*planted(seed)).support_ for seed in range(TABLES)])
    theirs = json.loads(ANSWERS.read_text())["with_rough_fix"]
    signals = ("number_signal", "binary_signal")
    assert sum(ours[kind] for kind in signals) >= sum(theirs[kind] for kind in signals)
    assert ours["binary_signal"] == pytest.approx(theirs["binary_signal"], rel=0.03)
    assert ours["noise"] <= theirs["noise"]
