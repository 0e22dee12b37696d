"""python -m benchmarks.mining [budget] [lives] [power] [real] [wide] [speed]"""

from benchmarks.harness import run_parts
from benchmarks.mining.quality import budget, lives, power, real
from benchmarks.mining.speed import speed
from benchmarks.mining.wide import wide

run_parts(budget, lives, power, real, wide, speed)
