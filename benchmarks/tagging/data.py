"""The questions, the harder sets that are made from them, and their embeddings."""

import hashlib
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from tendsto.tagging import Encoder, Example, TaggerConfig
from tendsto.tagging.config import SMALL_ENCODER
from tendsto.tagging.files import read_examples
from tests.support.paths import SHARED

CACHE = Path(tempfile.gettempdir(), "tendsto-embeddings")


class CachedEncoder(Encoder):
    """Embeds each text once, across runs."""

    def __init__(self, name):
        super().__init__(name)
        self.path, self.known = CACHE / f"{name.replace('/', '--')}.npz", {}
        if self.path.exists():
            with np.load(self.path) as stored:
                self.known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def embed(self, texts):
        keys = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self.known}
        if new:
            self.known.update(zip(new, super().embed(list(new.values())), strict=True))
            CACHE.mkdir(exist_ok=True)
            np.savez(self.path, keys=list(self.known), vectors=list(self.known.values()))
        return np.array([self.known[key] for key in keys])


@cache
def encoder(*, small=False):
    return CachedEncoder(SMALL_ENCODER if small else TaggerConfig().encoder)


@cache
def questions():
    """The training and the test file."""
    folder = SHARED / "data" / "medmcqa"
    return read_examples(folder / "train.jsonl"), read_examples(folder / "test.jsonl")


def texts_of(examples):
    return [example.text for example in examples]


def joined(examples):
    """Texts of two or three questions each, which have the subjects of all of them."""
    rng = np.random.default_rng(0)
    ends = np.cumsum(rng.integers(2, 4, len(examples)))
    groups = np.split(rng.permutation(len(examples)), ends[ends < len(examples)])
    texts = (
        Example(
            "\n".join(examples[row].text for row in rows),
            tuple(sorted({examples[row].labels[0] for row in rows})),
        )
        for rows in groups
    )
    return [text for text in texts if len(text.labels) > 1]


def subdivided(labels=138):
    """Both files, with each subject split by k-means in proportion to its size."""
    train, test = questions()
    sizes = Counter(example.labels[0] for example in train)
    parts = dict.fromkeys(sizes, 1)
    while sum(parts.values()) < labels:
        parts[max(parts, key=lambda subject: sizes[subject] / parts[subject])] += 1
    divided = [], []
    for subject, count in parts.items():
        own = [texts_of(e for e in file if e.labels == (subject,)) for file in (train, test)]
        vectors = [encoder(small=True).embed(texts) for texts in own]
        clusters = KMeans(count, n_init=1, random_state=0).fit(vectors[0])
        for file, texts, points in zip(divided, own, vectors, strict=True):
            found = clusters.predict(points)
            file += [Example(t, (f"{subject} {n}",)) for t, n in zip(texts, found, strict=True)]
    return divided


def thinned(examples, share=0.6):
    """With the rarest `share` of labels cut to 1, 2, 3, 4, 5, 1... texts, and those labels."""
    sizes = Counter(example.labels[0] for example in examples)
    rarest = sorted(sizes, key=sizes.get)[: round(share * len(sizes))]
    limits = {label: place % 5 + 1 for place, label in enumerate(rarest)}
    kept, seen = [], Counter()
    for example in examples:
        seen[label := example.labels[0]] += 1
        if seen[label] <= limits.get(label, len(examples)):
            kept.append(example)
    return kept, set(rarest)
