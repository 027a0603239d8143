"""The kinds of derived image, and the column prefixes that each gives."""

from enum import StrEnum
from itertools import product

from imaging.settings.sections import Setting


class ImageType(StrEnum):
    ORIGINAL = "Original"
    WAVELET = "Wavelet"
    SQUARE_ROOT = "SquareRoot"
    LOGARITHM = "Logarithm"
    GRADIENT = "Gradient"
    SQUARE = "Square"
    EXPONENTIAL = "Exponential"
    LOG = "LoG"
    LBP_2D = "LBP2D"
    LBP_3D = "LBP3D"
    MEAN = "Mean"
    LAWS = "Laws"
    GABOR = "Gabor"
    SIMONCELLI = "Simoncelli"


USUAL_IMAGES = tuple(ImageType)[:7]  # the thyroid paper's
PYRADIOMICS_IMAGES = tuple(ImageType)[:10]


def prefixes_of(image_type: ImageType, setting: Setting, dimensions: int) -> list[str]:
    """In the order that the filter gives its images."""
    axes = dimensions - (setting.flat_axis(dimensions) is not None)
    scales = [f"sigma-{str(sigma).replace('.', '-')}-mm" for sigma in dict.fromkeys(setting.sigma)]
    match image_type:
        case ImageType.WAVELET:
            smooth, *details = ("".join(band) for band in product("LH", repeat=axes))
            stems = ["wavelet", *(f"wavelet{level}" for level in range(2, setting.level + 1))]
            bands = [f"{stem}-{band}" for stem in stems for band in details]
            return [*bands, f"{stems[-1]}-{smooth}"]
        case ImageType.LOG:
            return [f"log-{scale}-{axes if setting.ibsi else 3}D" for scale in scales]
        case ImageType.LBP_2D:
            return ["lbp-2D"]
        case ImageType.LBP_3D:
            levels = [f"lbp-3D-m{level + 1}" for level in range(setting.sphere_levels)]
            return [*levels, "lbp-3D-k"] if dimensions == 3 else []
        case ImageType.LAWS:
            return [f"laws-{kernel}" for kernel in dict.fromkeys(setting.kernel)]
        case ImageType.GABOR:
            return [f"gabor-{scale}" for scale in scales]
        case ImageType.SIMONCELLI:
            return [f"simoncelli{level + 1}" for level in range(setting.level)]
        case _:
            return [image_type.lower()]
