"""Studies on plain tables: the default's accuracy, and the two thrombosis recipes."""

import logging
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import yaml
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from benchmarks import stock_searches
from benchmarks.timing import COHORT, radpipe
from models.pipeline import fit_pipeline
from models.statistics.comparison import with_rivals
from radiomics_pipeline import train
from radiomics_pipeline.console import set_verbosity
from radiomics_pipeline.simulation.tables import TABLES
from tests.makers import noise_like
from tests.oracles.ask import DATA, ROOT

EXAMPLES = {"ist": ROOT / "examples/ist_picc_thrombosis.yaml", "mi": ROOT / "examples/mi_dvt.yaml"}
NO_ANALYSES = "analyses: {alternatives: false, comparators: false, learning_curve: false}\n"


def default_accuracy(scratch):
    set_verbosity(logging.ERROR)
    for name, path in EXAMPLES.items():
        study = yaml.safe_load(path.read_text()) | {"recipe": "default"}
        study["cohort"] = str(DATA / "tabular" / study["cohort"].rpartition("/")[2])
        (scratch / "study.yaml").write_text(yaml.safe_dump(study))
        start = time.perf_counter()
        run = train(scratch / "study.yaml", scratch / name)
        seconds, found = time.perf_counter() - start, run.metrics["cross_validation"]
        figures = (
            "{} {value:.3f} ({low:.3f} to {high:.3f})".format(it, **found[it])
            for it in ("auc", "calibration_slope")
        )
        yield f"{name}, {seconds:.0f} s: {'; '.join(figures)}"
        for row in _beside_stock_models(run).iloc[1:].to_dict("records"):
            yield "  {model} {auc:.3f}: {gain:+.3f} ({gain_low:+.3f} to {gain_high:+.3f})".format(
                **row
            )


def _beside_stock_models(run):
    data, sample = run.training.data, run.validated.held_out
    columns = pd.get_dummies(data.table).to_numpy(float)
    ridge = LogisticRegressionCV(
        Cs=np.logspace(-4, 0, 9),
        cv=3,
        scoring="neg_log_loss",
        l1_ratios=(0,),
        use_legacy_attributes=False,
    )
    models = {
        "ridge": make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), ridge),
        "XGBoost": XGBClassifier(n_estimators=200, max_depth=2, learning_rate=0.05, subsample=0.8),
    }
    rivals = {name: np.zeros_like(sample.risks) for name in models}
    for fold in run.validated.folds:
        for name, model in models.items():
            model.fit(columns[fold.training], data.event[fold.training])
            rivals[name][fold.repeat - 1, fold.held_out] = model.predict_proba(
                columns[fold.held_out]
            )[:, 1]
    return with_rivals(replace(sample, rivals=rivals), "default")


def small_feature_tables(scratch):
    """The 939 features of 120 real lesions, with each of eight findings as the outcome."""
    set_verbosity(logging.ERROR)
    cohort = pd.read_csv(COHORT, index_col="ID")
    features = pd.read_csv(COHORT.with_name("pyradiomics_939.csv.gz"), index_col="ID").loc[
        cohort.index
    ]
    findings = cohort[
        [
            "malignant",
            "Shape",
            "Margin",
            "Echogenicity",
            "Posterior_features",
            "Halo",
            "Calcifications",
        ]
    ]
    outcomes = (findings == findings.mode().iloc[0]).assign(
        Age=pd.to_numeric(cohort["Age"], "coerce") > 50
    )
    (study := scratch / "study.yaml").write_text(NO_ANALYSES)
    records = []
    for seed, (name, outcome) in enumerate(outcomes.items(), 100):
        table = features.copy().assign(outcome=outcome).sample(120, random_state=seed)
        run = train(table, outcome="outcome", study=study)
        chain = train(table, outcome="outcome", study=study, radiomics="*_*")
        found = _beside_stock_models(run).set_index("model")["auc"]
        found["score"], found["slope"] = (
            chain.metrics["cross_validation"]["auc"]["value"],
            run.metrics["cross_validation"]["calibration_slope"]["value"],
        )
        records.append(found)
        yield f"{name}: {found.round(3).to_dict()}"
    yield f"mean: {pd.DataFrame(records).mean().round(3).to_dict()}"


def recipes_beside_scikit_learn(scratch):
    set_verbosity(logging.ERROR)
    for recipe, simulate in TABLES.items():
        (table := simulate(np.random.default_rng(1))).to_csv(scratch / "table.csv", index=False)
        options = ("--outcome", "Thrombosis", "--recipe", recipe, "-o", scratch / recipe)
        cost = radpipe("train", scratch / "table.csv", *options)
        start = time.perf_counter()
        run = train(table, scratch / "python", outcome="Thrombosis", recipe=recipe)
        yield (
            f"{recipe}, with its report: {cost.seconds:.0f} s and {cost.megabytes:.0f} MB; from "
            f"Python {time.perf_counter() - start:.0f} s"
        )

        data, seconds = run.training.data, []
        with threadpool_limits(1):
            for fit in (
                fit_pipeline,
                stock_searches.SEARCHES[recipe],
            ) * 2:  # the first loads libraries
                start = time.perf_counter()
                fit(run.study, data)
                seconds.append(time.perf_counter() - start)
        ours, stock = seconds[2:]
        yield (
            f"  one search on one core: {stock / ours:.1f} times, {ours:.1f} against {stock:.1f} s"
        )

    for learner in ("svm", "neighbours", "network"):
        (study := scratch / "study.yaml").write_text(NO_ANALYSES + "validation: {repeats: 1}")
        run = train(
            TABLES["picc-thrombosis"](np.random.default_rng(1)),
            outcome="Thrombosis",
            learner=learner,
            smote=True,
            study=study,
        )
        with threadpool_limits(1):
            start = time.perf_counter()
            run.model.steps.explain(run.training.data.table[:20])
        yield f"SHAP of {learner}: {(time.perf_counter() - start) * 50:.0f} ms for each patient"


def recipes_on_noise(scratch):
    set_verbosity(logging.ERROR)
    (study := scratch / "study.yaml").write_text(NO_ANALYSES + "validation: {repeats: 1}")
    for recipe in TABLES:
        runs = [
            train(noise_like(recipe, seed), outcome="outcome", recipe=recipe, study=study)
            for seed in range(12)
        ]
        for part in ("cross_validation", "test"):
            areas = [run.metrics[part]["auc"]["value"] for run in runs]
            yield (
                f"{recipe}, {part}: mean {np.mean(areas):.3f} ({min(areas):.2f} to "
                f"{max(areas):.2f})"
            )


def large_table(scratch):
    cost = radpipe("train", EXAMPLES["ist"], "-o", scratch / "run")
    yield f"picc-thrombosis on 19,435 rows: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB"
    yield from (line for line in cost.messages.splitlines() if "AUC" in line or "at most" in line)
