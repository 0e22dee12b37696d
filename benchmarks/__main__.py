"""`make bench`: every speed benchmark, each in a process of its own. Each rewrites its tables."""

import subprocess
import sys

SPEED = (
    "mining",
    "reading",
    "summaries",
    "significance",
    "preference",
    "review",
    "annotation",
    "tagging",
)
RUNS = [
    *([name, "speed"] for name in SPEED),
    ["interfaces"],
    ["serving", "speed", "outages"],
    ["pipelines", "scale", "sizing"],
]

for name, *parts in RUNS:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *parts], check=True)
