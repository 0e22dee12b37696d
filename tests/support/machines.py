"""The Server Machine Dataset, cut into 100 entities of 365 steps, and how a queue does on it.

A policy yields the entities to ask about at each step, and is told about those alone.
"""

import json
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tendsto.review import WINDOW_STEPS, Detector, ReviewQueue
from tests.support.paths import ROOT, SHARED

FOLDER = SHARED / "data" / "smd"
CACHE = ROOT / "out" / "review-embedder.npz"
STEPS = 365


@cache
def unlabelled():
    return {key.split("/")[0]: rows for key, rows in sorted(np.load(FOLDER / "train.npz").items())}


@cache
def labelled():
    """Each machine's test rows, after enough earlier ones for a first window, and their labels."""
    test = np.load(FOLDER / "test.npz")
    return {
        name: (
            np.vstack([before[1 - WINDOW_STEPS :], test[f"{name}/test"]]),
            test[f"{name}/test_label"] > 0,
        )
        for name, before in unlabelled().items()
    }


@cache
def detector():
    return Detector.fit(unlabelled().values())


@cache
def embedder():
    """Trained once on the unlabelled rows, and kept under out/."""
    from tendsto.review.published.embedder import Embedder, EmbedderConfig
    from tendsto.training import load_weights, weights_of

    if not CACHE.exists():
        CACHE.parent.mkdir(exist_ok=True)
        np.savez(CACHE, **weights_of(Embedder.fit(unlabelled().values())))
    model = Embedder(len(detector().channels), EmbedderConfig())
    load_weights(model, np.load(CACHE))
    return model


@dataclass
class Cut:
    chunks: list

    @cached_property
    def series(self):
        rows = STEPS + WINDOW_STEPS - 1
        return np.array([labelled()[name][0][start : start + rows] for name, start in self.chunks])

    @cached_property
    def truth(self):
        """Whether each `[step, entity]` is anomalous."""
        return np.array([labelled()[name][1][at : at + STEPS] for name, at in self.chunks]).T

    @cached_property
    def scores(self):
        return np.array([detector().read(self.windows(step)).scores for step in range(STEPS)])

    @cached_property
    def embeddings(self):
        return embedder().embed(self.series).transpose(1, 0, 2).copy()

    def windows(self, step):
        return dict(enumerate(self.series[:, step : step + WINDOW_STEPS]))


def cuts(kind):
    """The data set's `paperlike` or `random` cuts, or paperlike ones from half of the machines.

    Every setting was chosen on the `tuning` cuts. The `held-out` ones have the other machines.
    """
    given = json.loads((FOLDER / "cuts.json").read_text())
    if kind in given:
        return (Cut(chunks) for chunks in given[kind])
    half = list(unlabelled())[("tuning", "held-out").index(kind) :: 2]
    return _dealt(sorted({(m, at) for cut in given["paperlike"] for m, at in cut if m in half}))


def _dealt(chunks, count=10):
    """Like the paperlike cuts: 45 chunks with an anomaly, 55 without, about ten at any step."""
    rng = np.random.default_rng(0)
    truth = Cut(chunks).truth
    troubled, calm = np.flatnonzero(truth.any(axis=0)), np.flatnonzero(~truth.any(axis=0))
    while count:
        drawn = [*rng.choice(troubled, 45, replace=False), *rng.choice(calm, 55, replace=False)]
        at_once = truth[:, drawn].sum(axis=1)
        if at_once.mean() < 11.6 and at_once.clip(max=10).mean() > 9.3:
            count -= 1
            yield Cut([chunks[i] for i in rng.permutation(drawn)])


def top(scores, n):
    return np.argsort(-scores, kind="stable")[:n]


def ask_again(cut, n):
    """Whatever was just confirmed, and then the detector's best."""
    confirmed = []
    for scores, truth in zip(cut.scores.copy(), cut.truth, strict=True):
        scores[confirmed] += 1
        yield (asked := top(scores, n))
        confirmed = asked[truth[asked]]


def default(cut, n):
    queue = ReviewQueue(detector())
    for step, truth in enumerate(cut.truth):
        yield (asked := queue.pick("coach", cut.windows(step), n))
        queue.answer("coach", {entity: truth[entity] for entity in asked})


def measure(policy, cut, n):
    """Precision, average precision, and the distinct anomalies that were asked about.

    Precision divides by `n`, however short the queue. Average precision is the mean of the
    precision at each hit, and 0 for a step with none. An anomaly is an entity's run of steps.
    """
    starts = np.diff(cut.truth.astype(int), axis=0, prepend=0) == 1
    numbers = starts.cumsum(axis=0)
    precision, average, found = [], [], set()
    for step, asked in enumerate(policy(cut, n)):
        places = np.flatnonzero(cut.truth[step, asked])
        precision.append(len(places) / n)
        average.append(np.mean(np.arange(1, len(places) + 1) / (places + 1)) if len(places) else 0)
        found |= {(asked[place], numbers[step, asked[place]]) for place in places}
    return np.mean(precision), np.mean(average), len(found)
