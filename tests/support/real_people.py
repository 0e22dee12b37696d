"""The people of the public data."""

from functools import cache

from tendsto.readers import read
from tests.support.paths import SHARED

FITBIT = [SHARED / "data/fitbit" / f"{name}_merged.csv" for name in ("dailyActivity", "sleepDay")]
LIFESNAPS = SHARED / "data/lifesnaps/daily.csv"


@cache
def lifesnaps():
    return list(read(LIFESNAPS).histories())


@cache
def fitbit():
    return list(read(FITBIT).histories())
