import json

import numpy as np
import pandas as pd
import pytest

from radiomics_pipeline.estimators import ComBat, RadiomicsScore, StabilityFilter
from selection.stability import concordance
from tests.makers import signal_table
from tests.oracles.ask import HERE


def test_concordance_is_lins_in_closed_form(rng):
    X = rng.choice([-1.0, 0.0, 1.0], (40_000, 1), p=[0.1, 0.8, 0.1])
    shifted, halved, unrelated = X + 0.1 * (X == 0), X / 2, rng.permutation(X)
    expected = [2 * 0.2 / (0.2 + 0.2016 + 0.08**2), 2 * 0.5 / 1.25, 0]
    found = concordance(X, np.stack([shifted, halved, unrelated], axis=1))
    assert found[:, 0] == pytest.approx(expected, abs=0.01)


def test_one_change_is_enough_to_drop_a_column_and_an_outlier_cannot_save_it(rng):
    X = rng.standard_normal((100, 4))
    X[0, 2] = 1e4
    copies = np.stack([X, X], axis=1) + rng.normal(0, 0.05, (100, 2, 4))
    copies[:, 0, 1] += 1
    copies[:, 1, 2] += rng.standard_normal(100)
    copies[5, 0, 3] = np.nan
    assert StabilityFilter().fit(X, copies=copies).support_.tolist() == [True, False, False, False]
    assert StabilityFilter().fit(X).support_.all()


def test_copies_are_scored_by_the_chain_that_did_not_see_their_row(rng):
    X, y = signal_table(rng)
    score = RadiomicsScore()
    cross_fitted = score.fit_transform(X, y, copies=X.to_numpy()[:, None])
    np.testing.assert_array_equal(score.copy_scores_, cross_fitted)


def test_combat_is_svas():
    r = json.loads((HERE / "r_combat.json").read_text())
    table = pd.DataFrame(r["x"]).add_prefix("x").assign(scanner=r["batch"])
    np.testing.assert_allclose(ComBat("scanner").fit_transform(table), r["harmonised"], atol=1e-4)


def test_combat_leaves_an_unseen_or_tiny_batch_and_other_columns_alone(rng):
    X, _ = signal_table(rng, rows=63, columns=5)
    table = (X + 5 * (X.index < 30)[:, None]).assign(
        flat=1.0, Age=50.0, site=["A"] * 30 + ["B"] * 30 + ["C"] * 3
    )
    combat = ComBat("site", columns=[*X, "flat"]).fit(table)
    found = combat.transform(table)
    assert abs(found[:30].mean() - found[30:60].mean()).max() < 0.4
    pd.testing.assert_frame_equal(found[60:], table[60:].drop(columns="site"))
    assert combat.transform(table[:1].assign(site="a")).equals(found[:1])
    assert combat.transform(table.assign(site=None)).equals(table.drop(columns="site"))
