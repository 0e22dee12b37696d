"""python -m benchmarks.population [real] [habits]"""

from benchmarks.harness import run_parts
from benchmarks.population.findings import habits, real

run_parts(real, habits)
