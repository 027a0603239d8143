"""Changes of kinds or strengths that training does not use, written apart from the product's own.

Each takes and returns (8-bit image, mask, spacing).
"""

import io

import numpy as np
from contourpy import contour_generator
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage


def _grey(change):
    return lambda image, mask, spacing, rng: (
        np.clip(change(image.astype(float), rng), 0, 255).round().astype(np.uint8),
        mask,
        spacing,
    )


def _picture(change):
    return lambda image, mask, spacing, rng: (
        np.asarray(change(Image.fromarray(image))),
        mask,
        spacing,
    )


def _outline(change):
    def changed(image, mask, spacing, rng):
        return image, change(mask, np.sqrt(mask.sum() / np.pi), rng), spacing

    return changed


def _zoom(factor):
    def changed(image, mask, spacing, rng):
        size = [round(side * factor) for side in image.shape[::-1]]
        image = Image.fromarray(image).resize(size, Image.Resampling.BICUBIC)
        mask = Image.fromarray(mask).resize(size, Image.Resampling.NEAREST)
        return np.asarray(image), np.asarray(mask), spacing and spacing / factor

    return changed


def _tilted(image, mask, spacing, rng):
    angle = rng.choice([-10, 10])
    image = Image.fromarray(image[:, ::-1]).rotate(angle, Image.Resampling.BILINEAR, expand=True)
    mask = Image.fromarray(mask[:, ::-1]).rotate(angle, expand=True)
    return np.asarray(image), np.asarray(mask), spacing


def _jpeg(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=15)
    return Image.open(file)


def _polygon(mask, radius, rng):
    line = max(contour_generator(z=np.pad(mask, 1) * 1.0).lines(0.5), key=len) - 1
    drawn = Image.new("1", mask.shape[::-1])
    corners = line[np.linspace(0, len(line) - 1, 25).astype(int)[:-1]]
    ImageDraw.Draw(drawn).polygon([tuple(corner) for corner in corners], fill=1)
    return np.asarray(drawn)


def _signed_distance(mask):
    return ndimage.distance_transform_edt(~mask) - ndimage.distance_transform_edt(mask)


def _shaky(mask, radius, rng):
    tremor = ndimage.zoom(
        rng.standard_normal([int(4 * side / radius) + 4 for side in mask.shape]),
        radius / 4,
        order=2,
    )
    return _signed_distance(mask) < 0.03 * radius * tremor[: mask.shape[0], : mask.shape[1]]


CHANGES = {
    "Zoom 0.4": _zoom(0.4),
    "Zoom 2.3": _zoom(2.3),
    "Brightness +40": _grey(lambda grey, _: grey + 40),
    "Gamma 1.8": _grey(lambda grey, _: 255 * (grey / 255) ** 1.8),
    "S-shaped grey map": _grey(lambda grey, _: 255 / (1 + np.exp((110 - grey) / 35))),
    "Gain that falls with depth": _grey(lambda it, _: it * np.linspace(1.3, 0.6, len(it))[:, None]),
    "Additive noise": _grey(lambda grey, rng: grey + rng.normal(0, 12, grey.shape)),
    "Lateral blur": _grey(lambda grey, _: ndimage.gaussian_filter(grey, (0.5, 3))),
    "Speckle reduction": _picture(lambda it: it.filter(ImageFilter.MedianFilter(5))),
    "Sharpening": _picture(lambda it: it.filter(ImageFilter.UnsharpMask(2, 150, 0))),
    "JPEG quality 15": _picture(_jpeg),
    "Mirrored and tilted 10°": _tilted,
    "A polygon of 24 clicks": _outline(_polygon),
    "A shaky hand": _outline(_shaky),
    "A generous outline, 12% wider": _outline(lambda mask, r, _: _signed_distance(mask) < 0.12 * r),
}


def _several(image, mask, spacing, rng):
    for name in ("A polygon of 24 clicks", "Speckle reduction", "S-shaped grey map", "Zoom 0.4"):
        image, mask, spacing = CHANGES[name](image, mask, spacing, rng)
    return image, mask, spacing


CHANGES["Polygon, speckle reduction, grey map and zoom 0.4"] = _several
