"""Make the dictionary with which packed rows are compressed, from people whom no benchmark uses.

An old one still works, and only compresses less as the cards' words change.
"""

import datetime as dt
import itertools
import tempfile
from pathlib import Path

import msgspec
import zstandard

from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tendsto_features.compression import LEVEL
from tests.support.paths import ROOT

LAST_DAY = dt.date(2026, 6, 30)
LOCALES = (None, "de", None, "es", None, "fr")


def ship(people=120, size=96_000):
    with tempfile.TemporaryDirectory() as home, Engine(Settings(home=Path(home))) as engine:
        histories = list(simulate_people(people, 365, end=LAST_DAY, seed=7_919))
        ingest(engine, histories)
        user_ids = [it.user_id for it in histories]
        for user_id, locale in zip(user_ids, itertools.cycle(LOCALES)):
            change_profile(engine, ProfileChange(user_id, locale=locale))
        rows = [
            msgspec.msgpack.encode(row)
            for back in range(0, 7 * 44, 44)  # Each day of the week, and each season.
            for row in refresh(engine, user_ids, LAST_DAY - dt.timedelta(back)).rows.values()
        ]
    dictionary = zstandard.train_dictionary(size, rows, k=200, d=8, level=LEVEL)
    (ROOT / "features/tendsto_features/rows.dict").write_bytes(dictionary.as_bytes())


if __name__ == "__main__":
    ship()
