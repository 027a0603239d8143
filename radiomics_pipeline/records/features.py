"""The windowing itself: a row summarises the records that had become known by its time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import polars as pl

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.records.loading import Records
from radiomics_pipeline.records.settings import HOUR, SECONDS_IN, Variable, Windowing, seconds
from radiomics_pipeline.records.stays import keys
from radiomics_pipeline.records.times import NEVER

_OVER_A_STAY = ("first", "last", "min", "max", "mean", "sd", "count", "recent", "trend")
_RECENT = 4  # the last quarter of a window
_RESERVED = (
    *("id", "patient", "start", "time", "landmark", "exclude", "evidence", "base"),
    *("follow_up", "cause", "image", "mask", "mask2", "frame", "spacing", "label_channel"),
)


@dataclass(frozen=True)
class Rows:
    """In order of patient and time. A row's usual window starts at `since` and ends at `time`."""

    patient: np.ndarray
    stay_start: np.ndarray
    since: np.ndarray
    time: np.ndarray


class Window:
    """For each row, one variable's records that became known from `since` to `until`, inclusive."""

    def __init__(
        self, records: pl.DataFrame, patient: np.ndarray, since: np.ndarray, until: np.ndarray
    ) -> None:
        self._records, self._patient, self._since, self._until = records, patient, since, until
        self._keys = keys(records["patient"].to_numpy(), records["known"].to_numpy())
        self._first = np.searchsorted(self._keys, keys(patient, since))
        self._after = np.searchsorted(self._keys, keys(patient, until), "right").clip(self._first)

    def part(self, since: np.ndarray, until: np.ndarray | None = None) -> "Window":
        until = self._until if until is None else until
        return Window(self._records, self._patient, np.maximum(since, self._since), until)

    def count(self) -> np.ndarray:
        return self._after - self._first

    def first(self) -> np.ndarray:
        return self._at(self._numbers, self._sampled(np.minimum))

    def last(self) -> np.ndarray:
        return self._at(self._numbers, self._sampled(np.maximum))

    def min(self) -> np.ndarray:
        return self._reduced(np.minimum, self._numbers)

    def max(self) -> np.ndarray:
        return self._reduced(np.maximum, self._numbers)

    def sum(self) -> np.ndarray:
        return self._reduced(np.add, self._numbers)

    def mean(self) -> np.ndarray:
        return self.sum() / self.count().clip(1)

    def sd(self) -> np.ndarray:
        squares = self._reduced(np.add, self._numbers**2) - self.sum() * self.mean()
        return np.sqrt(squares.clip(0) / np.where(self.count() > 1, self.count() - 1, np.nan))

    def change(self) -> np.ndarray:
        return np.where(self.count() > 1, self.last() - self.first(), np.nan)

    def recent(self) -> np.ndarray:
        return self.part(self._until - (self._until - self._since) // _RECENT + 1).mean()

    def trend(self) -> np.ndarray:
        """The second half's mean, less the first half's."""
        middle = (self._since + self._until) // 2
        return self.part(middle + 1).mean() - self.part(self._since, middle).mean()

    def since(self) -> np.ndarray:
        """Hours since the last record, or since its interval ended."""
        passed = keys(self._patient, self._until) - self._reach()
        return np.where(self.any(), passed.clip(0) / HOUR, np.nan)

    def any(self) -> np.ndarray:
        """An interval counts for as long as it lasts."""
        return self._reach() >= keys(self._patient, self._since)

    def level(self) -> pd.Categorical:
        """The last one. Spellings that differ in case are one level."""
        texts = self._records.select(pl.col("text").min().over(pl.col("text").str.to_lowercase()))
        codes, levels = pd.factorize(texts["text"].to_numpy(), sort=True)
        latest = np.nan_to_num(self._at(codes, self._sampled(np.maximum)), nan=-1).astype(int)
        return pd.Categorical.from_codes(
            latest, pd.Index(levels, dtype=object)
        ).remove_unused_categories()

    def age(self, in_stay: "Window") -> np.ndarray:
        """The last that was recorded in this stay; or else the years since a record of birth."""
        births = self._records.filter(pl.col("number").is_null())
        born = Window(births, self._patient, self._since, self._until)
        years = (self._until - born._at(births["time"].to_numpy(), born._first)) / SECONDS_IN["y"]
        recorded = in_stay.last()
        return np.where(np.isnan(recorded), np.floor(years), recorded)

    @cached_property
    def _numbers(self) -> np.ndarray:
        return self._records["number"].to_numpy()

    @cached_property
    def _sampling_order(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The records by their time, and each one's rank; None if each was known at its time."""
        if self._records["known"].equals(self._records["time"]):
            return None
        sampled = keys(self._records["patient"].to_numpy(), self._records["time"].to_numpy())
        order = np.argsort(sampled, kind="stable")
        return order, np.argsort(order)

    def _sampled(self, extreme: np.ufunc) -> np.ndarray:
        """Where the earliest or latest record is. Results need not come back in order."""
        if self._sampling_order is None:
            return self._first if extreme is np.minimum else self._after - 1
        order, ranks = self._sampling_order
        return order[np.nan_to_num(self._reduced(extreme, ranks)).astype(int)]

    def _reach(self) -> np.ndarray:
        """The latest moment that any record known so far covers."""
        covered = self._keys
        if "end" in self._records:
            ends = keys(self._records["patient"].to_numpy(), self._records["end"].to_numpy())
            covered = np.maximum.accumulate(np.maximum(covered, ends))
        return np.append(-1, covered)[self._after]

    def _at(self, values: np.ndarray, places: np.ndarray) -> np.ndarray:
        return np.where(self.count() > 0, np.append(values, np.nan)[places], np.nan)

    def _reduced(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Each window by itself: with running totals, other records would change its last digit."""
        borders = np.column_stack([self._first, self._after]).ravel()
        return np.where(
            self.count() > 0, operation.reduceat(np.append(values, 0), borders)[::2], np.nan
        )


def window_of(records: Records, name: str, rows: Rows) -> Window:
    variable = records.windowing.variables.get(name, Variable())
    lookback = variable.lookback or (
        "stay" if variable.fixed or variable.kind in ("category", "age") else None
    )
    if lookback == "ever":
        since = np.full(len(rows.time), -NEVER)
    elif lookback == "stay":
        since = rows.stay_start
    elif lookback is None:
        since = np.maximum(rows.since, rows.stay_start)
    else:
        since = rows.time - seconds(lookback) + 1
    return Window(records[name], rows.patient, since, rows.time)


def columns_of(name: str, variable: Variable, windowing: Windowing) -> dict[str, str]:
    """Each column's name, and the summary that fills it."""
    if variable.kind in ("category", "age"):
        return {name: "level" if variable.kind == "category" else "age"}
    windows, is_flag = windowing.windows, variable.kind == "flag"
    in_the_window = not (is_flag or variable.fixed or variable.lookback or windowing.by_landmarks)
    if in_the_window and windows.hourly:
        hours = range(1, windows.hours + 1)
        means = {f"{name}_hour_{it}": f"hour {it}" for it in hours}
        return means | {f"{name}_change_{it - 1}_to_{it}": f"change {it}" for it in hours[1:]}
    if is_flag and not set(variable.summaries) <= {"count", "since"}:
        raise InputError(f"{name} has no numbers, so its summaries can be only count and since.")
    if summaries := variable.summaries or _OVER_A_STAY * in_the_window:
        return {f"{name}_{it}": it for it in summaries}
    return {name: "any" if is_flag else "last"}


def predictors_of(windowing: Windowing) -> dict[str, dict[str, str]]:
    """By variable, its columns. One that never had records has none."""
    found = {
        name: columns_of(name, variable, windowing)
        for name, variable in windowing.variables.items()
        if variable.predictor and variable.has_had_records
    }
    names = [it.casefold() for columns in found.values() for it in columns] + list(_RESERVED)
    if clashing := [
        it for columns in found.values() for it in columns if names.count(it.casefold()) > 1
    ]:
        raise InputError(f"Two columns would be called {clashing[0]}. Rename it under `variables`.")
    return found


def features(records: Records, rows: Rows) -> Iterator[tuple[str, np.ndarray | pd.Categorical]]:
    for name, columns in predictors_of(records.windowing).items():
        window = window_of(records, name, rows)
        for column, summary in columns.items():
            yield column, summarised(records, name, window, summary, rows)


def summarised(
    records: Records, name: str, window: Window, summary: str, rows: Rows
) -> np.ndarray | pd.Categorical:
    def hour(number: int) -> np.ndarray:
        start = rows.since + (number - 1) * HOUR
        return window.part(start + (number > 1), start + HOUR).mean()

    match summary.split():
        case ["hour", number]:
            return hour(int(number))
        case ["change", number]:
            return hour(int(number)) - hour(int(number) - 1)
        case ["level"]:
            return window.level()
        case ["age"]:
            ever = Window(records[name], rows.patient, np.full(len(rows.time), -NEVER), rows.time)
            return ever.age(window)
    return getattr(window, summary)().astype(np.float64)
