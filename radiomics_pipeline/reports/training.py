"""The report of a run: its page, and the tables and figures that are also saved as files."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from models import curves
from models.predictors import is_category
from models.risk_model import Explanation
from radiomics_pipeline.reports import figures
from radiomics_pipeline.reports.render import render
from radiomics_pipeline.reports.wording import feature_name
from radiomics_pipeline.training import Run
from selection.score import RadiomicsScore


@dataclass(frozen=True)
class Report:
    html: str
    tables: dict[str, pd.DataFrame]
    figures: dict[str, bytes]  # by file name


def build(run: Run) -> Report:
    pipeline, steps = run.validated.pipeline, run.model.steps
    risks, found = run.validated.risks(), steps.explain(run.data.table)
    score = pipeline["predictors"].named_transformers_.get("score")
    tables = {
        "roc": curves.roc(risks, run.data.event),
        "calibration": curves.calibration(risks, run.data.event),
        "risk_groups": _risk_groups(run),
        "predictors": _predictors(run, found),
        "score": _terms(score),
    }
    height = 0.9 + 0.36 * min(len(steps.predictors), figures.MOST_PREDICTORS)
    drawn = {
        "roc": figures.draw(partial(figures.roc, tables["roc"]), (3.6, 3.3)),
        "calibration": figures.draw(
            partial(figures.calibration, tables["calibration"]), (3.6, 3.3)
        ),
        "shap_summary": figures.draw(partial(figures.shap_summary, steps, found), (7.4, height)),
    }
    html = render(
        "training.html",
        model=run.model,
        study=run.study,
        simulated=run.study.simulated,
        left_out=run.left_out,
        problems=run.features[run.features["status"] != "ok"]["status"].value_counts().to_dict(),
        funnel=score and score.funnel_,
        intercept=score and score.formula_.intercept,
        learner=pipeline["model"],
        boruta_kept_none="boruta" in pipeline.named_steps
        and bool((pipeline["boruta"].decisions_ == "rejected").all()),
        folds=len(run.validated.fold_models),
        tables={name: table.to_dict("records") for name, table in tables.items()},
        figures={name: forms["svg"] for name, forms in drawn.items()},
        feature_name=feature_name,
    )
    files = {
        f"{name}.{suffix}": it for name, forms in drawn.items() for suffix, it in forms.items()
    }
    return Report(html, tables, files)


def _risk_groups(run: Run) -> pd.DataFrame:
    edges = (0.0, *run.model.steps.cutoffs, 1.0)
    return pd.DataFrame(
        [
            (name, edges[index], edges[index + 1], record.rows, record.events)
            for index, (name, record) in enumerate(run.model.reference.groups.items())
        ],
        columns=["group", "risk_from", "risk_to", "rows", "events"],
    )


def _predictors(run: Run, found: Explanation) -> pd.DataFrame:
    pipeline, table = run.validated.pipeline, run.data.table
    names = pipeline["predictors"].get_feature_names_out().tolist()
    has_boruta = "boruta" in pipeline.named_steps
    kept = [each.name for each in run.model.steps.predictors]
    importance = dict(zip(kept, np.abs(found.shap).mean(axis=0), strict=True))
    kept_by_folds = [each.name for model in run.validated.fold_models for each in model.predictors]
    clinical = {name: table[name] for name in run.data.clinical}
    described = pd.DataFrame(
        {
            "predictor": names,
            "kind": [_kind(clinical.get(name)) for name in names],
            "missing": [clinical[name].isna().sum() if name in clinical else 0 for name in names],
            "boruta": pipeline["boruta"].decisions_ if has_boruta else "not run",
            "folds_kept": [kept_by_folds.count(name) for name in names],
            "mean_abs_shap": [importance.get(name, np.nan) for name in names],
        }
    )
    return described.sort_values("mean_abs_shap", ascending=False, kind="stable")


def _kind(column: pd.Series | None) -> str:
    if column is None:
        return "from the image"
    if is_category(column):
        return f"{column.nunique()} categories"
    return f"number, {column.min():.6g} to {column.max():.6g}"


def _terms(score: RadiomicsScore | None) -> pd.DataFrame:
    terms = []
    if score is not None:
        formula = score.formula_
        terms = list(
            zip(formula.features, formula.weights, formula.means, formula.scales, strict=True)
        )
    terms.sort(key=lambda term: -abs(term[1]))
    return pd.DataFrame(terms, columns=["feature", "weight", "mean", "sd"])
