"""Running a command from a terminal: its start, its errors and its exit status."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

import radiomics_pipeline as api

if TYPE_CHECKING:
    import pandas as pd


def call(name: str, arguments: dict[str, Any]) -> Any:
    """Call the function of the same name, whose parameters are the command's."""
    from radiomics_pipeline.batch.pools import spare_the_collector, start_early

    spare_the_collector()
    if name not in ("init", "demo") and arguments.get("cluster") is None:
        is_one = name in ("predict", "report") or arguments.get("mask") is not None
        start_early(1 if is_one else arguments["jobs"])
    with explaining_errors():
        return getattr(api, name)(**arguments)


@contextmanager
def explaining_errors() -> Iterator[None]:
    from radiomics_pipeline.console import say

    try:
        yield
    except (api.InputError, OSError) as error:
        file = getattr(error, "filename", None)
        say(
            f"Error: {file}: {error.strerror}."
            if file and isinstance(error, OSError)
            else f"Error: {error}",
            logging.CRITICAL,
        )
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        say("Stopped. The same command carries on from the cases that are in the cache.")
        raise typer.Exit(130) from None


def exit_status(table: "pd.DataFrame") -> int:
    if "status" not in table or table.empty:  # of records, where no row fails alone
        return 0
    failed = table["status"] == "failed"
    return 2 if failed.all() else int(failed.any())
