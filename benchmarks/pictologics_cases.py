"""Runs in pictologics' own environment. Usage: pictologics_cases.py JOB.json ARRAYS.npz"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pictologics

arrays, answers = np.load(sys.argv[2]), []
for index, case in enumerate(json.loads(Path(sys.argv[1]).read_text())):
    # Its axes are x, y, z, and it computes in double precision.
    image, mask = (
        pictologics.Image(
            np.ascontiguousarray(np.atleast_3d(it.T)), tuple(case["spacing"]), (0, 0, 0)
        )
        for it in (
            arrays[f"image{index}"].astype(np.float64),
            arrays[f"mask{index}"].astype(np.uint8),
        )
    )
    pipeline = pictologics.RadiomicsPipeline(load_standard=False)
    pipeline.add_config("case", case["steps"])
    times = []
    for _ in range(10):
        start = time.perf_counter()
        found = pipeline.run(image, mask)["case"]
        times.append(time.perf_counter() - start)
    answers.append({"seconds": statistics.median(times[1:]), "features": found.to_dict()})
print(json.dumps(answers))
