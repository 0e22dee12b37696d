"""How good a tagger's scores are, by the paper's measures."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tendsto.statistics.probability import auc
from tendsto.tagging.examples import Floats32, Targets


@dataclass(frozen=True, kw_only=True)
class Evaluation(Mapping[str, float]):
    """A tagger's figures on some texts, as attributes or by name.

    `top_n` is the share of texts whose labels are all among the first n suggestions.
    Precision, recall and F1 are of the labels that pass their thresholds, pooled over labels.
    `micro_auc` is None where there is no wrong label to rank below a right one.
    """

    texts: int
    micro_auc: float | None
    top_1: float
    top_3: float
    top_5: float
    precision: float
    recall: float
    f1: float

    def __getitem__(self, name: str) -> float:
        figure: float | None = vars(self)[name]
        if figure is None:
            raise KeyError(name)
        return figure

    def __iter__(self) -> Iterator[str]:
        return (name for name, figure in vars(self).items() if figure is not None)

    def __len__(self) -> int:
        return len([*iter(self)])


def best_first(scores: Floats32) -> NDArray[np.intp]:
    """Each text's labels in the order in which they are suggested."""
    return np.argsort(-scores, axis=-1, kind="stable")


def evaluate(scores: Floats32, thresholds: Floats32, targets: Targets) -> Evaluation:
    """Compare scores with the truth.

    Columns of `targets` past those of `scores` are labels that the tagger does not know, and are
    always missed. AUC is taken over the labels that occur, so that two taggers which know
    different labels are judged on the same pairs.

    >>> scores = np.array([[0.9, 0.1], [0.6, 0.4]])
    >>> result = evaluate(scores, np.array([0.5, 0.5]), np.eye(2, dtype=bool))
    >>> result.micro_auc, result.top_1, result.top_3, result.f1
    (0.75, 0.5, 1.0, 0.5)
    """
    unknown = ((0, 0), (0, targets.shape[1] - scores.shape[1]))
    places = np.pad(best_first(scores).argsort(axis=1) + 1.0, unknown, constant_values=np.inf)
    needed = np.where(targets, places, 0).max(axis=1)
    accepted = np.pad(scores >= thresholds, unknown)
    right, given, due = (int(each.sum()) for each in (accepted & targets, accepted, targets))
    occurs = targets.any(axis=0)
    return Evaluation(
        texts=len(targets),
        micro_auc=auc(np.pad(scores, unknown)[:, occurs], targets[:, occurs]),
        top_1=float(np.mean(needed <= 1)),
        top_3=float(np.mean(needed <= 3)),
        top_5=float(np.mean(needed <= 5)),
        precision=right / max(given, 1),
        recall=right / due,
        f1=2 * right / (given + due),
    )
