"""How a picture was taken. A model could learn this instead of the lesion."""

from typing import NamedTuple

from imaging.io.case import Case
from imaging.quality.artefacts import CALLIPERS, tint_of

_VISIBLE_TINT = 0.02  # of the grey value


class Acquisition(NamedTuple):
    scanner: str | None = None
    tinted: bool = False
    callipers: bool = False


def acquisition_of(case: Case, artefacts: tuple[str, ...]) -> Acquisition:
    tinted = abs(tint_of(case, step=16)).max() > _VISIBLE_TINT
    return Acquisition(case.scanner, bool(tinted), CALLIPERS in artefacts)
