"""A study: where the cohort is, what its columns mean, and every setting."""

import os
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

import pandas as pd
import yaml
from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from imaging.measure import Engine
from imaging.settings import ExtractionSettings, default_settings
from models.settings import Recipe, Section
from radiomics_pipeline.errors import did_you_mean
from radiomics_pipeline.records.settings import Windowing

FORMAT = 1
ROLES = (
    *("ID", "patient", "Image", "Mask", "Mask2"),
    *("Label", "Label_channel", "Frame", "spacing", "exclude"),
)
MILLIMETRES_IN = {"mm": 1.0, "cm": 10.0, "um": 1e-3}
STUDY_SUFFIXES = (".yaml", ".yml")

StrPath: TypeAlias = str | os.PathLike[str]
CohortLike: TypeAlias = StrPath | pd.DataFrame


def _split_names(names: Any) -> Any:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return names


def _split_pairs(pairs: Any) -> Any:
    """As an option gives them: `A=x,B=y`."""
    if not isinstance(pairs, str):
        return pairs
    parts = [[part.strip() for part in pair.split("=", 1)] for pair in _split_names(pairs)]
    if any(len(pair) != 2 for pair in parts):
        raise ValueError(f"write COLUMN=VALUE, not {pairs}")
    return dict(parts)


def _one_pair(pair: Any) -> Any:
    """As an option gives it: `A=x`, or `A=x,y`."""
    if isinstance(pair, str) and "=" in pair:
        name, values = pair.split("=", 1)
        return {name.strip(): _split_names(values)}
    return _split_pairs(pair)


def _iso_day(day: Any) -> Any:
    """pydantic would take 2021 for a count of seconds."""
    if isinstance(day, date):
        return day
    return date.fromisoformat(f"{day}-01-01" if len(str(day)) == 4 else str(day))


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]
Levels = Annotated[tuple[str, ...], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)]
PATH_SETTINGS = ("cohort", "clinical", "image_folder")


class Pooling(StrEnum):
    LARGEST = "largest"
    MEAN = "mean"
    MAX = "max"


class Holdout(Section):
    """The test set: a random `share`, the rows `where` a column has a value, those `since` a date,
    the `latest` share of the stays in records, or another `cohort`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    share: float = Field(default=0, ge=0, lt=1)
    where: Annotated[dict[str, Levels], BeforeValidator(_one_pair)] = Field(default_factory=dict)
    since: Annotated[
        dict[str, Annotated[date, BeforeValidator(_iso_day)]], BeforeValidator(_split_pairs)
    ] = Field(default_factory=dict)
    latest: float = Field(default=0, ge=0, lt=1)
    cohort: Path | None = None

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        rules = [self.share, *self.where, *self.since, self.latest, self.cohort]
        if sum(map(bool, rules)) > 1:
            raise ValueError("give only one of a share, a column, a date and a cohort")
        return self


class Study(Recipe, Windowing):
    """A study file. Its paths are relative to itself; once loaded, they open as they are."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    format: int = FORMAT
    simulated: bool = False
    recipe: str = "default"
    cohort: Path | None = None
    clinical: Path | None = None
    sheet: str | None = None
    image_folder: Path | None = None
    image_pattern: str | None = None
    mask_pattern: str | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    spacing_unit: Literal["mm", "cm", "um"] = "mm"
    exclude_where: dict[str, Levels] = Field(default_factory=dict)
    outcome: str | None = None
    event: str | None = None
    patient: str | None = None
    pool: Pooling | None = None
    predictors: Names | None = None
    ignore: Names = ()
    categories: Names = ()
    test: Holdout = Holdout()
    reader: str | None = None
    reader_levels: Names = ()
    second_reading: Annotated[dict[str, str], BeforeValidator(_split_pairs)] = Field(
        default_factory=dict
    )
    scanner: str | None = None
    centre: str | None = None
    subgroups: Names | None = None
    radiomics: Names | None = None
    harmonise: Literal["scanner", "centre"] | None = None
    resample: bool = True
    engine: Engine = Engine.NATIVE
    extraction: ExtractionSettings = Field(default_factory=default_settings)

    @field_validator("format")
    @classmethod
    def _known_format(cls, number: int) -> int:
        if number != FORMAT:
            raise ValueError(f"this release reads format {FORMAT}, not {number}. Upgrade radpipe")
        return number

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, str]) -> dict[str, str]:
        roles = {role.casefold(): role for role in ROLES}
        for role in columns:
            if role.casefold() not in roles:
                advice = did_you_mean(role, ROLES) or f" Write, say, `Image: {role}`."
                raise ValueError(f"{role} is not one of {', '.join(ROLES)}.{advice}")
        return {roles[role.casefold()]: column for role, column in columns.items()}

    def to_yaml(self, folder: Path) -> str:
        """The study as a file in `folder`."""
        settings = self.model_dump(mode="json")
        for name in PATH_SETTINGS:
            if settings[name] is not None:
                settings[name] = relative_to(folder, getattr(self, name))
        if self.test.cohort is not None:
            settings["test"]["cohort"] = relative_to(folder, self.test.cohort)
        for name in ("records", "variables"):
            parts = getattr(self, name).items()
            settings[name] = {
                key: it.model_dump(mode="json", exclude_unset=True) for key, it in parts
            }
        for name, source in self.records.items():
            settings["records"][name]["path"] = relative_to(folder, source.path)
        for name in () if self.records else (*Windowing.model_fields, "landmarks"):
            del settings[name]
        own_first = {name: settings[name] for name in settings if name not in Recipe.model_fields}
        return yaml.safe_dump(own_first | settings, sort_keys=False, allow_unicode=True)


def relative_to(folder: Path, path: Path) -> str:
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def portable(path: str) -> Path:
    """A path as typed on any system."""
    return Path(path.replace("\\", "/"))
