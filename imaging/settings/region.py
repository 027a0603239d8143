"""A region within or around the lesion, as users write it."""

import re
from typing import NamedTuple, Self

_REGION = re.compile(r"(core|ring)(?:(\d+(?:\.\d+)?)-)?(\d+(?:\.\d+)?)(mm|%)")


class Region(NamedTuple):
    """A `core` lies deeper than `far` inside the outline; a `ring` from `near` to `far` outside."""

    kind: str
    near: float
    far: float
    unit: str  # mm, or % of the lesion's radius

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _REGION.fullmatch("".join(text.lower().split())):
            region = cls(match[1], float(match[2] or 0), float(match[3]), match[4])
            if region.near < region.far <= 500 and not (region.kind == "core" and match[2]):
                return region
        raise ValueError(f"{text} is no region. Write, say, core 30%, ring 3mm or ring 3-6mm")

    def unit_length(self, radius: float) -> float:
        """One of its units, in those of the lesion's `radius`."""
        return radius / 100 if self.unit == "%" else 1.0

    @property
    def name(self) -> str:
        near = f"{self.near:g}to" if self.near else ""
        return f"{self.kind}{near}{self.far:g}{self.unit.replace('%', 'pct')}"
