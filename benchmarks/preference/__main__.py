"""python -m benchmarks.preference [mornings] [feeds] [four_months] [speed]"""

from benchmarks.harness import run_parts
from benchmarks.preference.feeds import feeds
from benchmarks.preference.four_months import four_months
from benchmarks.preference.mornings import mornings
from benchmarks.preference.speed import speed

run_parts(mornings, feeds, four_months, speed)
