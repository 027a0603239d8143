"""Studies of records: at the CLABSI paper's size, against R, and on real intensive care stays."""

import json
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost
from threadpoolctl import threadpool_limits

from benchmarks.timing import radpipe, run, run_whole
from models.landmarks.supermodel import Terms, fit_supermodel
from models.statistics.bootstrap import resample
from models.statistics.metrics import auc
from radiomics_pipeline import train
from radiomics_pipeline.dynamic.cohort import followed, read_landmarks
from radiomics_pipeline.inputs.resolution import resolve_study
from radiomics_pipeline.simulation.catheters import simulate_catheters
from tests.oracles.ask import ONE_THREAD, ROOT

PAPERS_PATIENTS, FURTHER_VARIABLES, LIMITED = 62_700, 149, 58
_STUDY = "simulated: true\nrecipe: clabsi\nrecords: records.{}\ntest: {{share: 0}}\n"
_COXPH = """\
library(survival)
arguments <- commandArgs(TRUE)
shape <- as.integer(arguments[2:3])
table <- matrix(readBin(arguments[1], "double", prod(shape)), shape[1], byrow = TRUE)
x <- table[, -(1:4)]
for (clustered in c(FALSE, TRUE)) {
  if (clustered && shape[1] > 1e5) { cat("nan ", file = stderr()); next }  # too slow to wait for
  seconds <- system.time(for (cause in 3:1) fit <- coxph(
    Surv(table[, 1], table[, 2], table[, 3] == cause) ~ x, ties = "breslow", timefix = FALSE,
    cluster = if (clustered) table[, 4]))[["elapsed"]]
  cat(seconds, "", file = stderr())
}
cat(format(coef(fit), digits = 15), file = stderr())
"""


def _simulated(folder: Path, share: float, suffix: str = "parquet") -> tuple[Path, int]:
    patients = round(share * PAPERS_PATIENTS)
    records = simulate_catheters(patients, seed=1, variables=FURTHER_VARIABLES).records
    if suffix == "csv":
        records.write_csv(folder / "records.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    else:
        records.write_parquet(folder / "records.parquet")
    (folder / "study.yaml").write_text(_STUDY.format(suffix))
    return folder / "study.yaml", len(records)


def windowing(scratch: Path):
    for share in (0.1, 1):
        for suffix in ("parquet", "csv"):
            study, records = _simulated(scratch, share, suffix)
            cost = radpipe("extract", study, "-o", scratch / "table.parquet")
            rows, columns = pd.read_parquet(scratch / "table.parquet").shape
            yield (
                f"{records:,} simulated records in {suffix} to {rows:,} x {columns}: "
                f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB"
            )


def supermodel(scratch: Path):
    """One core each, on the same design: three causes, without and with the clustered variance."""
    if shutil.which("Rscript") is None:
        yield "R is not installed"
        return
    for share in (0.1, 1):
        path, _ = _simulated(scratch, share)
        table = followed(read_landmarks(resolve_study(path)[0], path)[0])
        numbers = table.features.select_dtypes("number").iloc[:, : LIMITED + 1]
        rows, follow_up = numbers.fillna(numbers.mean()).to_numpy(np.float32), table.follow_up
        marks = np.isin(np.arange(LIMITED + 1), (7, 8))
        terms = Terms.of(rows, follow_up.landmark, np.arange(1, LIMITED + 1), marks & False, marks)
        ours = []
        for clusters in (None, table.patients):
            with threadpool_limits(1):
                start = time.perf_counter()
                fitted = fit_supermodel(rows, follow_up, terms, 0, clusters)
                ours.append(time.perf_counter() - start)
        times = follow_up.landmark, follow_up.exit, follow_up.classes, table.patients
        whole = np.column_stack([*times, terms(rows[:, 1:], follow_up.landmark)])
        whole.tofile(scratch / "design")
        (scratch / "coxph.R").write_text(_COXPH)
        said = run(
            "Rscript", scratch / "coxph.R", scratch / "design", *whole.shape, environment=ONE_THREAD
        )
        plain, clustered, *theirs = map(float, said.messages.split("\n")[-1].split())
        yield (
            f"{len(rows):,} x {whole.shape[1] - 4}: {ours[0]:.2f} s, R {plain:.1f} s "
            f"({plain / ours[0]:.0f}x); clustered {ours[1]:.2f} s, R {clustered:.1f} s "
            f"({clustered / ours[1]:.0f}x); "
            f"coefficients within {np.abs(fitted.model.coefficients[0] - theirs).max():.0e}"
        )


def six_models(scratch: Path):
    for share in (0.1, 1):
        study, _ = _simulated(scratch, share)
        cost = run_whole("train", study, "-o", scratch / f"run{share}")
        risks = pd.read_csv(scratch / f"run{share}/predictions.csv")
        truth = simulate_catheters(
            round(share * PAPERS_PATIENTS), seed=1, variables=FURTHER_VARIABLES
        ).truth
        both = risks.merge(truth.to_pandas(), on=["patient", "landmark"], suffixes=("", "_true"))
        tenths = both.groupby(pd.qcut(both["risk"], 10))[["risk", "risk_true"]].mean()
        ratios = tenths["risk"] / tenths["risk_true"]
        found = json.loads((scratch / f"run{share}/metrics.json").read_text())
        aucs = {
            name: it["cross_validation"]["auc"]["value"]
            for name, it in (found["models"] | {"Superlearner": found}).items()
        }
        best = auc(
            both["risk_true"].to_numpy(), both["outcome"].to_numpy() == 1, np.ones((1, len(both)))
        )
        size = (scratch / f"run{share}/model.zip").stat().st_size / 1e6
        yield (
            f"{len(risks):,} simulated landmarks: {cost.seconds / 60:.1f} min, "
            f"{cost.megabytes:,.0f} MB in all processes, a model of {size:.0f} MB; each tenth's "
            f"risk is {ratios.min():.2f} to "
            f"{ratios.max():.2f} of the true one"
        )
        yield (
            f"  AUCs: { {name: round(it, 3) for name, it in aucs.items()} }; of the true risks "
            f"{best[0]:.3f}"
        )
        day = run_whole(
            "predict",
            scratch / f"run{share}",
            study,
            "--at",
            "2020-06-01",
            "-o",
            scratch / "alerts.csv",
        )
        yield (
            f"  One day's {len(pd.read_csv(scratch / 'alerts.csv'))} alerts, from all the "
            f"records: {day.seconds:.0f} s"
        )


def physionet(scratch: Path):
    """Set B, beside XGBoost with its own defaults but for depth and rate, on the same features."""
    study = ROOT / "examples/physionet2012.yaml"
    for recipe in (None, "pulmonary-embolism"):
        start, folder = time.perf_counter(), scratch / str(recipe)
        found = train(
            study, folder, recipe=recipe, test=study.with_name("physionet2012_set_b.yaml")
        )
        seconds, names = time.perf_counter() - start, list(found.study.predictors)
        old, new = (pd.read_csv(folder / it) for it in ("features.csv", "test_features.csv"))
        plain = xgboost.XGBClassifier(n_estimators=300, max_depth=4, learning_rate=0.05)
        theirs = plain.fit(old[names], old["In-hospital_death"]).predict_proba(new[names])[:, 1]
        ours, event = (
            found.test_predictions["risk"].to_numpy(),
            new["In-hospital_death"].to_numpy() == 1,
        )
        gain = resample(
            lambda it, pair=(ours, theirs), event=event: (
                np.column_stack([auc(risk, event, it) for risk in pair]) @ [[1, 0, 1], [0, 1, -1]]
            ),
            np.arange(len(event)),
            0,
        ).frame()
        words = ["{:.3f} ({:.3f} to {:.3f})".format(*it) for it in gain.to_numpy()]
        yield (
            f"{recipe or 'default'}: set A "
            f"{found.metrics['cross_validation']['auc']['value']:.3f}; set B {words[0]}, plain "
            f"XGBoost {words[1]}, difference {words[2]}; {len(names)} columns, "
            f"{seconds:.0f} s"
        )
