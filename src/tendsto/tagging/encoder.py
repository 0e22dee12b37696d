"""A pretrained sentence transformer. Needs the transformer extra."""

import os
import sys
from collections.abc import Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from tendsto.errors import InputError, UnavailableError
from tendsto.tagging.examples import Floats32

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


class Encoder:
    """Turns texts into unit vectors that are close where the meanings are.

    `name` is a model on the Hugging Face hub, or a folder. It is loaded when it is first used,
    from safetensors alone, and none of its own code is run.
    """

    def __init__(self, name: str, device: str = "auto") -> None:
        self.name, self.device = name, device
        self._lock = Lock()  # The tokeniser cannot be shared between threads.

    def embed(self, texts: Sequence[str]) -> Floats32:
        with self._lock:
            bar = len(texts) > 500 and sys.stderr.isatty()
            vectors = np.asarray(self._model.encode(list(texts), show_progress_bar=bar), np.float32)
        return unit_rows(vectors)

    @cached_property
    def _model(self) -> "SentenceTransformer":
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        if not sys.stderr.isatty():
            os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        try:
            from sentence_transformers import SentenceTransformer
        except ModuleNotFoundError:
            raise UnavailableError(
                "a sentence transformer needs the transformer extra. "
                'In a clone of the project, run: pip install ".[transformer]"'
            ) from None
        import torch

        from tendsto.training import pick_device

        device = pick_device(self.device)
        # Where the processor has bfloat16 it is three times as fast, at a cosine of 0.997.
        halve = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        loading = {"use_safetensors": True, "dtype": torch.bfloat16 if halve else torch.float32}
        try:
            return SentenceTransformer(self.name, device=str(device), model_kwargs=loading)
        except (OSError, ValueError) as error:
            kind = InputError if self.name.startswith(("/", ".")) else UnavailableError
            cause = str(error).strip().partition("\n")[0]
            raise kind(
                f"the sentence transformer {self.name} cannot be loaded ({cause}); "
                "name a folder that holds one, or train with the linear method"
            ) from None


@lru_cache(maxsize=2)
def shared_encoder(name: str, device: str) -> Encoder:
    """One copy in memory for all taggers, such as a champion and its challenger."""
    return Encoder(name, device)


def unit_rows(vectors: Floats32) -> Floats32:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
