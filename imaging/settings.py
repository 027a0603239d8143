"""Extraction settings: a pyradiomics parameter file as one validated, immutable object."""

from difflib import get_close_matches
from enum import StrEnum
from itertools import product
from typing import Annotated, Any

import pywt
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_serializer, field_validator
from pydantic.alias_generators import to_camel

from imaging.catalogue import FEATURES

MAX_GREY_LEVELS = 4096


class ImageType(StrEnum):
    ORIGINAL = "Original"
    WAVELET = "Wavelet"
    SQUARE_ROOT = "SquareRoot"
    LOGARITHM = "Logarithm"
    GRADIENT = "Gradient"
    SQUARE = "Square"
    EXPONENTIAL = "Exponential"


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        serialize_by_alias=True,
        allow_inf_nan=False,
    )


class ImageSetting(_Section):
    """The settings that may differ from one image type to the next."""

    bin_width: float = Field(default=25.0, gt=0)
    bin_count: int | None = Field(default=None, gt=0, le=MAX_GREY_LEVELS)
    voxel_array_shift: float = 0
    gldm_a: int = Field(default=0, ge=0, alias="gldm_a")
    wavelet: str = "coif1"
    level: int = Field(default=1, ge=1, le=8)
    start_level: int = Field(default=0, ge=0, le=8, alias="start_level")
    gradient_use_spacing: bool = True

    @field_validator("wavelet")
    @classmethod
    def _known_wavelet(cls, name: str) -> str:
        _require_known(name, pywt.wavelist(kind="discrete"), "wavelet")
        return name

    def wavelet_bands(self, dimensions: int) -> list[str]:
        """Column prefixes of the wavelet images: each level's details, then the approximation."""
        smooth, *details = ("".join(band) for band in product("LH", repeat=dimensions))
        stems = ["wavelet", *(f"wavelet{level}" for level in range(2, self.level + 1))]
        return [f"{stem}-{band}" for stem in stems for band in details] + [f"{stems[-1]}-{smooth}"]


def _only(default: object) -> AfterValidator:
    def check(value: object) -> object:
        if value != default:
            raise ValueError(f"only pyradiomics' default, {default}, is supported")
        return value

    return AfterValidator(check)


class Setting(ImageSetting):
    """The `setting` section."""

    label: int | None = Field(default=None, ge=1)
    label_channel: int | None = Field(default=None, ge=0, alias="label_channel")
    minimum_roi_dimensions: int = Field(default=2, ge=1, le=3, alias="minimumROIDimensions")
    minimum_roi_size: int | None = Field(default=None, ge=1, alias="minimumROISize")
    pre_crop: bool = False
    pad_distance: int = Field(default=5, ge=0)
    equalise: bool = False
    force_2d: bool = Field(default=False, alias="force2D")  # changes nothing on a 2D image

    # Accepted, because they change no feature.
    force_2d_dimension: int = Field(default=0, alias="force2Ddimension", exclude=True)
    correct_mask: bool = Field(default=False, exclude=True)
    geometry_tolerance: float | None = Field(default=None, exclude=True)
    interpolator: str | int | None = Field(default=None, exclude=True)
    normalize_scale: float = Field(default=1, exclude=True)
    additional_info: bool = Field(default=False, exclude=True)

    # Accepted only at pyradiomics' default, so that nothing asked for is skipped.
    normalize: Annotated[bool, _only(False)] = Field(default=False, exclude=True)
    remove_outliers: Annotated[Any, _only(None)] = Field(default=None, exclude=True)
    resampled_pixel_spacing: Annotated[Any, _only(None)] = Field(default=None, exclude=True)
    resegment_range: Annotated[Any, _only(None)] = Field(default=None, exclude=True)
    weighting_norm: Annotated[Any, _only(None)] = Field(default=None, exclude=True)
    distances: Annotated[list[int], _only([1])] = Field(default=[1], exclude=True)
    symmetrical: Annotated[bool, _only(True)] = Field(
        default=True, alias="symmetricalGLCM", exclude=True
    )


class ExtractionSettings(_Section):
    """A parameter file. What it omits takes pyradiomics' default."""

    image_type: dict[ImageType, ImageSetting] = {ImageType.ORIGINAL: ImageSetting()}
    feature_class: dict[str, tuple[str, ...] | None] = dict.fromkeys(FEATURES)
    setting: Setting = Setting()

    @field_validator("image_type", mode="before")
    @classmethod
    def _known_image_types(cls, types: Any) -> Any:
        if not isinstance(types, dict):
            return types
        for name in types:
            _require_known(name, list(ImageType), "image type")
        if not types:
            raise ValueError("names no image type")
        return {name: overrides or {} for name, overrides in types.items()}

    @field_validator("feature_class")
    @classmethod
    def _known_features(cls, classes: dict[str, tuple[str, ...] | None]) -> Any:
        # pyradiomics too leaves `shape` out for a 2D image. A volume's row says that it lacks it.
        classes = {name: features for name, features in classes.items() if name != "shape"}
        for name, features in classes.items():
            _require_known(name, list(FEATURES), "feature class")
            for feature in features or ():
                _require_known(feature, list(FEATURES[name]), f"{name} feature")
        if not classes:
            raise ValueError("names no feature class that a 2D image has")
        return classes

    @field_serializer("image_type")
    def _overrides_only(self, types: dict[ImageType, ImageSetting]) -> dict[str, Any]:
        return {name.value: own.model_dump(exclude_unset=True) for name, own in types.items()}

    def setting_for(self, image_type: ImageType) -> Setting:
        own = self.image_type[image_type]
        return self.setting.model_copy(
            update={name: getattr(own, name) for name in own.model_fields_set}
        )

    def features_of(self, feature_class: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.feature_class[feature_class] or FEATURES[feature_class]))

    def columns(self, dimensions: int = 2) -> list[str]:
        """The names of the features, in pyradiomics' order."""
        prefixes = []
        for image_type in self.image_type:
            if image_type is ImageType.WAVELET:
                prefixes += self.setting_for(image_type).wavelet_bands(dimensions)
            else:
                prefixes.append(image_type.lower())
        groups = [("original", "shape2D")] * ("shape2D" in self.feature_class and dimensions == 2)
        groups += product(prefixes, (name for name in self.feature_class if name != "shape2D"))
        return [
            f"{prefix}_{name}_{feature}"
            for prefix, name in groups
            for feature in self.features_of(name)
        ]


def default_settings() -> ExtractionSettings:
    """The thyroid paper's 939 features, cropped first so that far-away pixels change nothing."""
    return ExtractionSettings.model_validate(
        {"imageType": dict.fromkeys(ImageType), "setting": {"preCrop": True}}
    )


def _require_known(name: object, known: list[str], kind: str) -> None:
    if name not in known:
        by_case = {choice.lower(): choice for choice in known}
        close = get_close_matches(str(name).lower(), by_case, n=1)
        advice = f"Did you mean {by_case[close[0]]}?" if close else f"Use {', '.join(known)}."
        raise ValueError(f"{name} is not a supported {kind}. {advice}")
