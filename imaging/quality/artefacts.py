"""Burnt-in graphics, colour flow, saturation and a cut-off lesion, in 2D pictures."""

import math

import numpy as np

from imaging.io.case import Case
from imaging.scan import Roi, crop, whole_box

CALLIPERS = "callipers or text seem to lie in the lesion"

# Grey values are those of an 8-bit display.
_STROKE_CONTRAST = 70
_STROKE_OVER_GRAIN = 7
_STROKE_EDGE = 50
_STROKE_PIXELS = 6
_CHROMA_OFF_TINT = 45
_COLOUR_PIXELS = 8
_SATURATED_SHARE = 0.02
_BLACK, _TISSUE = 3, 20
_BLACK_DEPTH = 6
_MARGIN = _BLACK_DEPTH + 1


def find_artefacts(case: Case) -> tuple[str, ...]:
    """A warning for each kind of artefact in the lesion."""
    pixels = case.scan.pixels
    if pixels.ndim != 2:
        return ()
    scan, roi = crop(case.scan, case.roi, case.roi.box_with_margin(_MARGIN, pixels.shape))
    inside, on_display = roi.to_mask(scan.pixels.shape), pixels.dtype == np.uint8
    found = []
    if on_display and _stroke_pixels(scan.pixels, inside) >= _STROKE_PIXELS:
        found.append(CALLIPERS)
    if _coloured_pixels(case) >= _COLOUR_PIXELS:
        found.append("colour flow or coloured marks lie in the lesion")
    if _is_hollow(roi.mask):
        found.append("the mask seems to be an outline that was not filled in")
    share = _saturated_share(scan.pixels[inside], pixels)
    if share >= _SATURATED_SHARE:
        found.append(f"{share:.0%} of the lesion is saturated")
    cut = _pixels_on_panel_edge(case) + on_display * _pixels_on_sector_edge(scan.pixels, inside)
    if cut >= max(0.15 * math.sqrt(np.count_nonzero(inside)), 4):
        found.append("the lesion seems cut off by the field of view")
    return tuple(found)


def _stroke_pixels(pixels: np.ndarray, inside: np.ndarray) -> int:
    """Pixels of bright lines that are thin and sharp from side to side.

    A beam is several pixels wide, so it cannot draw such lines; every letter and calliper has one.
    """
    grey = pixels.astype(np.int16)
    centre = grey[:, 3:-3]
    sides = np.maximum(grey[:, :-6], grey[:, 6:])
    contrast = (centre - sides) * inside[:, 3:-3]
    if contrast.max(initial=0) <= _STROKE_CONTRAST:
        return 0
    grain = np.median(np.abs(np.diff(grey, axis=1))[inside[:, 1:]])  # noise is thin and sharp too
    thin = contrast > max(_STROKE_CONTRAST, _STROKE_OVER_GRAIN * grain)
    sharp = centre - np.minimum(grey[:, 2:-4], grey[:, 4:-2]) > _STROKE_EDGE
    return int(np.count_nonzero(thin & sharp))


def _coloured_pixels(case: Case) -> int:
    """Lesion pixels whose colour is not the picture's tint, which is one colour for each grey."""
    if case.colour_of is None:
        return 0
    colour = case.colour_of(case.roi.box)
    red, green, blue = (colour[::2, ::2, channel].astype(np.int16) for channel in range(3))
    if max(np.abs(red - green).max(), np.abs(blue - green).max()) < _CHROMA_OFF_TINT:
        return 0

    ratio, found = tint_of(case, step=4), _chroma(colour[case.roi.mask])
    grey = case.scan.pixels[case.roi.box][case.roi.mask]
    strength = (found @ ratio / max(ratio @ ratio, 1e-9)).clip(0, 2.0 * grey)
    off_tint = np.abs(found - strength[:, None] * ratio).max(axis=1)
    return int(np.count_nonzero(off_tint > _CHROMA_OFF_TINT))


def tint_of(case: Case, *, step: int) -> np.ndarray:
    """Red and blue less green, over grey. Flow fills too little of a frame to move the median."""
    frame = case.scan.pixels
    if case.colour_of is None or frame.ndim != 2:
        return np.zeros(2)
    sample = case.colour_of(whole_box(frame.shape))[::step, ::step]
    greys, chromas = frame[::step, ::step].ravel(), _chroma(sample).reshape(-1, 2)
    # It grows with the grey value from black, so one ratio describes it, save near white.
    lit = (greys > _TISSUE) & (greys < 200)
    return np.median(chromas[lit] / greys[lit, None], axis=0) if lit.any() else np.zeros(2)


def _chroma(colour: np.ndarray) -> np.ndarray:
    return colour[..., [0, 2]].astype(np.float32) - colour[..., 1:2]


def _is_hollow(mask: np.ndarray) -> bool:
    """Whether far more pixels are enclosed on all four sides than are in the mask."""
    pixels = np.count_nonzero(mask)
    if 4 * pixels > mask.size:
        return False
    enclosed = np.ones(mask.shape, bool)
    for turns in range(4):
        enclosed &= np.rot90(np.logical_or.accumulate(np.rot90(mask, turns), axis=0), -turns)
    return bool(np.count_nonzero(enclosed) > 4 * pixels)


def _saturated_share(lesion: np.ndarray, frame: np.ndarray) -> float:
    """The lesion's share at the frame's brightest value, if that is near its type's top."""
    peak = lesion.max()
    if lesion.dtype.kind != "u" or peak < 0.85 * np.iinfo(lesion.dtype).max:
        return 0.0
    at_peak = np.count_nonzero(lesion == peak)
    return float(at_peak / len(lesion)) if at_peak > 2 and peak >= frame.max() - 5 else 0.0


def _pixels_on_panel_edge(case: Case) -> int:
    roi, shape = case.roi, case.scan.pixels.shape
    if roi.mask.shape == shape and roi.mask.all():
        return 0  # a patch that was cut out on purpose
    panel = case.field_of_view or whole_box(shape)
    return sum(
        _pixels_in_line(roi, axis, line)
        for axis, (side, size) in enumerate(zip(panel, shape, strict=True))
        for line in (side.start, min(side.stop, size) - 1)
    )


def _pixels_in_line(roi: Roi, axis: int, line: int) -> int:
    side = roi.box[axis]
    if not side.start <= line < side.stop:
        return 0
    return int(np.count_nonzero(roi.mask.take(line - side.start, axis)))


def _pixels_on_sector_edge(pixels: np.ndarray, inside: np.ndarray) -> int:
    """Lesion pixels beside which tissue turns at once into lasting black. A shadow fades."""
    black = pixels <= _BLACK
    if not (black & ~inside).any():
        return 0
    tissue, on_edge = inside & (pixels >= _TISSUE), np.zeros(pixels.shape, bool)
    for turns in range(4):
        dark, lit, edge = (np.rot90(each, turns) for each in (black, tissue, on_edge))
        black_from_the_side = np.logical_and.accumulate(dark, axis=0)
        edge[_BLACK_DEPTH:] |= lit[_BLACK_DEPTH:] & black_from_the_side[_BLACK_DEPTH - 1 : -1]
    return int(np.count_nonzero(on_edge))
