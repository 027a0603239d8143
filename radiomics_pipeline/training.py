"""From a cohort to a validated model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from models.domain import Domain
from models.learning_curve import learning_curve, smaller_folds
from models.reference import Reference
from models.statistics.robustness import under_changes
from models.validation import Mapper, Validated, sample_of, validate
from radiomics_pipeline.analysis import cohort, explanation, performance, selection
from radiomics_pipeline.analysis.performance import APPARENT, CROSS_VALIDATION, TEST, Assessed
from radiomics_pipeline.batch.compilation import announcing
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import with_progress
from radiomics_pipeline.doubts import unlike_training
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.study_data import Cases
from radiomics_pipeline.model import Model
from radiomics_pipeline.parts import Part, Prepared
from radiomics_pipeline.preparation import prepare
from radiomics_pipeline.records.studies import for_a_model_file, windowing_of


@dataclass(frozen=True)
class Run:
    """What `train` returns.

    Attributes
    ----------
    predictions
        Cross-validated risks: `ID, patient, outcome, repeat, fold, risk`.
    test_predictions
        `ID, patient, outcome, risk, risk_group, message`, or None without a test set.
    tables
        The numbers behind every table and figure of the report, by name.
    cohorts
        The training cohort, and the test cohort if it is another.
    """

    study: Study
    model: Model
    predictions: pd.DataFrame
    test_predictions: pd.DataFrame | None
    tables: dict[str, pd.DataFrame]
    cohorts: list[Prepared]
    training: Part
    validated: Validated

    @property
    def features(self) -> pd.DataFrame:
        """Every row of the cohort, as `extract` gives it."""
        return self.cohorts[0].features

    @property
    def metrics(self) -> dict[str, Any]:
        found = {"cross_validation": CROSS_VALIDATION, "test": TEST, "training_apparent": APPARENT}
        return {"simulated": self.study.simulated} | performance.as_metrics(self.tables, found)


def train_on(
    cases: Cases, further: Cases | None, study: Study, workers: Workers, cache: Path | None
) -> Run:
    study = _resolved(study, cases)
    prepared, training, test = prepare(*cases, study, workers, cache).split(study)
    cohorts = [prepared]
    if prepared.imaging is not None:
        study = study.model_copy(update={"extraction": prepared.imaging.settings})
    if further is not None:
        other = prepare(*further, study, workers, cache, prepared.imaging).apart_from(prepared)
        cohorts, test = [prepared, other], other.as_test()

    added = [it for it in study.analyses.added if it in training.data.clinical]
    training, test = training.setting_aside(added), test and test.setting_aside(added)
    data = training.data
    smaller = smaller_folds(study, data) if study.analyses.learning_curve else []
    validated = validate(
        study, data, test.data if test else None, in_workers(workers, "Fitting"), smaller
    )
    steps, assessed = validated.model, {CROSS_VALIDATION: Assessed(validated.held_out, training)}
    if test is not None and validated.test is not None:
        assessed[TEST] = Assessed(validated.test, test)
    assessed[APPARENT] = Assessed(sample_of(study, steps, data), training)
    more = (
        {"robustness": partial(under_changes, validated.held_out, validated.changed)}
        if validated.changed
        else {}
    )
    tables = performance.tables(
        assessed, steps, in_workers(workers, "Analysing"), more, with_calls=study.learner.is_contest
    )
    if study.analyses.learning_curve:
        tables["learning_curve"] = learning_curve(data, validated)
    tables |= cohort.of_training(cohorts, training, test, validated, study)
    tables |= explanation.tables(steps, data, validated.held_out)
    tables |= selection.tables(validated, training, test, tables["shap_bar"])

    held_out = performance.of_sample(tables, CROSS_VALIDATION)
    model = Model(
        outcome=cases.known.outcome,
        patient_column=study.patient,
        harmonised_by=study.harmonise,
        batch_column=next(iter(getattr(training.context, study.harmonise)))
        if study.harmonise
        else None,
        event_name=cases.known.event_name,
        outcome_levels=cases.known.levels,
        prevalence=study.risk.prevalence,
        simulated=study.simulated,
        recalibrated=False,
        imaging=prepared.imaging,
        steps=steps,
        reference=Reference.of(validated.held_out, len(set(training.patients)), held_out),
        profile=cohort.profile(steps, data),
        domain=Domain.of(steps.numbers(data.table), data.event, data.patients)
        if data.measured
        else None,
        windowing=for_a_model_file(windowing_of(study)) if study.records else None,
    )
    tested = predictions_of(model, assessed[TEST]) if TEST in assessed else None
    predictions = _cross_validated(training, validated)
    return Run(study, model, predictions, tested, tables, cohorts, training, validated)


def predictions_of(model: Model, assessed: Assessed) -> pd.DataFrame:
    """Of one frozen model, with what is unlike its training data in each row."""
    sample, part = assessed
    messages = list(map("; ".join, unlike_training(model, part.data.table)))
    return part.described().assign(
        risk=sample.risks[0], risk_group=sample.groups[0], message=messages
    )


def in_workers(workers: Workers, description: str) -> Mapper:
    def mapper(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        return with_progress(workers.map(partial(announcing, work), items), len(items), description)

    return mapper


def _resolved(study: Study, cases: Cases) -> Study:
    found = {
        "outcome": cases.known.outcome,
        "event": cases.known.event_level,
        "predictors": tuple(cases.known.clinical),
        "radiomics": tuple(cases.known.features)
        if cases.cohort.sources is None
        else study.radiomics,
        "patient": study.patient or cases.cohort.roles.get("patient"),
    }
    return study.model_copy(update=found)


def _cross_validated(training: Part, validated: Validated) -> pd.DataFrame:
    described = training.described()
    parts = [
        described.iloc[fold.held_out].assign(
            repeat=fold.repeat, fold=fold.number, risk=trial.scored["risks"]
        )
        for fold, trial in zip(validated.folds, validated.trials, strict=True)
    ]
    return pd.concat(parts).sort_index().sort_values("repeat", kind="stable", ignore_index=True)
