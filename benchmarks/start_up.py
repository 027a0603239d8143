"""What a user waits for before any work starts."""

import statistics

from benchmarks.timing import radpipe


def first_run_and_help(scratch):
    empty_cache = {"NUMBA_CACHE_DIR": str(scratch / "numba")}
    cold, warm = (radpipe("demo", "-o", scratch / name, environment=empty_cache) for name in "ab")
    yield f"demo: {cold.seconds:.1f} s at first, {warm.seconds:.1f} s later"
    messages = cold.messages.count("Compiling"), warm.messages.count("Compiling")
    yield f"compilation: {cold.seconds - warm.seconds:.1f} s; messages in each run: {messages}"
    yield f"--help: {statistics.median(radpipe('--help').seconds for _ in range(9)):.2f} s"
