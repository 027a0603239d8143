"""Extraction settings: a pyradiomics parameter file as one validated, immutable object."""

from imaging.settings.extraction import ExtractionSettings, default_settings
from imaging.settings.image_types import PYRADIOMICS_IMAGES, USUAL_IMAGES, ImageType
from imaging.settings.region import Region
from imaging.settings.sections import MAX_GREY_LEVELS, ImageSetting, Setting, VoxelSetting

__all__ = [
    "MAX_GREY_LEVELS",
    "PYRADIOMICS_IMAGES",
    "USUAL_IMAGES",
    "ExtractionSettings",
    "ImageSetting",
    "ImageType",
    "Region",
    "Setting",
    "VoxelSetting",
    "default_settings",
]
