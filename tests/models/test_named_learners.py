"""Every named learner: what is stored is what its library predicts, and SHAP adds up."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from models.booster_check import check_booster
from models.clinical import dvt
from models.forests.growing import Bins, grow_forest
from models.imputer import ForestImputer
from models.learners import network
from models.learners.catalogue import LEARNERS
from models.learners.grids import grid_of
from models.resampling import smote
from models.search import Search
from models.settings import Recipe
from models.statistics.metrics import area
from models.trees import Trees
from selection.folds import patient_folds
from tests.makers import signal_table


def searched(rng, sampler=None, **options):
    """Four numbers with gaps and two categories; and 1,500 unseen rows."""
    features, event = signal_table(rng, rows=2600, columns=4)
    rare = np.flatnonzero(~event | (rng.random(2600) < 0.4))
    columns = np.column_stack(
        [features.mask(rng.random(features.shape) < 0.03), rng.integers(0, 3, (2600, 2))]
    )
    columns[:, 4] = np.where(event & (rng.random(2600) < 0.3), 2, columns[:, 4])
    training, unseen = rare[:400], rare[400:]
    search = Search(
        columns[training], np.arange(6) >= 4, event[training], training, sampler, 0, **options
    )
    return search, columns[unseen], event[unseen]


@pytest.mark.parametrize("sampler", [pytest.param(None, marks=pytest.mark.slow), smote])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_finds_a_signal_and_is_stored_faithfully(name, sampler, rng):
    if name == "network":
        pytest.importorskip("torch")
    search, unseen, event = searched(rng, sampler)
    model = search.refitted(search.on_grid(LEARNERS[name], grid_of(name)))
    risks, stored = model.risks(unseen), search.stored(model)
    assert area(risks, event) > 0.7
    assert risks.mean() == pytest.approx(event.mean(), abs=0.06)
    unseen[0, 5] = 3  # a category that training lacked
    np.testing.assert_allclose(expit(stored.log_odds(unseen)), model.risks(unseen), atol=2e-5)
    base, shap = stored.shap(unseen[:5])
    np.testing.assert_allclose(base + shap.sum(axis=1), stored.log_odds(unseen[:5]), atol=1e-9)
    np.testing.assert_allclose(stored.shap(unseen[3:4])[1], shap[3:4], atol=1e-9)
    if isinstance(stored, Trees):
        check_booster(stored.booster, 6)


@pytest.mark.parametrize(("name", "error"), [("logistic", 1e-9), ("svm", 0.1)])
def test_model_agnostic_shap_is_near_shapleys_own_sum(name, error, rng):
    search, unseen, _ = searched(rng)
    stored = search.stored(search.refitted(search.on_grid(LEARNERS[name], grid_of(name))))
    row, exact = np.nan_to_num(unseen[1]), np.zeros(6)

    def worth(known):
        return stored.log_odds(np.where(np.isin(range(6), known), row, stored.reference)).mean()

    for column, size in np.ndindex(6, 6):
        for known in combinations(set(range(6)) - {column}, size):
            exact[column] += (worth([*known, column]) - worth(known)) / (6 * comb(5, size))
    assert np.abs(stored.shap(row[None])[1] - exact).max() <= error * np.abs(exact).max()


def test_the_shared_distances_give_scikit_learns_search(rng):
    features, event = signal_table(rng, rows=150, columns=5)
    columns = features.to_numpy()
    search = Search(columns, np.zeros(5, bool), event, None, None, 0, by_auc=True)
    tuned = search.on_grid(LEARNERS["svm"], {"cost": (0.1, 1, 30), "gamma": (0.25, 4)})
    grid = {"svc__C": (0.1, 1, 30), "svc__gamma": (0.05, 0.8)}
    chain = make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
    plain = GridSearchCV(chain, grid, scoring="roc_auc", cv=patient_folds(event, None, 3, 0)).fit(
        columns, event
    )
    assert tuned.auc == pytest.approx(plain.best_score_, abs=2e-3)
    np.testing.assert_allclose(
        search.refitted(tuned).margins(columns), plain.decision_function(columns), atol=0.02
    )


def test_the_genetic_search_matches_a_fine_grid(rng):
    search, *_ = searched(rng, by_auc=True)
    evolved = search.by_evolution(LEARNERS["svm"], 12, 10)
    grid = {"cost": 2.0 ** np.arange(-5, 11, 3), "gamma": 2.0 ** np.arange(-7, 6, 2)}
    assert evolved.auc > search.on_grid(LEARNERS["svm"], grid).auc - 0.003
    assert evolved.fitness["best"].is_monotonic_increasing
    assert evolved.fitness["mean"].iloc[-1] > evolved.fitness["mean"].iloc[0]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neighbours_are_scikit_learns(weights, rng):
    rows, unseen, event = rng.normal(size=(80, 4)), rng.normal(size=(30, 4)), rng.random(80) < 0.4
    ours = LEARNERS["neighbours"].fit(
        rows, event, {"neighbours": 3, "metric": "manhattan", "weights": weights}, 0
    )
    theirs = KNeighborsClassifier(3, metric="manhattan", weights=weights).fit(rows, event)
    np.testing.assert_allclose(ours(unseen), theirs.predict_proba(unseen)[:, 1])


def test_tied_neighbours_share_their_places_in_any_order():
    rows, event = np.repeat([[0.0], [1.0]], [2, 40], axis=0), np.arange(42) < 12
    point = {"neighbours": 5, "metric": "euclidean", "weights": "uniform"}
    for order in (slice(None), slice(None, None, -1)):
        model = LEARNERS["neighbours"].fit(rows[order], event[order], point, 0)
        assert model(np.array([[0.0], [1.0]])) == pytest.approx([(2 + 3 / 4) / 5, 1 / 4])


def test_the_networks_plain_layers_are_pytorchs(rng, monkeypatch):
    torch = pytest.importorskip("torch")
    seen, fold = [], network.plain_layers
    monkeypatch.setattr(network, "plain_layers", lambda model: seen.append(model) or fold(model))
    rows = rng.normal(size=(65, 4))
    stored = LEARNERS["network"].fit(rows, rows[:, 0] > 0, {"dropout": 0.3, "epochs": 5}, 0)
    assert [it.shape for it in stored.weights] == [(4, 128), (128, 32), (32, 1)]
    expected = seen[-1].eval()(torch.tensor(rows, dtype=torch.float32)).detach()[:, 0]
    np.testing.assert_allclose(stored(rows), expected, atol=1e-5)


def test_only_real_rows_of_other_patients_are_scored(rng, monkeypatch):
    patients = np.repeat(np.arange(60), 2)
    columns, parts = np.column_stack([patients, rng.normal(size=120)]), []
    tree = LEARNERS["decision_tree"]
    tried = tree.tried
    monkeypatch.setattr(tree, "tried", lambda part, *rest: parts.append(part) or tried(part, *rest))
    Search(columns, np.zeros(2, bool), patients < 15, patients, smote, 0).on_grid(
        tree, {"depth": [2]}
    )
    assert sorted(np.concatenate([part.unseen[:, 0] for part in parts])) == patients.tolist()
    for part in parts:
        assert part.event.mean() == 0.5
        assert not set(part.unseen[:, 0]) & set(part.design[:, 0])


def test_the_dvt_grids_hold_the_papers_winners():
    winners = {
        "logistic": {"cost": 1, "penalty": "l1"},
        "random_forest": {"trees": 100, "depth": 30, "leaf": 1},
        "lightgbm": {"learning_rate": 0.1, "depth": 10, "leaf": 30, "rounds": 200, "leaves": 31},
        "gradient_boosting": {
            "learning_rate": 0.1,
            "depth": 3,
            "leaf": 4,
            "rounds": 300,
            "subsample": 1,
        },
        "neighbours": {"neighbours": 3, "metric": "manhattan", "weights": "uniform"},
        "xgboost": {
            "rounds": 100,
            "learning_rate": 0.1,
            "depth": 3,
            "child_weight": 1,
            "subsample": 0.8,
            "column_share": 0.8,
        },
        "catboost": {
            "rounds": 100,
            "learning_rate": 0.2,
            "depth": 4,
            "l2": 1,
            "borders": 32,
            "subsample": 1,
        },
        "network": {"dropout": 0.3},
    }
    grids = Recipe(learner=dvt.RECIPE["learner"]).learner.candidates
    assert grids.keys() == winners.keys()
    assert [
        (name, key)
        for name, point in winners.items()
        for key in point
        if point[key] not in grids[name][key]
    ] == []


def test_the_forest_is_as_good_as_scikit_learns_and_knows_its_error(rng):
    rows = rng.normal(size=(3000, 9))
    target = rows[:, 0] * (rows[:, 1] > 0) + np.abs(rows[:, 2]) + rng.normal(0, 0.3, 3000)
    bins, sizes = Bins(rows[:600]), {"trees": 100, "depth": 10, "leaf": 5, "seed": 0}
    forest, _, out_of_bag = grow_forest(
        bins, bins.of(rows[:600]), target[:600, None], np.arange(9), **sizes
    )
    theirs = RandomForestRegressor(
        max_depth=10, min_samples_leaf=5, max_features="sqrt", random_state=0
    )
    predictions = (
        forest(rows[600:])[:, 0],
        theirs.fit(rows[:600], target[:600]).predict(rows[600:]),
    )
    ours, stock = (np.mean((each - target[600:]) ** 2) for each in predictions)
    assert ours < 1.05 * stock
    assert np.mean((out_of_bag[:, 0] - target[:600]) ** 2) == pytest.approx(ours, rel=0.2)


def related(rng, rows):
    first = rng.normal(size=rows)
    return pd.DataFrame(
        {
            "a": first,
            "b": 2 * first + rng.normal(0, 0.3, rows),
            "kind": np.digitize(first, [-0.5, 0.5]) * 1.0,
            "noise": rng.normal(size=rows),
        }
    )


def test_the_imputer_fills_new_rows_also_where_training_had_no_gap(rng):
    training, new = related(rng, 500), related(rng, 300)
    training[["b", "kind"]] = training[["b", "kind"]].mask(rng.random((500, 2)) < 0.2)
    imputer = ForestImputer(categorical=["kind"]).set_output(transform="pandas").fit(training)
    kept = len(imputer.imputation_.sweeps)
    assert kept and np.all(np.diff([1, *imputer.errors_[:kept]]) < 0)
    for name in ("a", "b"):
        filled = imputer.transform(new.assign(**{name: np.nan}))
        assert ((filled[name] - new[name]) ** 2).mean() < 0.2 * new[name].var()
    assert (imputer.transform(new.assign(kind=np.nan))["kind"] == new["kind"]).mean() > 0.9


def test_sparse_columns_of_noise_do_not_spoil_the_others_imputation(rng):
    whole, noise = related(rng, 200), pd.DataFrame(rng.normal(size=(200, 6))).add_prefix("noise")
    gaps = whole.assign(a=whole["a"][5:]).join(noise.mask(rng.random((200, 6)) < 0.7))
    imputer = ForestImputer().fit(gaps)
    assert imputer.errors_[0] > 1
    assert np.mean((imputer.transform(gaps)[:5, 0] - whole["a"][:5]) ** 2) < 0.2


@given(st.integers(0, 1000), st.floats(0, 0.95))
def test_imputation_keeps_what_is_known_and_treats_each_row_alone(seed, share):
    rng = np.random.default_rng(seed)
    table = related(rng, 40).mask(rng.random((40, 4)) < share)
    imputer = ForestImputer(trees=5, categorical=["kind"]).fit(table)
    filled, known = imputer.transform(table), table.notna().to_numpy()
    assert np.isfinite(filled).all() and set(filled[:, 2]) <= {0, 1, 2}
    np.testing.assert_array_equal(filled[known], table.to_numpy()[known])
    np.testing.assert_array_equal(imputer.transform(table[7:8]), filled[7:8])
