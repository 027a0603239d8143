import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri
from sklearn import metrics as sk

from models.reference import Summary
from models.statistics import agreement, comparison, curves
from models.statistics.baseline import baseline
from models.statistics.batch_effect import batch_effect
from models.statistics.metrics import auc, auc_interval, average_precision, brier, performance
from models.statistics.sample import Sample, weights_for
from models.statistics.sample_size import patients_needed
from models.statistics.shift import cohort_shift
from tests.oracles.ask import HERE, r_answers


def sample(risks, event, patients=None, prevalence=None, **rivals):
    risks, event = np.atleast_2d(risks), np.array(event) == 1
    return Sample(
        event,
        np.arange(len(event)) if patients is None else patients,
        risks,
        risks >= 0.4,
        np.where(risks < 0.3, "low", "high"),
        weights_for(event, prevalence),
        rivals={name: np.atleast_2d(each) for name, each in rivals.items()},
    )


@pytest.fixture(scope="module")
def r():
    return json.loads((HERE / "r_statistics.json").read_text())


@given(st.integers(0, 1000))
def test_weighted_metrics_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    risk, event, weights = rng.random(30).round(1), np.arange(30) % 3 == 0, rng.integers(1, 4, 30)
    for ours, theirs in (
        (auc, sk.roc_auc_score),
        (brier, sk.brier_score_loss),
        (average_precision, sk.average_precision_score),
    ):
        assert ours(risk, event, weights[None]) == pytest.approx(
            theirs(event, risk, sample_weight=weights)
        )


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_every_reported_figure_is_scikit_learns(prevalence, r):
    scored = sample(r["ours"], r["y"], prevalence=prevalence)
    event, risks, calls = scored.event, scored.risks[0], scored.positive[0]
    expected = {
        "rmse": (sk.root_mean_squared_error, risks),
        "r2": (sk.r2_score, risks),
        "accuracy": (sk.accuracy_score, calls),
        "balanced_accuracy": (sk.balanced_accuracy_score, calls),
        "f_score": (sk.f1_score, calls),
        "mcc": (sk.matthews_corrcoef, calls),
        "precision": (sk.precision_score, calls),
        "recall": (sk.recall_score, calls),
        "specificity": (partial(sk.recall_score, pos_label=False), calls),
        "npv": (partial(sk.precision_score, pos_label=False), calls),
    }
    found = performance(scored)
    for name, (metric, values) in expected.items():
        assert found["value"][name] == pytest.approx(
            metric(event, values, sample_weight=scored.weights)
        )
    assert ((found["low"] < found["value"]) & (found["value"] < found["high"])).all()


def test_estimates_agree_with_proc_and_glm(r):
    tall = r_answers()["tall"]
    found = performance(sample(tall["risk"], tall["y"]))
    low, value, high = tall["auc"]
    assert found["value"]["auc"] == pytest.approx(value)
    assert (found["low"]["auc"], found["high"]["auc"]) == pytest.approx(
        (low, high), abs=0.015
    )  # DeLong
    assert found["value"]["calibration_slope"] == pytest.approx(tall["line"][1], rel=1e-6)
    intercept = performance(sample(r["ours"], r["y"]))["value"]["calibration_intercept"]
    assert intercept == pytest.approx(r["intercept"], rel=1e-6)


def test_a_paired_test_agrees_with_delongs(r):
    found = comparison.with_rivals(sample(r["ours"], r["y"], other=r["theirs"]), "ours").iloc[1]
    assert found["gain"] == pytest.approx(r["gain"]["value"])
    assert [found["gain_low"], found["gain_high"]] == pytest.approx(r["gain"]["limits"], abs=0.005)
    assert -ndtri(found["gain_p"] / 2) == pytest.approx(r["gain"]["z"], rel=0.1)
    adjusted = comparison.holm(pd.Series([0.01, 0.04, 0.03, 0.5, 0.002])).sort_index()
    assert adjusted.tolist() == pytest.approx(r["holm"])


def test_the_model_is_read_at_the_readers_specificity_as_in_proc(r):
    ranks, event = np.array(r["reader"]), np.array(r["y"]) == 1
    found = comparison.with_reader(sample(r["ours"], r["y"]), ranks, list("abcd"))
    assert found["positive_from"].tolist() == ["b", "c", "d"]
    assert found["model_sensitivity"].tolist() == pytest.approx(r["sensitivity"], abs=1e-6)
    assert found["gain"].tolist() == pytest.approx(
        found["model_sensitivity"] - found["reader_sensitivity"]
    )
    assert found["reader_sensitivity"][1] == pytest.approx((ranks[event] >= 2).mean())
    negative = ranks < 2
    expected = sk.roc_auc_score(event[negative], np.array(r["ours"])[negative])
    assert found["negative_auc"][1] == pytest.approx(expected)


def test_icc_and_kappa_are_psychs(r):
    first, second = pd.DataFrame(r["first"]), np.array(r["second"])
    found, expected = agreement.of_features(first, second, np.arange(40), 0), np.array(r["icc"])
    np.testing.assert_allclose(found["value"], expected[:, 0], rtol=1e-9)
    # Without a bias between the readers, resampling patients gives the F-based interval.
    np.testing.assert_allclose(found[["low", "high"]][:2], expected[:2, 1:], atol=0.05)
    readings = (pd.DataFrame({"finding": r[name]}, dtype=object) for name in ("one", "other"))
    kappa = agreement.of_findings(*readings, np.arange(120), 0).iloc[0]
    assert kappa["value"] == pytest.approx(r["kappa"][1], rel=1e-9)
    assert [kappa["low"], kappa["high"]] == pytest.approx(r["kappa"][::2], abs=0.02)


def test_the_baseline_table_chooses_its_tests_and_agrees_with_r(r):
    table, event = pd.DataFrame(r["table"]), np.array(r["y"]) == 1
    found = baseline(table, event, np.arange(200)).dropna(subset="test").set_index("variable")
    assert found["test"].tolist() == [
        "Welch t",
        "Mann-Whitney",
        "chi-squared",
        "Fisher",
        "Fisher, simulated",
    ]
    assert found["p"][:4].to_dict() == pytest.approx(dict(list(r["p"].items())[:4]), rel=1e-7)
    assert found["p"]["sparse"] == pytest.approx(r["p"]["sparse"], abs=0.02)
    twice = baseline(pd.concat([table] * 2), np.tile(event, 2), np.tile(np.arange(200), 2))
    assert twice["p"].dropna().tolist() == found["p"].tolist()


def test_curves_against_their_definitions(r):
    scored = sample(r["ours"], r["y"])
    event, risks = scored.event, scored.risks[0]
    roc = curves.roc(scored)
    assert -np.trapezoid(roc["value"], roc["specificity"]) == pytest.approx(
        sk.roc_auc_score(event, risks), abs=0.003
    )
    for point in curves.decision(scored)[::20].itertuples():
        acted, odds = risks >= point.threshold, point.threshold / (1 - point.threshold)
        assert point.value == pytest.approx((acted & event).mean() - odds * (acted & ~event).mean())
    precision = curves.precision_recall(scored)["value"].mean()
    assert precision == pytest.approx(sk.average_precision_score(event, risks), abs=0.015)
    bins = curves.calibration(scored)
    assert np.average(bins["value"], weights=bins["rows"]) == pytest.approx(event.mean())
    assert (
        curves.confusion(scored)["rows"].tolist()
        == sk.confusion_matrix(event, risks >= 0.4).ravel()[::-1].tolist()
    )


def test_neither_repeats_nor_a_patients_copies_narrow_an_interval(rng):
    risks, event, patients = rng.random((1, 80)), np.arange(80) % 2 == 0, np.arange(80)
    copied = sample(np.tile(risks, (3, 2)), np.tile(event, 2), np.tile(patients, 2))
    pd.testing.assert_frame_equal(performance(copied), performance(sample(risks, event)), atol=1e-6)


def test_a_perfect_result_on_few_patients_is_not_shown_as_certain():
    found = performance(sample([0.9] * 5 + [0.1] * 20, [1] * 5 + [0] * 20))
    assert found.loc["recall"].tolist() == pytest.approx([1, 0.5655, 1], abs=1e-4)  # Wilson
    assert found["low"]["auc"] < 0.6


@pytest.mark.parametrize("most_rows", [1, 6])
def test_a_test_sets_interval_covers_the_true_auc(most_rows, rng):
    truth, covered = ndtr(1.2 / np.sqrt(2)), []
    for _ in range(300):
        patients = np.repeat(np.arange(80), rng.integers(1, most_rows + 1, 80))
        event = patients % 3 == 0
        values = (
            1.2 * event + 0.96 * rng.normal(size=80)[patients] + 0.28 * rng.normal(size=len(event))
        )
        found = auc_interval(sample(values, event, patients))
        covered.append(found["low"] <= truth <= found["high"])
    assert 0.9 <= np.mean(covered) <= 0.98


def test_sample_size_reproduces_a_published_example():
    """The binary example in the manual of R's pmsampsize."""
    assert list(patients_needed(24, 0.174, 0.288).values()) == [623, 662, 221]


def test_a_scanner_effect_is_found_but_not_a_different_mix_of_cases(rng):
    event, patients = np.arange(120) % 2 == 0, np.arange(120)
    scanner = rng.random(120) < np.where(event, 0.8, 0.2)
    p = [
        batch_effect(rng.normal(size=(120, 10)) + event[:, None], scanner, event, patients, 0).p
        for _ in range(12)
    ]
    assert 0.3 < np.mean(p) < 0.7
    assert (
        batch_effect(rng.normal(size=(120, 10)) + scanner[:, None], scanner, event, patients, 0).p
        == 0.001
    )


def test_cohort_shift_is_the_standardised_difference(rng):
    def cohort(mean, levels):
        return pd.DataFrame(
            {
                "Age": rng.normal(mean, 10, 3000),
                "Side": pd.Series(rng.choice(levels, 3000), dtype=object),
            }
        )

    training = {name: Summary.of(it) for name, it in cohort(50, ["Left", "Right"]).items()}
    found = cohort_shift(training, cohort(55, ["left", "both"]), np.arange(3000), 0)
    assert found["level"].tolist() == ["", "both", "Left", "Right"]
    assert found["value"].tolist() == pytest.approx([0.5, 2**0.5, 0, -(2**0.5)], abs=0.08)
