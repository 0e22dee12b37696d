"""The peers of the default queue, as policies of `tests.support.machines`."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from tendsto.review.published.flal import FlalConfig, Recommender
from tests.support import machines
from tests.support.machines import STEPS, top


def random(cut, n):
    rng = np.random.default_rng(0)
    for step in range(STEPS):
        yield top(rng.random(len(cut.truth[step])), n)


def detector_only(cut, n):
    for scores in cut.scores:
        yield top(scores, n)


class ForestLearner:
    """The paper's strongest baseline: confidence plus uncertainty, from FLAL's embeddings.

    A step grows `fresh` trees on the latest answers, and keeps the newest `trees`.
    """

    def __init__(self, trees=20, fresh=5, memory=500):
        self.trees, self.fresh, self.memory = trees, fresh, memory
        self.grown, self.rows, self.answers = [], [], []
        self.rng = np.random.RandomState(0)

    def pick(self, embeddings, scores, n):
        self.features = np.column_stack([embeddings, scores]).astype(np.float32)
        votes = [tree.predict_proba(self.features, check_input=False)[:, 1] for tree in self.grown]
        confidence = np.mean(votes, axis=0) if votes else np.zeros(len(scores))
        uncertainty = 1 - np.abs(2 * confidence - 1)
        return top(confidence + uncertainty / 4 + scores / 100, n)

    def remember(self, asked, answers):
        self.rows = [*self.rows, *self.features[asked]][-self.memory :]
        self.answers = [*self.answers, *answers][-self.memory :]

    def grow(self):
        if len(set(self.answers)) == 2:
            forest = RandomForestClassifier(self.fresh, random_state=self.rng)
            forest.fit(np.array(self.rows), self.answers)
            self.grown = [*self.grown, *forest.estimators_][-self.trees :]


def forest(cut, n):
    learner = ForestLearner()
    for embeddings, scores, truth in zip(cut.embeddings, cut.scores, cut.truth, strict=True):
        yield (asked := learner.pick(embeddings, scores, n))
        learner.remember(asked, truth[asked])
        learner.grow()


def flal(cut, n, **settings):
    """The queue's own recommender, on embeddings that were computed once for all policies."""
    recommender = Recommender(cut.embeddings.shape[2], FlalConfig(**settings))
    whitened = machines.embedder().whiten(cut.embeddings)
    for embeddings, scores, truth in zip(whitened, cut.scores, cut.truth, strict=True):
        yield (asked := top(recommender.relevance(embeddings, scores), n))
        recommender.learn(embeddings, scores, asked.tolist(), truth[asked].tolist())


def ceiling(cut, n):
    """Knows the truth, and takes anomalies that it has not yet found first."""
    found = np.zeros(cut.truth.shape[1], dtype=bool)
    for truth in cut.truth:
        found &= truth
        yield (asked := top(2.0 * truth - found, n))
        found[asked] = truth[asked]
