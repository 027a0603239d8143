"""Extraction settings: a pyradiomics parameter file as one validated, immutable object."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from enum import StrEnum
from itertools import product
from typing import Annotated, Any, NamedTuple, Self

import pywt
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_serializer, field_validator
from pydantic.alias_generators import to_camel

from imaging.catalogue import DESCRIPTOR_PREFIX, DESCRIPTORS, FEATURES, SONOGRAPHIC

MAX_GREY_LEVELS = 4096
MAX_REGIONS = 10

_CLASSES = FEATURES | {SONOGRAPHIC: DESCRIPTORS}
_REGION = re.compile(r"(core|ring)(?:(\d+(?:\.\d+)?)-)?(\d+(?:\.\d+)?)(mm|%)")


class ImageType(StrEnum):
    ORIGINAL = "Original"
    WAVELET = "Wavelet"
    SQUARE_ROOT = "SquareRoot"
    LOGARITHM = "Logarithm"
    GRADIENT = "Gradient"
    SQUARE = "Square"
    EXPONENTIAL = "Exponential"


class Region(NamedTuple):
    """A `core` lies deeper than `far` inside the outline; a `ring` from `near` to `far` outside."""

    kind: str
    near: float
    far: float
    unit: str  # mm, or % of the lesion's radius

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _REGION.fullmatch("".join(text.lower().split())):
            region = cls(match[1], float(match[2] or 0), float(match[3]), match[4])
            if region.near < region.far <= 500 and not (region.kind == "core" and match[2]):
                return region
        raise ValueError(f"{text} is no region. Write, say, core 30%, ring 3mm or ring 3-6mm")

    def unit_length(self, radius: float) -> float:
        """One of its units, in those of the lesion's `radius`."""
        return radius / 100 if self.unit == "%" else 1.0

    @property
    def name(self) -> str:
        near = f"{self.near:g}to" if self.near else ""
        return f"{self.kind}{near}{self.far:g}{self.unit.replace('%', 'pct')}"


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
    pixel_size: float | None = Field(default=None, gt=0)
    region_texts: tuple[str, ...] = Field(default=(), alias="regions", max_length=MAX_REGIONS)
    contact_label: str | None = Field(default=None, coerce_numbers_to_str=True)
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

    @field_validator("region_texts", mode="before")
    @classmethod
    def _known_regions(cls, texts: Any) -> Any:
        texts = texts.split(",") if isinstance(texts, str) else texts or ()
        return tuple({Region.parse(str(text)): str(text).strip() for text in texts}.values())

    @property
    def regions(self) -> list[Region]:
        return [Region.parse(text) for text in self.region_texts]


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
            _require_known(name, list(_CLASSES), "feature class")
            for feature in features or ():
                _require_known(feature, list(_CLASSES[name]), f"{name} feature")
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
        return tuple(dict.fromkeys(self.feature_class[feature_class] or _CLASSES[feature_class]))

    @property
    def descriptors(self) -> tuple[str, ...]:
        if SONOGRAPHIC not in self.feature_class:
            return ()
        has_contact = self.setting.contact_label is not None
        return tuple(it for it in self.features_of(SONOGRAPHIC) if has_contact or it != "Contact")

    @property
    def for_engine(self) -> Self:
        """One region, and only the classes that pyradiomics has."""
        classes = {name: it for name, it in self.feature_class.items() if name != SONOGRAPHIC}
        return self.with_setting(region_texts=()).model_copy(update={"feature_class": classes})

    def with_setting(self, **changes: Any) -> Self:
        return self.model_copy(update={"setting": self.setting.model_copy(update=changes)})

    def enough_for(self, columns: Collection[str]) -> Self:
        """Without the image types and classes that none of these `columns` needs."""
        stems = {column.split("_")[0] for column in columns if "_shape2D_" not in column}
        types = {
            name: own
            for name, own in self.image_type.items()
            if any(re.search(rf"(^|-){name.lower()}(\d*-[LH]+)?$", stem) for stem in stems)
        }
        wanted = {column.split("_")[1] for column in columns} or {next(iter(self.feature_class))}
        classes = {name: it for name, it in self.feature_class.items() if name in wanted}
        changes = {"image_type": types or self.image_type, "feature_class": classes}
        return self.model_copy(update=changes)

    def columns(self, dimensions: int = 2) -> list[str]:
        """The lesion's features in pyradiomics' order, then each region's, then the descriptors."""
        own = self.for_engine._columns_of_one_region(dimensions)
        regions = [f"{region.name}-{name}" for region in self.setting.regions for name in own]
        return (
            own + regions + [DESCRIPTOR_PREFIX + it for it in self.descriptors if dimensions == 2]
        )

    def _columns_of_one_region(self, dimensions: int) -> list[str]:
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
    """The thyroid paper's 939 features and our descriptors. Far-away pixels change none."""
    return ExtractionSettings.model_validate(
        {
            "imageType": dict.fromkeys(ImageType),
            "featureClass": dict.fromkeys(_CLASSES),
            "setting": {"preCrop": True},
        }
    )


def _require_known(name: object, known: list[str], kind: str) -> None:
    if name not in known:
        by_case = {choice.lower(): choice for choice in known}
        close = get_close_matches(str(name).lower(), by_case, n=1)
        advice = f"Did you mean {by_case[close[0]]}?" if close else f"Use {', '.join(known)}."
        raise ValueError(f"{name} is not a supported {kind}. {advice}")
