"""The pages of a study by landmarks: its report, and each episode's risk day by day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from scipy.special import expit

from models.landmarks.superlearner import SUPERLEARNER
from models.landmarks.tuning import BUDGETS
from models.risk_groups import group_of
from models.validation import Mapper
from radiomics_pipeline.analysis.performance import CROSS_VALIDATION, TEST, rows_of
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.console import with_progress
from radiomics_pipeline.dynamic.alerts import ROWS_FOR_A_WORKER, Scored
from radiomics_pipeline.dynamic.drift import GAPS, OUTCOME, VALUES
from radiomics_pipeline.errors import listed
from radiomics_pipeline.reports import shap_layout
from radiomics_pipeline.reports.exhibits import Report, assemble
from radiomics_pipeline.reports.render import render
from radiomics_pipeline.reports.shap_layout import Effect
from radiomics_pipeline.reports.wording import finding, interval, predictor_name, windows_in_words

if TYPE_CHECKING:
    from radiomics_pipeline.dynamic.training import LandmarkRun

_WORTH_NAMING, _MOST_MOVERS = 0.05, 3  # in log-odds; and for a day
_EVENTS_TO_VALIDATE = 100


def of_run(run: "LandmarkRun", mapper: Mapper) -> Report:
    figures = run.tables["performance"].set_index(["sample", "model", "metric"]).to_dict("index")
    counts = {
        sample: {
            "landmarks": len(part.table),
            "episodes": len(np.unique(part.table.episodes)),
            "patients": len(np.unique(part.table.patients)),
            "events": len(np.unique(part.table.episodes[part.outcomes.event])),
            "censored": int(part.table.follow_up.is_censored.sum()),
        }
        for sample, part in run.parts.items()
    }
    return assemble(
        "landmarks.html",
        run.tables,
        mapper,
        simulated=run.study.simulated,
        study=run.study,
        model=run.model,
        figure_of=figures,
        counts=counts,
        budget=BUDGETS[run.study.landmarks.budget],
        windows=windows_in_words(run.model.windowing),
        concerns=list(_concerns(run, figures)),
        CROSS_VALIDATION=CROSS_VALIDATION,
        TEST=TEST,
        SUPERLEARNER=SUPERLEARNER,
    )


def _concerns(run: "LandmarkRun", figures: dict[tuple[str, ...], Any]) -> Iterator[str]:
    for sample, part in run.parts.items():
        auc, ratio, slope = (
            figures[sample, SUPERLEARNER, it]
            for it in ("auc", "expected_over_observed", "calibration_slope")
        )
        if not auc["low"] > 0.5:
            yield f"{sample}: the AUC, {interval(auc)}, may be chance."
        if not ratio["low"] <= 1 <= ratio["high"]:
            yield (
                f"{sample}: risks are too {'high' if ratio['value'] > 1 else 'low'}, by a factor "
                f"of {interval(ratio)}."
            )
        if not slope["low"] <= 1 <= slope["high"]:
            yield (
                f"{sample}: risks are too {'extreme' if slope['value'] < 1 else 'alike'}, with a "
                f"slope of {interval(slope)}."
            )
        if (events := part.outcomes.patients_with_event) < _EVENTS_TO_VALIDATE:
            yield f"{sample}: only {events} patients had the event, so the figures are unsure."
    drifted = [it for it in rows_of(run.tables, "drift") if it["drifted"]]
    for what, words in ((OUTCOME, "The event's frequency"), (VALUES, "Values"), (GAPS, "Gaps")):
        years: dict[str, list[str]] = {}
        for row in (it for it in drifted if it["what"] == what):
            years.setdefault(predictor_name(row["variable"]), []).append(row["year"])
        if years:
            each = [f"{name} ({listed(sorted(set(it)), 4)})" for name, it in years.items()]
            yield f"{words} drifted: {listed(each, 6)}."
    if TEST not in run.parts:
        yield "No later period or other hospital has tested it. Expect less there."


@dataclass(frozen=True)
class Day:
    landmark: float
    time: str
    risk: float
    group: str
    movers: list[Effect]


def of_episodes(scored: Scored, workers: Workers) -> Iterator[tuple[str, np.ndarray]]:
    """Each episode's page; and the base and SHAP values of its last landmark."""
    episodes = scored.table.episodes
    starts = np.flatnonzero(np.diff(episodes, prepend=-1) != 0)
    piece_of = np.repeat(starts // ROWS_FOR_A_WORKER, np.diff(starts, append=len(episodes)))
    pieces = [
        replace(scored, table=scored.table.rows(own), rows=scored.rows[own], risk=scored.risk[own])
        for own in (piece_of == it for it in np.unique(piece_of))
    ]
    done = (workers.map if len(pieces) > 1 else map)(_pages, pieces)
    return with_progress((page for piece in done for page in piece), len(starts), "Writing pages")


def _pages(scored: Scored) -> list[tuple[str, np.ndarray]]:
    table, model, steps = scored.table, scored.model, scored.model.steps
    predictors = steps.encoding.predictors
    cells = table.features[[it.name for it in predictors]].astype(object).to_numpy()
    times, groups = table.described["time"].tolist(), group_of(scored.risk, model.cutoffs)

    def effects(row: int, shares: np.ndarray, least: float = -1) -> list[Effect]:
        large = np.flatnonzero(np.abs(shares) > least)
        return shap_layout.largest_first(
            [Effect(finding(predictors[it], cells[row, it]), shares[it]) for it in large]
        )

    def day(row: int, is_first: bool) -> Day:
        moves = np.zeros(0) if is_first else steps.moves(scored.rows[row - 1], scored.rows[row])
        movers = effects(row, moves, _WORTH_NAMING)[:_MOST_MOVERS]
        time = (
            f"{times[row]:%Y-%m-%d %H:%M}"
            if isinstance(times[row], pd.Timestamp)
            else f"{times[row]:g}"
        )
        return Day(table.follow_up.landmark[row], time, scored.risk[row], groups[row], movers)

    pages = []
    for rows in np.split(np.arange(len(table)), np.flatnonzero(np.diff(table.episodes)) + 1):
        last = rows[-1]
        base, shap = steps.shap(scored.rows[last])
        page = render(
            "episode.html",
            id=table.described["ID"][last],
            days=[day(row, row == rows[0]) for row in rows],
            is_open=table.is_current[last],
            warnings=next(scored.doubts(rows[-1:])),
            waterfall=shap_layout.waterfall(base, effects(last, shap)),
            base_risk=expit(base),
            model=model,
            simulated=model.simulated,
        )
        pages.append((page, np.append(base, shap)))
    return pages


def index(scored: Scored, last: np.ndarray, found: pd.DataFrame, file_names: list[str]) -> str:
    """Open episodes first, and the highest risk on top."""
    entries = found[["ID", "landmark", "risk", "risk_group", "message"]].assign(
        ward=found[scored.model.ward].fillna("") if scored.model.ward else "",
        link=list(map(quote, file_names)),
        is_open=scored.table.is_current[last],
    )
    entries = entries.sort_values(["is_open", "risk"], ascending=False, kind="stable")
    return render(
        "alerts.html",
        entries=entries.to_dict("records"),
        model=scored.model,
        simulated=scored.model.simulated,
    )
