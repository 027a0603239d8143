"""The thyroid recipe's speed, and whether the statistics can be trusted."""

import json

import loky
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import stock_study
from benchmarks.learning import FINDINGS
from benchmarks.timing import COHORT, pyradiomics_on_the_cohort, radpipe
from models.settings import Recipe
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.estimators import BorutaSelector
from radiomics_pipeline.inputs.resolution import resolve_study
from tests import coverage
from tests.makers import noise_table
from tests.oracles import planted


def thyroid_recipe(scratch):
    options = f"--outcome malignant --predictors {FINDINGS} --recipe thyroid-cclnm --reader BIRADS"
    radpipe("train", COHORT, *options.split(), "-o", scratch / "to compile")
    run = scratch / "run"
    cost = radpipe("train", COHORT, *options.split(), "-o", run)
    yield f"the recipe, with its report: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB"
    for sample, found in list(json.loads((run / "metrics.json").read_text()).items())[1:]:
        yield "{}: AUC {value:.3f} ({low:.3f} to {high:.3f})".format(sample, **found["auc"])

    study, _ = resolve_study(run / "study.yaml")
    first_fold = pd.read_csv(run / "predictions.csv").query("repeat == 1 and fold != 1")
    table = pd.read_csv(run / "features.csv").set_index("ID").loc[first_fold["ID"]]
    with threadpool_limits(1):
        steps = stock_study.one_fold(
            study,
            table[study.extraction.columns()],
            table[list(study.predictors)],
            table["malignant"].to_numpy() == 1,
        )
    yield "one stock fold: " + ", ".join(f"{name} {it:.1f} s" for name, it in steps.items())
    fits = 1 + study.validation.folds * study.validation.repeats
    extraction = pyradiomics_on_the_cohort().seconds
    total = extraction + fits * steps.total() / loky.cpu_count()
    yield f"{fits} of those over all cores, and pyradiomics' {extraction:.1f} s: {total:.0f} s"
    yield f"{total / cost.seconds:.1f} times, with no rival, learning curve or report on their side"


def audit_on_noise(scratch):
    for paper, size, method in (
        ("DVT", (299, 48, 41), "Random forest with SMOTEENN"),
        ("PICC", (626, 30, 163), "SVM with SMOTE"),
    ):
        table, event = noise_table(np.random.default_rng(1), *size)
        table.assign(event=event).to_csv(scratch / "noise.csv", index=False)
        cost = radpipe(
            "audit",
            scratch / "noise.csv",
            "--outcome",
            "event",
            "--shuffles",
            7,
            "-o",
            scratch / paper,
        )
        areas = pd.read_csv(scratch / paper / "tables/audit.csv").groupby(["method", "order"])[
            "value"
        ]
        for order, area in areas.mean()[method].items():
            yield (
                f"{paper} size, {method}, {order}: {area:.2f} ({cost.seconds:.0f} s for the audit)"
            )


def interval_coverage(scratch):
    recipe = Recipe.model_validate(coverage.RECIPE)
    for name, design in coverage.DESIGNS.items():
        studies = [(recipe, design, seed) for seed in range(10_000, 10_300)]
        covered = np.mean(list(Workers().map(coverage.covers, studies, chunk_size=5)), axis=0)
        yield "{}: cross-validation {:.1%}, test set {:.1%}".format(name, *covered)


def boruta(scratch):
    fits = [BorutaSelector().fit(*planted.planted(seed)) for seed in range(planted.TABLES)]
    yield f"ours: {planted.tally([each.support_ for each in fits])}"
    yield f"R: {json.loads(planted.ANSWERS.read_text())}"
