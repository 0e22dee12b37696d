"""python -m benchmarks.mining [budget] [lives] [power] [real] [speed]"""

from benchmarks.harness import run_parts
from benchmarks.mining.quality import budget, lives, power, real
from benchmarks.mining.speed import speed

run_parts(budget, lives, power, real, speed)
