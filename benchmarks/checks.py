"""What `radpipe check` costs, how often it cries wolf, and how much it finds."""

import contextlib
import io

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from benchmarks.timing import COHORT, radpipe
from radiomics_pipeline import check
from tests.makers import MARKS


def alarms(scratch):
    radpipe("check", COHORT)
    cost = radpipe("check", COHORT, "-o", scratch / "sheet.html")
    yield f"{cost.seconds:.1f} s with the contact sheet"
    yield from (line for line in cost.messages.splitlines() if line.startswith(("Warning", "252")))

    rows = pd.read_csv(COHORT)
    pictures = [Image.open(COHORT.parent / name).convert("RGB") for name in rows["Image"]]
    masks = [np.asarray(Image.open(COHORT.parent / name).convert("L")) > 0 for name in rows["Mask"]]

    def flagged(images, masks, word):
        cases = [
            {"Image": np.asarray(image), "Mask": mask}
            for image, mask in zip(images, masks, strict=True)
        ]
        with contextlib.redirect_stderr(io.StringIO()):
            return check(pd.DataFrame(cases)).cases["message"].str.contains(word).to_numpy()

    marks = MARKS | {
        "flow": lambda pen, x, y: pen.ellipse([x - 5, y - 4, x + 5, y + 4], (190, 30, 30))
    }
    for name, mark in marks.items():
        rng, marked = np.random.default_rng(0), []
        for picture, mask in zip(pictures, masks, strict=True):
            marked.append(
                _as_jpeg(_marked(picture, mark, rng.choice(np.argwhere(mask)), name == "flow"), 90)
            )
        found = flagged(marked, masks, "colour flow" if name == "flow" else "callipers")
        yield f"simulated {name} at a random lesion pixel, then JPEG: {found.sum()} of 252 found"

    def shrunk(picture, resampling):
        return picture.resize([int(0.7 * side) for side in picture.size], resampling)

    copies = [_as_jpeg(shrunk(each, Image.Resampling.BILINEAR), 70) for each in pictures]
    small_masks = [
        np.asarray(shrunk(Image.fromarray(it), Image.Resampling.NEAREST)) for it in masks
    ]
    found = flagged(pictures + copies, masks + small_masks, "same picture")[252:]
    yield f"copies at 70% size and JPEG quality 70: {found.sum()} of 252 found"


def _marked(picture, mark, place, in_colour):
    marked = picture.copy() if in_colour else picture.convert("L")
    mark(ImageDraw.Draw(marked), *place[::-1].tolist())
    return marked


def _as_jpeg(picture, quality):
    picture.save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(buffer)
