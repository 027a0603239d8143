"""The `setting` and `voxelSetting` sections. Defaults are pyradiomics'."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, TypeVar

import pywt
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel

from imaging.settings.region import Region

MAX_GREY_LEVELS = 4096
MAX_REGIONS = 10

# In the order of their numbers in SimpleITK, from 1.
INTERPOLATORS = (
    *("sitkNearestNeighbor", "sitkLinear", "sitkBSpline", "sitkGaussian", "sitkLabelGaussian"),
    *(f"sitk{it}WindowedSinc" for it in ("Hamming", "Cosine", "Welch", "Lanczos", "Blackman")),
)
_INTERPOLATOR_NUMBERS = {str(number): it for number, it in enumerate(INTERPOLATORS, 1)}
_INTERPOLATOR_NUMBERS["23"] = "sitkBSpline"  # its number in later versions


def _as_list(value: Any) -> Any:
    """A command line separates a list by commas, and a file may give one item bare."""
    if isinstance(value, str):
        return [part.strip() for part in value.strip("[]() ").split(",")]
    return [value] if isinstance(value, int | float) else value


def _as_written(number: Any) -> Any:
    """Columns are named after it, and 1 gives another name than 1.0."""
    if isinstance(number, str):
        return int(number) if number.isdigit() else float(number)
    return number.item() if hasattr(number, "item") else number


Item = TypeVar("Item")
Listed = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
Scale = Annotated[int | float, Field(gt=0, le=1000), BeforeValidator(_as_written)]
Aggregation = Literal["2D_avg", "2D_comb", "2.5D_avg", "2.5D_comb", "3D_avg", "3D_comb"]
Norm = Literal["manhattan", "euclidean", "infinity", "no_weighting"]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        serialize_by_alias=True,
        allow_inf_nan=False,
    )


class ImageSetting(Section):
    """The settings that may differ from one image type to the next."""

    bin_width: float = Field(default=25.0, gt=0)
    bin_count: int | None = Field(default=None, gt=0, le=MAX_GREY_LEVELS)
    voxel_array_shift: float = 0
    ivh_bin_width: float | None = Field(default=None, gt=0)

    force_2d: bool = Field(default=False, alias="force2D")
    force_2d_dimension: int = Field(default=0, ge=0, le=2, alias="force2Ddimension")
    aggregation: Aggregation | None = None
    distances: Listed[Annotated[int, Field(ge=1, le=20)]] = Field(default=(1,), min_length=1)
    weighting_norm: Norm | None = None
    symmetrical: bool = Field(default=True, alias="symmetricalGLCM")
    gldm_a: int = Field(default=0, ge=0, alias="gldm_a")

    sigma: Listed[Scale] = Field(default=(), max_length=50)
    wavelet: str = "coif1"
    level: int = Field(default=1, ge=1, le=8)
    start_level: int = Field(default=0, ge=0, le=8, alias="start_level")
    gradient_use_spacing: bool = True
    lbp_radius: float = Field(default=1, gt=0, le=100, alias="lbp2DRadius")
    lbp_samples: int = Field(default=8, ge=1, le=256, alias="lbp2DSamples")
    lbp_method: Literal["default", "ror", "uniform", "var"] = Field(
        default="uniform", alias="lbp2DMethod"
    )
    sphere_levels: int = Field(default=2, ge=1, le=16, alias="lbp3DLevels")
    sphere_radius: float = Field(default=1, gt=0, le=100, alias="lbp3DIcosphereRadius")
    sphere_subdivision: int = Field(default=1, ge=0, le=4, alias="lbp3DIcosphereSubdivision")

    # IBSI's filters.
    boundary: Literal["zero", "nearest", "periodic", "mirror"] = "mirror"
    pooling: Literal["max", "mean"] | None = None
    support: int = Field(default=3, ge=1, le=255)
    cutoff: float = Field(default=4, gt=0, le=16)
    kernel: Listed[Annotated[str, Field(pattern=r"^([LES]3|[LESWR]5){2,3}$")]] = ()
    energy_distance: int | None = Field(default=None, ge=0, le=127)
    wavelength: float | None = Field(default=None, gt=0)
    gamma: float = Field(default=1, ge=0.05, le=20)
    theta: float = 0
    theta_step: float = Field(default=45, ge=1, le=180)
    orthogonal_planes: bool = False
    riesz: Listed[Annotated[int, Field(ge=0, le=8)]] = Field(default=(), max_length=3)

    @field_validator("wavelet", mode="before")
    @classmethod
    def _known_wavelet(cls, wavelet: Any) -> str:
        name = getattr(wavelet, "name", wavelet)
        require_known(name, pywt.wavelist(kind="discrete"), "wavelet")
        return name

    @field_validator("support")
    @classmethod
    def _centred(cls, support: int) -> int:
        if support % 2 == 0:
            raise ValueError(f"must be odd, so that it has a centre, but it is {support}")
        return support

    def flat_axis(self, dimensions: int) -> int | None:
        """The axis of a volume along which filters do not look."""
        return self.force_2d_dimension if self.force_2d and dimensions == 3 else None

    def texture_flat_axis(self, dimensions: int) -> int | None:
        if self.aggregation is None or dimensions == 2:
            return self.flat_axis(dimensions)
        return None if self.aggregation.startswith("3D") else self.force_2d_dimension

    @property
    def by_slice(self) -> bool:
        return self.aggregation in ("2D_avg", "2D_comb")

    @property
    def merging_norm(self) -> Norm | None:
        """How the directions' matrices are weighted, if they are merged."""
        merged = (self.aggregation or "").endswith("comb")
        return self.weighting_norm or ("no_weighting" if merged else None)


class Setting(ImageSetting):
    """The `setting` section."""

    label: int | None = Field(default=None, ge=1)
    label_channel: int | None = Field(default=None, ge=0, alias="label_channel")
    minimum_roi_dimensions: int = Field(default=2, ge=1, le=3, alias="minimumROIDimensions")
    minimum_roi_size: int | None = Field(default=None, ge=0, alias="minimumROISize")
    correct_mask: bool = False
    geometry_tolerance: float | None = Field(default=None, ge=0)
    additional_info: bool | None = None

    normalize: bool = False
    normalize_scale: float = Field(default=1, gt=0)
    remove_outliers: float | None = Field(default=None, gt=0)
    resampled_pixel_spacing: Listed[Annotated[float, Field(ge=0)]] | None = Field(
        default=None, min_length=2, max_length=3
    )
    interpolator: str | None = "sitkBSpline"
    pre_crop: bool = False
    pad_distance: int = Field(default=5, ge=0)
    resegment_range: Listed[float] | None = Field(default=None, min_length=1, max_length=2)
    resegment_mode: Literal["absolute", "relative", "sigma"] = "absolute"
    resegment_shape: bool = False

    # Our own.
    ibsi: bool = False
    equalise: bool = False
    pixel_size: float | None = Field(default=None, gt=0)
    region_texts: tuple[str, ...] = Field(default=(), alias="regions", max_length=MAX_REGIONS)
    contact_label: str | None = Field(default=None, coerce_numbers_to_str=True)

    @field_validator("interpolator", mode="before")
    @classmethod
    def _known_interpolator(cls, given: Any) -> str | None:
        if (name := _INTERPOLATOR_NUMBERS.get(str(given), given)) is not None:
            require_known(name, INTERPOLATORS, "interpolator")
        return name

    @field_validator("region_texts", mode="before")
    @classmethod
    def _known_regions(cls, texts: Any) -> Any:
        texts = texts.split(",") if isinstance(texts, str) else texts or ()
        return tuple({Region.parse(str(text)): str(text).strip() for text in texts}.values())

    @model_validator(mode="after")
    def _one_resampling(self) -> Self:
        if self.resampled_pixel_spacing and self.pixel_size:
            raise ValueError("give pixelSize or resampledPixelSpacing, not both")
        if self.resampled_pixel_spacing and self.interpolator is None:
            raise ValueError("resampledPixelSpacing needs an interpolator, which is empty")
        return self

    @property
    def tolerance(self) -> float:
        return self.geometry_tolerance or 1e-6  # ITK's default

    @property
    def regions(self) -> list[Region]:
        return [Region.parse(text) for text in self.region_texts]

    @property
    def kept_range(self) -> tuple[float, ...]:
        """The known ends of the resegmentation range, from which IBSI counts its bins."""
        is_known = self.ibsi and self.resegment_mode == "absolute"
        return tuple(sorted(self.resegment_range or ())) * is_known


class VoxelSetting(Section):
    """The `voxelSetting` section. `voxelBatch` has no effect: no batch is held in memory."""

    kernel_radius: int = Field(default=1, ge=1, le=25)
    masked_kernel: bool = True
    init_value: float = Field(default=0, allow_inf_nan=True)
    voxel_batch: int = -1

    @field_validator("init_value", mode="before")
    @classmethod
    def _as_yaml_spells_it(cls, value: Any) -> Any:
        return "nan" if str(value).lower() == ".nan" else value


def require_known(name: object, known: Collection[str], kind: str) -> None:
    if not isinstance(name, str) or name not in known:
        by_case = {choice.lower(): choice for choice in known}
        close = get_close_matches(str(name).lower(), by_case, n=1)
        advice = f"Did you mean {by_case[close[0]]}?" if close else f"Use {', '.join(known)}."
        raise ValueError(f"{name} is not a supported {kind}. {advice}")
