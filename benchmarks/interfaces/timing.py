"""How a wait is timed."""

import sys
import time

from benchmarks.harness import best_seconds

SEED = 41  # Used for nothing else.
COMMAND = [sys.executable, "-m", "tendsto_cli"]


def waited(job, repeats=3):
    """Wall time, after one run that warms it up."""
    job()
    return written(best_seconds(job, repeats, time.perf_counter))


def written(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.2 else f"{seconds * 1e3:.1f} ms"
