"""The shared preference model: what people have in common. It runs without PyTorch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import ModuleType
from typing import Self

import numpy as np

from tendsto.artifact import (
    Description,
    Weights,
    nest,
    part_of,
)
from tendsto.catalog import SLOT_NAMES, STATE_SIZE, Catalog
from tendsto.catalog.state import LAYOUT_1
from tendsto.errors import InputError
from tendsto.model import Terms
from tendsto.preference.belief import SLIP, STANCES, STATE, Prior
from tendsto.preference.head import BeliefHead
from tendsto.preference.interface import PreferenceModel
from tendsto.preference.items import (
    PADDING,
    Answer,
    Embedded,
    Item,
    distinct,
    inputs_of,
    outline,
    verdicts_of,
)
from tendsto.significance import FEATURES, Significance
from tendsto.significance.model import check_weights
from tendsto.significance.networks import Array, dense, shapes_of
from tendsto.statistics.compiled import Floats

HEAD_BYTES = STATE.itemsize


def _groups_of(slots: Sequence[str]) -> list[str]:
    return [*(name.partition(":")[0] for name in slots), "anything"]


_SLOT_GROUPS = _groups_of(SLOT_NAMES)
GROUPS = tuple(dict.fromkeys(_SLOT_GROUPS))
_GROUP_OF = [GROUPS.index(group) for group in _SLOT_GROUPS]

HIDDEN = 16
"""The width of the shipped model's hidden layer."""
_HALF_LIFE = 10
"""In days. A newcomer is to meet the taste of today."""
_BASE = "base."
_MARGIN = 1e-3


def shapes_for(hidden: int) -> dict[str, tuple[int, ...]]:
    return {
        **shapes_of({"hidden": (FEATURES + STATE_SIZE, hidden), "item": (hidden, 2)}),
        "group_prior": (len(GROUPS), len(STANCES)),
        "slot_prior": (PADDING, len(STANCES)),
        "strengths": (len(STANCES) - 1,),
        "rates": (4,),
    }


class StaleHeadError(InputError):
    """The bytes are not a head of this shared model. Rebuild the head from the feedback log."""


@dataclass(frozen=True, eq=False)
class Preference(PreferenceModel):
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

    def __post_init__(self) -> None:
        check_weights(self.weights, shapes_for(self.hidden))

    @classmethod
    def train(cls, rows: Sequence[Answer], terms: Terms) -> "Preference":
        from tendsto.preference.training import QUICK, TrainConfig, train

        hidden = terms.champion.hidden if isinstance(terms.champion, Preference) else None
        config = QUICK if terms.quick else TrainConfig()
        config = replace(config, seed=terms.seed, hidden=hidden, half_life=_HALF_LIFE)
        return train(rows, config, terms.device, start=cls.load(), base=terms.base)

    @property
    def hidden(self) -> int:
        return self.weights["hidden_bias"].size

    @cached_property
    def prior(self) -> Prior[Floats]:
        return prior_of({k: values.astype(np.float64) for k, values in self.weights.items()})

    def embed(self, items: Sequence[Item]) -> Embedded:
        rows = outline(items)
        # In double precision, an item's row does not depend on which others are in the batch.
        inputs = inputs_of(items, self.base).astype(np.float64)
        rows["appeal"], rows["ceiling"] = appeal_of(self.weights, inputs)
        return rows

    def new_head(self) -> BeliefHead:
        state = np.zeros(1, STATE)
        state["model"], state["beliefs"] = self.fingerprint, self.prior.stances
        state["weights"][0, 0] = 1
        return BeliefHead(self.prior, state)

    def head_from(self, data: bytes) -> BeliefHead:
        """The head that gave these bytes. Raises `StaleHeadError` if it is another model's."""
        if len(data) != HEAD_BYTES or int.from_bytes(data[:8], "little") != self.fingerprint:
            raise StaleHeadError("the head belongs to another version of the preference model")
        return BeliefHead(self.prior, np.frombuffer(data, STATE))

    def rebuild(self, log: Sequence[Answer]) -> BeliefHead:
        """The head, byte for byte, that took one person's answers in this order."""
        head = self.new_head()
        self.replay(head, log)
        return head

    def teach(
        self, heads: Sequence[bytes | None], logs: Sequence[Sequence[Answer]], device: str = "auto"
    ) -> list[bytes]:
        from tendsto.preference.batch import learn_together

        answers = [answer for log in logs for answer in log]
        items, positions = distinct(answer.item for answer in answers)
        owners = np.repeat(np.arange(len(logs)), [len(log) for log in logs])
        embedded = self.embed(items)[positions]
        return learn_together(self, heads, owners, embedded, *verdicts_of(answers), device)

    def _contents(self) -> tuple[object, Weights]:
        config = {"base_architecture": self.base.architecture, "slots": SLOT_NAMES}
        return config, {**self.weights, **nest(_BASE, self.base.weights)}

    @classmethod
    def _restored(cls, about: Description, weights: Weights, catalog: Catalog | None) -> Self:
        base = Significance(about.config["base_architecture"], part_of(weights, _BASE))
        own = {name: it for name, it in weights.items() if not name.startswith(_BASE)}
        return cls(base, _in_this_layout(own, tuple(about.config.get("slots", LAYOUT_1))))


def _in_this_layout(weights: Weights, slots: tuple[str, ...]) -> Weights:
    """Move each slot's weights to where its name is now. A new slot takes after its group."""
    if slots == SLOT_NAMES:
        return weights
    groups = [*dict.fromkeys(_groups_of(slots))]
    of_group = [groups.index(it if it in groups else "spare") for it in GROUPS]
    then = {name: position for position, name in enumerate(slots)}
    rows = np.array([then.get(name, 0) for name in SLOT_NAMES])
    known = np.array([name in then for name in SLOT_NAMES])
    priors, hidden = weights["slot_prior"].copy(), weights["hidden_weight"].copy()
    priors[:STATE_SIZE] = priors[rows] * known[:, None]
    hidden[FEATURES:] = hidden[FEATURES + rows] * known[:, None]
    moved = {"slot_prior": priors, "hidden_weight": hidden}
    return {**weights, **moved, "group_prior": weights["group_prior"][of_group]}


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


def prior_of(weights: Mapping[str, Array], xp: ModuleType = np) -> Prior[Array]:
    """The weights as chances. A slot that nobody has answered on takes after its group."""
    odds = xp.exp((weights["group_prior"][_GROUP_OF] + weights["slot_prior"]).clip(-12, 12))
    mild, keen, averse = 1 - _chance(weights["strengths"], xp)
    one, zero = xp.ones_like(mild), xp.zeros_like(mild)
    return Prior(
        stances=xp.vstack([odds / odds.sum(1)[:, None], xp.stack([one, zero, zero, zero])]),
        effects=xp.stack([one, one, one, averse, one, mild, keen, averse]).reshape(2, -1),
        rates=_rates_of(weights, xp),
    )
