"""Expected errors, and help with wording them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Self

from imaging.errors import CaseError

__all__ = ["CaseError", "InputError", "Problems", "counted", "did_you_mean", "listed"]


class InputError(ValueError):
    """The command cannot run. The message says where the problem is and what to do."""


class Problems:
    """Gathers errors, so that the user can mend them all at once.

    As a context manager, it raises them together when the block ends.
    """

    _MOST_RAISED = 30

    def __init__(self) -> None:
        self.messages: list[str] = []

    def add(self, error: InputError) -> None:
        self.messages.append(str(error))

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Note an error that ends the block, and carry on after it."""
        try:
            yield
        except InputError as error:
            self.add(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not self.messages or not isinstance(error, InputError | None):
            return
        messages = self.messages[: self._MOST_RAISED]
        if rest := len(self.messages) - len(messages):
            messages.append(f"... and {rest:,} more, which `radpipe check` lists.")
        raise InputError("\n".join(messages + [str(error)] * (error is not None))) from error


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    by_case = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(name.casefold(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]}?" if close else ""


def listed(items: Sequence[object], most: int = 12) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
