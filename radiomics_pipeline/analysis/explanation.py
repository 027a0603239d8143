"""What a model relies on: its SHAP values over a cohort, and the cohort's way through it."""

from itertools import pairwise

import numpy as np
import pandas as pd

from models.black_box import BlackBox
from models.dataset import Dataset
from models.risk_model import RiskModel
from models.statistics.bootstrap import resample
from models.statistics.sample import Sample
from radiomics_pipeline.analysis.performance import Tables, in_levels
from selection.folds import patient_share

_MOST_ROWS = 600
_SANKEY_PREDICTORS, _SANKEY_LEVELS = 4, 4


def tables(model: RiskModel, data: Dataset, sample: Sample) -> Tables:
    """The Sankey plot's calls are those of the `sample`, which holds the same rows."""
    if isinstance(model.learner, BlackBox) and len(data.event) > _MOST_ROWS:
        rows = np.flatnonzero(
            patient_share(data.event, None, _MOST_ROWS / len(data.event), sample.seed)
        )
        rows = np.union1d(rows, [data.event.argmax()])  # however rare, an event is among them
        data, sample = data.rows(rows), sample.rows(rows)
    found = model.explain(data.table)
    sizes = np.abs(found.shap)
    order = np.argsort(-sizes.mean(axis=0), kind="stable")
    importance = resample(
        lambda weights: weights @ sizes[:, order] / weights.sum(axis=1, keepdims=True),
        data.patients,
        sample.seed,
    )
    shown = {}
    for index in order:
        each = model.predictors[index]
        values = found.values[:, index] if each.levels is None else data.table[each.name].to_numpy()
        shown[each.name] = pd.Series(values, dtype=None if each.levels is None else object)

    def by_row(rows: np.ndarray) -> pd.DataFrame:
        """A number is in `number` and a category in `level`."""
        whole = {"case": np.arange(len(rows)) + 1, "outcome": data.event[rows].astype(int)}
        whole |= {"risk": found.risk[rows], "base": found.base[rows]}
        parts = [
            pd.DataFrame(whole | {"predictor": name, "shap": found.shap[rows, index]}).assign(
                **{"level" if values.dtype == object else "number": values.to_numpy()[rows]}
            )
            for index, (name, values) in zip(order, shown.items(), strict=True)
        ]
        return pd.concat(parts).reindex(columns=[*whole, "predictor", "number", "level", "shap"])

    some = by_row(np.random.default_rng(0).permutation(len(sizes))[:_MOST_ROWS])
    sides = (np.flatnonzero(side) for side in (data.event, ~data.event))
    typical = [rows[np.argsort(found.risk[rows], kind="stable")[len(rows) // 2]] for rows in sides]
    return {
        "shap_bar": pd.DataFrame({"predictor": list(shown)}).join(importance.frame()),
        **dict.fromkeys(("shap_summary", "shap_dependence", "shap_decision"), some),
        "shap_force": by_row(np.array(typical)),
        "sankey": _sankey(dict(list(shown.items())[:_SANKEY_PREDICTORS]), sample),
    }


def _sankey(predictors: dict[str, pd.Series], sample: Sample) -> pd.DataFrame:
    stages = [(name, in_levels(column, _SANKEY_LEVELS)) for name, column in predictors.items()]
    for name, flags, levels in (
        ("Model's call", sample.positive[0], ["negative", "positive"]),
        ("Outcome", sample.event, ["no event", "event"]),
    ):
        stages.append((name, pd.Series(pd.Categorical.from_codes(flags.astype(int), levels))))
    links = []
    for number, ((left, source), (right, target)) in enumerate(pairwise(stages), start=1):
        rows = pd.DataFrame(
            {"source": source, "target": target, "outcome": sample.event.astype(int)}
        )
        counts = rows.groupby(list(rows), observed=True).size().reset_index(name="rows")
        places = {f"{end}_place": counts[end].cat.codes for end in ("source", "target")}
        links.append(counts.assign(stage=number, source_name=left, target_name=right, **places))
    return pd.concat(links, ignore_index=True)
