"""Messages and progress bars, on standard error."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

T = TypeVar("T")

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_console = Console(stderr=True, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    """Print a message. Control characters in users' text must not reach their terminal."""
    _console.print(_CONTROL.sub("?", message), soft_wrap=True)


def with_progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    with Progress(TextColumn(description), *columns, console=_console, refresh_per_second=4) as bar:
        task = bar.add_task(description, total=total)
        for item in items:
            bar.advance(task)
            yield item
