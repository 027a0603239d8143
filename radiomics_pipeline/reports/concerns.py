"""What should worry a reader, the gravest first."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models.learners.catalogue import not_installed
from models.rivals import ACQUISITION, CLINICAL, SIZE
from models.statistics.sample_size import EVENTS_TO_VALIDATE
from radiomics_pipeline.analysis.performance import (
    APPARENT,
    CROSS_VALIDATION,
    TEST,
    Tables,
    of_sample,
    rows_of,
)
from radiomics_pipeline.errors import counted, listed
from radiomics_pipeline.evaluation import Evaluation
from radiomics_pipeline.parts import Prepared
from radiomics_pipeline.reports.wording import interval, p_value, predictor_name
from radiomics_pipeline.training import Run

_SIGNIFICANT = 0.05
_OVERFITTED = 0.1  # AUC
_FRAGILE = 0.02  # AUC
_SHIFTED = 0.5  # standard deviations
_OFTEN_MISSING = 0.2


def of_run(run: Run) -> list[str]:
    tables = run.tables
    return [
        *_of_risks(tables, CROSS_VALIDATION, "Cross-validated"),
        *(_of_risks(tables, TEST, "In the test set") if run.test_predictions is not None else ()),
        *_of_rivals(tables),
        *_of_batches(tables),
        *_of_fit(run),
        *_of_test_size(tables),
        *_of_strangers(run.test_predictions, "test_predictions.csv"),
        *(concern for each in run.cohorts for concern in _of_cases(each)),
        *["No other cohort has tested it. Expect less at another hospital."]
        * (len(run.cohorts) == 1),
    ]


def of_evaluation(found: Evaluation) -> list[str]:
    return [
        *_of_shift(found),
        *_of_risks(found.tables, TEST, "In this cohort"),
        *_of_batches(found.tables),
        *_of_test_size(found.tables),
        *_of_strangers(found.predictions, "predictions.csv"),
        *_of_cases(found.cohort),
    ]


def _of_risks(tables: Tables, sample: str, where: str) -> Iterator[str]:
    found = of_sample(tables, sample).to_dict("index")
    auc, slope, intercept = (
        found[it] for it in ("auc", "calibration_slope", "calibration_intercept")
    )
    if auc["low"] <= 0.5:
        yield f"{where}, the model has not been shown to beat chance: AUC {interval(auc)}."
        return
    if slope["high"] < 1 or slope["low"] > 1:
        fault = "extreme" if slope["high"] < 1 else "cautious"
        yield f"{where}, risks are too {fault}: calibration slope {interval(slope)}."
    if intercept["high"] < 0 or intercept["low"] > 0:
        fault = "high" if intercept["high"] < 0 else "low"
        yield f"{where}, risks are too {fault} on average: intercept {interval(intercept)}."
    rows = rows_of(tables, "subgroups", sample)
    if worse := [
        f"{predictor_name(it['column'])} {it['level']}"
        for it in rows
        if it["auc_high"] < auc["value"]
    ]:
        yield f"{where}, the AUC is lower in these subgroups: {listed(worse, 4)}."


def _of_rivals(tables: Tables) -> Iterator[str]:
    rivals = {row["model"]: row for row in rows_of(tables, "comparison", CROSS_VALIDATION)}
    if ACQUISITION in rivals and rivals[ACQUISITION]["auc_low"] > 0.5:
        yield (
            "How the images were taken alone gives an AUC of "
            f"{interval(rivals[ACQUISITION], 'auc')}: a shortcut that textures can learn, and "
            "that another hospital may lack."
        )
    for name, what in ((CLINICAL, "the clinical columns"), (SIZE, "the lesion's size")):
        if name in rivals and rivals[name]["gain_low"] <= 0:
            yield (
                f"No gain over {what} alone has been shown: "
                f"{interval(rivals[name], 'gain', '+.3f')}."
            )
    better = [
        name
        for name, row in rivals.items()
        if row["gain"] < 0 and row["gain_p_holm"] < _SIGNIFICANT
    ]
    if better:
        yield f"These did better on the same folds: {listed([name.lower() for name in better])}."
    for row in rows_of(tables, "reader_auc", CROSS_VALIDATION)[1:]:
        if row["gain_high"] < 0:
            yield f"The reader did better than the model: AUC {interval(row, 'auc')}."


def _of_batches(tables: Tables) -> Iterator[str]:
    for row in rows_of(tables, "pca_test")[-1:]:
        if row["p"] < _SIGNIFICANT:
            yield (
                f"The model's predictors differ by {predictor_name(row['by']).lower()}, which "
                f"explains {row['share_of_variance']:.1%} of their variance (p "
                f"{p_value(row['p'])})."
            )


def _of_fit(run: Run) -> Iterator[str]:
    tables, predictors = run.tables, run.tables["predictors"]
    if (predictors["boruta"] == "rejected").all():
        yield (
            "Boruta found no predictor better than noise. The best was kept, to fit a model at all."
        )
    if absent := not_installed(run.study.learner.candidates):
        yield (
            "These learners were not run, for want of their extras: "
            f"{listed([it.title for it in absent])}."
        )
    if run.model.privacy_note:
        yield run.model.privacy_note
    for row in sorted(rows_of(tables, "robustness"), key=lambda it: it["auc_change"])[:1]:
        if row["auc_change"] < -_FRAGILE:
            yield f"A simulated change ({row['change']}) costs it {-row['auc_change']:.3f} of AUC."
    if len(run.validated.held_out.risks) == 1:
        yield "With one round of folds, the cross-validated intervals omit the chance in fitting."
    size = tables["sample_size"].sort_values("needed").iloc[-1]
    if size["needed"] > size["patients"]:
        yield (
            f"A model of {counted(size['parameters'], 'parameter')} needs about {size['needed']:,} "
            f"patients, and this one had {size['patients']:,}."
        )
    apparent, held_out = (
        of_sample(tables, it)["value"]["auc"] for it in (APPARENT, CROSS_VALIDATION)
    )
    if apparent - held_out > _OVERFITTED:
        yield (
            f"It fits its training rows far better (AUC {apparent:.2f}) than new ones "
            f"({held_out:.2f})."
        )
    terms = [row for row in rows_of(tables, "selection_frequency") if row["in_final_score"]]
    rare = sum(2 * row["folds_kept"] < row["folds"] for row in terms)
    if 2 * rare > len(terms):
        yield (
            f"Most folds did not choose {rare} of the score's {len(terms)} features: its formula "
            "is unstable."
        )
    gaps = predictors[
        predictors["mean_abs_shap"].notna()
        & (predictors["missing"] > _OFTEN_MISSING * len(run.training.ids))
    ]
    if len(gaps):
        yield (
            "Often missing, which the model may learn from: "
            f"{listed([*map(predictor_name, gaps['predictor'])], 5)}."
        )


def _of_test_size(tables: Tables) -> Iterator[str]:
    for row in rows_of(tables, "flow"):
        if (row["kind"], row["step"]) == ("end", TEST):
            events, others = int(row["events"]), int(row["rows"] - row["events"])
            if min(events, others) < EVENTS_TO_VALIDATE:
                yield (
                    f"The test is small: {events} with the event and {others} without, where "
                    f"{EVENTS_TO_VALIDATE} of each are advised."
                )


def _of_cases(cohort: Prepared) -> Iterator[str]:
    counts = cohort.features["status"].value_counts()
    for status, verb in (("failed", "could not be measured"), ("warning", "had a warning")):
        if status in counts:
            yield (
                f"{counted(counts[status], 'case')} {verb}. The feature table's message column "
                "says why."
            )


def _of_shift(found: Evaluation) -> Iterator[str]:
    shift, before = found.tables["shift"], found.model.reference
    auc = of_sample(found.tables, TEST).loc["auc"]
    if (
        len(found.predictions) == before.rows
        and len(shift)
        and np.allclose(shift["training"], shift["new"])
    ):
        yield "This is the training cohort, so these figures are apparent and validate nothing."
    elif found.in_training:
        yield (
            f"{counted(found.in_training, 'case')} seem to be training cases, which flatter the "
            "model."
        )
    if auc["high"] < before.metrics["auc"].value:
        yield f"The AUC has fallen from the {before.metrics['auc'].value:.2f} of cross-validation."
    far = shift[shift["value"].abs() > _SHIFTED].sort_values("value", key=abs, ascending=False)
    if len(far):
        names = [predictor_name(name) for name in far["variable"].unique()]
        yield f"This cohort differs from the training one by over half an SD in {listed(names, 3)}."


def _of_strangers(predictions: pd.DataFrame | None, file: str) -> Iterator[str]:
    if predictions is not None and (unusual := int((predictions["message"] != "").sum())):
        yield (
            f"{counted(unusual, 'test case')} had gaps or values unlike any in training: see "
            f"{file}."
        )
