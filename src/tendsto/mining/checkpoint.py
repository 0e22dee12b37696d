"""Where the replay of a person's looks stood, so that tomorrow's can go on from there.

A look sees only the days up to it. So a checkpoint holds for as long as those days stay as they
were, which its checksum tells. One that does not hold is passed over, and costs only time.
"""

import hashlib
from typing import Self

import numpy as np
from msgspec import Struct

from tendsto.mining.candidates import Candidates
from tendsto.mining.changes import Searches
from tendsto.mining.life import STATE_WORDS, Lives, Rules
from tendsto.population import Priors
from tendsto.statistics.cleaning import WARM_UP
from tendsto.statistics.compiled import Ints


class Checkpoint(Struct, frozen=True, array_like=True):
    """After so many `looks`: the `lives` of the candidates that have had one, and `searches`."""

    looks: int
    checksum: bytes
    lives: bytes
    searches: bytes

    @classmethod
    def of(cls, looks: int, checksum: bytes, lives: Lives, searches: Searches) -> Self:
        states = _states(lives)
        living = np.flatnonzero(states.any(axis=1))
        rows = np.column_stack([living, states[living]])
        return cls(looks, checksum, rows.tobytes(), searches.tobytes())

    def holds(self, candidates: Candidates, priors: Priors, rules: Rules, looks: Ints) -> bool:
        if not 1 < self.looks <= len(looks):  # A single look also seeks a change, on any day.
            return False
        return self.checksum == checksum_of(candidates, priors, rules, looks[self.looks - 1])

    def restore(self, lives: Lives) -> None:
        rows = np.frombuffer(self.lives, np.int64).reshape(-1, 1 + STATE_WORDS)
        _states(lives)[rows[:, 0]] = rows[:, 1:]


def checksum_of(candidates: Candidates, priors: Priors, rules: Rules, last_day: int) -> bytes:
    """Of all that the looks up to `last_day` rest on."""
    plan, stop = candidates.plan, last_day + 1
    about = candidates.start, last_day, candidates.calendar, candidates.catalog.digest, rules
    digest = hashlib.sha256(repr(about).encode())
    digest.update("\n".join(plan.ids).encode())
    for part in plan.prior, *priors, np.array([it.least for it in plan.measures]):
        digest.update(part.tobytes())
    digest.update(candidates.occurred[:, :stop].tobytes())
    for values, known in zip(candidates.values, candidates.known_days, strict=True):
        # A measure's first values are cleaned together, even where some come after a look.
        digest.update(values[: known[:WARM_UP].max(initial=last_day) + 1].data)
    return digest.digest()[:12]


def _states(lives: Lives) -> Ints:
    words: Ints = lives.view(np.int64).reshape(len(lives), lives.itemsize // 8)
    return words[:, :STATE_WORDS]
