"""Choosing the lesion among a mask's segments."""

from collections.abc import Sequence
from dataclasses import replace

from imaging.errors import CaseError
from imaging.io.files import Drawing, MaskFile, Segment
from imaging.scan import Roi

_MOST_LISTED = 20


def choose_lesion(mask: MaskFile, label: str | None, layer: int | None) -> Drawing:
    """The segment that `label` numbers or names, or else the only one there is."""
    layers = sorted({segment.layer for segment in mask.segments})
    if layer is not None and layers and layer not in layers:
        raise CaseError(f"the mask has no channel {layer}, only {', '.join(map(str, layers))}")
    offered = [segment for segment in mask.segments if layer in (None, segment.layer)]
    if label is None or not offered:
        chosen = [segment for segment in offered if not segment.is_background]
    else:
        chosen = _called(label, offered)
        if not chosen:
            raise CaseError(f"the mask holds no label {label}, only {_listed(offered)}")
    if len(chosen) > 1:
        advice = "Choose one, by its number or name, in the Label column"
        if len({segment.layer for segment in chosen}) > 1:
            advice += "; a number may need the Label_channel column too"
        elif len(chosen) > 8 and not any(segment.name for segment in chosen):
            advice += "; or, if these are a smoothed edge, save the mask without anti-aliasing"
        raise CaseError(f"the mask holds the labels {_listed(chosen)}. {advice}")

    lesion = chosen[0].draw() if chosen else None
    if lesion is None:
        raise CaseError("the mask is empty: it has 0 lesion pixels")
    if label is None and _is_inverted(lesion, mask.shape):
        raise CaseError("the mask covers the image's whole border, so it seems to be inverted")
    return Drawing(lesion, mask, chosen[0].layer)


def usual_choice(
    mask: MaskFile, label: str | None, layer: int | None
) -> tuple[str | None, int | None]:
    """Where the user chose none, pyradiomics' channel 0, and its label 1 if the mask has that."""
    if layer is None and (label or "1").isdigit():
        layer = 0
    if label is None and any(it.layer == layer and it.number == "1" for it in mask.segments):
        label = "1"
    return label, layer


def set_apart(mask: MaskFile, label: str) -> tuple[MaskFile, Roi | None]:
    """The mask without a second label, such as a capsule; and that label, if it was drawn."""
    second = _called(label, mask.segments)
    rest = [segment for segment in mask.segments if segment not in second]
    return replace(mask, segments=rest), Roi.union([roi for it in second if (roi := it.draw())])


def _called(label: str, segments: Sequence[Segment]) -> list[Segment]:
    exactly = [each for each in segments if label in (each.number, each.name)]
    return exactly or [
        each for each in segments if label.casefold() in (each.number, (each.name or "").casefold())
    ]


def _listed(segments: Sequence[Segment]) -> str:
    layered = len({segment.layer for segment in segments}) > 1
    names = []
    for segment in segments[:_MOST_LISTED]:
        details = ", ".join(filter(None, [segment.name, f"channel {segment.layer}" * layered]))
        names.append(f"{segment.number} ({details})" if details else segment.number)
    return ", ".join(names) + (", ..." if len(segments) > _MOST_LISTED else "")


def _is_inverted(lesion: Roi, shape: tuple[int, ...]) -> bool:
    if lesion.mask.shape != shape or lesion.mask.all():
        return False
    return all(lesion.mask.take([0, -1], axis).all() for axis, size in enumerate(shape) if size > 1)
