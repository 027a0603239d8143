"""Arrays as fields of a stored model: a type, a shape and the bytes in base 64."""

from base64 import b64decode, b64encode
from typing import Annotated, Any

import numpy as np
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

_TYPES = ("<f8", "<f4", "<i4", "<i2", "|u1")


def _written(array: np.ndarray) -> dict[str, Any]:
    array = array.astype(array.dtype.newbyteorder("<"))
    return {
        "type": array.dtype.str,
        "shape": array.shape,
        "bytes": b64encode(array.tobytes()).decode(),
    }


def _read(written: Any) -> np.ndarray:
    if written["type"] not in _TYPES:
        raise ValueError(f"an array's type is {written['type']}")
    return (
        np.frombuffer(b64decode(written["bytes"]), written["type"]).reshape(written["shape"]).copy()
    )


_SCHEMA = core_schema.no_info_plain_validator_function(
    _read, serialization=core_schema.plain_serializer_function_ser_schema(_written)
)
Array = Annotated[np.ndarray, GetPydanticSchema(lambda *_: _SCHEMA)]
