"""Descriptors of the margin, the interior and what lies behind.

Grey differences are in standard deviations of the surrounding tissue, so gain does not move them.
A descriptor whose tissue lies outside the field of view is NaN.
"""

import numpy as np

from imaging.sonography.patch import Patch, normals, smoothed

# Distances from the outline, in radii.
_DEPTHS = np.concatenate([np.linspace(-0.3, 0.3, 16), [0.45, 0.55, 0.65, 0.75]])
_ACROSS, _TOUCHING = slice(0, 16), slice(5, 11)
_RIM, _AROUND, _FAR = slice(9, 16), slice(12, 20), slice(16, 20)
_STEP = 3  # samples: the 0.12 radii over which a margin's rise is taken
_BEHIND, _FLANK = (0.15, 1.1), (0.15, 0.8)

_FEWEST_SAMPLES = 12
_FACING = 0.7  # the cosine within which a margin faces up, or down
_DISTINCT = 0.9  # the step across a margin that can be seen
_SHADOWED = 0.6
_ANECHOIC = 0.25  # of the way from the darkest grey to the tissue's
_ECHO_FREE = 0.12  # the grain that is left in fluid
_FOCUS = 1.0


def describe_echoes(patch: Patch) -> dict[str, float]:
    facing = normals(smoothed(patch.outline, 0.1 * patch.radius))
    places = patch.outline[:, None] + facing[:, None] * _DEPTHS * patch.radius
    in_tissue = _at(patch.tissue, places)
    profiles = np.where(
        in_tissue | _at(patch.inside, places), _interpolated(patch.grey, places), np.nan
    )
    # What lies behind is lit through the lesion, so it is no standard of comparison.
    above, below = facing.imag < -_FACING, facing.imag > _FACING
    around = np.where(in_tissue, profiles, np.nan)[~below]
    tissue = around[:, _AROUND][in_tissue[~below, _AROUND]]
    found = {}
    if patch.contact is not None:
        near = _at(patch.contact, places[:, _TOUCHING])
        found["Contact"] = float(near.any(axis=1).mean())
    if len(tissue) < _FEWEST_SAMPLES or np.ptp(tissue) == 0:
        return found

    level, spread = float(np.median(tissue)), float(tissue.std())
    grey = (patch.grey - level) / spread
    found["Halo"] = float(
        _mean(_mean(around[:, _RIM], axis=1) - _mean(around[:, _FAR], axis=1)) / spread
    )
    margin = _margin(profiles[:, _ACROSS] / spread, above, below)
    return found | margin | _interior(patch, grey) | _behind(patch, grey)


def _margin(profiles: np.ndarray, above: np.ndarray, below: np.ndarray) -> dict[str, float]:
    """Each profile's steepest step, wherever it lies: no hand follows the edge exactly."""
    # Five neighbouring points together, so that speckle is not taken for a margin.
    profiles = np.mean([np.roll(profiles, it, axis=0) for it in range(-2, 3)], axis=0)
    steepest = np.abs(profiles[:, _STEP:] - profiles[:, :-_STEP]).max(axis=1)
    return {
        "MarginSharpnessAbove": float(_mean(steepest[above])),
        "MarginSharpnessBelow": float(_mean(steepest[below])),
        "MarginSharpnessSides": float(_mean(steepest[~above & ~below])),
        "MarginAbruptness": float(_mean(steepest) / max(_mean(np.ptp(profiles, axis=1)), 0.1)),
        "IndistinctMargin": float(_mean((1.5 - steepest / _DISTINCT).clip(0, 1))),
    }


def _interior(patch: Patch, grey: np.ndarray) -> dict[str, float]:
    rows, columns = (np.flatnonzero(patch.inside.any(axis=it)) for it in (1, 0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    inside, darkest = patch.inside[box], np.percentile(grey[patch.inside | patch.tissue], 0.5)
    width = 2 * round(0.1 * patch.radius) + 1
    cover = _window_sum(inside, width)
    core = cover == width**2
    core = core if core.sum() >= _FEWEST_SAMPLES else inside
    local, squares = (
        _window_sum(it * inside, width)[core] / cover[core] for it in (grey[box], grey[box] ** 2)
    )
    values, is_dark = grey[box][core], local < (1 - _ANECHOIC) * min(darkest, -1)
    return {
        "Echogenicity": float(np.median(values)),
        "Heterogeneity": float(local.std()),
        "CysticShare": float((is_dark & (squares - local**2 < _ECHO_FREE**2)).mean()),
        "BrightFoci": float(
            ((values - local > _FOCUS / 2) & (values > max(np.median(values) + _FOCUS, 0))).mean()
        ),
    }


def _behind(patch: Patch, grey: np.ndarray) -> dict[str, float]:
    """Each line of sight through the lesion's middle, against both flanks at the same depths."""
    columns = np.flatnonzero(patch.inside.any(axis=0))
    lines = columns[len(columns) // 6 : len(columns) - len(columns) // 6]
    bottoms = len(grey) - patch.inside[::-1, lines].argmax(axis=0)
    rows = bottoms + np.arange(*(round(each * patch.radius) for each in _BEHIND))[:, None]
    shown = np.pad(
        np.where(patch.tissue, grey, np.nan),
        ((0, len(rows) + len(grey)), (0, 0)),
        constant_values=np.nan,
    )
    gaps = np.maximum(columns[0] - np.arange(grey.shape[1]), np.arange(grey.shape[1]) - columns[-1])
    flanks = _mean(
        shown[:, (gaps > _FLANK[0] * patch.radius) & (gaps <= _FLANK[1] * patch.radius)], axis=1
    )
    differences = shown[rows, lines] - flanks[rows]
    if np.isfinite(differences).sum() < max(differences.size / 5, 1):
        return {}
    by_line = _mean(differences, axis=0)
    return {
        "PosteriorEchoes": float(_mean(by_line)),
        "ShadowedShare": float(_mean((-by_line / _SHADOWED - 0.5).clip(0, 1))),
    }


def _mean(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Of what is known; NaN, with no warning, if nothing is."""
    known = ~np.isnan(values)
    count = known.sum(axis=axis)
    return np.where(known, values, 0).sum(axis=axis) / np.where(count, count, np.nan)


def _at(mask: np.ndarray, places: np.ndarray) -> np.ndarray:
    rows, columns = np.rint(places.imag).astype(int), np.rint(places.real).astype(int)
    within = (rows >= 0) & (rows < mask.shape[0]) & (columns >= 0) & (columns < mask.shape[1])
    return within & mask[rows * within, columns * within]


def _interpolated(grey: np.ndarray, places: np.ndarray) -> np.ndarray:
    rows, columns = places.imag.clip(0, grey.shape[0] - 1), places.real.clip(0, grey.shape[1] - 1)
    top, left = rows.astype(int), columns.astype(int)
    right, down, across = np.ceil(columns).astype(int), rows - top, columns - left
    upper, lower = (
        grey[it, left] * (1 - across) + grey[it, right] * across
        for it in (top, np.ceil(rows).astype(int))
    )
    return upper * (1 - down) + lower * down


def _window_sum(values: np.ndarray, width: int) -> np.ndarray:
    total = np.pad(values, (width // 2 + 1, width // 2)).cumsum(axis=0, dtype=float).cumsum(axis=1)
    return (
        total[width:, width:]
        - total[:-width, width:]
        - total[width:, :-width]
        + total[:-width, :-width]
    )
