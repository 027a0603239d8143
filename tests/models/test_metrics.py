from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, roc_auc_score

from models.metrics import auc, brier, estimate_all
from tests.oracles.ask import r_answers


@given(st.integers(0, 1000))
def test_weighted_metrics_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    risk, event, weights = rng.random(30).round(1), np.arange(30) % 3 == 0, rng.integers(1, 4, 30)
    assert auc(risk, event, weights[None]) == pytest.approx(
        roc_auc_score(event, risk, sample_weight=weights)
    )
    assert brier(risk, event, weights[None]) == pytest.approx(
        brier_score_loss(event, risk, sample_weight=weights)
    )


def test_estimates_agree_with_proc_and_glm():
    r = r_answers()["tall"]
    found = estimate_all(np.array([r["risk"]]), np.array(r["y"]) == 1, np.arange(150), 0)
    low, value, high = r["auc"]
    assert found["auc"].value == pytest.approx(value)
    assert (found["auc"].low, found["auc"].high) == pytest.approx((low, high), abs=0.015)  # DeLong
    assert found["calibration_slope"].value == pytest.approx(r["line"][1], rel=1e-6)


def test_neither_repeats_nor_a_patients_copies_narrow_an_interval(rng):
    risks, event, patients = rng.random((1, 80)), np.arange(80) % 2 == 0, np.arange(80)
    once = estimate_all(risks, event, patients, 0)
    copied = estimate_all(np.tile(risks, (3, 2)), np.tile(event, 2), np.tile(patients, 2), 0)
    for name in once:
        assert astuple(copied[name]) == pytest.approx(astuple(once[name]), abs=1e-6)
