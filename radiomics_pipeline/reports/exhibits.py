"""Every table that a report can hold, and the figure that is drawn from it."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd

from models.validation import Mapper
from radiomics_pipeline.reports.render import render

FIGURE_SUFFIXES = ("svg", "png")

# A figure has its table's name, which is also that of its function in this module of `plots`.
_FIGURES = {
    "explanation": ("shap_dependence", "shap_summary", "shap_decision", "shap_force", "shap_bar"),
    "cohort": ("sankey", "pca", "flow", "pipeline", "feature_agreement", "shift", "correlation"),
    "comparisons": (
        "comparison",
        "comparison_roc",
        "comparison_roc_log",
        "comparison_confusion",
        "reader",
        "subgroups",
        "audit",
    ),
    "landmarks": (
        *("by_landmark", "by_year", "by_ward", "calibration_curves", "net_benefit", "drift"),
        *("hazard_ratios", "yearly_ratios"),
    ),
    "stability": ("stability", "robustness"),
    "selection": (
        *("funnel", "volcano", "lasso_curve", "lasso_path", "score_distribution"),
        *("selection_frequency", "boruta", "fitness"),
    ),
    "performance": (
        *("roc", "precision_recall", "det", "calibration", "decision_curve", "learning_curve"),
        *("confusion", "risk_groups"),
    ),
}
_MODULE_OF = {name: module for module, names in _FIGURES.items() for name in names}
EXHIBITS = (
    *_MODULE_OF,
    *("performance", "baseline", "baseline_test", "finding_agreement", "pca_test", "reader_auc"),
    *("predictors", "score", "sample_size", "checklists", "candidates", "comparison_calls"),
    *("records", "alerts", "members", "yearly_refits"),
)


@dataclass(frozen=True)
class Report:
    html: str
    tables: dict[str, pd.DataFrame]
    figures: dict[str, bytes]  # by file name


def assemble(
    template: str,
    tables: dict[str, pd.DataFrame],
    mapper: Mapper,
    *,
    simulated: bool,
    **values: Any,
) -> Report:
    """Draw the figures and fill in a page, in which a table is a list of rows, empty if absent."""
    drawable = [(name, tables[name]) for name in _MODULE_OF if len(tables.get(name, ()))]
    drawn = dict(mapper(partial(_draw, simulated=simulated), drawable))
    html = render(
        template,
        tables={
            name: tables[name].to_dict("records") if name in tables else [] for name in EXHIBITS
        },
        figures={name: forms["svg"] for name, forms in drawn.items()},
        simulated=simulated,
        **values,
    )
    files = {
        f"{name}.{suffix}": it for name, forms in drawn.items() for suffix, it in forms.items()
    }
    return Report(html, {name: it for name, it in tables.items() if len(it.columns)}, files)


def _draw(exhibit: tuple[str, pd.DataFrame], *, simulated: bool) -> tuple[str, dict[str, bytes]]:
    # Imported here, because only workers draw and Matplotlib is slow to load.
    from radiomics_pipeline.reports.plots.style import save

    name, table = exhibit
    plot = getattr(import_module(f"{__package__}.plots.{_MODULE_OF[name]}"), name)
    return name, save(plot, table, simulated=simulated)
