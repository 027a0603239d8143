"""Columns that the model does not learn from, but that its results are set against."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from models.predictors import is_category
from radiomics_pipeline.errors import InputError, Problems, listed
from radiomics_pipeline.inputs import cells
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.table import Table

_USUAL = {"scanner": ("scanner",), "centre": ("centre", "center", "hospital")}
_USUAL_SUBGROUPS = ("age", "sex", "gender")
_MOST_READER_LEVELS = 101
_GRADE = re.compile(r"(\D*?) ?(\d+(?:\.\d+)?) ?([a-e]?)")  # 3, 4a, TR5, BI-RADS 4b


class Context(NamedTuple):
    """Each frame has a row for each case, and no column where the study has none."""

    reader: pd.DataFrame  # ordered categories
    scanner: pd.DataFrame
    centre: pd.DataFrame
    subgroups: pd.DataFrame
    first_reading: pd.DataFrame
    second_reading: pd.DataFrame  # under the first reading's names

    def changed(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> "Context":
        return Context(*map(change, self))


def read_context(
    table: Table, study: Study, problems: Problems, *, lenient: bool = False
) -> Context:
    """With `lenient`, as for a further cohort, a named column may be absent."""

    def named(*names: str | None) -> list[str]:
        find = table.find if lenient else table.require
        return list(filter(None, map(find, filter(None, names))))

    def usual(*names: str) -> list[str]:
        return [it for it in map(table.find, names) if it and it != table.find(study.outcome or "")]

    def frame(columns: dict[str, pd.Series]) -> pd.DataFrame:
        return pd.DataFrame(columns, index=range(len(table)))

    def batch(role: str) -> pd.DataFrame:
        given = named(getattr(study, role))
        found = {name: cells.categories(table, name) for name in given or usual(*_USUAL[role])[:1]}
        return frame(_groupable(found, table, complain=bool(given)))

    def finding(name: str, problems: Problems) -> pd.Series:
        if name in map(table.find, study.categories):
            return cells.categories(table, name)
        return cells.predictor(table, name, problems)

    if study.subgroups is None:  # a column that nobody asked for must not stop the run
        subgroups = {name: finding(name, Problems()) for name in usual(*_USUAL_SUBGROUPS)}
    else:
        subgroups = {name: finding(name, problems) for name in named(*study.subgroups)}
    first, second = {}, {}
    for pair in () if lenient else study.second_reading.items():
        name, again = named(*pair)
        first[name] = finding(name, problems)
        second[name] = cells.as_kind(table, again, problems, category=is_category(first[name]))
    return Context(
        frame({name: _verdicts(table, name, study) for name in named(study.reader)}),
        batch("scanner"),
        batch("centre"),
        frame(_groupable(subgroups, table, complain=study.subgroups is not None)),
        frame(first),
        frame(second),
    )


def _groupable(
    columns: dict[str, pd.Series], table: Table, *, complain: bool
) -> dict[str, pd.Series]:
    """Levels are printed in the report, where no name or date may end up."""
    unfit = [
        name
        for name, column in columns.items()
        if not column.count() or (is_category(column) and cells.looks_like_identifiers(column))
    ]
    if unfit and complain:
        raise InputError(
            f"{table.name}, column {unfit[0]}: it is empty, or its values look like identifiers, "
            "dates or free text, so it cannot group patients."
        )
    return {name: column for name, column in columns.items() if name not in unfit}


def _verdicts(table: Table, name: str, study: Study) -> pd.Series:
    column = cells.categories(table, name)
    found = {level.casefold(): level for level in column.dropna()}
    order = [cells.level_of(level).casefold() for level in study.reader_levels]
    for key, level in found.items():
        if order and key not in order:
            cause = f'"{level}" is not one of the reader_levels, {listed(study.reader_levels)}.'
            raise table.error(name, column.tolist().index(level), cause)
    if not 2 <= len(found) <= _MOST_READER_LEVELS:
        raise InputError(
            f"{table.name}, column {name}: a reader's verdicts have 2 to {_MOST_READER_LEVELS} "
            f"different values, not {len(found)}."
        )
    order = order or _evident_order(list(found))
    if not order:
        raise InputError(
            f"{table.name}, column {name}: the order of {listed([*found.values()])} is not "
            "evident. List them in --reader-levels, from the least suspicious to the most."
        )
    levels = [found[key] for key in dict.fromkeys(order) if key in found]
    return column.astype(pd.CategoricalDtype(levels, ordered=True))


def _evident_order(levels: list[str]) -> list[str]:
    if len(levels) == 2 and (event := cells.evident_event(levels)):
        return sorted(levels, key=event.__eq__)
    grades = {it: match.groups() for it in levels if (match := _GRADE.fullmatch(it))}
    if len(grades) < len(levels) or len({prefix for prefix, *_ in grades.values()}) > 1:
        return []
    return sorted(levels, key=lambda level: (float(grades[level][1]), grades[level][2]))
