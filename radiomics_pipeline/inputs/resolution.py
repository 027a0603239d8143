"""Combining a study file, its recipe and the options into one study."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from models.settings import Recipe
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.parameters import Params, read_parameters, with_options
from radiomics_pipeline.inputs.recipes import recipe_named
from radiomics_pipeline.inputs.settings_files import read_settings, validated
from radiomics_pipeline.inputs.study import (
    PATH_SETTINGS,
    STUDY_SUFFIXES,
    CohortLike,
    StrPath,
    Study,
    portable,
)
from radiomics_pipeline.records.studies import with_records


def resolve_study(
    cohort: CohortLike,
    study: StrPath | None = None,
    *,
    params: Params | None = None,
    usual_params: Params | None = None,
    equalise: bool | None = None,
    regions: str | Sequence[str] | None = None,
    contact_label: str | int | None = None,
    recipe: str | None = None,
    test: dict[str, Any] | None = None,
    **options: Any,
) -> tuple[Study, list[Path]]:
    """Combine a study file with the options that override it. Also return the files read.

    Options are validated as the file is. None is not given; a dictionary updates a section, but
    `test` replaces its own.
    """
    path = None if isinstance(cohort, pd.DataFrame) else Path(cohort)
    if path is not None and path.suffix.lower() in STUDY_SUFFIXES:
        study, path = path, None
    files = [] if study is None else [Path(study)]
    settings = _read_study(files[0]) if files else {}
    if path is not None or isinstance(cohort, pd.DataFrame):
        settings["cohort"] = path
    elif settings.get("cohort") is None and not settings.get("records"):
        raise InputError(
            f"{study}: `cohort` must name the table or folder of cases, or `records` their files."
        )

    settings.setdefault("other_codes", "variables" not in settings)
    settings, by_recipe = _with_recipe(settings, recipe)
    if rule := {name: value for name, value in (test or {}).items() if value is not None}:
        settings["test"] = rule
    params = settings.get("extraction", usual_params) if params is None else params
    if isinstance(params, str | os.PathLike):
        files.append(Path(params))
        settings["extraction"] = read_parameters(params)
    elif params is not None:
        settings["extraction"] = params
    for name, value in options.items():
        if isinstance(value, dict) and name in Recipe.model_fields:
            given = {key: part for key, part in value.items() if part is not None}
            if given and isinstance(section := settings.get(name, {}), dict):
                settings[name] = section | given
        elif value is not None:
            settings[name] = value

    settings.setdefault("resample", "extraction" not in settings)  # or they are exactly as given
    resolved = validated(Study, settings, study or "options")
    if equalise is None and "equalise" not in resolved.extraction.setting.model_fields_set:
        equalise = by_recipe.get("extraction", {}).get("setting", {}).get("equalise")
    extraction = with_options(
        resolved.extraction, equalise=equalise, regions=regions, contactLabel=contact_label
    )
    return with_records(resolved.model_copy(update={"extraction": extraction}), cohort), files


def _with_recipe(
    written: dict[str, Any], chosen: str | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A file overrides the recipe that it names, and another that an option names overrides it."""
    own = str(written.get("recipe", "default"))
    name = chosen or own
    recipe = recipe_named(name)
    weak, strong = (recipe, written) if name == own else (written, recipe)
    settings = weak | strong | {"recipe": name}
    for section in (*Recipe.model_fields, "windows"):
        if isinstance(weak.get(section), dict) and isinstance(strong.get(section), dict):
            settings[section] = weak[section] | strong[section]
    # What the records mean is for the file to say, whichever recipe runs.
    for name in ("outcome", "variables", "eligibility", "infection"):
        if name in written:
            settings[name] = _merged(recipe.get(name), written[name])
    if isinstance(test := written.get("test"), dict) and any(
        it not in ("0", "0.0") for it in test.values() if it
    ):
        settings["test"] = test  # a test set that the user chose is never given up
    return settings, recipe


def _merged(weak: Any, strong: Any) -> Any:
    if not (isinstance(weak, dict) and isinstance(strong, dict)):
        return strong
    merged = weak | {name: _merged(weak.get(name), it) for name, it in strong.items()}
    # A file's own codes are the whole list.
    return (
        merged | {"doses": {}}
        if "doses" in weak and "codes" in strong and "doses" not in strong
        else merged
    )


def _read_study(path: Path) -> dict[str, Any]:
    written = read_settings(path)
    # A name with nothing after it is a line that has not been filled in.
    settings = {name: value for name, value in written.items() if value is not None}
    columns = settings.get("columns")
    own_spacing = isinstance(columns, dict) and "spacing" in map(str.casefold, map(str, columns))
    if (own_spacing or "spacing_unit" in written) and "spacing_unit" not in settings:
        # Assuming mm could make every size ten times too small, and nothing would show it.
        raise InputError(f"{path}: state the spacing column's unit, as `spacing_unit: mm` or cm.")
    if isinstance(settings.get("records"), str):
        settings["records"] = {"records": settings["records"]}
    for name in (*PATH_SETTINGS, "extraction"):
        if isinstance(settings.get(name), str):
            settings[name] = path.parent / portable(settings[name])
    if isinstance(test := settings.get("test"), dict) and isinstance(test.get("cohort"), str):
        test["cohort"] = path.parent / portable(test["cohort"])
    records = settings.get("records")
    for name in records if isinstance(records, dict) else ():
        source = settings["records"][name]
        source = settings["records"][name] = {"path": source} if isinstance(source, str) else source
        if isinstance(source, dict) and isinstance(source.get("path"), str):
            source["path"] = path.parent / portable(source["path"])
    return settings
