"""LabelMe's JSON outlines, drawn as LabelMe itself exports them: with their border."""

import base64
import io
import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from imaging.errors import OUTLINE_AS_IMAGE, CaseError
from imaging.io.files import ImageFile, MaskFile, Segment
from imaging.io.limits import MAX_OUTLINE_BYTES, check_size
from imaging.scan import Roi

_WITHOUT_AREA = ("line", "linestrip", "point", "points")


def open_image(path: Path) -> ImageFile:
    raise CaseError(OUTLINE_AS_IMAGE)


def read_mask(path: Path, image: ImageFile) -> MaskFile:
    if path.stat().st_size > MAX_OUTLINE_BYTES:
        raise CaseError(f"it is past the limit of {MAX_OUTLINE_BYTES:,} bytes")
    document = json.loads(path.read_bytes())
    if not isinstance(document, dict) or "shapes" not in document:
        raise CaseError("it is JSON, but has no `shapes` as LabelMe writes them")
    rows = int(document.get("imageHeight") or image.shape[1])
    columns = int(document.get("imageWidth") or image.shape[2])
    check_size((rows, columns))
    by_label: dict[str, list[Any]] = {}
    for shape in document["shapes"]:
        if shape.get("shape_type") not in _WITHOUT_AREA:
            by_label.setdefault(str(shape["label"]), []).append(shape)
    # The name serves as the number too: LabelMe has none, and its order differs between files.
    segments = [
        Segment(label, partial(_draw, shapes, rows, columns)) for label, shapes in by_label.items()
    ]
    return MaskFile((1, rows, columns), segments)


def _draw(shapes: list[Any], rows: int, columns: int) -> Roi | None:
    canvas = Image.new("L", (columns, rows))
    pen = ImageDraw.Draw(canvas)
    for shape in shapes:
        kind = shape.get("shape_type") or "polygon"
        points = np.array(shape["points"], np.float64).reshape(-1, 2)
        if not (np.abs(points) <= 4 * max(rows, columns)).all():
            raise CaseError("an outline lies far outside the picture")
        if kind == "rectangle" and len(points) == 2:
            pen.rectangle([*points.min(axis=0), *points.max(axis=0)], fill=1, outline=1)
        elif kind == "circle":
            radius = math.dist(*points)
            pen.ellipse([*(points[0] - radius), *(points[0] + radius)], fill=1, outline=1)
        elif kind == "mask":
            with Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]) as patch:
                check_size(patch.size)
                stencil = Image.fromarray(np.asarray(patch.convert("L")) > 0)
            canvas.paste(1, tuple(points[0].astype(int).tolist()), stencil)
        elif kind in ("polygon", "rectangle", "oriented_rectangle"):
            pen.polygon(points.ravel().tolist(), fill=1, outline=1)
        else:
            raise CaseError(f"it has a shape of the unknown type {kind}")
    return Roi.if_any(np.asarray(canvas)[None])
