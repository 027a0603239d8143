"""The `diagnostics_` that are the same for every case: versions and settings."""

import platform
from functools import cache
from importlib.metadata import version
from typing import Any

from imaging.settings import ExtractionSettings, Setting
from radiomics_pipeline import __version__

# pyradiomics lists these even where nobody set them.
_ALWAYS_LISTED = (
    *("minimumROIDimensions", "minimumROISize", "normalize", "normalizeScale", "removeOutliers"),
    *("resampledPixelSpacing", "interpolator", "preCrop", "padDistance", "distances", "force2D"),
    *("force2Ddimension", "resegmentRange"),
)


def listed_settings(settings: ExtractionSettings) -> dict[str, Any]:
    """As pyradiomics' `settings` would have them, save `label` where none was chosen."""
    defaults = Setting().model_dump(mode="json")
    return (
        {name: defaults[name] for name in _ALWAYS_LISTED}
        | settings.setting.model_dump(mode="json", exclude_unset=True)
        | settings.voxel_setting.model_dump(exclude_unset=True)
    )


def provenance(listed: dict[str, Any], image_types: dict[str, Any]) -> dict[str, Any]:
    return _versions() | {
        "diagnostics_Configuration_Settings": listed,
        "diagnostics_Configuration_EnabledImageTypes": image_types,
    }


@cache
def _versions() -> dict[str, Any]:
    versions = {
        "PyRadiomics": f"radpipe {__version__}",
        "Numpy": version("numpy"),
        "SimpleITK": version("simpleitk"),
        "PyWavelet": version("pywavelets"),
        "Python": platform.python_version(),
    }
    return {f"diagnostics_Versions_{name}": it for name, it in versions.items()}
