"""What a study file says about its records: where they are, what they mean, and the windows."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from models.clinical import clabsi
from models.settings import Section

SECONDS_IN = {"s": 1, "min": 60, "h": 3600, "d": 86400, "y": 31_557_600}
HOUR, DAY = SECONDS_IN["h"], SECONDS_IN["d"]
ADMISSION, DISCHARGE, DEATH = "admission", "discharge", "death"
MOST_HOURS = 72  # that get columns of their own

_DURATION = re.compile(r"(\d{1,7}(?:\.\d+)?) ?(s|min|h|d|y)(?:econd|ute|our|r|ay|ear)?s?")


def seconds(duration: str) -> int:
    """
    Examples
    --------
    >>> seconds("48h"), seconds("2 days")
    (172800, 172800)
    """
    if not (parts := _DURATION.fullmatch(duration.strip().lower())):
        raise ValueError(f"{duration} is no length of time, such as 30min, 48h, 7d or 1y")
    length = round(float(parts[1]) * SECONDS_IN[parts[2]])
    if length > 200 * SECONDS_IN["y"]:
        raise ValueError(f"{duration} is past the limit of 200 years")
    return length


def in_words(duration: str) -> str:
    number, unit = re.findall(_DURATION, duration.lower())[0]
    word = {"s": "second", "min": "minute", "h": "hour", "d": "day", "y": "year"}[unit]
    return f"{number} {word}{'s' * (number != '1')}"


def _a_duration(text: str) -> str:
    seconds(text)
    return text


def _a_lookback(text: str) -> str:
    return text if text in ("stay", "ever") else _a_duration(text)


def _a_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f"{name} is no time zone, such as Europe/Brussels or UTC")
    return name


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | int | float) else given


Moment = str | float | date
Duration = Annotated[str, AfterValidator(_a_duration)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Summary = Literal[
    "first",
    "last",
    "min",
    "max",
    "mean",
    "sd",
    "sum",
    "count",
    "change",
    "trend",
    "recent",
    "since",
]


class _Section(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Source(_Section):
    """One file, and its columns. A record's code is `name` and the `variable` cells, joined by //.

    Attributes
    ----------
    known
        The column that says when a record became known; or `admission` or `discharge`.
    wide
        Columns that each hold one variable's values.
    """

    path: Path
    sheet: str | None = None
    patient: str | None = None
    stay: str | None = None
    time: str | None = None
    end: str | None = None
    known: str | None = None
    name: str | None = None
    variable: Texts = ()
    value: str | None = None
    unit: str | None = None
    wide: Texts = ()

    @model_validator(mode="before")
    @classmethod
    def _from_a_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str | Path) else given


class Variable(_Section):
    """The records of some codes; by default, of the one that is its name.

    Attributes
    ----------
    doses
        Further codes, which count only from a least value.
    convert
        For each other unit, a factor; or a factor and an offset.
    fixed
        Whether its records have no time. It is None until the variable has had records.
    """

    codes: Texts = ()
    doses: dict[str, float] = Field(default_factory=dict)
    unless: Texts = ()
    kind: Literal["number", "category", "flag", "age"] | None = None
    unit: str | None = None
    convert: dict[
        str,
        Annotated[tuple[float, ...], BeforeValidator(_as_list), Field(min_length=1, max_length=2)],
    ] = Field(default_factory=dict)
    range: tuple[float, float] | None = None
    missing: Texts = ()
    summaries: Annotated[tuple[Summary, ...], BeforeValidator(_as_list)] = ()
    lookback: Annotated[str, AfterValidator(_a_lookback)] | None = None
    log: bool = False
    fixed: bool | None = None
    predictor: bool = True

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("a range gives its lower end first")
        return self

    @property
    def has_had_records(self) -> bool:
        """Here, or in training."""
        return self.fixed is not None

    @property
    def reaches_back(self) -> bool:
        """Beyond the start of a stay."""
        return self.lookback not in (None, "stay")


class Clock(_Section):
    """`unit` is that of times that are numbers, and `zone` that of times without an offset."""

    unit: Literal["seconds", "minutes", "hours", "days"] | None = None
    zone: Annotated[str, AfterValidator(_a_zone)] | None = None
    format: str | None = None


class Windows(_Section):
    """One row for a stay, some time `after` its `start`; or one at each landmark of an episode."""

    rows: Literal["once", "landmarks"] = "once"
    start: Literal["admission", "first_measurement"] = "admission"
    after: Duration = "24h"
    hourly: bool = False
    step: Duration = "24h"
    horizon: Duration = "7d"
    episodes: str | None = None
    gap: Duration = "48h"
    causes: Texts = Field(default=("death", "discharge"), min_length=1, max_length=8)

    @model_validator(mode="after")
    def _of_some_length(self) -> Self:
        if min(seconds(self.step), seconds(self.horizon)) < 60:
            raise ValueError("the step and the horizon are at least a minute")
        if self.hourly and (seconds(self.after) % HOUR or not 0 < self.hours <= MOST_HOURS):
            raise ValueError(f"hourly means need `after` to be 1 to {MOST_HOURS} whole hours")
        return self

    @property
    def hours(self) -> int:
        return seconds(self.after) // HOUR


class Eligibility(_Section):
    """By a row's time, its stay has had `all_of` some variables and `any_of` some others."""

    least_age: float | None = None
    all_of: Texts = ()
    any_of: Texts = ()


class Infection(_Section):
    """The rules that make a positive blood culture a central line infection."""

    after_admission: Duration = "48h"
    no_growth: Texts = clabsi.NO_GROWTH
    commensals: Texts = clabsi.COMMENSALS
    commensals_within: Duration = "3d"
    repeat_within: Duration = "14d"
    secondary_before: Duration = "14d"
    secondary_after: Duration = "3d"
    intestinal: Texts = clabsi.INTESTINAL
    neutropenia_below: float = 0.5
    neutropenia_within: Duration = "3d"


class Windowing(_Section):
    """All that turns records into rows. A model file holds it."""

    records: dict[str, Source] = Field(default_factory=dict, max_length=100)
    clock: Clock = Clock()
    variables: dict[str, Annotated[Variable, BeforeValidator(lambda it: it or {})]] = Field(
        default_factory=dict
    )
    other_codes: bool = False
    windows: Windows = Windows()
    eligibility: Eligibility = Eligibility()
    infection: Infection = Infection()

    @property
    def by_landmarks(self) -> bool:
        return self.windows.rows == "landmarks"
