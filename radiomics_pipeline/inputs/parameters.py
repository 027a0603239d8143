"""The extraction settings and engine that a user asks for."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from imaging.catalogue import FEATURES, IBSI_CLASSES
from imaging.measure import Engine
from imaging.settings import (
    PYRADIOMICS_IMAGES,
    ExtractionSettings,
    Setting,
    VoxelSetting,
    default_settings,
)
from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.settings_files import read_settings, validated

Params = str | PathLike[str] | Mapping[str, Any]

# Without a parameter file, pyradiomics leaves out shape2D.
PYRADIOMICS_DEFAULTS = {"featureClass": {name: None for name in FEATURES if name != "shape2D"}}

_VOXEL_NAMES = set(VoxelSetting().model_dump())
SETTING_NAMES = _VOXEL_NAMES.union(Setting().model_dump())

_PYRADIOMICS_ADVICE = """\
--engine pyradiomics needs pyradiomics, which is not installed. It builds on Python 3.11 only, \
with a C compiler:
  pip install setuptools wheel
  pip install --no-build-isolation pyradiomics==3.0.1
The default engine gives the same numbers without it."""


def read_parameters(params: Params) -> ExtractionSettings:
    """Read a pyradiomics parameter file, or a dictionary of the same form."""
    if isinstance(params, Mapping):
        return validated(ExtractionSettings, dict(params), "params")
    return validated(ExtractionSettings, read_settings(Path(params)), params)


def overridden(
    written: dict[str, Any], overrides: Mapping[str, Any], where: str
) -> ExtractionSettings:
    """Put each override into the section, `setting` or `voxelSetting`, that it belongs to."""
    sections = {name: dict(written.get(name, {})) for name in ("setting", "voxelSetting")}
    for name, value in overrides.items():
        sections["voxelSetting" if name in _VOXEL_NAMES else "setting"][name] = value
    return validated(ExtractionSettings, written | sections, where)


def with_overrides(
    settings: ExtractionSettings, given: Mapping[str, Any] | Sequence[str] | None, label: int | None
) -> ExtractionSettings:
    """`given` as a dictionary, or as texts of the form `name:value`."""
    overrides = dict(given) if isinstance(given, Mapping) else {}
    for text in (
        [] if isinstance(given, Mapping) else [given] if isinstance(given, str) else given or []
    ):
        name, colon, value = (part.strip() for part in text.partition(":"))
        if not colon:
            raise InputError(f"A setting is written as name:value, as in binWidth:10, not {text}.")
        overrides[name] = None if value.lower() in ("", "none", "null") else value
    if label is not None:
        overrides["label"] = label
    if not overrides:
        return settings
    written = settings.model_dump(exclude_unset=True)
    written["setting"] = settings.setting.model_dump(exclude_unset=True)
    written["voxelSetting"] = settings.voxel_setting.model_dump(exclude_unset=True)
    changed = overridden(written, overrides, "--setting")
    usual = (default_settings().feature_class, PYRADIOMICS_DEFAULTS["featureClass"])
    if changed.setting.ibsi and not settings.setting.ibsi and settings.feature_class in usual:
        return changed.model_copy(
            update={"feature_class": settings.feature_class | dict.fromkeys(IBSI_CLASSES)}
        )
    return changed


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


def installed_engine(name: str, settings: ExtractionSettings, as_maps: bool = False) -> Engine:
    if name not in list(Engine):
        raise InputError(f"The engine is {' or '.join(Engine)}, not {name}.")
    if name == Engine.NATIVE:
        return Engine.NATIVE
    plan = settings.plan(3)
    ours = [it for it in (*plan.shapes, *plan.classes) if it not in FEATURES]
    ours += [it for it in settings.image_type if it not in PYRADIOMICS_IMAGES]
    ours += ["aggregation" for it in plan.images if it.setting.aggregation]
    if ours := ours + ["ibsi"] * settings.setting.ibsi + ["voxel mode"] * as_maps:
        raise InputError(f"Only the native engine has {ours[0]}.")
    if find_spec("radiomics") is None:
        raise InputError(_PYRADIOMICS_ADVICE)
    return Engine.PYRADIOMICS
