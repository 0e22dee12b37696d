"""The feed that a server gives: how much of it each kind of reader wanted, and how much is left."""

from benchmarks.harness import publish
from tendsto.preference import Preference
from tests.support.feed_readers import TEST_LIVES, Newsstand, life
from tests.support.feed_tastes import READERS, broken, tally


def mornings() -> None:
    shipped, rows = Preference.load(), []
    ours, faulty = (
        [Newsstand(life(seed), model) for seed in TEST_LIVES]
        for model in (shipped, broken(shipped))
    )
    for title, reader in READERS.items():
        own, twin, other = tally(ours, *reader), tally(ours, *reader, 0), tally(faulty, *reader)
        shares = [f"{wanted / shown:.2f}" for shown, wanted in (own, twin, other)]
        rows.append([title, *shares, f"{own[1]:.2f}", f"{twin[1]:.2f}", f"{own[0]:.2f}"])
    header = ["Wanted share", "Twin's", "With a broken model", "Wanted cards a morning", "Twin's"]
    publish("preference-mornings", ["Reader", *header, "All cards a morning"], rows)
