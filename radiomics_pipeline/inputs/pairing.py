"""Pairing a folder's images with their masks. Between two candidates it never guesses."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.folder_listing import Found, Kind

Key = tuple[str, ...]  # a path without the words that only say "image" or "mask"

_GAP = r"[-_. ]"
_MASK = r"masks?|seg(?:mentation)?s?|labels?|rois?|gt|ground_?truth|annotations?|rtstruct"
_IMAGE = r"images?|imgs?|scans?|dicoms?|us"
_MASK_FOLDER = re.compile(rf"(?:^|{_GAP})(?:{_MASK})(?=tr$|ts$|$)|^(?:{_MASK}){_GAP}", re.I)
_IMAGE_FOLDER = re.compile(rf"(?:^|{_GAP})(?:{_IMAGE})(?=tr$|ts$|$)|^(?:{_IMAGE}){_GAP}", re.I)
# A short number after the word counts a case's masks: a_mask_1.png beside a_mask.png.
_MASK_NAME = re.compile(
    rf"(?:{_GAP}(?:{_MASK}|tumou?r|lesion))+(?:{_GAP}?\d)?$"
    rf"|^(?:{_MASK}|tumou?r|lesion)(?:{_GAP}(?:{_MASK}))*$|^(?:{_MASK})(?:{_GAP}|(?=\d))",
    re.I,
)
_IMAGE_NAME = re.compile(rf"(?:^|{_GAP})(?:{_IMAGE})$|^(?:{_IMAGE})(?:{_GAP}|(?=\d))", re.I)


@dataclass
class Match:
    """The files that claim to be one case. It is a pair if there is one of each."""

    key: Key
    images: list[Found] = field(default_factory=list)
    masks: list[Found] = field(default_factory=list)


def match_by_layout(files: list[Found]) -> list[Match]:
    matches = _gather(_role_and_key(found) for found in files)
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


def match_by_pattern(
    files: list[Found], image_pattern: str | None, mask_pattern: str | None
) -> list[Match]:
    """A missing pattern stands for any file that is called by the ID alone."""
    patterns = [None if it is None else _compiled(it) for it in (image_pattern, mask_pattern)]
    if len({frozenset(it.groupindex) if it else frozenset(["ID"]) for it in patterns}) > 1:
        raise InputError(
            "{patient} must be in both the image pattern and the mask pattern, or in neither."
        )
    claims = []
    for found in files:
        keys = [pattern and _key_by_pattern(pattern, found.path) for pattern in patterns]
        # The mask's pattern wins, because {ID}.png also matches a_mask.png.
        if keys[1] or keys[0]:
            claims.append((found, bool(keys[1]), keys[1] or keys[0] or ()))
        elif None in patterns:
            claims.append((found, patterns[1] is None, (_composed(found.stem),)))
    return list(_gather(claims).values())


def _gather(claims: Iterable[tuple[Found, bool, Key]]) -> dict[Key, Match]:
    matches: dict[Key, Match] = {}
    for found, is_mask, key in claims:
        match = matches.setdefault(key, Match(key))
        (match.masks if is_mask else match.images).append(found)
    return matches


def _role_and_key(found: Found) -> tuple[Found, bool, Key]:
    *folders, _ = found.path.parts or ("",)
    stem, named_as_mask = _MASK_NAME.subn("", found.stem, count=1)
    # The innermost folder that says anything decides: segmentation/images/ holds images.
    telling = [it for it in folders if _MASK_FOLDER.search(it) or _IMAGE_FOLDER.search(it)]
    in_mask_folder = bool(telling and _MASK_FOLDER.search(telling[-1]))
    is_mask = found.kind is Kind.OUTLINE or bool(named_as_mask) or in_mask_folder
    if not is_mask and any(folder.startswith(("imagesTr", "imagesTs")) for folder in folders):
        stem = stem.removesuffix("_0000")  # nnU-Net's first channel
    parts = [_IMAGE_FOLDER.sub("", _MASK_FOLDER.sub("", folder)) for folder in folders]
    parts = [part for part in parts if part.lower() not in ("tr", "ts")]
    return found, is_mask, tuple(map(_composed, filter(None, [*parts, stem])))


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


def _compiled(pattern: str) -> re.Pattern[str]:
    if "{ID}" not in pattern or pattern.count("*") > 6:
        raise InputError(
            f"The pattern {pattern} needs {{ID}}, and at most six *, as in masks/{{ID}}.png."
        )
    seen: set[str] = set()
    parts = []
    for part in re.split(r"(\*\*/|\*|\{ID\}|\{patient\})", _composed(pattern).replace("\\", "/")):
        if part in ("{ID}", "{patient}"):
            parts.append(f"(?P={part[1:-1]})" if part in seen else f"(?P<{part[1:-1]}>[^/]+)")
            seen.add(part)
        else:
            parts.append({"**/": "(?:.*/)?", "*": "[^/]*"}.get(part, re.escape(part)))
    return re.compile("".join(parts), re.I)


def _key_by_pattern(pattern: re.Pattern[str], path: Path) -> Key | None:
    found = pattern.fullmatch(_composed(path.as_posix()))
    return found and tuple(found[name] for name in ("patient", "ID") if name in pattern.groupindex)


def _composed(text: str) -> str:
    """macOS stores the accents of file names as separate characters."""
    return unicodedata.normalize("NFC", text)
