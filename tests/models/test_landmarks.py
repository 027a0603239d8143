import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from models.forests.growing import Bins, Patients, grow_forest
from models.landmarks.boosters import Boosted, as_forests
from models.landmarks.cox import fit_cox
from models.landmarks.encoding import Landmarks
from models.landmarks.fitting import stack, validate
from models.landmarks.follow_up import FollowUp
from models.landmarks.forests import minimal_depths
from models.settings import Recipe
from models.statistics.bootstrap import resample
from models.statistics.clustered import Clustered
from models.statistics.metrics import of_risks

QUICK = Recipe(landmarks={"budget": "quick", "limited_count": 4}, validation={"folds": 3})


def stacked(end, cause, table, horizon=3):
    """A landmark each day, with its patient's row of the `table`."""
    counts = np.ceil(end).astype(int)
    patients = np.arange(len(end)).repeat(counts)
    landmark = np.concatenate(list(map(np.arange, counts))).astype(float)
    table = pd.concat(
        [pd.Series(landmark, name="landmark"), table.iloc[patients].reset_index(drop=True)], axis=1
    )
    return Landmarks(
        table, FollowUp(landmark, end[patients], cause[patients], 2, horizon), patients, patients
    )


def test_cox_has_the_closed_form_of_two_groups():
    """One of three treated rows dies at 1, and at 2 the only control: b is log(1 / sqrt 6)."""
    treated = np.array([[1.0], [1], [1], [0]])
    fit = fit_cox(treated, np.zeros(4), np.array([1.0, 3, 3, 2]), np.array([1, 0, 0, 1]) == 1)
    ratio = 6**-0.5
    assert fit.coefficients == pytest.approx([np.log(ratio)])
    assert fit.increments == pytest.approx([1 / (3 * ratio + 1), 1 / (2 * ratio + 1)])


@given(st.integers(0, 1000))
def test_cutting_a_row_in_two_changes_no_cox_model(seed):
    rng = np.random.default_rng(seed)
    design, exit, event = (
        rng.normal(size=(60, 3)),
        rng.integers(2, 12, 60) * 1.0,
        rng.random(60) < 0.7,
    )
    cut, patients = rng.integers(1, exit.astype(int)) * 1.0, np.arange(60)
    whole = fit_cox(design, 0 * exit, exit, event, clusters=patients)
    parts = fit_cox(
        np.tile(design, (2, 1)),
        np.append(0 * cut, cut),
        np.append(cut, exit),
        np.append(event & False, event),
        clusters=np.tile(patients, 2),
    )
    for ours, theirs in zip(parts, whole, strict=True):
        assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-9)


def test_heavy_censoring_biases_none_of_the_six_models(rng):
    """With hazards of 0.1 and 0.2, the risk in three days is known. Half of it is never seen."""
    times = rng.exponential(1 / np.array([0.6, 0.1, 0.2]), (4000, 3))
    data = stacked(
        times.min(axis=1), times.argmin(axis=1), pd.DataFrame({"noise": rng.normal(size=4000)})
    )
    truth = (1 - np.exp(-0.9)) / 3
    assert data.follow_up.event.mean() < 0.6 * truth
    for name, risks in validate(QUICK, data).risks.items():
        assert risks.mean() == pytest.approx(truth, rel=0.12), name


def test_noise_gives_chance_though_a_patients_rows_are_alike(rng):
    """A split within a patient would let the trees recognise them."""
    table = (
        pd.DataFrame(rng.normal(size=(1500, 18))).add_prefix("x").mask(rng.random((1500, 18)) < 0.2)
    )
    table["ward"] = rng.choice(["a", "b", "c"], 1500)
    times = rng.exponential(1 / np.array([0.1, 0.2]), (1500, 2))
    data = stacked(times.min(axis=1), 1 + times.argmin(axis=1), table, horizon=7)
    found = validate(QUICK, data)
    assert (pd.Series(found.folds).groupby(data.patients).nunique() == 1).all()
    for name, risks in found.risks.items():
        assert abs(roc_auc_score(data.follow_up.event, risks) - 0.5) < 0.05, name


def test_the_superlearner_finds_a_known_mixture(rng):
    risks = rng.uniform(0, 0.6, (3, 100_000))
    event = rng.random(100_000) < [0.7, 0, 0.3] @ risks
    follow_up = FollowUp(np.zeros(len(event)), np.ones(len(event)), 2 - event, 2, 7)
    assert stack(risks, follow_up) == pytest.approx((0.7, 0, 0.3), abs=0.02)


def test_a_stored_booster_gives_xgboosts_own_risks(rng):
    rows = rng.normal(size=(600, 5)).astype(np.float32)
    inputs, starts = np.array([4, 0, 2]), (0.1, -1.0, 0.4)
    classes = np.digitize(rows[:, 0] + rows[:, 4] * rows[:, 2], [-0.5, 0.7])
    matrix = xgboost.DMatrix(rows[:, inputs], classes, base_margin=np.tile(starts, (600, 1)))
    booster = xgboost.train({"objective": "multi:softprob", "num_class": 3, "gamma": 1}, matrix, 15)
    ours = Boosted(as_forests(booster, inputs), starts)
    ours.check(5)
    assert ours.risks(rows) == pytest.approx(booster.predict(matrix)[:, 1], abs=1e-5)


def forest_of(rows, targets, **options):
    bins, sizes = Bins(rows), {"trees": 20, "depth": 8, "leaf": 3, "seed": 0}
    return grow_forest(
        bins, bins.of(rows), targets[:, None], np.arange(rows.shape[1]), **sizes | options
    )


@given(st.integers(0, 1000))
def test_a_walk_through_a_forest_scores_every_row_on_the_way(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(200, 6))
    forest = forest_of(rows, rows[:, 0] * rows[:, 1] + rows[:, 2]).forest
    turns = np.array([rng.permutation(5)[[0, 1, 2, 3, 4, 4]] for _ in range(3)])
    ways = np.where(turns[:, None] < np.arange(6)[:, None], rows[3], rows[:3, None])
    assert forest.along(rows[:3], rows[3], turns).ravel() == pytest.approx(
        forest(ways.reshape(-1, 6))[:, 0]
    )


def test_out_of_bag_rows_are_of_patients_that_the_tree_never_saw(rng):
    rows, event = rng.normal(size=(300, 3)).repeat(6, axis=0), (rng.random(300) < 0.5).repeat(6)
    by_patient = forest_of(rows, event, trees=40, patients=Patients(np.arange(0, 1800, 6), 0.5))
    assert set(by_patient.covers[by_patient.forest.roots]) == {900}
    assert abs(roc_auc_score(event, by_patient.out_of_bag[:, 0]) - 0.5) < 0.1
    assert roc_auc_score(event, forest_of(rows, event, trees=40).out_of_bag[:, 0]) > 0.8


def test_minimal_depth_ranks_by_strength(rng):
    rows = rng.normal(size=(2000, 8))
    forest = forest_of(rows, 3 * rows[:, 5] + rows[:, 2], tried=4, leaf=30).forest
    assert np.argsort(minimal_depths(forest, 8))[:2].tolist() == [5, 2]


def test_clustered_figures_have_the_bootstraps_values_and_intervals(rng):
    patients = np.arange(1500).repeat(4)
    risk = expit(rng.normal(-1, 1, 1500)[patients] + rng.normal(0, 0.3, 6000))
    event, weights = rng.random(1500)[patients] < risk, rng.uniform(0.5, 2, 6000)
    ours = Clustered(event, weights, patients)

    def figures(times):
        found = of_risks(risk, event, times * weights)[:, [0, 4, 5, 6]]
        return np.column_stack([found, times @ (weights * risk) / (times @ (weights * event))])

    theirs = resample(figures, patients, 0).frame().to_numpy()
    methods = (
        ours.auc,
        ours.scaled_brier,
        ours.calibration_slope,
        ours.calibration_intercept,
        ours.expected_over_observed,
    )
    for method, (value, low, high) in zip(methods, theirs, strict=True):
        found = method(risk)
        assert found.value == pytest.approx(value)
        assert found.high - found.low == pytest.approx(high - low, rel=0.12), method


def test_the_spline_finds_a_bent_calibration_curve(rng):
    risk = rng.uniform(0.02, 0.6, 100_000)
    truth = expit(logit(risk) - 0.2 * logit(risk) ** 2)
    found = Clustered(rng.random(len(risk)) < truth, np.ones(len(risk)), np.arange(len(risk)))
    assert (
        np.abs(found.calibrated(risk) - truth).mean() < 0.005 < 0.02 < np.abs(risk - truth).mean()
    )
