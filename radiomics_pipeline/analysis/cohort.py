"""Who was studied: flow, baseline, reader agreement, scanner effect and sample size."""

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.design import Design
from models.pipeline import score_of
from models.predictors import Predictor, completed, is_category
from models.reference import Summary
from models.risk_model import RiskModel
from models.rivals import ACQUISITION
from models.statistics import agreement
from models.statistics.baseline import baseline
from models.statistics.batch_effect import batch_effect
from models.statistics.sample_size import cox_snell, patients_needed
from models.validation import Validated
from radiomics_pipeline.analysis.performance import MOST_LEVELS, Tables, in_levels
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.parts import Part, Prepared
from selection.linear import SCORE

_MOST_CORRELATED = 48


def of_training(
    cohorts: list[Prepared], training: Part, test: Part | None, validated: Validated, study: Study
) -> Tables:
    data, context, model = training.data, training.context, validated.model
    parts = {"Training": training} | ({"Test": test} if test else {})
    if len(cohorts) == 1:
        flows = [flow("Cohort", cohorts[0], parts)]
    else:
        names = ("Training cohort", "Test cohort")
        flows = [
            flow(it, own, dict([part]))
            for it, own, part in zip(names, cohorts, parts.items(), strict=True)
        ]
    found = {
        "flow": pd.concat(flows, ignore_index=True),
        "baseline": by_outcome(training, validated.scores),
        "sample_size": _sample_size(training, validated),
    }
    if study.analyses.correlation and data.direct:
        found["correlation"] = _correlation(data)
    if test is not None:
        both = pd.concat([_with_outcome(each.data) for each in (training, test)], ignore_index=True)
        in_test = np.arange(len(both)) >= len(data.event)
        patients = np.append(training.patients, test.patients)
        found["baseline_test"] = baseline(both, in_test, patients)
    if "second_reading" in data.repeats:
        features, second = data.table[data.measured], data.repeats["second_reading"]
        found["feature_agreement"] = agreement.of_features(
            features, second, data.patients, study.seed
        ).assign(threshold=study.selection.icc_threshold)
    found["finding_agreement"] = agreement.of_findings(
        context.first_reading, context.second_reading, data.patients, study.seed
    )
    return found | batches(training, model, study.seed) | of_records(cohorts)


def of_records(cohorts: list[Prepared]) -> Tables:
    found = [it.cohort.windowed.findings for it in cohorts if it.cohort.windowed]
    return {"records": pd.concat(found, ignore_index=True)} if found else {}


def _correlation(data: Dataset) -> pd.DataFrame:
    """Pearson's, among the outcome and the numbers and yes/no findings that go most with it."""
    table = data.table[data.direct]
    codes = {
        name: Predictor.of(column).encode(column)
        for name, column in table.items()
        if column.nunique() == 2 or (column.nunique() > 2 and not is_category(column))
    }
    numbers = pd.DataFrame(codes, index=range(len(table)))
    with np.errstate(invalid="ignore", divide="ignore"):
        strongest = (
            numbers.corrwith(pd.Series(data.event, dtype=float)).abs().nlargest(_MOST_CORRELATED)
        )
    numbers = numbers.loc[:, numbers.columns.isin(strongest.index)].assign(
        **{"(outcome)": data.event}
    )
    return numbers.corr().reset_index(names="(predictor)")


def flow(name: str, cohort: Prepared, parts: dict[str, Part]) -> pd.DataFrame:
    """Rows of the kinds `start`, `lost` and `end`."""
    ends = [
        ("end", label, len(part.ids), len(set(part.patients)), int(part.data.event.sum()))
        for label, part in parts.items()
    ]
    total = sum(cohort.left_out.values()) + sum(len(part.ids) for part in parts.values())
    lost = [("lost", reason, count, None, None) for reason, count in cohort.left_out.items()]
    records = [("start", name, total, None, None), *lost, *ends]
    table = pd.DataFrame(records, columns=["kind", "step", "rows", "patients", "events"])
    return table.assign(cohort=name)


def by_outcome(part: Part, scores: np.ndarray | None = None) -> pd.DataFrame:
    table = described(part.data).join(part.data.table[list(part.data.descriptors)])
    if scores is not None:
        table[SCORE] = scores.mean(axis=0)
    return baseline(table, part.data.event, part.patients)


def described(data: Dataset) -> pd.DataFrame:
    """The clinical columns, and the lesions' size and acquisition."""
    table = pd.concat([data.table[data.clinical], *data.simple.values()], axis=1)
    return table.loc[:, ~table.columns.duplicated()].dropna(axis=1, how="all")


def inputs_of(model: RiskModel, data: Dataset) -> pd.DataFrame:
    """What `profile` summarises."""
    direct = data.table[[each.name for each in model.direct]]
    features = pd.DataFrame(model.feature_values(data.table), data.table.index, model.features)
    if model.score is not None:
        direct = direct.assign(**{SCORE: model.score.score(features.to_numpy())})
    return pd.concat(
        [direct, described(data).drop(columns=data.clinical, errors="ignore"), features], axis=1
    )


def profile(model: RiskModel, data: Dataset) -> dict[str, Summary]:
    return {name: Summary.of(column) for name, column in inputs_of(model, data).items()}


def batches(part: Part, model: RiskModel, seed: int) -> Tables:
    """PCA by scanner; or, failing that, by centre or by tint."""
    data = part.data
    tint = [data.simple[ACQUISITION][["Tint"]]] if data.simple else []
    candidates = (
        it
        for frame in (part.context.scanner, part.context.centre, *tint)
        for _, it in frame.items()
    )
    column = next((each for each in candidates if each.nunique() > 1), None)
    if column is None:
        return {}
    values, categorical = model.values(data.table), np.array(model.learner.categorical)
    values = completed(values, categorical, values)
    spaces = {"The model's predictors": Design.of(values, categorical)(values)}
    if data.radiomics:
        spaces = {"All image features": data.table[list(data.radiomics)].to_numpy()} | spaces
    labels, points, tests = in_levels(column, MOST_LEVELS // 2).to_numpy(str), [], []
    for space, columns in spaces.items():
        found = batch_effect(columns, labels, data.event, data.patients, seed)
        head = {"space": space, "by": column.name}
        components, explained = (
            np.pad(it, [(0, 0)] * (it.ndim - 1) + [(0, 2 - it.shape[-1])]).T
            for it in (found.components, found.explained)
        )
        axes = {"pc1": components[0], "pc2": components[1]}
        shares = {"pc1_share": explained[0], "pc2_share": explained[1]}
        points.append(pd.DataFrame(head | {"level": labels} | axes | shares))
        tests.append(head | {"share_of_variance": found.share, "p": found.p})
    return {"pca": pd.concat(points, ignore_index=True), "pca_test": pd.DataFrame(tests)}


def _with_outcome(data: Dataset) -> pd.DataFrame:
    outcome = pd.Series(np.where(data.event, "event", "no event"), data.table.index, object)
    table = described(data)
    return pd.concat([outcome.rename("Outcome" + " " * ("Outcome" in table)), table], axis=1)


def _sample_size(training: Part, validated: Validated) -> pd.DataFrame:
    """The parameters are the candidate predictors' and the score's terms: a lower bound."""
    data, sample, score = training.data, validated.held_out, score_of(validated.pipeline)
    columns = [data.table[name] for name in data.direct]
    parameters = sum(max(it.nunique() - 1, 0) if is_category(it) else 1 for it in columns)
    parameters = max(parameters + (len(score.formula_.features) if score else 0), 1)
    r_squared = cox_snell(sample.risks, sample.event, sample.weights)
    needed = patients_needed(parameters, sample.prevalence, r_squared)
    return pd.DataFrame({"criterion": needed.keys(), "needed": needed.values()}).assign(
        patients=len(set(training.patients)),
        events=len(set(training.patients[data.event])),
        parameters=parameters,
        r_squared=r_squared,
    )
