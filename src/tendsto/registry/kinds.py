"""The models that can be registered. Each is imported only when it is needed."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from tendsto.catalog import Catalog
from tendsto.errors import NotFoundError
from tendsto.model import Model

SHIPPED_VERSION = "1"
"""Stands for whatever comes with the running code, so it fits that code after any upgrade."""


class Kind(NamedTuple):
    """What the registry and the pipelines know of a model without importing it."""

    path: str
    metric: str
    """The figure of `evaluate` that decides a promotion."""
    lower_is_better: bool = False
    gpu: bool = False
    """Whether a cluster gives its training an accelerator."""
    base: str | None = None
    """The model whose champion it is built on, which stands before it in `KINDS`."""
    shipped: bool = True
    """Whether a version 1 comes with the package."""
    weekly: bool = True
    """Whether `train` takes it when no model is named."""

    @property
    def model(self) -> type[Model[Any]]:
        found: type[Model[Any]] = resolve_name(self.path)
        return found


KINDS = {
    "significance": Kind("tendsto.significance:Significance", "agreement", gpu=True, weekly=False),
    "preference": Kind(
        "tendsto.preference:Preference",
        "log_loss",
        lower_is_better=True,
        gpu=True,
        base="significance",
    ),
    "summaries": Kind("tendsto.summaries.neural:Writer", "exact_match", gpu=True),
    "population": Kind("tendsto.population:Population", "later_log_loss", lower_is_better=True),
    "reviews": Kind("tendsto.review:Detector", "log_loss", lower_is_better=True),
    "tagger": Kind("tendsto.tagging:Tagger", "micro_auc", shipped=False),
}


def kind_of(name: str) -> Kind:
    if name not in KINDS:
        raise NotFoundError(f"model: {name!r} is not one of {', '.join(KINDS)}")
    return KINDS[name]


def load(name: str, folder: Path | None, catalog: Catalog) -> Model[Any]:
    """The model in a folder, ready to serve. Without a folder, the shipped one."""
    return kind_of(name).model.load(folder, catalog)
