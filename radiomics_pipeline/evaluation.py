"""A frozen model on a new cohort."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from models.reference import Reference
from models.rivals import ACQUISITION
from models.statistics import curves, metrics
from models.statistics.shift import cohort_shift
from models.updating import recalibrated
from models.validation import sample_of
from radiomics_pipeline.analysis import cohort, explanation, performance
from radiomics_pipeline.analysis.performance import TEST, Assessed
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.study_data import Cases
from radiomics_pipeline.model import Model
from radiomics_pipeline.parts import Part, Prepared
from radiomics_pipeline.preparation import prepare
from radiomics_pipeline.scoring import with_dicom_batches
from radiomics_pipeline.training import in_workers, predictions_of

RECALIBRATED = "Recalibrated (cross-validated)"


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns.

    Attributes
    ----------
    predictions
        `ID, patient, outcome, risk, risk_group, message`.
    tables
        The numbers behind every table and figure of the report, by name.
    recalibrated
        The model's recalibrated copy, if one was asked for.
    in_training
        How many cases the model's run folder lists, with the same ID and outcome.
    """

    study: Study
    model: Model
    predictions: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    recalibrated: Model | None
    cohort: Prepared
    in_training: int = 0

    @property
    def features(self) -> pd.DataFrame:
        return self.cohort.features

    @property
    def metrics(self) -> dict[str, Any]:
        found = {"test": TEST, "recalibrated": RECALIBRATED}
        stored = {name: vars(each) for name, each in self.model.reference.metrics.items()}
        head = {"simulated": self.study.simulated, "cross_validation": stored}
        return head | performance.as_metrics(self.tables, found)


def evaluate_on(
    model: Model, cases: Cases, study: Study, workers: Workers, cache: Path | None, *, update: bool
) -> Evaluation:
    steps, known = model.steps, cases.known
    if model.imaging is None and steps.features:  # so that a row with none is left out
        known = replace(
            known,
            clinical=known.clinical.drop(columns=steps.features),
            features=known.clinical[steps.features],
        )
    prepared = prepare(cases.cohort, known, study, workers, cache, like=model.imaging)
    part = prepared.as_test()
    table = with_dicom_batches(model, part.data.table, part.data.simple.get(ACQUISITION))
    data = replace(part.data, table=table, centres=None)
    part = replace(part, data=data)
    assessed = Assessed(sample_of(study, steps, data), part)
    tables = performance.tables({TEST: assessed}, steps, in_workers(workers, "Analysing"))
    tables |= {
        "flow": cohort.flow("Cohort", prepared, {"Test": part}),
        "baseline": cohort.by_outcome(part),
        "shift": cohort_shift(
            model.profile, cohort.inputs_of(steps, data), data.patients, study.seed
        ),
        **cohort.batches(part, steps, study.seed),
        **cohort.of_records([prepared]),
        **explanation.tables(steps, data, assessed.sample),
    }
    copy = None
    if update:
        copy, more = _recalibrate(model, part, study)
        for name, table in more.items():
            tables[name] = pd.concat(
                [tables[name], table.assign(sample=RECALIBRATED)], ignore_index=True
            )

    predictions = predictions_of(model, assessed)
    return Evaluation(study, model, predictions, tables, copy, prepared)


def _recalibrate(model: Model, part: Part, study: Study) -> tuple[Model, performance.Tables]:
    steps, sample = recalibrated(study, model.steps, part.data)
    if steps.learner.slope == 0:
        raise InputError(
            "The model ranks this cohort no better than chance, which recalibration cannot mend. "
            "Run without --recalibrate to see the report."
        )
    figures = metrics.performance(sample)
    tables = {
        "performance": figures.reset_index(names="metric"),
        "calibration": curves.calibration(sample),
    }
    reference = Reference.of(sample, len(set(part.patients)), figures)
    copy = replace(model, steps=steps, reference=reference, recalibrated=True)
    return replace(copy, simulated=study.simulated, prevalence=study.risk.prevalence), tables
