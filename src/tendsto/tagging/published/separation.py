"""How well a way of vectorising texts keeps their labels apart (the paper's section 4)."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from msgspec import Struct, structs

from tendsto.errors import InputError
from tendsto.tagging.config import TaggerConfig
from tendsto.tagging.encoder import Encoder, unit_rows
from tendsto.tagging.examples import (
    Example,
    Floats32,
    Targets,
    distinct_labels,
    labelled,
    targets_of,
)
from tendsto.tagging.published.word_vectors import word_vectors
from tendsto.tagging.vocabulary import Vocabulary
from tendsto.tagging.words import Words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Vectors: TypeAlias = "Floats32 | csr_array"


class Separation(Struct, frozen=True, kw_only=True):
    """Silhouettes and cohesion, by cosine distance.

    `pairs[a, b]` is the silhouette of label a's texts against label b's alone. `cohesion` is the
    mean distance between two texts of each label, which the paper calls binary relevance; it is
    NaN for a label with one text. `labels_per_group` is the mean number of labels in a cluster.
    """

    silhouette: float
    pairs: Floats32
    cohesion: Floats32
    labels_per_group: float = 1.0


def separation(vectors: Vectors, groups: Targets) -> Separation:
    """Measure unit `vectors`. A text in several groups is counted in each.

    The mean cosine to a group is the cosine to its sum, so no table of all pairs of texts is made.

    >>> vectors = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], np.float32)
    >>> separation(vectors, vectors > 0).silhouette
    1.0
    """
    sizes = groups.sum(axis=0)
    if len(sizes) < 2 or not sizes.all():
        raise InputError("separation needs at least two labels, and a text for each")
    distances = sizes - vectors @ (vectors.T @ groups.astype(np.float32))
    to_itself = 1 - (vectors * vectors).sum(axis=1)  # Zero, except for a text without a vector.
    pairs = np.zeros((len(sizes), len(sizes)), np.float32)
    cohesion, total = np.full(len(sizes), np.nan, np.float32), 0.0
    for group in np.flatnonzero(sizes > 1):
        rows = groups[:, group]
        within = (distances[rows, group] - to_itself[rows])[:, None] / (sizes[group] - 1)
        between = distances[rows] / sizes
        between[:, group] = within[:, 0]
        silhouettes = (between - within) / np.maximum(np.maximum(between, within), 1e-6)
        pairs[group], cohesion[group] = silhouettes.mean(axis=0), within.mean()
        total += np.delete(silhouettes, group, axis=1).min(axis=1).sum()
    return Separation(silhouette=float(total / sizes.sum()), pairs=pairs, cohesion=cohesion)


def compare_vectorisers(
    examples: Iterable[Example],
    config: TaggerConfig | None = None,
    *,
    sources: Sequence[str] = (),
    encoder: Encoder | None = None,
    clusters: int | None = None,
) -> dict[str, Separation]:
    """The separation of the labels under each vectoriser, in the labels' alphabetical order.

    Each of `sources` supplies word vectors, which are averaged. With `clusters`, the groups are
    that many k-means clusters instead, as in the paper's second analysis.
    """
    config, examples = config or TaggerConfig(), labelled(examples)
    texts = [example.text for example in examples]
    targets = targets_of(examples, distinct_labels(chain(*(each.labels for each in examples))))
    words = Words(config)
    phrases = [words.phrases(text) for text in texts]
    spaces: dict[str, Vectors] = {
        "TF-IDF": Vocabulary.tf_idf(phrases, 30_000).matrix(phrases),
        "TF-ILF": Vocabulary.tf_ilf(phrases, targets).matrix(phrases),
    }
    for source in sources:
        singles = Vocabulary.tf_idf(map(words.of, texts), 50_000)
        summed = singles.matrix(map(words.of, texts)) @ word_vectors(singles.terms, source)
        spaces[f"words of {source}"] = unit_rows(summed)
    if encoder is not None:
        spaces[encoder.name] = encoder.embed(texts)
    return {
        name: _clustered(space, targets, clusters, config.seed)
        if clusters
        else separation(space, targets)
        for name, space in spaces.items()
    }


def _clustered(vectors: Vectors, targets: Targets, clusters: int, seed: int) -> Separation:
    from sklearn.cluster import KMeans

    if not 2 <= clusters <= len(targets):
        raise InputError(f"clusters: must be from 2 to the number of texts, {len(targets):,}")
    found = KMeans(clusters, init="random", n_init=1, random_state=seed).fit_predict(vectors)
    groups = found[:, None] == np.unique(found)
    mixed = np.mean([targets[rows].any(axis=0).sum() for rows in groups.T])
    return structs.replace(separation(vectors, groups), labels_per_group=float(mixed))
