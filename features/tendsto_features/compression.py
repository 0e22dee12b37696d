"""Zstandard, with a dictionary of the names and sentences that most rows share.

`python -m benchmarks.dictionary` makes the dictionary from simulated people.
"""

import threading
from importlib.resources import files

import zstandard

LEVEL = 3
_DICTIONARY = zstandard.ZstdCompressionDict(files(__package__).joinpath("rows.dict").read_bytes())


class _Codec(threading.local):
    """Neither may be used by two threads at once."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(LEVEL, _DICTIONARY)
        self.decompressor = zstandard.ZstdDecompressor(_DICTIONARY)


_codec = _Codec()


def compress(data: bytes) -> bytes:
    return _codec.compressor.compress(data)


def decompress(data: bytes) -> bytes:
    """Empty for what was compressed with another dictionary, or not at all."""
    try:
        return _codec.decompressor.decompress(data)
    except zstandard.ZstdError:
        return b""
