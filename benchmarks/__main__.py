import platform
import sys
import tempfile
from pathlib import Path

import loky

from benchmarks import (
    batches,
    checks,
    doors,
    extraction,
    learning,
    peer,
    records,
    start_up,
    studies,
    tables,
    transfer,
    volumes,
)

BENCHMARKS = {
    "engine": extraction.in_memory,
    "volumes": volumes.against_pyradiomics,
    "maps": volumes.maps_against_pyradiomics,
    "peer": peer.against_pictologics,
    "memory": volumes.memory_of_a_large_ct,
    "extract": extraction.whole_command,
    "doors": doors.usual_and_one,
    "doors-large": doors.large,
    "batches": batches.growth_reruns_and_cores,
    "check": checks.alarms,
    "start": start_up.first_run_and_help,
    "mrmr": learning.mrmr,
    "train": learning.train_and_report,
    "shuffled": learning.shuffled_outcomes,
    "thyroid": studies.thyroid_recipe,
    "audit": studies.audit_on_noise,
    "coverage": studies.interval_coverage,
    "transfer": transfer.accuracy_and_robustness,
    "descriptors": transfer.descriptors,
    "tables": tables.default_accuracy,
    "feature-tables": tables.small_feature_tables,
    "recipes": tables.recipes_beside_scikit_learn,
    "noise": tables.recipes_on_noise,
    "large-table": tables.large_table,
    "windowing": records.windowing,
    "supermodel": records.supermodel,
    "landmarks": records.six_models,
    "physionet": records.physionet,
    "boruta": studies.boruta,
}

if __name__ == "__main__":
    print(f"{platform.platform()}, {loky.cpu_count()} cores, Python {platform.python_version()}")
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as scratch:
            for line in BENCHMARKS[name](Path(scratch)):
                print(f"  {line}", flush=True)
