"""What happens to a scan before either engine measures it."""

from imaging.errors import CaseError
from imaging.filters.equalise import equalise
from imaging.scan import Roi, Scan, crop
from imaging.settings import Setting

FEWEST_PIXELS = 5


def preprocess(scan: Scan, roi: Roi, setting: Setting) -> tuple[Scan, Roi]:
    """Check that the lesion can be measured, then crop and equalise as `setting` asks."""
    pixels = int(roi.mask.sum())
    needed = FEWEST_PIXELS if setting.minimum_roi_size is None else setting.minimum_roi_size + 1
    if pixels < needed:
        raise CaseError(f"the lesion has {pixels} pixels, and at least {needed} are needed")
    if sum(size > 1 for size in roi.mask.shape) < setting.minimum_roi_dimensions:
        size = " x ".join(map(str, roi.mask.shape))
        raise CaseError(f"the lesion spans {size} pixels, which minimumROIDimensions rules out")
    if setting.force_2d and scan.pixels.ndim == 3:
        raise CaseError("it is a volume, on which force2D is not supported")
    if setting.pre_crop:
        scan, roi = crop(scan, roi, roi.box_with_margin(setting.pad_distance, scan.pixels.shape))
    if setting.equalise:
        scan = equalise(scan, roi)
    return scan, roi
