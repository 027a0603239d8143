"""Simulated tables with planted signals, for Boruta. Run as a script, it asks R's Boruta.

python -m tests.oracles.planted    # needs Rscript with the Boruta package on the PATH
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ANSWERS = Path(__file__).with_name("boruta_answers.json")
TABLES = 80
_R = """
set.seed(1)
for (file in commandArgs(TRUE)) {
  data <- read.csv(file)
  found <- Boruta::Boruta(data[names(data) != "y"], factor(data$y), num.threads = 1)
  cat(as.character(found$finalDecision), "|", "")
  cat(as.character(suppressWarnings(Boruta::TentativeRoughFix(found))$finalDecision), "\n")
}
"""


def planted(seed):
    """Three numbers and three yes/no findings bear on the outcome; twelve columns do not."""
    random = np.random.RandomState(seed)  # whose stream never changes
    rows = (200, 469)[seed % 2]
    numbers, flags = random.standard_normal((rows, 9)), random.rand(rows, 9) < [0.5, 0.3, 0.15] * 3
    log_odds = numbers[:, :3] @ [1.0, 0.6, 0.4] + flags[:, :3] @ [0.9, 1.2, 1.6] - 1.9
    names = [
        f"{kind}_{'signal' if i < 3 else 'noise'}_{i}"
        for kind in ("number", "binary")
        for i in range(9)
    ]
    table = pd.DataFrame(np.hstack([numbers, flags]).round(4), columns=names)
    return table, log_odds + random.logistic(size=rows) > 0


def tally(kept):
    """From (tables, columns) flags: the signals found of each kind, and the false ones."""
    counts = pd.DataFrame(kept, columns=planted(0)[0].columns).sum()
    return {
        kind: int(counts.filter(like=kind).sum())
        for kind in ("number_signal", "binary_signal", "noise")
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{seed}.csv") for seed in range(TABLES)]
        for seed, file in enumerate(files):
            table, event = planted(seed)
            table.assign(y=event.astype(int)).to_csv(file, index=False)
        Path(folder, "ask.R").write_text(_R)
        output = subprocess.check_output(["Rscript", Path(folder, "ask.R"), *files], text=True)
    decisions = np.array(
        [[part.split() for part in line.split("|")] for line in output.splitlines()]
    )
    found = [tally(each == "Confirmed") for each in decisions.swapaxes(0, 1)]
    ANSWERS.write_text(
        json.dumps({"confirmed": found[0], "with_rough_fix": found[1]}, indent=1) + "\n"
    )
