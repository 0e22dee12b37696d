"""Python's cycle collector, set for a process of our own. The library leaves it alone.

Imports make half a million objects that live to the end. By default the collector walks them again
and again as they load, and once more on the way out, which is a third of a short run.
"""

import atexit
import gc


def collect_seldom() -> None:
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def collect_briefly() -> None:
    """For a server that has loaded everything: its pauses are few and short."""
    gc.freeze()  # Otherwise each full collection walks all that was imported, for 100 ms and more.
    gc.set_threshold(10_000)  # More than a batch of requests holds, so few are ever walked.
