import sys
from importlib import import_module

from benchmarks import summaries

JOBS = {"speed": "rules", "truth": "rules", "train": "models", "neural": "models"}

job, *arguments = sys.argv[1:] or [""]
if job not in JOBS:
    sys.exit(summaries.__doc__)
getattr(import_module(f"{summaries.__name__}.{JOBS[job]}"), job)(*arguments)
