"""Messages and progress bars, on standard error."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from radiomics_pipeline.errors import InputError

T = TypeVar("T")

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
# In a notebook, Rich would ask for widgets and show no progress without them.
_console = Console(stderr=True, force_jupyter=False, markup=False, emoji=False, highlight=False)
_verbosity = logging.INFO
logger = logging.Logger("radpipe")  # apart from the root, or a program that logs would see double
logger.addHandler(logging.NullHandler())


def printable(text: str) -> str:
    """Control characters in users' text must not reach their terminal."""
    return _CONTROL.sub("?", text)


def say(message: str, level: int = logging.INFO) -> None:
    logger.log(level, "%s", printable(message))
    if level >= _verbosity:
        _console.print(printable(message), soft_wrap=True)


def set_verbosity(level: int) -> None:
    global _verbosity
    _verbosity = level


def log_to(path: Path, level: str) -> None:
    """Add the messages of `level` and above to a file too. It must be new, or a log."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if not re.match(rb"\[\d{4}-\d\d-\d\d ", file.read(12)):
                raise InputError(
                    f"{path} holds something other than a log. Choose another log file."
                )
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setLevel(level)
    handler.setFormatter(logging.Formatter("[%(asctime)s] %(levelname).1s: %(message)s"))
    logger.addHandler(handler)


def with_progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    with Progress(
        TextColumn(description),
        *columns,
        console=_console,
        refresh_per_second=4,
        disable=_verbosity > logging.INFO,
    ) as bar:
        task = bar.add_task(description, total=total)
        for item in items:
            bar.advance(task)
            yield item
