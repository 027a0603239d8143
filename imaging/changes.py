"""A 2D case as another scanner, another setting or another hand might have given it.

Strengths are drawn from the case's own outline, so it gets the same copies alone and in any batch.
"""

import io
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter

from imaging.catalogue import CHANGES
from imaging.io.case import Case
from imaging.resampling import radius_of, resized, zoomed
from imaging.scan import Roi, Scan, Unit, corner_of

Random = np.random.Generator


def changed(case: Case, name: str, seed: int) -> Case:
    random = np.random.default_rng(
        [seed, zlib.crc32(case.roi.mask.tobytes()), list(_CHANGES).index(name)]
    )
    return _CHANGES[name](case, random)


def _zoom(case: Case, random: Random) -> Case:
    """A calibrated picture keeps its size in mm. An uncalibrated one could be of any scale."""
    factor = _either_way(random, *((1.4, 2) if case.scan.unit is Unit.PIXEL else (1.15, 1.5)))
    copy = resized(case, tuple(step / factor for step in case.scan.spacing))
    return replace(copy, scan=copy.scan.in_pixel_units()) if case.scan.unit is Unit.PIXEL else copy


def _gain(case: Case, random: Random) -> Case:
    """On a logarithmic display, gain adds to the grey values and the dynamic range scales them."""
    factor, offset = _either_way(random, 1.1, 1.3), random.uniform(-15, 15)
    return _on_display(case, lambda grey: _looked_up(grey, np.arange(256) * factor + offset))


def _gamma(case: Case, random: Random) -> Case:
    power = _either_way(random, 1.1, 1.35)
    return _on_display(case, lambda grey: _looked_up(grey, 255 * np.linspace(0, 1, 256) ** power))


def _blur(case: Case, random: Random) -> Case:
    blur = ImageFilter.GaussianBlur(random.uniform(0.6, 1.4))
    return _on_display(case, lambda grey: np.asarray(Image.fromarray(grey).filter(blur)))


def _speckle(case: Case, random: Random) -> Case:
    """Grains of two pixels, which multiply the grey value."""
    rows, columns = case.scan.pixels.shape
    grains = zoomed(random.standard_normal((rows // 2 + 1, columns // 2 + 1), np.float32), (2, 2))
    factors = 1 + random.uniform(0.08, 0.2) * grains[:rows, :columns]
    return _on_display(case, lambda grey: _as_bytes(grey * factors))


def _jpeg(case: Case, random: Random) -> Case:
    def compressed(grey: np.ndarray) -> np.ndarray:
        file = io.BytesIO()
        Image.fromarray(grey).save(file, "JPEG", quality=int(random.integers(40, 80)))
        return np.asarray(Image.open(file))

    return _on_display(case, compressed)


def _shifted(case: Case, random: Random) -> Case:
    step = _slip(case, random) * np.exp(2j * np.pi * random.random())
    steps = np.rint(np.divide([step.imag, step.real], case.scan.spacing)).astype(int)
    room = [
        (-side.start, size - side.stop)
        for side, size in zip(case.roi.box, case.scan.pixels.shape, strict=True)
    ]
    return replace(case, roi=case.roi.moved(np.clip(steps, *np.transpose(room)).tolist()))


def _grown(case: Case, random: Random) -> Case:
    return _redrawn(case, _slip(case, random), 0.16)


def _shrunk(case: Case, random: Random) -> Case:
    return _redrawn(case, _slip(case, random), 0.84)


def _smoothed(case: Case, random: Random) -> Case:
    return _redrawn(case, 1.5 * _slip(case, random), 0.5)


def _slip(case: Case, random: Random) -> float:
    """How far a hand strays: the outlines then overlap by a Dice of about 0.95."""
    return random.uniform(0.03, 0.07) * radius_of(case)


def _redrawn(case: Case, sigma: float, level: float) -> Case:
    """Blur the mask and cut it again. At 0.16 or 0.84, a straight edge moves by one `sigma`."""
    down, across = np.divide(sigma, case.scan.spacing).tolist()
    box = case.roi.box_with_margin(int(2 * max(down, across)) + 2, case.scan.pixels.shape)
    mask = case.roi.relative_to(box).to_mask(case.scan.pixels[box].shape)
    blurred = Image.fromarray(mask * np.uint8(255)).filter(ImageFilter.GaussianBlur((across, down)))
    roi = Roi.if_any(np.asarray(blurred) > 255 * level)
    return case if roi is None else replace(case, roi=roi.moved(corner_of(box)))


def _on_display(case: Case, change: Callable[[np.ndarray], np.ndarray]) -> Case:
    """Change 8-bit grey values. Other values go through 8 bits, and keep what that rounds off."""
    pixels = case.scan.pixels
    if pixels.dtype == np.uint8:
        pixels = change(pixels)
    else:
        low = min(float(np.nanmin(pixels)), 0)
        step = max(float(np.nanmax(pixels)) - low, 1e-30) / 255
        grey = _as_bytes(np.nan_to_num((pixels.astype(np.float64) - low) / step))
        pixels = pixels + step * (change(grey).astype(np.float64) - grey)
    return replace(case, scan=Scan(pixels, case.scan.spacing, case.scan.unit))


def _either_way(random: Random, least: float, most: float) -> float:
    return float(random.uniform(least, most) ** random.choice([-1, 1]))


def _looked_up(grey: np.ndarray, table: np.ndarray) -> np.ndarray:
    return _as_bytes(table).take(grey)


def _as_bytes(values: np.ndarray) -> np.ndarray:
    return (values + 0.5).clip(0, 255).astype(np.uint8)


_CHANGES: dict[str, Callable[[Case, Random], Case]] = dict(
    zip(
        CHANGES,
        (_zoom, _gain, _gamma, _blur, _speckle, _jpeg, _shifted, _grown, _shrunk, _smoothed),
        strict=True,
    )
)
