"""The model beside other models and a human reader, on the same patients; and its subgroups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from models.statistics.curves import confusion, sensitivity_at
from models.statistics.metrics import auc, brier, call_performance
from models.statistics.sample import Sample

FEWEST_FOR_AN_AUC = 3  # patients in each class
CELLS = ("true_positive", "false_negative", "false_positive", "true_negative")


def with_rivals(sample: Sample, own_name: str) -> pd.DataFrame:
    """Each model's AUC and Brier score; and `gain`, our AUC less theirs, with a paired test.

    `gain_p_holm` allows for the number of rivals.
    """

    def both(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.column_stack([auc(risk, event, weights), brier(risk, event, weights)])

    ours, records = sample.measure(both), []
    for name, risks in {own_name: None, **sample.rivals}.items():
        theirs = ours if risks is None else sample.measure(both, risks)
        figures = theirs.frame({0: min(sample.class_sizes)})
        gain = {} if risks is None else named("gain", (ours - theirs).tested().iloc[0])
        records.append(
            {"model": name} | named("auc", figures.iloc[0]) | named("brier", figures.iloc[1]) | gain
        )
    table = pd.DataFrame(records)
    return table.assign(gain_p_holm=holm(table["gain_p"])) if sample.rivals else table


def of_calls(sample: Sample, calls: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """For each model's (repeats, rows) calls, its confusion matrix and what follows from that."""
    records = []
    for name, positive in calls.items():
        own = replace(sample, positive=positive)
        records.append({"model": name, **dict(zip(CELLS, confusion(own)["rows"], strict=True))})
        for metric, estimate in call_performance(own).iterrows():
            records[-1] |= named(metric, estimate)
    return pd.DataFrame(records)


def holm(p: pd.Series) -> pd.Series:
    ascending = p.dropna().sort_values()
    return (ascending * np.arange(len(ascending), 0, -1)).cummax().clip(upper=1)


def named(name: str, estimate: pd.Series) -> dict[str, float]:
    """`value, low, high` as `name, name_low, name_high`."""
    return {name if part == "value" else f"{name}_{part}": it for part, it in estimate.items()}


def has_both_classes(sample: Sample) -> bool:
    return min(sample.class_sizes) >= FEWEST_FOR_AN_AUC


def with_reader(sample: Sample, ranks: np.ndarray, levels: Sequence[str]) -> pd.DataFrame:
    """For each level at which the reader might call a case positive, how the model compares.

    The model's ROC curve is read at the reader's specificity anew in each resample. The `negative_`
    columns describe the rows below that level, and the model's own cut-off among them.
    """
    records = []
    for rank in np.unique(ranks)[1:]:
        calls = ranks >= rank

        def matched(
            risk: np.ndarray, event: np.ndarray, weights: np.ndarray, calls: np.ndarray = calls
        ) -> np.ndarray:
            theirs, false = (
                weights @ (calls & side) / (weights @ side) for side in (event, ~event)
            )
            ours = sensitivity_at(risk, event, weights, false_positive_rates=false[:, None])[:, 0]
            return np.column_stack([ours, ours - theirs])

        ours = sample.measure(matched).tested({0: sample.class_sizes[0]})
        theirs = _sensitivity_and_specificity(sample, calls[None])
        negative = _summary(sample.rows(~calls))
        records.append(
            {"positive_from": levels[int(rank)]}
            | named("reader_sensitivity", theirs.iloc[0])
            | named("reader_specificity", theirs.iloc[1])
            | named("model_sensitivity", ours.iloc[0].drop("p"))
            | named("gain", ours.iloc[1])
            | {f"negative_{name}": value for name, value in negative.items()}
        )
    return pd.DataFrame(records)


def by_subgroup(sample: Sample, subgroups: pd.DataFrame) -> pd.DataFrame:
    """Performance within each level of some categorical columns."""
    records = [
        {"column": name, "level": level} | _summary(sample.rows((column == level).to_numpy()))
        for name, column in subgroups.items()
        for level in column.cat.remove_unused_categories().cat.categories
    ]
    return pd.DataFrame(records)


def _sensitivity_and_specificity(sample: Sample, positive: np.ndarray) -> pd.DataFrame:
    return sample.shares(
        np.array([positive, ~positive]), np.array([[sample.event], [~sample.event]])
    )


def _summary(sample: Sample) -> dict[str, float]:
    def overall(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.column_stack([auc(risk, event, weights), weights @ event / (weights @ risk)])

    figures = sample.measure(overall).frame({0: min(sample.class_sizes)})
    if not has_both_classes(sample):
        figures[:] = np.nan
    calls = _sensitivity_and_specificity(sample, sample.positive)
    return (
        {"rows": len(sample.event), "events": int(sample.event.sum())}
        | named("auc", figures.iloc[0])
        | named("observed_to_expected", figures.iloc[1])
        | named("sensitivity", calls.iloc[0])
        | named("specificity", calls.iloc[1])
    )
