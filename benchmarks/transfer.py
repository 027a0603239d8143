"""Whether the default model holds on changed images, and what its descriptors agree with."""

import contextlib
import io
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.learning import FINDINGS
from benchmarks.timing import COHORT, median_seconds
from benchmarks.unseen_changes import CHANGES
from models.statistics.comparison import with_rivals
from models.statistics.metrics import area
from radiomics_pipeline import FeatureExtractor, extract, train
from radiomics_pipeline.batch.workers import Workers

_MATCHING = {
    "Solidity": ("Shape", "oval|round"),
    "Irregularity": ("Shape", "irregular"),
    "Undulation": ("Shape", "irregular"),
    "NotchDepth": ("Shape", "irregular"),
    "Lobulation": ("Margin", "microlobulated"),
    "Spiculation": ("Margin", "spiculated"),
    "AngularMargins": ("Margin", "angular"),
    **{f"MarginSharpness{side}": ("Margin", "^circ") for side in ("Above", "Below", "Sides")},
    "MarginAbruptness": ("Margin", "^circ"),
    "IndistinctMargin": ("Margin", "indistinct"),
    "Echogenicity": ("Echogenicity", "isoechoic|hyperechoic"),
    "Heterogeneity": ("Echogenicity", "heterogeneous|complex"),
    "CysticShare": ("Echogenicity", "anechoic|complex"),
    "BrightFoci": ("Calcifications", "in a mass"),
    "Halo": ("Halo", "yes"),
    "PosteriorEchoes": ("Posterior_features", "enhancement"),
    "ShadowedShare": ("Posterior_features", "shadowing"),
}


def cohort(*, calibrated=True):
    table = pd.read_csv(COHORT)
    for column in ("Image", "Mask"):
        table[column] = [COHORT.parent / name for name in table[column]]
    return table if calibrated else table.drop(columns="spacing")


def quietly(command, *arguments, **options):
    with contextlib.redirect_stderr(io.StringIO()):
        return command(*arguments, **options)


def opened(row):
    image, mask = (np.asarray(Image.open(row[it]).convert("L")) for it in ("Image", "Mask"))
    return image, mask > 0, row.get("spacing")


def measure_changed(settings, numbered):
    number, row = numbered
    extractors, rng = list(map(FeatureExtractor, settings)), np.random.default_rng(number)
    copies = (change(*opened(row), rng) for change in CHANGES.values())
    return [[each(image, mask, spacing=mm) for each in extractors] for image, mask, mm in copies]


def changed_features(table, runs):
    """For each run, a feature table for each change."""
    settings = [run.study.extraction.model_dump(mode="json") for run in runs]
    rows = list(enumerate(table.to_dict("records")))
    found = list(Workers().map(partial(measure_changed, settings), rows, chunk_size=4))
    return [
        [pd.DataFrame([row[change][run] for row in found]) for change in range(len(CHANGES))]
        for run in range(len(runs))
    ]


def held_out_on(run, features):
    """The AUC and Brier score of each fold's model on its own held-out rows of `features`."""
    risks, event = np.zeros(run.validated.held_out.risks.shape), run.training.data.event
    for fold, trial in zip(run.validated.folds, run.validated.trials, strict=True):
        risks[fold.repeat - 1, fold.held_out] = trial.model.explain(
            features.iloc[fold.held_out]
        ).risk
    return np.mean([area(each, event) for each in risks]), ((risks - event) ** 2).mean()


def default_and_papers(table, **options):
    papers = {"recipe": "thyroid-cclnm", "test_share": 0}
    return [quietly(train, table, outcome="malignant", **options, **own) for own in ({}, papers)]


def beside(name, ours, theirs):
    sample = replace(ours.validated.held_out, rivals={"theirs": theirs.validated.held_out.risks})
    own, other = with_rivals(sample, "ours").to_dict("records")
    form = "{auc:.3f} ({auc_low:.3f} to {auc_high:.3f}), Brier {brier:.3f}"
    gain = "{gain:+.3f} ({gain_low:+.3f} to {gain_high:+.3f})".format(**other)
    slope = ours.metrics["cross_validation"]["calibration_slope"]["value"]
    return (
        f"{name}: {form.format(**own)}, slope {slope:.2f}; paper's {other['auc']:.3f}; gain {gain}"
    )


def accuracy_and_robustness(scratch):
    yield beside("with the findings", *default_and_papers(cohort(), predictors=FINDINGS))
    for unit, table in (("mm", cohort()), ("pixels", cohort(calibrated=False))):
        runs = default_and_papers(table)
        yield beside(f"images only, {unit}", *runs)
        before = [held_out_on(run, run.training.data.table)[0] for run in runs]
        for name, *features in zip(CHANGES, *changed_features(table, runs), strict=True):
            after = list(map(held_out_on, runs, features))
            parts = (
                f"{auc - was:+.3f} (Brier {brier:.3f})"
                for (auc, brier), was in zip(after, before, strict=True)
            )
            yield "  {}: default {}, paper's {}".format(name, *parts)


def descriptors(scratch):
    only = {"featureClass": {"sonographic": None}}
    table = quietly(extract, cohort(), params=only)
    for name, (column, finding) in _MATCHING.items():
        values, has_it = (
            table[f"original_sonographic_{name}"].dropna(),
            table[column].str.contains(finding),
        )
        yield (
            f"{name}, {finding} ({has_it.sum()}): {roc_auc_score(has_it[values.index], values):.2f}"
        )
    cases, extractor = list(map(opened, cohort().to_dict("records"))), FeatureExtractor(only)
    with threadpool_limits(1):
        seconds = median_seconds(
            lambda: [extractor(it, mask, spacing=mm) for it, mask, mm in cases]
        )
    yield f"{1e3 * seconds / len(cases):.1f} ms for each case, on one core"
