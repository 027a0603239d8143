"""Selection, training and patients' pages."""

import contextlib
import io

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.timing import COHORT, median_seconds, pyradiomics_on_the_cohort, radpipe
from radiomics_pipeline import train
from radiomics_pipeline.estimators import MRMRSelector
from tests.makers import signal_table
from tests.oracles.ask import ask

FINDINGS = "Age,Shape,Margin,Echogenicity,Posterior_features,Halo,Calcifications,Skin_thickening"


def mrmr(scratch):
    X, y = signal_table(np.random.default_rng(7), rows=469, columns=424)
    states, selector = np.digitize(X, [-1, 1]), MRMRSelector(n_features=100)
    theirs = ask("pymrmr", {"criterion": "MID", "count": 100}, states=states, outcome=y.astype(int))
    with threadpool_limits(1):
        ours = median_seconds(lambda: selector.fit(states, y), repeats=9)
    same = selector.ranking_.tolist() == theirs["chosen"]
    slow = theirs["seconds"]
    yield f"{slow / ours:,.0f} times, {1e3 * ours:.1f} ms against {slow:.1f} s"
    yield f"the same 100 of 424 simulated columns, in the same order: {same}"


def train_and_report(scratch):
    options = ("--outcome", "malignant", "--predictors", FINDINGS)
    radpipe("train", COHORT, *options, "-o", scratch / "to compile")
    cost = radpipe("train", COHORT, *options, "-o", scratch / "run")
    theirs = pyradiomics_on_the_cohort().seconds
    yield f"train: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB; pyradiomics: {theirs:.1f} s"
    for command, output in (("predict", "risks/risks.csv"), ("report", "pages")):
        cost = radpipe(command, scratch / "run/model.zip", COHORT, "-o", scratch / output)
        yield f"{command}, 252 patients: {cost.seconds:.1f} s"


def shuffled_outcomes(scratch):
    cohort, areas = pd.read_csv(COHORT), []
    for column in ("Image", "Mask"):
        cohort[column] = [COHORT.parent / name for name in cohort[column]]
    study = scratch / "study.yaml"
    study.write_text("analyses: {alternatives: false, comparators: false, learning_curve: false}")
    for seed in range(10):
        outcome = np.random.default_rng(seed).permutation(cohort["malignant"].to_numpy())
        options = {"outcome": "malignant", "predictors": FINDINGS, "study": study, "cache": scratch}
        with contextlib.redirect_stderr(io.StringIO()):
            run = train(cohort.assign(malignant=outcome), **options)
        areas.append(run.metrics["cross_validation"]["auc"]["value"])
    yield f"mean AUC {np.mean(areas):.3f} over ten, from {min(areas):.3f} to {max(areas):.3f}"
