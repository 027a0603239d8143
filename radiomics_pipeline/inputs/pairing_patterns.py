"""Pairing images with masks by the user's own patterns."""

import re
from pathlib import Path

from radiomics_pipeline.errors import InputError
from radiomics_pipeline.inputs.folder_listing import Found, composed
from radiomics_pipeline.inputs.pairing import Key, Match, gather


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
            claims.append((found, patterns[1] is None, (found.stem,)))
    return list(gather(claims).values())


def _compiled(pattern: str) -> re.Pattern[str]:
    if "{ID}" not in pattern or pattern.count("*") > 6:
        raise InputError(
            f"The pattern {pattern} needs {{ID}}, and at most six *, as in masks/{{ID}}.png."
        )
    seen: set[str] = set()
    parts = []
    for part in re.split(r"(\*\*/|\*|\{ID\}|\{patient\})", composed(pattern).replace("\\", "/")):
        if part in ("{ID}", "{patient}"):
            parts.append(f"(?P={part[1:-1]})" if part in seen else f"(?P<{part[1:-1]}>[^/]+)")
            seen.add(part)
        else:
            parts.append({"**/": "(?:.*/)?", "*": "[^/]*"}.get(part, re.escape(part)))
    return re.compile("".join(parts), re.I)


def _key_by_pattern(pattern: re.Pattern[str], path: Path) -> Key | None:
    found = pattern.fullmatch(composed(path.as_posix()))
    return found and tuple(found[name] for name in ("patient", "ID") if name in pattern.groupindex)
