"""Reading a text file."""

import re
from pathlib import Path

from radiomics_pipeline.errors import InputError

_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # left by copying from a web page


def check_file(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: {'it is a folder' if path.is_dir() else 'no such file'}.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path}: the file is empty.")
    if size > max_bytes:
        raise InputError(f"{path}: its {size:,} bytes are past the limit of {max_bytes:,}.")


def read_text(path: Path) -> str:
    try:
        return _CODE_FENCE.sub("", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from error
