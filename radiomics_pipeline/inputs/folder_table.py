"""A folder of images and masks as a cohort table."""

from collections import Counter
from pathlib import Path

import pandas as pd

from radiomics_pipeline.console import say
from radiomics_pipeline.errors import CaseError, InputError, counted, listed
from radiomics_pipeline.inputs.folder_listing import Found, list_folder
from radiomics_pipeline.inputs.pairing import Key, Match, match_by_layout
from radiomics_pipeline.inputs.pairing_patterns import match_by_pattern
from radiomics_pipeline.inputs.roles import PATIENT_FOLDER
from radiomics_pipeline.inputs.study import Study
from radiomics_pipeline.inputs.table import Table

# Fewer folders than this are classes, centres or splits; more are patients.
_FEWEST_PATIENT_FOLDERS = 10


def read_folder(
    folder: Path, study: Study, known_ids: set[str]
) -> tuple[Table, dict[str, CaseError]]:
    """Return a row for each case with a mask, and by ID those that could not be paired.

    Of a path's parts, the ID is the one that a clinical sheet's `known_ids` use, if any.
    """
    files = list_folder(folder)
    by_pattern = study.image_pattern is not None or study.mask_pattern is not None
    matches = (
        match_by_pattern(files, study.image_pattern, study.mask_pattern)
        if by_pattern
        else match_by_layout(files)
    )
    bare = [image for match in matches if not match.masks for image in match.images]
    if bare:
        say(f"No mask was found for {counted(len(bare), 'image')}: {_names(bare, 50)}")
        say("If they have masks, name those like the others, or give --mask-pattern")
    cases = sorted((match for match in matches if match.masks), key=lambda match: match.key)
    if not any(match.images for match in cases):
        raise InputError(
            f"{folder}: no image could be paired with a mask. Describe the names with "
            "--image-pattern and --mask-pattern, as in 'scans/{ID}.dcm' and 'drawn/{ID}_*.nrrd'."
        )

    keys = [match.key or (folder.resolve().name,) for match in cases]
    ids = _ids(keys, known_ids)
    columns = {"ID": ids}
    if "{patient}" in (study.mask_pattern or ""):
        columns["patient"] = [key[0] for key in keys]
    elif not by_pattern and (patients := _patient_folders(keys, known_ids, study)):
        columns[PATIENT_FOLDER] = patients
    for role, sides in (
        ("Image", [it.images for it in cases]),
        ("Mask", [it.masks for it in cases]),
    ):
        columns[role] = [side[0].path.as_posix() if len(side) == 1 else "" for side in sides]
    unpaired = {
        case: error for case, match in zip(ids, cases, strict=True) if (error := _fault(match))
    }
    return Table.of(str(folder), pd.DataFrame(columns, dtype=object), [0] * len(ids)), unpaired


def _levels(keys: list[Key]) -> list[list[str]]:
    """Each part of the keys, from the top. A shorter key repeats its last part."""
    return [[key[min(level, len(key) - 1)] for key in keys] for level in range(max(map(len, keys)))]


def _ids(keys: list[Key], known_ids: set[str]) -> list[str]:
    levels = _levels(keys)
    distinct = [names for names in levels[::-1] if len(set(names)) == len(keys)]
    candidates = [*distinct, ["/".join(key) for key in keys]]
    return max(candidates, key=lambda names: len(known_ids.intersection(names)))


def _patient_folders(keys: list[Key], known_ids: set[str], study: Study) -> list[str] | None:
    """The folders that a clinical sheet lists, or else the first level that has many."""
    levels = _levels(keys)[:-1]
    for level, names in enumerate(levels):
        if known_ids.intersection(names):
            homes = Counter(path[-1] for path in {key[: level + 1] for key in keys})
            if repeated := [name for name, count in homes.items() if count > 1]:
                raise InputError(
                    f"Several folders are called {listed(repeated)}, and may be different "
                    "patients. List the cases in a table, or give --mask-pattern with {patient}."
                )
            return names
    # A wrong guess only makes folds stricter, but in pooling it would mix patients.
    many = (names for names in levels if len(set(names)) >= _FEWEST_PATIENT_FOLDERS)
    return None if study.pool else next(many, None)


def _fault(match: Match) -> CaseError | None:
    if not match.images:
        return CaseError("no image was found for this mask", _names(match.masks))
    for kind, candidates in (("image", match.images), ("mask", match.masks)):
        if len(candidates) > 1:
            advice = f"Choose with --{kind}-pattern, or list the cases in a table"
            return CaseError(f"each of these could be the {kind}. {advice}", _names(candidates))
    return None


def _names(files: list[Found], most: int = 12) -> str:
    return listed([each.path.as_posix() for each in files], most)
