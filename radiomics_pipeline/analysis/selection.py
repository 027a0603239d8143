"""What each step of selection did in the final model, and how often the folds agreed."""

from collections import Counter

import numpy as np
import pandas as pd

from models.contest import TunedLearners
from models.pipeline import score_of
from models.predictors import is_category
from models.validation import Validated
from radiomics_pipeline.analysis.performance import CROSS_VALIDATION, TEST, Tables
from radiomics_pipeline.parts import Part
from selection.score import RadiomicsScore

_STEPS = {
    "features": "Extracted",
    "DropInvalid": "Valid",
    "StabilityFilter": "Stable",
    "ModeratedTTest": "Moderated t-test",
    "AgreementFilter": "Reader agreement (ICC)",
    "MRMRSelector": "mRMR",
    "LassoScore": "LASSO",
}


def tables(validated: Validated, training: Part, test: Part | None, shap: pd.DataFrame) -> Tables:
    pipeline, score = validated.pipeline, score_of(validated.pipeline)
    found = {"predictors": _predictors(validated, training, shap)} | _contest(validated)
    if "boruta" in pipeline.named_steps:
        boruta = pipeline["boruta"]
        rounds = pd.DataFrame(boruta.importances_, columns=boruta.feature_names_in_)
        decisions = dict(zip(rounds, boruta.decisions_, strict=True))
        real = (
            rounds.T.stack()
            .dropna()
            .droplevel(1)
            .rename_axis("predictor")
            .reset_index(name="importance")
        )
        shadows = {
            "predictor": "Shuffled copies' bar",
            "importance": boruta.shadows_,
            "decision": "shadow",
        }
        real["decision"] = real["predictor"].map(decisions)
        found["boruta"] = pd.concat([real, pd.DataFrame(shadows)], ignore_index=True)
    if score is None or validated.scores is None:
        return found

    formula = score.formula_
    scores = {CROSS_VALIDATION: (training, validated.scores.mean(axis=0))}
    if test is not None and validated.test_scores is not None:
        scores[TEST] = test, validated.test_scores
    terms = {"feature": formula.features, "weight": formula.weights, "mean": formula.means}
    return (
        found
        | _steps(score, training.data.changes)
        | {
            "funnel": pd.DataFrame(
                [(_STEPS[step], count) for step, count in score.funnel_.items()],
                columns=["step", "left"],
            ),
            "score": pd.DataFrame(terms | {"sd": formula.scales}).sort_values(
                "weight", key=abs, ascending=False, kind="stable"
            ),
            "score_distribution": pd.concat(
                pd.DataFrame(
                    {"sample": label, "outcome": part.data.event.astype(int), "score": values}
                )
                for label, (part, values) in scores.items()
            ),
            "selection_frequency": _frequency(validated, score),
        }
    )


def _contest(validated: Validated) -> Tables:
    """How each candidate did on the final model's inner folds, and how often the outer chose it."""
    model, wins = validated.pipeline["model"], Counter(it.winner for it in validated.trials)
    if not isinstance(model, TunedLearners):
        return {}
    records = [
        {
            "learner": each.learner.title,
            "settings": point_in_words(each.point),
            "inner_auc": each.auc,
            "inner_log_loss": each.loss,
            "chosen": each is model.winner_,
            "folds_chosen": wins[each.learner.title],
        }
        for each in model.tuned_
    ]
    found = {"candidates": pd.DataFrame(records)}
    for each in model.tuned_:
        if each.fitness is not None:
            found["fitness"] = each.fitness.assign(
                of="AUC" if model.by_auc else "negative log loss"
            )
    return found


def point_in_words(point: dict[str, object]) -> str:
    values = (f"{it:.3g}" if isinstance(it, float) else it for it in point.values())
    return ", ".join(
        f"{name.replace('_', ' ')} {it}" for name, it in zip(point, values, strict=True)
    )


def _steps(score: RadiomicsScore, changes: tuple[str, ...]) -> Tables:
    steps = {type(step).__name__: step for _, step in score.chain_.steps}
    if "LassoScore" not in steps:  # no feature was valid
        return {}
    test, lasso = steps["ModeratedTTest"], steps["LassoScore"]
    tested, offered = (
        score.feature_names_in_[score.offered_[name]] for name in ("ModeratedTTest", "LassoScore")
    )
    volcano = {"feature": tested, "difference": test.difference_, "p": test.pvalues_}
    chosen = {"penalty": lasso.penalties_, "chosen": lasso.penalties_ == lasso.penalty_}
    curve = {"deviance": lasso.deviance_, "standard_error": lasso.deviance_error_}
    path = pd.DataFrame(lasso.coef_path_, columns=offered)
    return _stability(score, changes) | {
        "volcano": pd.DataFrame(volcano).assign(
            passed=test.support_, in_score=np.isin(tested, score.formula_.features)
        ),
        "lasso_curve": pd.DataFrame(chosen | curve).assign(features=(path != 0).sum(axis=1)),
        "lasso_path": pd.DataFrame(chosen).join(path.loc[:, path.any()]),
    }


def _stability(score: RadiomicsScore, changes: tuple[str, ...]) -> Tables:
    """Each valid feature's concordance under each change."""
    if not changes:
        return {}
    step, names = (
        score.chain_["stabilityfilter"],
        score.feature_names_in_[score.offered_["StabilityFilter"]],
    )
    table = pd.DataFrame({"feature": names, "kept": step.support_, "threshold": step.threshold})
    return {
        "stability": table.join(pd.DataFrame(step.concordance_.T, columns=changes)).sort_values(
            "feature"
        )
    }


def _frequency(validated: Validated, score: RadiomicsScore) -> pd.DataFrame:
    counts = Counter(dict.fromkeys(score.formula_.features, 0))
    counts.update(name for it in validated.trials if it.formula for name in it.formula.features)
    table = pd.DataFrame(counts.most_common(), columns=["feature", "folds_kept"])
    in_final = table["feature"].isin(score.formula_.features)
    return table.assign(folds=len(validated.trials), in_final_score=in_final)


def _predictors(validated: Validated, training: Part, shap: pd.DataFrame) -> pd.DataFrame:
    pipeline, data = validated.pipeline, training.data
    names = pipeline["predictors"].get_feature_names_out().tolist()
    importance = dict(zip(shap["predictor"], shap["value"], strict=True))
    kept = Counter(name for trial in validated.trials for name in trial.predictors)
    clinical, gaps = dict(data.table[data.clinical].items()), data.table[data.direct].isna().sum()
    described = {
        "predictor": names,
        "kind": [_kind(clinical.get(name)) for name in names],
        "missing": [gaps.get(name, 0) for name in names],
        "boruta": pipeline["boruta"].decisions_ if "boruta" in pipeline.named_steps else "not run",
        "folds_kept": [kept[name] for name in names],
        "mean_abs_shap": [importance.get(name, np.nan) for name in names],
    }
    return pd.DataFrame(described).sort_values("mean_abs_shap", ascending=False, kind="stable")


def _kind(column: pd.Series | None) -> str:
    if column is None:
        return "from the image"
    if is_category(column):
        return f"{column.nunique()} categories"
    return f"number, {column.min():.6g} to {column.max():.6g}"
