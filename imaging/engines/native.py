"""Our own engine."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from imaging.features.firstorder import first_order
from imaging.features.histograms import histogram_features, ivh_features
from imaging.features.intensities import Intensities
from imaging.features.lattice import Lattice
from imaging.features.local import local_features, local_reach
from imaging.features.shape2d import shape2d
from imaging.features.shape3d import Solid
from imaging.features.size_matrix import places_of
from imaging.features.texture import texture_features
from imaging.features.zones import depths_within
from imaging.filters.derived import derived_images
from imaging.filters.point import POINT_FILTERS, point_filter
from imaging.measurement import Measurement, too_small_for
from imaging.preprocessing.steps import Prepared
from imaging.scan import within
from imaging.settings import ExtractionSettings, ImageType, Setting
from imaging.settings.extraction import Derivation, Plan

Values = Sequence[float] | np.ndarray

# Freeing one large block teaches glibc to keep freed memory. Otherwise it hands each derived
# image back to the system, and takes page faults to fetch it again.
np.empty(2**24, np.uint8)


def measure(prepared: Prepared, settings: ExtractionSettings) -> Measurement:
    """The features of `settings.plan()`."""
    plan = settings.plan(prepared.scan.pixels.ndim)
    shapes = _shapes(prepared, plan, settings.setting)
    values, warnings, absent = [_chosen(shapes, plan.shapes)], [], []
    if "shape2D" in plan.shapes and "shape2D" not in shapes:
        absent.append("original_shape2D_")
        warnings += ["the lesion spans several slices, so it has no shape2D features"] * (
            not shapes
        )
    lesion = _Lesion(prepared, plan)
    for derivation in plan.images:
        for prefix, found in zip(derivation.prefixes, lesion.measure(derivation), strict=True):
            values.append(_chosen(found, plan.classes))
            if not found:
                absent.append(f"{prefix}_")
                warnings.append(too_small_for(prefix))
    return Measurement(np.concatenate(values), tuple(warnings), tuple(absent))


def _chosen(found: dict[str, Values], wanted: dict[str, tuple[str, ...]]) -> np.ndarray:
    parts = [
        np.asarray(found[name])[places_of(name, features)]
        if name in found
        else np.full(len(features), np.nan)
        for name, features in wanted.items()
    ]
    return np.concatenate(parts) if parts else np.empty(0)


def _shapes(prepared: Prepared, plan: Plan, setting: Setting) -> dict[str, Values]:
    scan, mask = prepared.scan, prepared.outline.mask
    found: dict[str, Values] = {}
    if "shape" in plan.shapes or "morphology" in plan.shapes:
        solid = Solid(prepared.outline, scan.spacing, setting.ibsi)
        found["shape"] = solid.shape()
        if wanted := plan.shapes.get("morphology"):
            found["morphology"] = solid.morphology(prepared.roi, scan.at(prepared.roi.box), wanted)
    flat = setting.flat_axis(mask.ndim)
    if "shape2D" in plan.shapes and flat is None:
        found["shape2D"] = shape2d(mask, scan.spacing)
    elif "shape2D" in plan.shapes and flat is not None and mask.shape[flat] == 1:
        found["shape2D"] = shape2d(
            mask.squeeze(flat), scan.spacing[:flat] + scan.spacing[flat + 1 :]
        )
    return found


class _Lesion:
    """What the derived images of one lesion share."""

    def __init__(self, prepared: Prepared, plan: Plan) -> None:
        self._prepared, self._wanted = prepared, plan.classes
        self._scan, self._roi = prepared.scan, prepared.roi
        self._layouts: dict[tuple[int | None, int], tuple[Lattice, np.ndarray | None]] = {}

    def measure(self, derivation: Derivation) -> Iterator[dict[str, Values]]:
        """For each of its images, the classes' values; none if the scan is too small for it."""
        image_type, setting, _ = derivation
        scan, box, mask = self._scan, self._roi.box, self._roi.mask
        is_original, with_local = image_type is ImageType.ORIGINAL, "local" in self._wanted
        if image_type in POINT_FILTERS and not with_local:
            own = (
                self._original
                if is_original
                else self._original.mapped(point_filter(image_type, scan))
            )
            yield self._classes(own, setting, is_original)
            return
        if with_local:
            box = self._roi.box_with_margin(local_reach(scan.spacing), scan.pixels.shape)
            mask = self._roi.relative_to(box).to_mask(scan.pixels[box].shape)
        for image in derived_images(scan, box, mask | with_local, image_type, setting):
            if image is None:
                yield {}
                continue
            found = self._classes(Intensities.distinct(image[mask]), setting, is_original)
            yield (
                found | {"local": local_features(image, mask, scan.spacing)}
                if with_local
                else found
            )

    @cached_property
    def _original(self) -> Intensities:
        voxels = self._scan.pixels[self._roi.box][self._roi.mask]
        own = Intensities.distinct(voxels)
        return own if self._scan.rescale is None else own.mapped(self._scan.rescale)

    def _classes(self, own: Intensities, setting: Setting, is_original: bool) -> dict[str, Values]:
        wanted, spacing, kept = self._wanted, self._scan.spacing, setting.kept_range * is_original
        found: dict[str, Values] = {"local": ()}
        if "ivh" in wanted:
            found["ivh"] = ivh_features(*own.ascending(), setting.ivh_bin_width, kept)
        if not set(wanted).difference(found):
            return found
        lattice, depths = self._layout(setting)
        grey = own.discretise(lattice, setting, kept)
        if "firstorder" in wanted:
            volume = float(math.prod(spacing))
            ordered = own.ascending(only_at_quantiles=True)
            found["firstorder"] = first_order(*ordered, grey.counts, setting, volume)
        if "histogram" in wanted:
            found["histogram"] = histogram_features(grey, setting)
        return found | texture_features(grey, lattice, depths, wanted, setting, spacing)

    def _layout(self, setting: Setting) -> tuple[Lattice, np.ndarray | None]:
        """The lattice and, for the GLDZM, how deep each of its voxels lies within the outline."""
        mask, whole = self._roi.mask, self._prepared.whole
        key = (setting.texture_flat_axis(mask.ndim), max(setting.distances))
        if key not in self._layouts:
            lattice, depths = Lattice(mask, *key), None
            if "gldzm" in self._wanted:
                outer = lattice if whole is self._roi else Lattice(whole.mask, key[0])
                depths = depths_within(
                    outer.occupied, np.delete(outer.strides, [] if key[0] is None else key[0])
                )
                if outer is not lattice:
                    depths = lattice.laid_out(
                        outer.as_box(depths)[within(self._roi.box, whole.box)]
                    )
            self._layouts[key] = lattice, depths
        return self._layouts[key]
