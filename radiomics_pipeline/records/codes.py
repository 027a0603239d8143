"""Which codes a variable takes. Letter case, full stops, spaces and underscores do not count."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from radiomics_pipeline.inputs.table import column_key

SEPARATOR = "//"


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
    parts = parts_of(code)
    return any(_fits(parts, *_wanted(pattern)) for pattern in patterns)


@lru_cache(maxsize=2**12)
def _wanted(pattern: str) -> tuple[str, ...]:
    return tuple(re.sub(r"[\[?]", r"[\g<0>]", part) for part in parts_of(pattern))


def _fits(parts: tuple[str, ...], first: str, *others: str) -> bool:
    if first and not fnmatchcase(parts[0], first):
        return False
    left = iter(parts[bool(first) :])
    return all(any(fnmatchcase(part, wanted) for part in left) for wanted in others)
