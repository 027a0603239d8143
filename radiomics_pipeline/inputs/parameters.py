"""The extraction settings and engine that a user asks for."""

from collections.abc import Mapping
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from imaging.measure import Engine
from imaging.settings import ExtractionSettings, Setting
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.settings_files import read_settings, validated

Params = str | PathLike[str] | Mapping[str, Any]

_PYRADIOMICS_ADVICE = """\
--engine pyradiomics needs pyradiomics, which is not installed. It builds on Python 3.11 only, \
with a C compiler:
  pip install setuptools wheel
  pip install --no-build-isolation pyradiomics==3.0.1
The default engine gives the same numbers without it."""


def read_parameters(params: Params) -> ExtractionSettings:
    """Read a pyradiomics parameter file, or a dictionary of the same form."""
    if isinstance(params, Mapping):
        settings = validated(ExtractionSettings, params, "params")
    else:
        settings = validated(ExtractionSettings, read_settings(Path(params)), params)
    if settings.setting.additional_info:
        say("additionalInfo is on, but radpipe writes no diagnostics_ columns.")
    return settings


def with_options(settings: ExtractionSettings, **options: Any) -> ExtractionSettings:
    """Options are named as in a parameter file's `setting`. None is not given."""
    given = validated(
        Setting, {name: it for name, it in options.items() if it is not None}, "options"
    )
    if given.contact_label and not settings.descriptors:
        raise InputError(
            "A contact label needs the feature class `sonographic`, which is not enabled."
        )
    return settings.with_setting(**{name: getattr(given, name) for name in given.model_fields_set})


def installed_engine(name: str) -> Engine:
    if name not in list(Engine):
        raise InputError(f"The engine is {' or '.join(Engine)}, not {name}.")
    if name == Engine.PYRADIOMICS and find_spec("radiomics") is None:
        raise InputError(_PYRADIOMICS_ADVICE)
    return Engine(name)
