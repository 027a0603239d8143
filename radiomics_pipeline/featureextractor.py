"""pyradiomics' Python interface, over our engine. The names are its, so that programs run as is."""

import json
import logging
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from imaging.catalogue import COMPUTED, FEATURES, IBSI_CLASSES, SHAPE_CLASSES
from imaging.io.case import CaseSource
from imaging.preprocessing.steps import at_working_size
from imaging.settings import PYRADIOMICS_IMAGES, ExtractionSettings, ImageType
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.map_task import map_case
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.console import say, set_verbosity
from radiomics_pipeline.errors import did_you_mean
from radiomics_pipeline.inputs.parameters import (
    PYRADIOMICS_DEFAULTS,
    SETTING_NAMES,
    overridden,
    read_parameters,
)
from radiomics_pipeline.provenance import listed_settings, provenance

if TYPE_CHECKING:
    import SimpleITK as sitk

Results = OrderedDict[str, Any]

# For images that have been through `loadImage` already.
_PREPROCESSED = {"normalize": False, "resampledPixelSpacing": None, "resegmentRange": None}


class RadiomicsFeatureExtractor:
    """Takes a parameter file or dictionary; keyword arguments override its settings.

    Examples
    --------
    >>> image = np.arange(1000).reshape(10, 10, 10)
    >>> found = RadiomicsFeatureExtractor(binWidth=50).execute(image, image % 7 < 3)
    >>> float(found["original_shape_VoxelVolume"]), found["diagnostics_Mask-original_VoxelNum"]
    (429.0, 429)
    """

    def __init__(
        self, params: str | PathLike[str] | Mapping[str, Any] | None = None, /, **kwargs: Any
    ) -> None:
        self.featureClassNames = list(FEATURES)
        self._compiled: tuple[str, CaseTask] | None = None
        if isinstance(params, str | PathLike) and not Path(params).is_file():
            raise FileNotFoundError(f"The parameter file {params} does not exist.")
        self.loadParams(PYRADIOMICS_DEFAULTS if params is None else params)
        self.settings.update(kwargs)
        if params is None and kwargs.get("ibsi"):
            self.enabledFeatures.update({name: [] for name in IBSI_CLASSES})

    def loadParams(self, paramsFile: str | PathLike[str] | Mapping[str, Any]) -> None:
        read = read_parameters(paramsFile)
        self.settings: dict[str, Any] = {"label": 1, "additionalInfo": True} | listed_settings(read)
        self.enabledImagetypes: dict[str, Any] = read.model_dump(mode="json")["imageType"]
        self.enabledFeatures: dict[str, Any] = {
            name: list(features or ()) for name, features in read.feature_class.items()
        }

    def loadJSONParams(self, JSON_configuration: str) -> None:
        self.loadParams(json.loads(JSON_configuration))

    def addProvenance(self, provenance_on: bool = True) -> None:
        self.settings["additionalInfo"] = provenance_on

    def enableAllImageTypes(self) -> None:
        self.enabledImagetypes.update({name: {} for name in getImageTypes()})

    def disableAllImageTypes(self) -> None:
        self.enabledImagetypes = {}

    def enableImageTypeByName(
        self, imageType: str, enabled: bool = True, customArgs: dict[str, Any] | None = None
    ) -> None:
        _switch(self.enabledImagetypes, imageType, enabled, customArgs or {}, list(ImageType))

    def enableImageTypes(self, **enabledImagetypes: Any) -> None:
        self.enabledImagetypes.update(enabledImagetypes)

    def enableAllFeatures(self) -> None:
        self.enabledFeatures.update({name: [] for name in self.featureClassNames})

    def disableAllFeatures(self) -> None:
        self.enabledFeatures = {}

    def enableFeatureClassByName(self, featureClass: str, enabled: bool = True) -> None:
        _switch(self.enabledFeatures, featureClass, enabled, [], list(COMPUTED))

    def enableFeaturesByName(self, **enabledFeatures: Any) -> None:
        self.enabledFeatures.update(enabledFeatures)

    def execute(
        self,
        imageFilepath: Any,
        maskFilepath: Any,
        label: int | None = None,
        label_channel: int | None = None,
        voxelBased: bool = False,
    ) -> Results:
        """Measure paths, SimpleITK images or arrays. An unusable case raises `ValueError`."""
        chosen = {"label": label, "label_channel": label_channel}
        settings = self.settings | {name: it for name, it in chosen.items() if it is not None}
        key = repr((settings, self.enabledImagetypes, self.enabledFeatures))
        if self._compiled is None or self._compiled[0] != key:  # the attributes may be edited
            self._compiled = key, _task(settings, self.enabledImagetypes, self.enabledFeatures)
        task, source = self._compiled[1], _source(imageFilepath, maskFilepath)
        found = (
            map_case(task, source, lambda _, image: image) if voxelBased else task.measure(source)
        )
        shared = provenance(settings, self.enabledImagetypes) if task.with_diagnostics else {}
        return _results(shared, found, task.settings)

    @staticmethod
    def loadImage(
        ImageFilePath: Any, MaskFilePath: Any, generalInfo: None = None, **kwargs: Any
    ) -> tuple["sitk.Image", "sitk.Image"]:
        """The image and mask, normalised and then resampled or cropped as `kwargs` ask."""
        task = _task(kwargs, {"Original": {}}, dict.fromkeys(FEATURES))
        scan, roi = at_working_size(task.read(_source(ImageFilePath, MaskFilePath)), task.settings)
        mask = roi.to_mask(scan.pixels.shape) * np.uint32(task.settings.setting.label or 1)
        return scan.placed.image(scan.at(...)), scan.placed.image(mask)

    def computeShape(
        self, image: Any, mask: Any, boundingBox: Sequence[int], **kwargs: Any
    ) -> Results:
        """`boundingBox` is not needed: it is found from the mask."""
        return self._stage(image, mask, kwargs, shapes=True)

    def computeFeatures(self, image: Any, mask: Any, imageTypeName: str, **kwargs: Any) -> Results:
        """The enabled classes, save shape, of an image that is filtered already."""
        found = self._stage(image, mask, kwargs, shapes=False).items()
        return OrderedDict(
            (imageTypeName + name.removeprefix("original"), it) for name, it in found
        )

    def _stage(self, image: Any, mask: Any, settings: dict[str, Any], *, shapes: bool) -> Results:
        classes = {
            name: it
            for name, it in self.enabledFeatures.items()
            if (name in SHAPE_CLASSES) == shapes
        }
        settings = settings | _PREPROCESSED | {"additionalInfo": False}
        as_maps = settings.pop("voxelBased", False)
        task, source = _task(settings, {"Original": {}}, classes), _source(image, mask)
        found = map_case(task, source, lambda _, image: image) if as_maps else task.measure(source)
        return _results({}, found, task.settings)


def getImageTypes() -> list[str]:
    return sorted((it.value for it in PYRADIOMICS_IMAGES), key=lambda name: f"{name}Image")


def getFeatureClasses() -> dict[str, Any]:
    """Each has only `getFeatureNames()`, which tells of a feature whether it must be named."""

    def described(name: str) -> SimpleNamespace:
        features = {feature: feature not in FEATURES[name] for feature in COMPUTED[name]}
        return SimpleNamespace(getFeatureNames=features.copy)

    return {name: described(name) for name in FEATURES}


def setVerbosity(level: int) -> None:
    """Print only messages of this `logging` level or above."""
    set_verbosity(level)


def _switch(chosen: dict[str, Any], name: str, enabled: bool, value: Any, known: list[str]) -> None:
    if name not in known:
        raise ValueError(f"{name} is not known.{did_you_mean(name, known)}")
    if enabled:
        chosen[name] = value
    else:
        chosen.pop(name, None)


def _source(image: Any, mask: Any) -> CaseSource:
    image, mask = (Path(it) if isinstance(it, str | PathLike) else it for it in (image, mask))
    return CaseSource(image, mask)


def _task(
    settings: dict[str, Any], image_types: dict[str, Any], classes: dict[str, Any]
) -> CaseTask:
    for name in settings.keys() - SETTING_NAMES:  # old programs pass some, such as `verbose`
        say(
            f"Warning: {name} is no setting, and has no effect.{did_you_mean(name, SETTING_NAMES)}",
            logging.WARNING,
        )
    known = {name: it for name, it in settings.items() if name in SETTING_NAMES}
    read = overridden({"imageType": image_types, "featureClass": classes}, known, "settings")
    # In a file an empty section means the default, but here it means that all were disabled.
    empty = [
        name for name, it in (("image_type", image_types), ("feature_class", classes)) if not it
    ]
    read = read.model_copy(update={name: {} for name in empty})
    return CaseTask.literally(read, with_diagnostics=bool(read.setting.additional_info))


def _results(shared: dict[str, Any], found: Measured, settings: ExtractionSettings) -> Results:
    for warning in found.warnings:
        say(f"Warning: {warning}.", logging.WARNING)
    results = OrderedDict(shared | found.record)
    columns = settings.columns(found.dimensions) if len(found.values) else ()
    results.update(zip(columns, map(np.array, found.values.tolist()), strict=True))
    for name in columns if found.absent else ():
        if name.startswith(found.absent):
            del results[name]
    return results
