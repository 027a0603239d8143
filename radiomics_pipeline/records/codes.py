"""Which codes a variable takes. Letter case, full stops, spaces and underscores do not count."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from radiomics_pipeline.inputs.table import column_key

SEPARATOR = "//"

_ICD = re.compile(r"[A-Z\d]\d[\dA-Z.]{1,6}", re.IGNORECASE)


@lru_cache(maxsize=2**17)
def parts_of(code: str) -> tuple[str, ...]:
    return tuple(column_key(code.replace(".", "")).split(SEPARATOR))


def matches(code: str, patterns: Iterable[str]) -> bool:
    """A pattern's parts come in order among the code's, from its first unless it starts with //.

    Examples
    --------
    >>> matches("DIAGNOSIS//ICD//10//I2699", ["diagnosis//I26.*"])
    True
    >>> matches("LAB//220045//bpm", ["220045"]), matches("LAB//220045//bpm", ["//220045"])
    (False, True)
    """
    codes = _each_code(code)
    return any(_fits(parts, *_wanted(it)) for it in patterns for parts in codes)


@lru_cache(maxsize=2**17)
def _each_code(cell: str) -> list[tuple[str, ...]]:
    """A cell may list a stay's diagnoses, as I10;I26.99."""
    *head, last = cell.split(SEPARATOR)
    listed = re.split(r"[;,|\s]+", last.strip(" ;,|"))
    codes = listed if all(map(_ICD.fullmatch, listed)) else []
    return [parts_of(SEPARATOR.join([*head, it])) for it in dict.fromkeys([last, *codes])]


@lru_cache(maxsize=2**12)
def _wanted(pattern: str) -> tuple[str, ...]:
    return tuple(re.sub(r"[\[?]", r"[\g<0>]", part) for part in parts_of(pattern))


def _fits(parts: tuple[str, ...], first: str, *others: str) -> bool:
    if first and not fnmatchcase(parts[0], first):
        return False
    left = iter(parts[bool(first) :])
    return all(any(fnmatchcase(part, wanted) for part in left) for wanted in others)
