"""Pretrained vectors for words: from a word2vec file, or from a sentence transformer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tendsto.errors import InputError
from tendsto.tagging.encoder import shared_encoder
from tendsto.tagging.examples import Floats32

_FILE_SUFFIXES = (".bin", ".txt", ".vec")


def word_vectors(words: Sequence[str], source: str, device: str = "auto") -> Floats32:
    """A row for each word, of zeros where the source does not have it.

    `source` is a file in word2vec's binary (`.bin`) or text form, as the paper's Google News and
    PubMed vectors are published, or else a sentence transformer, which is given each word alone.
    """
    path = Path(source)
    if path.is_dir() or not (path.exists() or path.suffix in _FILE_SUFFIXES):
        return shared_encoder(source, device).embed(words)
    try:
        with path.open("rb") as file:
            return _read(file, words, binary=path.suffix == ".bin")
    except (OSError, ValueError) as error:
        raise InputError(f"{source}: not a readable word2vec file ({error})") from None


def _read(file: BinaryIO, words: Sequence[str], *, binary: bool) -> Floats32:
    count, width = map(int, file.readline(100).split())
    wanted, found = set(words), {}
    for spelling, numbers in _entries(file, count, 4 * width if binary else None):
        # The files list frequent words first, so the first spelling is the usual one.
        word = spelling.decode(errors="replace").casefold()
        if word in wanted and word not in found:
            vector = np.frombuffer(numbers, "<f4") if binary else np.array(numbers.split(), "f4")
            found[word] = vector.reshape(width)
    if not found:
        raise ValueError("it has none of the texts' words")
    return np.array([found.get(word, np.zeros(width)) for word in words], np.float32)


def _entries(file: BinaryIO, count: int, size: int | None) -> Iterator[tuple[bytes, bytes]]:
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) != b" ":
            if not byte:
                raise ValueError(f"it ends before its {count:,} words")
            word += byte
        yield bytes(word.strip()), file.readline() if size is None else file.read(size)
