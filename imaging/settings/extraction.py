"""A whole parameter file, and the columns that it gives."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple, Self

from pydantic import Field, field_serializer, field_validator, model_validator
from pydantic.alias_generators import to_camel

from imaging.catalogue import (
    COMPUTED,
    DESCRIPTOR_PREFIX,
    DESCRIPTORS,
    FEATURES,
    IBSI_CLASSES,
    IBSI_FEATURES,
    SHAPE_CLASSES,
    SONOGRAPHIC,
)
from imaging.settings.image_types import PYRADIOMICS_IMAGES, USUAL_IMAGES, ImageType, prefixes_of
from imaging.settings.sections import ImageSetting, Section, Setting, VoxelSetting, require_known

_KNOWN = COMPUTED | {SONOGRAPHIC: DESCRIPTORS}
_USUAL = FEATURES | IBSI_CLASSES | {SONOGRAPHIC: DESCRIPTORS}
_ALWAYS_WRITTEN = {"binWidth", "binCount", "preCrop", "padDistance", "equalise", "pixelSize"}
_NEEDS = {ImageType.LAWS: ("kernel",), ImageType.GABOR: ("sigma", "wavelength")}
# The options of IBSI's filters, and the image types that have each.
_OPTIONS = {
    "boundary": "Mean LoG Laws Gabor Wavelet Simoncelli",
    "pooling": "Laws Gabor Wavelet",
    "riesz": "LoG Simoncelli",
    "support": "Mean",
    "cutoff": "LoG",
    **dict.fromkeys(("kernel", "energy_distance"), "Laws"),
    **dict.fromkeys(("wavelength", "gamma", "theta", "theta_step", "orthogonal_planes"), "Gabor"),
}


class Derivation(NamedTuple):
    image_type: ImageType
    setting: Setting
    prefixes: list[str]


class Plan(NamedTuple):
    """What an engine measures on a scan of some dimension, and what that scan cannot have."""

    shapes: dict[str, tuple[str, ...]]
    classes: dict[str, tuple[str, ...]]
    images: list[Derivation]
    left_out: tuple[str, ...]

    @staticmethod
    def why_none(image_type: ImageType) -> str:
        if image_type is ImageType.LOG:
            return "LoG gives no features without a `sigma`"
        return f"a 2D image has no {image_type} features"

    def columns(self) -> list[str]:
        groups = [("original", self.shapes)]
        groups += [(prefix, self.classes) for image in self.images for prefix in image.prefixes]
        return [
            f"{prefix}_{name}_{feature}"
            for prefix, classes in groups
            for name, features in classes.items()
            for feature in features
        ]


class ExtractionSettings(Section):
    """A parameter file. What it omits takes pyradiomics' default."""

    image_type: dict[ImageType, ImageSetting] = Field({ImageType.ORIGINAL: ImageSetting()})
    feature_class: dict[str, tuple[str, ...] | None] = dict.fromkeys(FEATURES)
    setting: Setting = Setting()
    voxel_setting: VoxelSetting = Field(default=VoxelSetting(), exclude=True)

    def __hash__(self) -> int:
        return id(self)  # enough to cache plans, and far quicker than hashing every field

    @model_validator(mode="before")
    @classmethod
    def _with_ibsi_classes(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {name: it for name, it in given.items() if it is not None and it != {}}
        asked = given["setting"].get("ibsi") if isinstance(given.get("setting"), dict) else None
        if "featureClass" not in given and asked and Setting.model_validate({"ibsi": asked}).ibsi:
            given["featureClass"] = dict.fromkeys(FEATURES | IBSI_CLASSES)
        return given

    @field_validator("image_type", mode="before")
    @classmethod
    def _known_image_types(cls, types: Any) -> Any:
        if not isinstance(types, dict):
            return types
        for name in types:
            require_known(name, list(ImageType), "image type")
        return {name: overrides or {} for name, overrides in types.items()}

    @field_validator("feature_class")
    @classmethod
    def _known_features(cls, classes: dict[str, tuple[str, ...] | None]) -> Any:
        for name, features in classes.items():
            require_known(name, _KNOWN, "feature class")
            for feature in features or ():
                require_known(feature, _KNOWN[name], f"{name} feature")
        return classes

    @model_validator(mode="after")
    def _complete_filters(self) -> Self:
        for image_type, own in self.image_type.items():
            setting = self.setting_for(image_type)
            for name in _NEEDS.get(image_type, ()):
                if not getattr(setting, name):
                    raise ValueError(f"the image type {image_type} needs `{name}`")
            for option in own.model_fields_set.intersection(_OPTIONS):
                self._require_effect(option, [image_type])
        for option in self.setting.model_fields_set.intersection(_OPTIONS):
            self._require_effect(option, list(self.image_type))
        return self

    def _require_effect(self, option: str, image_types: list[ImageType]) -> None:
        name, owners = to_camel(option), _OPTIONS[option].split()
        takers = [each for each in image_types if each in owners]
        if not takers:
            raise ValueError(f"`{name}` has no effect here. It is for {', '.join(owners)}")
        if not self.setting.ibsi and set(takers).issubset(PYRADIOMICS_IMAGES):
            raise ValueError(f"{takers[0]}'s `{name}` needs the setting `ibsi: true`")

    @field_serializer("image_type")
    def _overrides_only(self, types: dict[ImageType, ImageSetting]) -> dict[str, Any]:
        return {name.value: own.model_dump(exclude_unset=True) for name, own in types.items()}

    @field_serializer("setting")
    def _without_idle_defaults(self, setting: Setting) -> dict[str, Any]:
        written = _ALWAYS_WRITTEN.union(setting.model_dump(exclude_defaults=True))
        return {name: it for name, it in setting.model_dump().items() if name in written}

    def setting_for(self, image_type: ImageType) -> Setting:
        own = self.image_type[image_type]
        return self.setting.model_copy(
            update={name: getattr(own, name) for name in own.model_fields_set}
        )

    def features_of(self, feature_class: str) -> tuple[str, ...]:
        usual = _USUAL[feature_class] + IBSI_FEATURES.get(feature_class, ()) * self.setting.ibsi
        return tuple(dict.fromkeys(self.feature_class[feature_class] or usual))

    @property
    def descriptors(self) -> tuple[str, ...]:
        if SONOGRAPHIC not in self.feature_class:
            return ()
        has_contact = self.setting.contact_label is not None
        return tuple(it for it in self.features_of(SONOGRAPHIC) if has_contact or it != "Contact")

    def plan(self, dimensions: int) -> Plan:
        return _plan(self, dimensions)

    def with_setting(self, **changes: Any) -> Self:
        return self.model_copy(update={"setting": self.setting.model_copy(update=changes)})

    def enough_for(self, columns: Collection[str]) -> Self:
        """Without the image types and classes that none of these `columns` needs."""
        regions = tuple(f"{region.name}-" for region in self.setting.regions)
        stems = {
            stem.partition("-")[2] if stem.startswith(regions) else stem
            for stem, name, _ in (column.split("_") for column in columns)
            if name not in SHAPE_CLASSES
        }
        types = {
            image.image_type: self.image_type[image.image_type]
            for dimensions in (2, 3)
            for image in self.plan(dimensions).images
            if stems.intersection(image.prefixes)
        }
        wanted = {column.split("_")[1] for column in columns} or {next(iter(self.feature_class))}
        classes = {name: it for name, it in self.feature_class.items() if name in wanted}
        changes = {"image_type": types or self.image_type, "feature_class": classes}
        return self.model_copy(update=changes)

    def columns(self, dimensions: int = 2) -> list[str]:
        """The lesion's features in pyradiomics' order, then each region's, then the descriptors."""
        own = self.plan(dimensions).columns()
        regions = [f"{region.name}-{name}" for region in self.setting.regions for name in own]
        return (
            own + regions + [DESCRIPTOR_PREFIX + it for it in self.descriptors if dimensions == 2]
        )


@lru_cache(maxsize=32)
def _plan(settings: ExtractionSettings, dimensions: int) -> Plan:
    asked = {it: settings.features_of(it) for it in settings.feature_class if it != SONOGRAPHIC}
    is_flat = dimensions == 2 or settings.setting.force_2d
    possible = {"shape": dimensions == 3, "shape2D": is_flat, "morphology": dimensions == 3}
    shapes = {name: asked[name] for name in SHAPE_CLASSES if name in asked and possible[name]}
    classes = {name: it for name, it in asked.items() if name not in SHAPE_CLASSES}
    images = [
        Derivation(name, own := settings.setting_for(name), prefixes_of(name, own, dimensions))
        for name in settings.image_type
    ]
    # With both shape classes on, each scan is meant to get the one that suits it.
    impossible = [it for it in SHAPE_CLASSES if it in asked and it not in shapes]
    kind = "a 2D image" if dimensions == 2 else "a volume, without force2D,"
    left_out = [f"{kind} has no {name} features" for name in impossible if not shapes]
    left_out += [Plan.why_none(image.image_type) for image in images if not image.prefixes]
    return Plan(shapes, classes, images if classes else [], tuple(left_out))


def default_settings() -> ExtractionSettings:
    """The thyroid paper's 939 features and our descriptors. Far-away pixels change none."""
    return ExtractionSettings.model_validate(
        {
            "imageType": dict.fromkeys(USUAL_IMAGES),
            "featureClass": dict.fromkeys([*FEATURES, SONOGRAPHIC]),
            "setting": {"preCrop": True},
        }
    )
