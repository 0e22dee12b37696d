"""python -m benchmarks.population [real] [habits] [head] [monitor]"""

from benchmarks.harness import run_parts
from benchmarks.population.findings import habits, real
from benchmarks.population.head import head
from benchmarks.population.monitor import monitor

run_parts(real, habits, head, monitor)
