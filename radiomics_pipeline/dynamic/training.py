"""From landmarks to six validated models; and a frozen model on new landmarks."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models.landmarks.encoding import LANDMARK
from models.landmarks.fitting import validate
from models.landmarks.superlearner import SUPERLEARNER
from models.risk_groups import choose_cutoffs, group_of
from models.statistics.bootstrap import Estimate
from models.statistics.clustered import Clustered
from models.validation import Mapper
from radiomics_pipeline.analysis.performance import CROSS_VALIDATION, TEST, Tables, as_metrics
from radiomics_pipeline.dynamic import drift, performance
from radiomics_pipeline.dynamic.cohort import Part
from radiomics_pipeline.dynamic.model import LandmarkModel
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.records.stay_cohort import Windowed
from radiomics_pipeline.records.studies import as_columns, for_a_model_file, windowing_of

_EXPLAINED_ROWS = 200
_HEADLINE = ("auc", "brier", "calibration_slope")


@dataclass(frozen=True)
class LandmarkRun:
    """What `train` and `evaluate` return for a study by landmarks.

    Attributes
    ----------
    predictions
        Each landmark's held-out risks, by the superlearner (`risk`) and by each model.
    parts
        The rows of the cross-validation and of the test, whichever there were.
    """

    study: Study
    model: LandmarkModel
    predictions: pd.DataFrame
    test_predictions: pd.DataFrame | None
    tables: Tables
    parts: dict[str, Part]

    @property
    def features(self) -> pd.DataFrame:
        """The first part's rows, as `extract` gives them."""
        return next(iter(self.parts.values())).table.whole()

    @property
    def metrics(self) -> dict[str, Any]:
        samples = {"cross_validation": CROSS_VALIDATION, "test": TEST}
        by_model = {
            name: as_metrics({"performance": own}, samples)
            for name, own in self.tables["performance"].groupby("model", sort=False)
        }
        found = by_model.pop(SUPERLEARNER)
        if CROSS_VALIDATION not in self.parts:
            found["cross_validation"] = {name: vars(it) for name, it in self.model.metrics.items()}
        return {"simulated": self.study.simulated, **found, "models": by_model}


def train_on(
    training: Part, test: Part | None, study: Study, read: list[Windowed], mapper: Mapper
) -> LandmarkRun:
    settings = study.landmarks
    logged = as_columns((name for name, it in study.variables.items() if it.log), study)
    data = training.as_landmarks([LANDMARK, *(study.predictors or ())], logged)
    validated = validate(study, data, mapper)
    risk, outcomes, steps = validated.risks[SUPERLEARNER], training.outcomes, validated.final.model
    ward = settings.ward if settings.ward in training.table.features else None
    held_out = performance.tables(training, validated.risks, settings.thresholds, ward)
    figures = held_out["performance"].set_index(["model", "metric"]).loc[SUPERLEARNER]
    model = LandmarkModel(
        windowing=for_a_model_file(windowing_of(study)),
        simulated=study.simulated,
        steps=steps,
        cutoffs=study.risk.group_cutoffs or choose_cutoffs(risk),
        thresholds=settings.thresholds,
        ward=ward,
        penalty=validated.final.penalty,
        logged=logged,
        profile=drift.profile(data.table, logged),
        patients=len(np.unique(data.patients)),
        prevalence=outcomes.share(outcomes.event).value,
        metrics={name: Estimate(*figures.loc[name].tolist()) for name in _HEADLINE},
    )
    rows = steps.encoding(data.table, data.episodes)
    by_sample = {CROSS_VALIDATION: held_out | _changes(training, rows, model)}
    explained = _importance(rows, outcomes, model)
    del rows
    parts, tested = {CROSS_VALIDATION: training}, None
    if test is not None:
        parts[TEST], (tested, by_sample[TEST], _) = test, _tested(test, model)
    searches = validated.final.searches
    tables = _joined(by_sample) | {
        "flow": _flow({"Training": training} | ({"Test": test} if test else {}), len(read) > 1),
        "records": pd.concat([it.findings for it in read], ignore_index=True),
        "hazard_ratios": drift.hazard_ratios(validated.final.causes, model),
        "shap_bar": explained,
        "members": pd.DataFrame(
            {
                "model": list(steps.members),
                "weight": steps.weights,
                "settings": [
                    _in_words(searches[it].point) if it in searches else "" for it in steps.members
                ],
            }
        ),
    }
    predictions = _predictions(training, validated.risks, repeat=1, fold=validated.folds)
    return LandmarkRun(study, model, predictions, tested, tables, parts)


def evaluate_on(part: Part, model: LandmarkModel, study: Study, read: Windowed) -> LandmarkRun:
    predictions, tables, rows = _tested(part, model)
    tables = _joined({TEST: tables}) | {
        "flow": _flow({"Test": part}, apart=False),
        "records": read.findings,
        "shap_bar": _importance(rows, part.outcomes, model),
    }
    return LandmarkRun(study, model, predictions, None, tables, {TEST: part})


def _tested(part: Part, model: LandmarkModel) -> tuple[pd.DataFrame, Tables, np.ndarray]:
    rows = model.steps.encoding(part.table.features, part.table.episodes)
    risks = model.steps.risks_of_each(rows)
    tables = performance.tables(part, risks, model.thresholds, model.ward)
    predictions = _predictions(part, risks, risk_group=group_of(risks[SUPERLEARNER], model.cutoffs))
    return predictions, tables | _changes(part, rows, model), rows


def _changes(part: Part, rows: np.ndarray, model: LandmarkModel) -> Tables:
    aucs, ratios = drift.refits(part, rows, model)
    return {"drift": drift.drift(part, model), "yearly_refits": aucs, "yearly_ratios": ratios}


def _predictions(part: Part, risks: performance.Risks, **more: Any) -> pd.DataFrame:
    table = part.table
    of_members = {f"risk ({name})": it for name, it in risks.items() if name != SUPERLEARNER}
    return table.described[["ID", "patient", "time"]].assign(
        landmark=table.follow_up.landmark,
        outcome=table.outcomes(),
        **more,
        risk=risks[SUPERLEARNER],
        **of_members,
    )


def _importance(rows: np.ndarray, outcomes: Clustered, model: LandmarkModel) -> pd.DataFrame:
    some = np.random.default_rng(0).permutation(len(rows))[:_EXPLAINED_ROWS]
    sizes = np.abs([model.steps.shap(row)[1] for row in rows[some]])
    sample = Clustered(outcomes.event[some], np.ones(len(some)), outcomes.patients[some])
    found = [
        {"predictor": each.name} | vars(sample.average(column))
        for each, column in zip(model.steps.encoding.predictors, sizes.T, strict=True)
    ]
    return pd.DataFrame(found).sort_values("value", ascending=False, kind="stable")


def _joined(by_sample: dict[str, Tables]) -> Tables:
    parts: defaultdict[str, Tables] = defaultdict(dict)
    for sample, tables in by_sample.items():
        for name, table in tables.items():
            if len(table):
                parts[name][sample] = table
    return {
        name: pd.concat(it, names=["sample"]).reset_index(0).reset_index(drop=True)
        for name, it in parts.items()
    }


def _flow(parts: dict[str, Part], apart: bool) -> pd.DataFrame:
    """As a table's, in landmarks. Parts that are `apart` came from different records."""
    steps: list[tuple[Any, ...]] = []
    for cohort in [{name: part} for name, part in parts.items()] if apart else [parts]:
        name = f"{next(iter(cohort))} landmarks" if apart else "Landmarks"
        left_out = next(iter(cohort.values())).table.left_out
        total = sum(left_out.values()) + sum(len(it.table) for it in cohort.values())
        steps.append((name, "start", name, total, None, None))
        steps += [(name, "lost", reason, count, None, None) for reason, count in left_out.items()]
        steps += [
            (
                name,
                "end",
                label,
                len(it.table),
                len(np.unique(it.table.patients)),
                it.outcomes.event.sum(),
            )
            for label, it in cohort.items()
        ]
    return pd.DataFrame(steps, columns=["cohort", "kind", "step", "rows", "patients", "events"])


def _in_words(point: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in point.items()
    )
