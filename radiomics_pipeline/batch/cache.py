"""Finished cases on disk, found again by the content of their files and by the settings.

Each entry is one file that appears atomically, so runs can share a cache without locks.
"""

import hashlib
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

import imaging
from imaging.io.case import CaseSource
from imaging.io.formats import names_a_data_file
from imaging.quality.acquisition import Acquisition
from imaging.quality.duplicates import Fingerprint
from imaging.scan import Unit
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.outputs.files import write_file

_FOLDER_NAME = ".radpipe-cache"


def cache_folder(
    chosen: str | PathLike[str] | None, outputs: str | PathLike[str] | None
) -> Path | None:
    """Features derive from patients, so by default they stay with the outputs."""
    if chosen is not None:
        return Path(chosen)
    return None if outputs is None else Path(outputs, _FOLDER_NAME)


@dataclass(frozen=True)
class Cache:
    folder: Path
    salt: str  # everything but the case that a result depends on

    @classmethod
    def at(cls, folder: Path, settings: str) -> Self:
        # The source, rather than the version, so that no change to the code can go unnoticed.
        code = [*Path(imaging.__path__[0]).rglob("*.py"), *Path(__file__).parent.glob("*.py")]
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(code)))
        return cls(folder.absolute(), digest.hexdigest() + settings)

    def recall(self, source: CaseSource, measure: Callable[[CaseSource], Measured]) -> Measured:
        """The stored result for `source`; or else measure it now, and store that."""
        try:
            files = [_files_of(source.image), _files_of(source.mask)]
            stamps = _stamps(files)
            path = self._entry(source, files)
        except (OSError, ValueError):
            return measure(source)  # which explains any fault in the files
        if path.exists() and (stored := _decode(path.read_bytes())) is not None:
            return stored
        measured = measure(source)
        if _stamps(files) == stamps:  # or the result may belong to an edit made meanwhile
            write_file(path, _encode(measured))
        return measured

    def _entry(self, source: CaseSource, files: list[list[Path]]) -> Path:
        choices = (source.label, source.label_channel, source.frame, source.spacing)
        contents = [[_digest(path) for path in part] for part in files]
        key = hashlib.sha256(repr((self.salt, choices, contents)).encode()).hexdigest()
        return self.folder / key[:2] / key[2:]


def _files_of(source: object) -> list[Path]:
    if not isinstance(source, Path):
        raise ValueError("an image in memory is not cached")
    if source.is_dir():
        return sorted(path for path in source.iterdir() if path.is_file())
    if names_a_data_file(source):
        raise ValueError("a header says nothing of changes to the data file that it names")
    return [source]


def _stamps(files: list[list[Path]]) -> list[tuple[int, int] | None]:
    found = (path.stat() if path.exists() else None for part in files for path in part)
    return [status and (status.st_size, status.st_mtime_ns) for status in found]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _encode(measured: Measured) -> bytes:
    plain = ("spacing", "unit", "pixels", "frame", "warnings", "absent", "record", "acquisition")
    record = {name: getattr(measured, name) for name in plain}
    record["fingerprint"] = measured.fingerprint and [
        it.tobytes().hex() for it in measured.fingerprint
    ]
    record["features"] = len(measured.values)
    body = json.dumps(record).encode() + b"\n" + measured.values.astype("<f8").tobytes()
    body += b"" if measured.copies is None else measured.copies.astype("<f4").tobytes()
    return zlib.crc32(body).to_bytes(4) + body


def _decode(entry: bytes) -> Measured | None:
    """None for an entry that a power cut or a failing disk has damaged."""
    if len(entry) <= 4 or zlib.crc32(entry[4:]).to_bytes(4) != entry[:4]:
        return None
    header, values = entry[4:].split(b"\n", 1)
    record = json.loads(header)
    patterns = [np.frombuffer(bytes.fromhex(it), np.int8) for it in record["fingerprint"] or ()]
    copies = np.frombuffer(values, "<f4", offset=8 * record["features"])
    return Measured(
        np.frombuffer(values, "<f8", record["features"]),
        tuple(record["spacing"]),
        Unit(record["unit"]),
        record["pixels"],
        record["frame"],
        tuple(record["warnings"]),
        tuple(record["absent"]),
        {name: tuple(it) if isinstance(it, list) else it for name, it in record["record"].items()},
        Acquisition(*record["acquisition"]),
        fingerprint=Fingerprint(*patterns) if patterns else None,
        copies=copies.reshape(-1, record["features"]) if len(copies) else None,
        reused=True,
    )
