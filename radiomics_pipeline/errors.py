"""Expected errors, and help with wording them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from imaging.errors import CaseError

__all__ = ["CaseError", "InputError", "counted", "did_you_mean", "listed"]


class InputError(ValueError):
    """The command cannot run. The message says where the problem is and what to do."""


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    by_case = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(name.casefold(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]}?" if close else ""


def listed(items: Sequence[object], most: int = 12) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
