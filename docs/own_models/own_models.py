"""An architecture of one's own for each of the three models that take them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, kolmogorov

from tendsto.population import Population
from tendsto.preference import SLOT_COUNT, PreferenceModel, ServedHead, outline
from tendsto.significance import SignificanceModel


class LogisticHead(ServedHead):
    """A weight for each slot, which takes one step with each answer."""

    def __init__(self, weights, rate):
        self.weights, self.rate = weights.copy(), rate

    def chances(self, items):
        return np.array([expit(self.weights[it["slots"][: it["count"]]].sum()) for it in items])

    def learn(self, items, liked, days):
        before = np.empty(len(items))
        for k, like in enumerate(np.broadcast_to(liked, len(items))):
            [before[k]] = self.chances(items[k : k + 1])
            self.weights[items[k]["slots"][: items[k]["count"]]] += self.rate * (like - before[k])
        return before

    def to_bytes(self):
        return self.weights.tobytes()


@dataclass(frozen=True, eq=False)
class Logistic(PreferenceModel):
    """Each person's logistic regression starts from one that has taken everyone's answers."""

    ARCHITECTURE = "logistic"
    start: np.ndarray
    rate: float = 0.4

    @classmethod
    def train(cls, rows, terms):
        blank = cls(np.zeros(SLOT_COUNT), rate=0.02)
        blank.replay(everyone := blank.new_head(), sorted(rows, key=lambda it: it.day))
        return cls(everyone.weights)

    def embed(self, items):
        return outline(items)

    def new_head(self):
        return LogisticHead(self.start, self.rate)

    def head_from(self, data):
        return LogisticHead(np.frombuffer(data), self.rate)

    def _contents(self):
        return {"rate": self.rate}, {"start": self.start}

    @classmethod
    def _restored(cls, about, weights, catalog):
        return cls(weights["start"].reshape(SLOT_COUNT), about.config["rate"])


class Humble(Population):
    """Trained and stored as tendsto's is, but less sure of what other people's days foretell."""

    ARCHITECTURE = "humble"

    def priors(self, ids, groups):
        usual = super().priors(ids, groups)
        return usual._replace(table=usual.table * [0.8, 1.2, 1, 1])


@dataclass(frozen=True, eq=False)
class Asymptotic(SignificanceModel):
    """Kolmogorov's limit, with Stephens's correction for small samples."""

    ARCHITECTURE = "asymptotic"
    correction: np.ndarray

    @classmethod
    def train(cls, rows, terms):
        return cls(np.array([[0.12, 0.11]]))

    def _p_values(self, a, b):
        n, m = a.sum(1, keepdims=True), b.sum(1, keepdims=True)
        distance = abs(a.cumsum(1) / n - b.cumsum(1) / m).max(1)
        [[shift, scale]], root = self.correction, np.sqrt(n * m / (n + m))[:, 0]
        return kolmogorov((root + shift + scale / root) * distance)

    def _contents(self):
        return {"terms": 2}, {"correction": self.correction}

    @classmethod
    def _restored(cls, about, weights, catalog):
        return cls(weights["correction"].reshape(1, about.config["terms"]))
