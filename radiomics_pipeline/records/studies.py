"""Which studies are of records, and by what rules a trained model reads new ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radiomics_pipeline.inputs.settings_files import read_settings, validated
from radiomics_pipeline.inputs.study import STUDY_SUFFIXES, CohortLike, Holdout, Study
from radiomics_pipeline.records.settings import Source, Windowing

# What another hospital may call or measure otherwise. The rest is the model's.
_LOCAL = ("codes", "doses", "unless", "convert", "missing")


def with_records(study: Study, cohort: CohortLike) -> Study:
    """Where the study has windows, a cohort that is a long table is its records."""
    is_given = study.cohort is not None or isinstance(cohort, pd.DataFrame)
    if is_given and (study.records or "windows" in study.model_fields_set):
        return reading(study, windowing_of(study), cohort, study.cohort)
    return study


def reading(study: Study, rules: Windowing, cohort: CohortLike, path: Path | None) -> Study:
    """The study of `cohort` under these `rules`: a folder like theirs, one long table, or a frame.

    A ready table of one row for each stay has no records.
    """
    from radiomics_pipeline.records.files import is_long

    sources = list(rules.records.values())
    given = cohort if isinstance(cohort, pd.DataFrame) else path
    assert given is not None
    if (
        isinstance(given, Path)
        and given.is_dir()
        and any((given / it.path.name).exists() for it in sources)
    ):
        found = {
            name: it.model_copy(update={"path": given / it.path.name})
            for name, it in rules.records.items()
        }
    else:
        alike = [it for it in sources if path is not None and it.path.name == path.name]
        source = next((it for it in (*alike, *sources[:1]) if is_long(it, given)), None)
        source = (source or Source(path=Path())).model_copy(
            update={"path": path or Path("(a DataFrame)")}
        )
        found = {"records": source} if rules.by_landmarks or is_long(source, given) else {}
    return study.model_copy(
        update=dict(rules) | {"records": found, "cohort": None if found else path}
    )


def like_training(study: Study, trained: Windowing, cohort: CohortLike) -> Study:
    """A study file gives its own files, clock and codes. The windows are always as `trained`."""
    is_file = not isinstance(cohort, pd.DataFrame) and Path(cohort).suffix.lower() in STUDY_SUFFIXES
    if is_file:
        assert not isinstance(cohort, pd.DataFrame)
        written = {
            name: it
            for name, it in read_settings(Path(cohort)).items()
            if name in ("variables", "clock") and it
        }
        own = validated(Windowing, written, cohort)
        variables = dict(trained.variables)
        for name, variable in own.variables.items():
            if name in variables:
                local = {
                    it: getattr(variable, it) for it in variable.model_fields_set & set(_LOCAL)
                }
                variables[name] = variables[name].model_copy(update=local)
        clock = own.clock if "clock" in written else trained.clock
        trained = trained.model_copy(update={"variables": variables, "clock": clock})
    if study.records:
        return study.model_copy(update=dict(trained) | {"records": study.records})
    return reading(study, trained, cohort, study.cohort)


def windowing_of(study: Study) -> Windowing:
    return Windowing.model_construct(**{it: getattr(study, it) for it in Windowing.model_fields})


def for_a_model_file(windowing: Windowing) -> Windowing:
    """Without the folders that its files were in."""
    records = {
        name: it.model_copy(update={"path": Path(it.path.name)})
        for name, it in windowing.records.items()
    }
    return windowing.model_copy(update={"records": records})


def as_columns(names: Iterable[str], windowing: Windowing) -> tuple[str, ...]:
    """A variable's name stands for all of its columns."""
    from radiomics_pipeline.records.features import predictors_of

    columns = predictors_of(windowing)
    return tuple(column for name in names for column in columns.get(name, [name]))


def dated(test: Holdout, starts: pd.Series) -> Holdout:
    """The `latest` share as a date; or, where times are no dates, as a random share."""
    if not test.latest:
        return test
    if pd.api.types.is_numeric_dtype(starts):
        return Holdout(share=test.latest)
    first_day: Any = pd.Timestamp(np.sort(starts.to_numpy())[int(len(starts) * (1 - test.latest))])
    return Holdout(since={"start": first_day.date()})
