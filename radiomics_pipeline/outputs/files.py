"""Atomic writes, and the guard that protects inputs."""

import hashlib
import os
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from radiomics_pipeline.errors import InputError

_RESERVED = re.compile(r"(index|con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that becomes `path` only if the block finishes."""
    temporary = path.with_name(f".radpipe-{secrets.token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _created(temporary) as file:
            yield file
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def _created(path: Path) -> Iterator[BinaryIO]:
    """Where Linux allows, the file has no name until it is whole, so even `kill -9` leaves none."""
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        descriptor = None
    with path.open("wb") if descriptor is None else os.fdopen(descriptor, "wb") as file:
        yield file
        if descriptor is not None:
            file.flush()
            # Any `src_dir_fd` makes Python call linkat, which follows the link in /proc.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that is an input or cannot be written."""
    existing = {}
    for output in outputs:
        folder = next(parent for parent in output.absolute().parents if parent.exists())
        if output.is_dir():
            raise InputError(f"{output} is a folder; the output must be a file.")
        # It would be replaced, not written to.
        if (output.exists() and not output.is_file()) or output.absolute().parent == Path("/dev"):
            raise InputError(
                f"{output} is a device or a pipe; the output must be an ordinary file."
            )
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{output} cannot be written: {folder} is not a writable folder.")
        if output.exists():
            existing[_identity(output)] = output
    for path in inputs if existing else ():
        if os.path.isfile(path) and _identity(path) in existing:  # noqa: PTH113  (never raises)
            raise InputError(f"{existing[_identity(path)]} is an input. Choose another output.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def file_stems(ids: Sequence[str]) -> list[str]:
    """Each ID as a file name. One that is unsafe on some system, or clashes, gains a checksum."""
    spelt_alike = Counter(each.casefold() for each in ids)
    stems = []
    for each in ids:
        stem = re.sub(r"[^\w.\- ]|^[.\- ]", "_", each).encode()[:150].decode(errors="ignore")
        if stem != each or spelt_alike[each.casefold()] > 1 or _RESERVED.fullmatch(stem):
            stem = f"{stem.replace('.', '_')}-{hashlib.sha256(each.encode()).hexdigest()[:8]}"
        stems.append(stem)
    return stems
