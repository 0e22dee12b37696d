"""FLAL's recommender and its loss, as published. Needs the platform extra.

Kosan, He, Agrawal, Liu and Chetia, "AI Decision Systems with Feedback Loop Active Learner",
WSDM 2023 Crowd Science Workshop, sections 3.2 and 3.3.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tendsto.errors import InputError
from tendsto.review.case import Entity
from tendsto.review.detector import Reading
from tendsto.review.learner import Learner, Ranking
from tendsto.review.published.embedder import Embedder
from tendsto.statistics.compiled import Floats
from tendsto.statistics.probability import sigmoid

MAPPERS = ("identity", "linear", "nonlinear", "nonlinear-2")


@dataclass(frozen=True, kw_only=True)
class FlalConfig:
    """The paper's best settings. It does not say how many `updates` follow a round of answers."""

    mapper: Literal["identity", "linear", "nonlinear", "nonlinear-2"] = "linear"
    features: int = 15
    widen: float = 1.0
    narrow: float = 0.5
    recover: float = 0.5
    learning_rate: float = 1e-4
    weight_decay: float = 1e-3
    updates: int = 10
    seed: int = 0


def objective(asked: Tensor, relevant: Tensor, unasked: Tensor, config: FlalConfig) -> Tensor:
    """What FLAL maximises, from the relevance of the cases asked, in their order, and the rest.

    It widens the gap in pairs that were ranked rightly, narrows it in those ranked wrongly, and
    recovers unasked entities by lifting them towards the irrelevant cases.
    """
    places = torch.arange(len(asked))
    hits, misses = asked[relevant], asked[~relevant]
    rightly = places[relevant, None] < places[~relevant]
    gaps = torch.sigmoid(hits[:, None] - misses)
    recovery = torch.sigmoid(unasked[:, None] - misses).sum()
    weights = torch.where(rightly, config.widen, config.narrow)
    return (weights * gaps).sum() + config.recover * recovery


class Recommender(nn.Module):
    """One reviewer's embedding mapper, feature extractor and relevance score."""

    def __init__(self, size: int, config: FlalConfig) -> None:
        super().__init__()
        if config.mapper not in MAPPERS:
            raise InputError(f"mapper: {config.mapper!r} is not one of {', '.join(MAPPERS)}")
        self.config = config
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            layers = [nn.Linear(size, size), nn.Sigmoid(), nn.Linear(size, size), nn.Sigmoid()]
            self.mapper = nn.Sequential(*layers[: (0, 1, 2, 4)[MAPPERS.index(config.mapper)]])
            self.extractor = nn.Linear(size, config.features)
            self.feature_weights = nn.Linear(config.features, 1, bias=False)
        # The size of the other weights, but sure to be positive, as it eases the cold start.
        self.score_weight = nn.Parameter(torch.tensor(0.2))
        self._optimiser = torch.optim.Adam(
            self.parameters(), config.learning_rate, weight_decay=config.weight_decay, fused=True
        )

    def forward(self, embeddings: Tensor, scores: Tensor) -> Tensor:
        features = self.extractor(self.mapper(embeddings))
        relevance: Tensor = self.score_weight * scores + self.feature_weights(features)[:, 0]
        return relevance

    def relevance(self, embeddings: NDArray[np.float32], scores: Floats) -> Floats:
        with torch.no_grad():
            return self.forward(*_tensors(embeddings, scores)).double().numpy()

    def learn(
        self,
        embeddings: NDArray[np.float32],
        scores: Floats,
        asked: Sequence[int],
        relevant: Sequence[bool],
    ) -> None:
        """Learn from one round: the rows that were `asked`, best first, and their answers."""
        inputs = _tensors(embeddings, scores)
        rows, answers = torch.tensor(asked), torch.tensor(relevant)
        unasked = torch.ones(len(scores), dtype=torch.bool).index_fill(0, rows, False)
        for _ in range(self.config.updates):
            relevance = self(*inputs)
            self._optimiser.zero_grad()
            gain = objective(relevance[rows], answers, relevance[unasked], self.config)
            torch.autograd.backward(-gain)
            self._optimiser.step()


@dataclass(frozen=True, eq=False)
class _Round:
    step: int
    entities: list[Entity]
    embeddings: NDArray[np.float32]
    scores: Floats
    relevance: Floats


class Flal(Learner):
    """The published learner. It fills the queue, and learns from a round as the next begins.

    Its loss needs the entities that were not asked, so a log of answers cannot rebuild it.
    """

    def __init__(self, embedder: Embedder, config: FlalConfig | None = None) -> None:
        super().__init__()
        self._embedder = embedder
        self._recommender = Recommender(embedder.config.size, config or FlalConfig())
        self._round: _Round | None = None

    def rank(self, reading: Reading, step: int) -> Ranking:
        if self._round is not None and self._round.step != step:
            self._close(self._round)
        embeddings = self._embedder.whiten(self._embedder.embed(reading.norms.windows)[:, 0])
        relevance = self._recommender.relevance(embeddings, reading.scores)
        self._round = _Round(step, reading.entities, embeddings, reading.scores, relevance)
        return Ranking(
            priority=relevance,
            chance=sigmoid(relevance),
            wanted=np.ones(len(relevance), dtype=np.bool_),
            spot_checks=0,
            cue_names=(),
            cues=np.empty((len(relevance), 0)),
        )

    def _close(self, past: _Round) -> None:
        relevant = {
            row: answer.relevant
            for row in np.argsort(-past.relevance, kind="stable").tolist()
            if (answer := self.answers.get((past.entities[row], past.step)))
        }
        if relevant:
            self._recommender.learn(past.embeddings, past.scores, [*relevant], [*relevant.values()])


def _tensors(embeddings: NDArray[np.float32], scores: Floats) -> tuple[Tensor, Tensor]:
    return torch.as_tensor(embeddings), torch.as_tensor(scores, dtype=torch.float32)
