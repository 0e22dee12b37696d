"""The paper's section 5.4: a random forest over the outputs of the SVMs, the CNN and the LSTM.

The forest learns from out-of-fold outputs, as the members are nearly always right about texts
that they have seen. Its trees are kept as plain arrays.
"""

from collections.abc import Sequence

import numpy as np

from tendsto.artifact import Weights, nest, part_of
from tendsto.tagging.config import TaggerConfig
from tendsto.tagging.examples import Floats32, Targets
from tendsto.tagging.models.classifier import Classifier, Corpus, Setup, Trained, train_members
from tendsto.tagging.published.networks import Cnn, Lstm
from tendsto.tagging.published.svm import Svm

MEMBERS: dict[str, type[Classifier]] = {"svm": Svm, "cnn": Cnn, "lstm": Lstm}


class Forest:
    def __init__(self, weights: Weights, setup: Setup) -> None:
        self.members = {
            name: kind(part_of(weights, f"{name}/"), setup) for name, kind in MEMBERS.items()
        }
        self._trees = part_of(weights, "trees/")

    @classmethod
    def train(cls, corpus: Corpus, setup: Setup) -> Trained:
        weights, scores = train_members(MEMBERS, corpus, setup)
        outputs = np.hstack(scores)
        trees, held_out = corpus.cross_validate(
            lambda rows: grow(outputs[rows], corpus.targets[rows], setup.config),
            lambda trees, rows: vote(trees, outputs[rows]),
        )
        return Trained({**weights, **nest("trees/", trees)}, held_out)

    def scores(self, texts: Sequence[str]) -> Floats32:
        return vote(self._trees, np.hstack([each.scores(texts) for each in self.members.values()]))


def grow(outputs: Floats32, targets: Targets, config: TaggerConfig) -> Weights:
    """The nodes of all trees, end to end. A leaf has no children, which is written -1."""
    from sklearn.ensemble import RandomForestRegressor

    # On zeros and ones, squared error splits as Gini impurity does, with half the memory.
    forest = RandomForestRegressor(
        config.trees,
        max_features="sqrt",
        min_samples_leaf=int(np.clip(len(outputs) // 500, 1, 10)),
        max_leaf_nodes=512,
        random_state=config.seed,
    )
    trees = [estimator.tree_ for estimator in forest.fit(outputs, targets).estimators_]
    return {
        "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        "children": np.hstack([[tree.children_left, tree.children_right] for tree in trees]),
        "feature": np.concatenate([tree.feature for tree in trees]),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, :, 0] for tree in trees], dtype=np.float16),
    }


def vote(trees: Weights, outputs: Floats32) -> Floats32:
    """Walk every text down every tree at once, and average the leaves."""
    roots, children = trees["roots"], trees["children"]
    nodes, texts = np.tile(roots, (len(outputs), 1)), np.arange(len(outputs))[:, None]
    while (inner := children[0, nodes] >= 0).any():
        right = outputs[texts, trees["feature"][nodes]] > trees["threshold"][nodes]
        nodes = np.where(inner, roots + children[right.astype(np.intp), nodes], nodes)
    total = sum(trees["shares"][leaves].astype(np.float32) for leaves in nodes.T)
    return np.asarray(total / len(roots), np.float32)
