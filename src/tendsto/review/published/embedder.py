"""FLAL's stream data embedder, which learns without labels. Needs the platform extra."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

from tendsto.errors import InputError
from tendsto.review.windows import Windows, as_series, stack
from tendsto.statistics.norms import WINDOW_STEPS
from tendsto.training import Schedule, fit, pick_device

_BLOCKS = 4
_BATCH = 10
_LEAST_VARIANCE = 0.01


@dataclass(frozen=True, kw_only=True)
class EmbedderConfig:
    """How to train. An update has ten references, each with a positive and some negatives."""

    width: int = 40
    size: int = 128
    updates: int = 600
    negatives: int = 4
    seed: int = 0


class CausalBlock(nn.Module):
    """Two dilated convolutions and a shortcut. Each output sees only its own step and earlier."""

    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            weight_norm(nn.Conv1d(inputs, outputs, 3, dilation=dilation)),
            nn.LeakyReLU(),
            weight_norm(nn.Conv1d(outputs, outputs, 3, dilation=dilation)),
            nn.LeakyReLU(),
        )
        self.shortcut = nn.Conv1d(inputs, outputs, 1) if inputs != outputs else nn.Identity()

    def forward(self, series: Tensor) -> Tensor:
        convolved = self.convolutions(series)
        summed: Tensor = convolved + self.shortcut(series[..., -convolved.shape[-1] :])
        return summed


class Embedder(nn.Module):
    """Causal dilated convolutions, the maximum over time and a linear layer.

    After Franceschi et al., "Unsupervised Scalable Representation Learning for Multivariate Time
    Series", NeurIPS 2019. No layer is padded, so one pass over a long series embeds all of its
    windows exactly.

    >>> series = np.random.default_rng(0).normal(size=(130, 3)).astype(np.float32)
    >>> Embedder.fit([series], EmbedderConfig(updates=1)).embed(series[None]).shape
    (1, 3, 128)
    """

    mean: Tensor
    scale: Tensor
    whitening: Tensor

    def __init__(self, channels: int, config: EmbedderConfig) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("scale", torch.ones(channels))
        self.register_buffer("whitening", torch.eye(config.size))
        widths = pairwise([channels, *[config.width] * (_BLOCKS - 1), config.size])
        self.blocks = nn.Sequential(*(CausalBlock(*pair, 2**i) for i, pair in enumerate(widths)))
        self.output = nn.Linear(config.size, config.size)

    def forward(self, series: Tensor) -> Tensor:
        """From `[entities, steps, channels]` to `[entities, steps - 127, size]`."""
        standard = ((series - self.mean) / self.scale).nan_to_num().clamp(-10, 10)
        features = self.blocks(standard.transpose(1, 2))
        span = WINDOW_STEPS - (series.shape[1] - features.shape[2])
        embedded: Tensor = self.output(features.unfold(2, span, 1).amax(3).transpose(1, 2))
        return embedded

    def embed(self, series: Windows) -> NDArray[np.float32]:
        with torch.no_grad():
            parts = torch.split(torch.as_tensor(series), 64)
            return torch.cat([self(part.to(self.mean.device)) for part in parts]).cpu().numpy()

    def whiten(self, embeddings: NDArray[np.float32]) -> NDArray[np.float32]:
        """The same embeddings with their dimensions uncorrelated, for FLAL's recommender.

        A few directions hold nearly all of the variance. Left so, a gradient step on one entity
        moves the relevance of many others with it.
        """
        return (torch.as_tensor(embeddings) @ self.whitening.cpu()).numpy()

    @classmethod
    def fit(
        cls,
        histories: Iterable[ArrayLike],
        config: EmbedderConfig | None = None,
        device: str = "auto",
    ) -> Self:
        """Train with the triplet loss: a stretch should lie near its own parts, and no others."""
        config = config or EmbedderConfig()
        series = [array for history in histories if len(array := as_series(history))]
        if len({array.shape[1] for array in series}) != 1:
            raise InputError("the embedder needs histories with steps, and the same channels")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(config.seed)
            model = cls(series[0].shape[1], config)
        pooled = torch.as_tensor(np.concatenate(series))
        model.mean = pooled.nanmean(0).nan_to_num()
        deviation = (pooled - model.mean).square().nanmean(0).sqrt()
        model.scale = torch.where(deviation > 0, deviation, 1.0)
        model.to(pick_device(device))
        rng = np.random.default_rng(config.seed)

        def loss(rows: Tensor) -> Tensor:
            drawn = np.concatenate([_draw(series, config.negatives, rng) for _ in rows])
            embedded = model(torch.as_tensor(drawn, device=rows.device))
            return triplet_loss(embedded.view(len(rows), -1, config.size))

        schedule = Schedule(epochs=config.updates, batch_size=_BATCH, seed=config.seed)
        fit(model, loss, _BATCH, schedule, label="embedder")
        model._standardise(np.concatenate([_draw(series, 0, rng)[:1] for _ in range(512)]))
        model._decorrelate(_windows(series, 1024, config.seed))
        return model

    def _standardise(self, windows: Windows) -> None:
        """Centre and scale the output, without which FLAL's small learning rate barely moves."""
        embedded = torch.as_tensor(self.embed(windows)[:, 0], device=self.mean.device)
        deviation = embedded.std(0).clamp(min=1e-6)
        with torch.no_grad():
            self.output.weight.div_(deviation[:, None])
            self.output.bias.sub_(embedded.mean(0)).div_(deviation)

    def _decorrelate(self, windows: Windows) -> None:
        variances, axes = torch.linalg.eigh(torch.as_tensor(self.embed(windows)[:, 0]).T.cov())
        self.whitening.copy_(axes / (variances + _LEAST_VARIANCE).sqrt() @ axes.T)


def triplet_loss(embedded: Tensor) -> Tensor:
    """Each row of `[examples, stretches, size]` is a reference, a positive, then negatives."""
    similarity = (embedded[:, :1] * embedded[:, 1:]).sum(2)
    pull, push = functional.softplus(-similarity[:, 0]), functional.softplus(similarity[:, 1:])
    return (pull + push.sum(1)).mean()


def _windows(series: list[NDArray[np.float32]], count: int, seed: int) -> Windows:
    """Windows as a queue sees them, each ending at a random step of a random series."""
    rng = np.random.default_rng(seed)
    sources = [series[i] for i in rng.integers(len(series), size=count)]
    drawn = (source[: rng.integers(len(source)) + 1][-WINDOW_STEPS:] for source in sources)
    return stack(dict(enumerate(drawn)), series[0].shape[1])


def _draw(series: list[NDArray[np.float32]], negatives: int, rng: np.random.Generator) -> Windows:
    """A reference stretch, a part of it, and stretches from anywhere, each as a short window."""

    def stretch(source: NDArray[np.float32]) -> NDArray[np.float32]:
        length = rng.integers(min(len(source), WINDOW_STEPS)) + 1
        start = rng.integers(len(source) - length + 1)
        return source[start : start + length]

    reference, *others = (stretch(series[i]) for i in rng.integers(len(series), size=1 + negatives))
    return stack(dict(enumerate([reference, stretch(reference), *others])), reference.shape[1])
