"""The measures by which Susaiyah et al. (2020) judge a head."""

import math
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Confusion:
    """The paper's measures of a head. One that would divide by zero is NaN.

    >>> scores = Confusion.of([0.9, 0.8, 0.2, 0.1], [True, False, False, False])
    >>> scores.accuracy, scores.sensitivity, round(scores.specificity, 2), scores.preservation
    (0.75, 1.0, 0.67, 0.5)
    """

    hits: int
    misses: int
    false_alarms: int
    rejections: int

    @classmethod
    def of(cls, chances: ArrayLike, interesting: ArrayLike) -> Self:
        said, true = np.asarray(chances) > 0.5, np.asarray(interesting, np.bool_)
        cells = said & true, ~said & true, said & ~true, ~said & ~true
        return cls(*(int(cell.sum()) for cell in cells))

    @property
    def accuracy(self) -> float:
        return _ratio(self.hits + self.rejections, sum(astuple(self)))

    @property
    def sensitivity(self) -> float:
        return _ratio(self.hits, self.hits + self.misses)

    @property
    def specificity(self) -> float:
        return _ratio(self.rejections, self.rejections + self.false_alarms)

    @property
    def balanced_accuracy(self) -> float:
        return (self.sensitivity + self.specificity) / 2

    @property
    def preservation(self) -> float:
        """The significance preservation score: interesting insights over those predicted to be."""
        return _ratio(self.hits + self.misses, self.hits + self.false_alarms)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
