"""The pages of a run and of an evaluation."""

from typing import Any

from models.learners.catalogue import not_installed
from models.pipeline import score_of
from models.rivals import ALTERNATIVES
from models.validation import Mapper
from radiomics_pipeline.analysis.performance import CROSS_VALIDATION, TEST, of_sample
from radiomics_pipeline.evaluation import Evaluation
from radiomics_pipeline.reports import concerns
from radiomics_pipeline.reports.checklists import checklists
from radiomics_pipeline.reports.exhibits import Report, assemble
from radiomics_pipeline.reports.methods import Methods
from radiomics_pipeline.reports.wording import feature_name
from radiomics_pipeline.training import Run


def of_run(run: Run, mapper: Mapper) -> Report:
    methods, score = Methods(run), score_of(run.validated.pipeline)
    tables = run.tables | {"pipeline": methods.steps(), "checklists": checklists(run, methods)}
    return assemble(
        "training.html",
        tables,
        mapper,
        **_shared(run),
        concerns=concerns.of_run(run),
        methods=methods.paragraph(),
        intercept=score and score.formula_.intercept,
        folds=len(run.validated.folds),
        feature_name=feature_name,
        alternatives=ALTERNATIVES,
        not_run=not_installed(run.study.learner.candidates),
    )


def of_evaluation(found: Evaluation, mapper: Mapper) -> Report:
    return assemble(
        "evaluation.html",
        found.tables,
        mapper,
        **_shared(found),
        concerns=concerns.of_evaluation(found),
        copy=found.recalibrated,
    )


def _shared(found: Run | Evaluation) -> dict[str, Any]:
    labels = found.tables["performance"]["sample"].unique()
    flow = found.tables["flow"]
    return {
        "simulated": found.study.simulated,
        "study": found.study,
        "model": found.model,
        "results": {label: of_sample(found.tables, label).to_dict("index") for label in labels},
        "parts": {row["step"]: row for row in flow[flow["kind"] == "end"].to_dict("records")},
        "CROSS_VALIDATION": CROSS_VALIDATION,
        "TEST": TEST,
    }
