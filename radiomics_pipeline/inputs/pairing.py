"""Pairing a folder's images with their masks. Between two candidates it never guesses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from radiomics_pipeline.inputs.folder_listing import Found, Kind, composed

Key = tuple[str, ...]  # a path without the words that only say "image" or "mask"

_GAP = r"[-_. ]"
_MASK = r"masks?|seg(?:mentation)?s?|labels?|rois?|gt|ground_?truth|annotations?|rtstruct"
_LESION = r"tumou?r|lesion"
_IMAGE = r"images?|imgs?|scans?|dicoms?|us"
_MASK_FOLDER = re.compile(rf"(?:^|{_GAP})(?:{_MASK})(?=tr$|ts$|$)|^(?:{_MASK}){_GAP}", re.I)
_IMAGE_FOLDER = re.compile(rf"(?:^|{_GAP})(?:{_IMAGE})(?=tr$|ts$|$)|^(?:{_IMAGE}){_GAP}", re.I)
# A short number after the word counts a case's masks: a_mask_1.png beside a_mask.png.
_MASK_NAME = re.compile(
    r"^untitled$|^segmentation(?:_\d)?-segment.*"  # what ITK-SNAP and 3D Slicer suggest
    rf"|(?:{_GAP}(?:{_MASK}|{_LESION}))+(?:{_GAP}?\d)?$"
    rf"|^(?:{_MASK}|{_LESION})(?:{_GAP}(?:{_MASK}))*$|^(?:{_MASK})(?:{_GAP}|(?=\d))",
    re.I,
)
_LAST_MASK_WORD = re.compile(rf"{_GAP}(?:{_MASK})$", re.I)
_IMAGE_NAME = re.compile(rf"(?:^|{_GAP})(?:{_IMAGE})$|^(?:{_IMAGE})(?:{_GAP}|(?=\d))", re.I)


@dataclass
class Match:
    """The files that claim to be one case. It is a pair if there is one of each."""

    key: Key
    images: list[Found] = field(default_factory=list)
    masks: list[Found] = field(default_factory=list)


def match_by_layout(files: list[Found]) -> list[Match]:
    matches = gather(_claims(files))
    _merge_rivals(matches)
    # Only what is still unpaired loses its word for "image": img_1 and us_1 may both be cases.
    unpaired = [key for key, each in matches.items() if key and not (each.images and each.masks)]
    for match in [matches.pop(key) for key in unpaired]:
        key = tuple(filter(None, (*match.key[:-1], _IMAGE_NAME.sub("", match.key[-1]))))
        merged = matches.setdefault(key, Match(key))
        merged.images += match.images
        merged.masks += match.masks
    for match in matches.values():
        # ITK-SNAP's own habit: case.nii.gz saved beside case.dcm.
        drawn = [each for each in match.images if each.kind is Kind.EDITOR_FILE]
        if not match.masks and len(match.images) == 2 and len(drawn) == 1:
            match.images.remove(drawn[0])
            match.masks += drawn
    _adopt_unnamed_masks(matches)
    return [match for match in matches.values() if match.images or match.masks]


def gather(claims: Iterable[tuple[Found, bool, Key]]) -> dict[Key, Match]:
    matches: dict[Key, Match] = {}
    for found, is_mask, key in claims:
        match = matches.setdefault(key, Match(key))
        (match.masks if is_mask else match.images).append(found)
    return matches


def _claims(files: list[Found]) -> Iterator[tuple[Found, bool, Key]]:
    """Each file, whether it is a mask, and the case that it claims to belong to."""
    places = {found: _place(found) for found in files}
    # P1_lesion1 is an image after all if masks/P1_lesion1 or P1_lesion1_mask outlines it.
    outlined = {
        found: (*folders, _LAST_MASK_WORD.sub("", found.stem))
        for found, (folders, in_mask_folder) in places.items()
        if in_mask_folder or _LAST_MASK_WORD.search(found.stem)
    }
    names = {
        (*places[found][0], found.stem)
        for found in files
        if found not in outlined and found.kind is not Kind.OUTLINE
    }
    lesion_images = {
        key for key in names & set(outlined.values()) if re.search(_LESION, key[-1], re.I)
    }

    for found, (folders, in_mask_folder) in places.items():
        key = outlined.get(found, (*folders, found.stem))
        if key in lesion_images:
            yield found, found in outlined or found.kind is Kind.OUTLINE, key
            continue
        stem, named_as_mask = _MASK_NAME.subn("", found.stem, count=1)
        is_mask = found.kind is Kind.OUTLINE or bool(named_as_mask) or in_mask_folder
        if not is_mask and any(
            part.startswith(("imagesTr", "imagesTs")) for part in found.path.parts
        ):
            stem = stem.removesuffix("_0000")  # nnU-Net's first channel
        key = tuple(filter(None, (*folders, stem)))
        # P1_mask_2 may be P1's second mask, or the mask of P1_2. Then it claims both.
        numbered = named_as_mask and re.search(rf"{_GAP}\d$", found.stem)
        if numbered and (other := (*folders, stem + numbered[0])) in names:
            yield found, True, other
            if key not in names:
                continue
        yield found, is_mask, key


def _place(found: Found) -> tuple[Key, bool]:
    """The file's folders as part of a key, and whether they are for masks."""
    folders = [composed(part) for part in found.path.parts[:-1]]
    # The innermost folder that says anything decides: segmentation/images/ holds images.
    telling = [it for it in folders if _MASK_FOLDER.search(it) or _IMAGE_FOLDER.search(it)]
    parts = (_IMAGE_FOLDER.sub("", _MASK_FOLDER.sub("", folder)) for folder in folders)
    key = tuple(part for part in parts if part.lower() not in ("", "tr", "ts"))
    return key, bool(telling and _MASK_FOLDER.search(telling[-1]))


def _merge_rivals(matches: dict[Key, Match]) -> None:
    """Images that one mask claims become the candidates of one case."""
    first_claim: dict[Found, Match] = {}
    for match in matches.values():
        for mask in list(match.masks):
            rival = first_claim.setdefault(mask, match)
            if rival is not match:
                rival.images += match.images
                match.masks.remove(mask)


def _adopt_unnamed_masks(matches: dict[Key, Match]) -> None:
    """In a patient's folder, `mask.nrrd` or a DICOM outline belongs to the image beside it."""
    with_images: defaultdict[Key, list[Match]] = defaultdict(list)
    for match in matches.values():
        for folder in {match.key, match.key[:-1]} if match.images else ():
            with_images[folder].append(match)
    for match in [each for each in matches.values() if each.masks and not each.images]:
        folder = match.key
        if not with_images[folder] and all(map(_is_dicom_outline, match.masks)):
            folder = folder[:-1]
        beside = with_images[folder]
        if len(beside) == 1:
            beside[0].masks += match.masks
            beside[0].key = folder or beside[0].key
            match.masks = []
        elif beside:
            match.images = [image for each in beside for image in each.images]


def _is_dicom_outline(found: Found) -> bool:
    return found.kind is Kind.OUTLINE and not found.path.name.lower().endswith((".json", ".nrrd"))
