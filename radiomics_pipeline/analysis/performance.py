"""How well risks match outcomes: the same analyses for every sample of every study."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from models.predictors import is_category
from models.risk_model import RiskModel
from models.rivals import SIZE
from models.statistics import comparison, curves, metrics
from models.statistics.sample import Sample
from models.validation import Mapper

if TYPE_CHECKING:  # workers that compute a table need no readers of files
    from radiomics_pipeline.parts import Part

CROSS_VALIDATION, TEST, APPARENT = "Cross-validation", "Test", "Training (apparent)"
OURS = "This model"
MOST_LEVELS = 12

Tables = dict[str, pd.DataFrame]


class Assessed(NamedTuple):
    sample: Sample
    part: "Part"


def tables(
    assessed: Mapping[str, Assessed],
    model: RiskModel,
    mapper: Mapper,
    more: Mapping[str, Callable[[], pd.DataFrame]] | None = None,
    *,
    with_calls: bool = False,
) -> Tables:
    """Each table has a `sample` column: a key of `assessed`. `more` are of the first sample.

    `with_calls`, the rivals too are judged at the model's cut-off.
    """
    first = _grouping_columns(next(iter(assessed.values())).part)
    jobs = [
        (label, name, job)
        for label, each in assessed.items()
        for name, job in _analyses(
            each, first, model.threshold, held_out=label != APPARENT, with_calls=with_calls
        )
    ]
    jobs[:0] = [(next(iter(assessed)), name, job) for name, job in (more or {}).items()]
    parts: defaultdict[str, Tables] = defaultdict(dict)
    for (label, name, _), table in zip(jobs, mapper(call, [job for *_, job in jobs]), strict=True):
        parts[name][label] = table
    found = {
        name: pd.concat(each, names=["sample"]).reset_index(0).reset_index(drop=True)
        for name, each in parts.items()
    }
    edges = np.array([0.0, *model.cutoffs, 1.0])
    for name, borders in (("risk_from", edges[:-1]), ("risk_to", edges[1:])):
        found["risk_groups"][name] = np.resize(borders, len(found["risk_groups"]))
    if "comparison_calls" in found:
        found["comparison_roc_log"] = found["comparison_roc"]
        found["comparison_confusion"] = found["comparison_calls"].filter(
            ["sample", "model", *comparison.CELLS]
        )
    roc = found["roc"]
    roc["auc"] = roc["sample"].map({it: of_sample(found, it)["value"]["auc"] for it in assessed})
    found["det"] = roc[["sample"]].assign(
        false_positive_rate=(1 - roc["specificity"]).round(3),
        value=1 - roc["value"],
        low=1 - roc["high"],
        high=1 - roc["low"],
    )
    return found


def of_sample(tables: Tables, label: str) -> pd.DataFrame:
    """One sample's `value`, `low` and `high`, by metric."""
    table = tables["performance"]
    return table[table["sample"] == label].set_index("metric")[["value", "low", "high"]]


def rows_of(tables: Tables, name: str, sample: str | None = None) -> list[Mapping[str, Any]]:
    """A table's rows, or one sample's; none if that analysis did not run."""
    rows = tables[name].to_dict("records") if name in tables else []
    return [row for row in rows if sample is None or row["sample"] == sample]


def as_metrics(tables: Tables, samples: Mapping[str, str]) -> dict[str, Any]:
    """For `metrics.json`, in which an undefined figure is null."""
    found = {key: of_sample(tables, label) for key, label in samples.items()}
    return {
        key: table.astype(object).where(table.notna(), None).to_dict("index")
        for key, table in found.items()
    }


def in_levels(
    column: pd.Series, most: int = MOST_LEVELS, like: pd.Series | None = None
) -> pd.Series:
    """A number in halves, or a category with its rare levels together. Gaps are a level too.

    A number is cut at the median of `like`, if that is a number too.
    """
    if is_category(column) or column.nunique() <= 2:
        names = column.map(lambda it: it if isinstance(it, str) else f"{it:g}", na_action="ignore")
        counts = names.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        levels = sorted(counts.index[: most - (len(counts) > most)])
        names = names.astype(object).where(names.isin(levels) | names.isna(), "all others")
    else:
        middle = float(f"{(column if like is None or is_category(like) else like).median():.3g}")
        levels = [f"≤ {middle:g}", f"> {middle:g}"]
        names = (column > middle).map(dict(zip((False, True), levels, strict=True)))
    order = list(dict.fromkeys([*levels, "all others", "missing"]))
    return names.astype(object).where(column.notna(), "missing").astype(pd.CategoricalDtype(order))


def _grouping_columns(part: "Part") -> dict[str, pd.Series]:
    frames = [part.context.centre, part.context.scanner, part.context.subgroups]
    frames += [part.data.simple[SIZE]] if part.data.simple else []
    return {name: column for frame in frames for name, column in frame.items()}


def _analyses(
    assessed: Assessed,
    first: dict[str, pd.Series],
    cutoff: float,
    *,
    held_out: bool,
    with_calls: bool,
) -> Iterator[tuple[str, Callable[[], Any]]]:
    sample, context = assessed.sample, assessed.part.context
    yield "performance", partial(_performance, sample)
    yield "roc", partial(curves.roc, sample)
    yield "confusion", partial(curves.confusion, sample)
    if not held_out:
        return
    yield "precision_recall", partial(curves.precision_recall, sample)
    yield "calibration", partial(curves.calibration, sample)
    yield "decision_curve", partial(curves.decision, sample)
    yield "risk_groups", partial(curves.risk_groups, sample)
    if sample.rivals:
        yield "comparison", partial(comparison.with_rivals, sample, OURS)
        yield "comparison_roc", partial(_roc_of_each, sample)
    if sample.rivals and with_calls:
        yield "comparison_calls", partial(_calls_of_each, sample, cutoff)

    columns = _grouping_columns(assessed.part).items()
    levels = {name: in_levels(column, like=first.get(name)) for name, column in columns}
    if varied := {name: column for name, column in levels.items() if column.nunique() > 1}:
        yield "subgroups", partial(comparison.by_subgroup, sample, pd.DataFrame(varied))

    for name, verdicts in context.reader.items():
        ranks = verdicts.cat.codes.to_numpy()
        read, ranks = sample.rows(ranks >= 0), ranks[ranks >= 0]
        if comparison.has_both_classes(read) and len(set(ranks)) > 1:
            read = replace(read, rivals={f"Reader ({name})": ranks[None].astype(float)})
            yield "reader", partial(comparison.with_reader, read, ranks, verdicts.cat.categories)
            yield "reader_auc", partial(_auc_beside_reader, read)


def _performance(sample: Sample) -> pd.DataFrame:
    return metrics.performance(sample).reset_index(names="metric")


def _roc_of_each(sample: Sample) -> pd.DataFrame:
    models = {OURS: sample.risks, **sample.rivals}
    found = {name: curves.plain_roc(risks, sample.event) for name, risks in models.items()}
    return pd.concat(found, names=["model"]).reset_index(0)


def _calls_of_each(sample: Sample, cutoff: float) -> pd.DataFrame:
    calls = {name: risks >= cutoff for name, risks in sample.rivals.items()}
    return comparison.of_calls(sample, {OURS: sample.positive, **calls, **sample.rivals_positive})


def _auc_beside_reader(sample: Sample) -> pd.DataFrame:
    table = comparison.with_rivals(sample, OURS).filter(regex="^(?!brier|gain_p_holm)")
    return table.assign(rows=len(sample.event))
