"""Runs in the oracles' own environment, and imports nothing of ours.

Usage: live.py pyradiomics|pymrmr JOB.json ARRAYS.npz ANSWER.json
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np


def pyradiomics(job, arrays):
    import radiomics
    import SimpleITK as sitk
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    def opened(source):
        if isinstance(source, str):
            return source
        image = sitk.GetImageFromArray(arrays[source["array"]], isVector=False)
        image.SetSpacing(source["spacing"])
        image.SetOrigin(source["origin"])
        image.SetDirection(source["direction"])
        return image

    def plain(value):
        if isinstance(value, sitk.Image):
            return {"origin": value.GetOrigin(), "map": sitk.GetArrayFromImage(value)}
        return value if isinstance(value, str | tuple | dict | int) else float(value)

    radiomics.setVerbosity(60)
    warnings.simplefilter("ignore")
    answers = []
    for case in job:
        extractor = RadiomicsFeatureExtractor(case["params"], **case["overrides"])
        image, mask = opened(case["image"]), opened(case["mask"])
        start = time.perf_counter()
        try:
            found = extractor.execute(image, mask, voxelBased=case["voxels"])
        except (ValueError, RuntimeError, IndexError) as error:
            answers.append({"error": str(error)})
            continue
        seconds = time.perf_counter() - start
        found = {name: plain(it) for name, it in found.items()}
        features = {name: it for name, it in found.items() if "diagnostics" not in name}
        answers.append({"everything": found, "features": features, "seconds": seconds})
    return answers


def pymrmr(job, arrays):
    import pandas as pd
    import pymrmr

    table = pd.DataFrame(arrays["states"]).rename(columns=str)
    table.insert(0, "outcome", arrays["outcome"])
    start = time.perf_counter()
    chosen = pymrmr.mRMR(table, job["criterion"], job["count"])
    return {"chosen": [int(name) for name in chosen], "seconds": time.perf_counter() - start}


if __name__ == "__main__":
    name, job, arrays, answer = sys.argv[1:]
    oracle = {"pyradiomics": pyradiomics, "pymrmr": pymrmr}[name]
    result = oracle(json.loads(Path(job).read_text()), np.load(arrays))
    Path(answer).write_text(json.dumps(result, default=lambda value: value.tolist()))
