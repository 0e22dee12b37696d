"""The shared preference model: what people have in common. It runs without PyTorch."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Self

import numpy as np

from tendsto.artifact import SHIPPED, Description, Weights, load_artifact, save_artifact
from tendsto.catalog import SLOT_NAMES, STATE_SIZE
from tendsto.errors import InputError
from tendsto.preference.belief import SLIP, STANCES, STATE, Nature
from tendsto.preference.head import BeliefHead, HeadModel
from tendsto.preference.items import PADDING, Answer, Embedded, Item, inputs_of, outline
from tendsto.significance import FEATURES, Significance
from tendsto.significance.model import check_weights
from tendsto.significance.networks import Architecture, Array, dense, shapes_of
from tendsto.statistics.compiled import Floats

NAME = "preference"
HEAD_BYTES = STATE.itemsize

_SLOT_GROUPS = [*(name.partition(":")[0] for name in SLOT_NAMES), "anything"]
GROUPS = tuple(dict.fromkeys(_SLOT_GROUPS))
_GROUP_OF = [GROUPS.index(group) for group in _SLOT_GROUPS]

LAYERS = {"hidden": (FEATURES + STATE_SIZE, 16), "item": (16, 2)}
SHAPES = {
    **shapes_of(LAYERS),
    "group_prior": (len(GROUPS), len(STANCES)),
    "slot_prior": (PADDING, len(STANCES)),
    "strengths": (len(STANCES) - 1,),
    "rates": (4,),
}
_BASE = "base."
_MARGIN = 1e-3


class StaleHeadError(InputError):
    """The bytes are not a head of this shared model. Rebuild the head from the feedback log."""


@dataclass(frozen=True)
class _Config:
    base_architecture: Architecture


@dataclass(frozen=True, eq=False)
class Preference(HeadModel):
    """A newcomer's belief, the pace at which tastes change, and the appeal of each item.

    It holds its own frozen copy of the base model, so a new significance version changes no head.

    >>> from tendsto.catalog import SLOTS
    >>> model = Preference.load()
    >>> items = model.embed([Item((SLOTS["topic:sleep"],)), Item((SLOTS["topic:mood"],))])
    >>> head = model.new_head()
    >>> _ = head.learn(items, liked=[False, True], days=739_000)
    >>> model.head_from(head.to_bytes()).feed(items, [0, 0], today=739_001).positions
    [1, 0]
    """

    base: Significance
    weights: Weights = field(repr=False)
    metrics: dict[str, float] = field(default_factory=dict)
    lineage: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_weights(self.weights, SHAPES)

    @classmethod
    def load(cls, folder: Path = SHIPPED / NAME) -> Self:
        description, weights = load_artifact(folder, NAME)
        base = {k.removeprefix(_BASE): weights.pop(k) for k in [*weights] if k.startswith(_BASE)}
        architecture = description.config_as(_Config).base_architecture
        return cls(
            Significance(architecture, base), weights, description.metrics, description.lineage
        )

    def save(self, folder: Path) -> None:
        config = {"base_architecture": self.base.architecture}
        about = Description(model=NAME, config=config, metrics=self.metrics, lineage=self.lineage)
        save_artifact(folder, about, self._all_weights())

    @cached_property
    def fingerprint(self) -> int:
        """63 bits that depend on every weight. Heads and embedded items fit one fingerprint."""
        digest = hashlib.blake2b(digest_size=8)
        for _, values in sorted(self._all_weights().items()):
            digest.update(values.tobytes())
        return int.from_bytes(digest.digest()) >> 1

    @cached_property
    def nature(self) -> Nature[Floats]:
        return nature_of({k: values.astype(np.float64) for k, values in self.weights.items()})

    def embed(self, items: Sequence[Item]) -> Embedded:
        rows = outline(items)
        # In double precision, an item's row does not depend on which others are in the batch.
        inputs = inputs_of(items, self.base).astype(np.float64)
        rows["appeal"], rows["ceiling"] = appeal_of(self.weights, inputs)
        return rows

    def new_head(self) -> BeliefHead:
        state = np.zeros(1, STATE)
        state["model"], state["beliefs"] = self.fingerprint, self.nature.prior
        state["weights"][0, 0] = 1
        return BeliefHead(self.nature, state)

    def head_from(self, data: bytes) -> BeliefHead:
        """The head that gave these bytes. Raises `StaleHeadError` if it is another model's."""
        if len(data) != HEAD_BYTES or int.from_bytes(data[:8], "little") != self.fingerprint:
            raise StaleHeadError("the head belongs to another version of the preference model")
        return BeliefHead(self.nature, np.frombuffer(data, STATE))

    def rebuild(self, log: Sequence[Answer]) -> BeliefHead:
        """The head, byte for byte, that took one person's answers in this order."""
        head = self.new_head()
        self.replay(head, log)
        return head

    def _all_weights(self) -> Weights:
        return {**self.weights, **{_BASE + k: values for k, values in self.base.weights.items()}}


def _chance(logits: Array, xp: ModuleType) -> Array:
    """A sigmoid that stops short of 0 and 1, so that no answer is ever impossible."""
    return 0.5 + (0.5 - _MARGIN) * xp.tanh(logits / 2)


def _rates_of(weights: Mapping[str, Array], xp: ModuleType) -> Array:
    change, kept, fade, slip = _chance(weights["rates"], xp)
    return xp.stack([change, kept, fade, slip / 2])


def appeal_of(
    weights: Mapping[str, Array], inputs: Array, xp: ModuleType = np
) -> tuple[Array, Array]:
    """Each item's appeal and ceiling, from its base features and state vector."""
    outputs = _chance(dense(weights, "item", xp.tanh(dense(weights, "hidden", inputs))), xp)
    slip = _rates_of(weights, xp)[SLIP]
    return outputs[:, 0], slip + (1 - slip) * outputs[:, 1]


def nature_of(weights: Mapping[str, Array], xp: ModuleType = np) -> Nature[Array]:
    """The weights as chances. A slot that nobody has answered on takes after its group."""
    odds = xp.exp((weights["group_prior"][_GROUP_OF] + weights["slot_prior"]).clip(-12, 12))
    mild, keen, averse = 1 - _chance(weights["strengths"], xp)
    one, zero = xp.ones_like(mild), xp.zeros_like(mild)
    return Nature(
        prior=xp.vstack([odds / odds.sum(1)[:, None], xp.stack([one, zero, zero, zero])]),
        effects=xp.stack([one, one, one, averse, one, mild, keen, averse]).reshape(2, -1),
        rates=_rates_of(weights, xp),
    )
