"""Training the shared model across people. Needs the platform extra.

The loss is the log loss of each head's next answer, and its gradient runs back through the heads'
own updates. So the shared model becomes whatever lets a head learn fastest.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from tendsto.artifact import Weights
from tendsto.errors import InputError
from tendsto.preference.batch import rows_by_turn, take_turns, turns_of
from tendsto.preference.items import Answer, by_person, distinct, inputs_of, outline, verdicts_of
from tendsto.preference.model import HIDDEN, Preference, appeal_of, prior_of, shapes_for
from tendsto.significance import FEATURES, Significance
from tendsto.training import Schedule, fit, pick_device


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """How to train the shared model.

    Each person's last `window` answers are learned from. Earlier ones only set up their head.
    Training takes about `steps` steps however many people there are. Where there are more than
    those steps can meet, it draws a sample of them. `hidden` widens the hidden layer of its start.
    An answer counts half for each `half_life` days of its age.
    """

    window: int = 250
    steps: int = 100
    people_per_step: int = 32
    learning_rate: float = 0.12
    seed: int = 0
    hidden: int | None = None
    half_life: float = math.inf

    def __post_init__(self) -> None:
        if min(self.window, self.steps, self.people_per_step) < 1:
            raise InputError("window, steps and people_per_step must be at least 1")

    def schedule(self, people: int) -> Schedule:
        return Schedule(
            epochs=math.ceil(self.steps / math.ceil(people / self.people_per_step)),
            batch_size=self.people_per_step,
            learning_rate=self.learning_rate,
            seed=self.seed,
        )


QUICK = TrainConfig(window=50, steps=16)
"""A second or two, for trying a pipeline."""

_DEVIATIONS = {"hidden_weight": 0.05, "hidden_bias": 0.1, "item_weight": 0.2}
"""Of a normal prior around each weight's start, and 1 for the others. Few answers move little."""


def train(
    answers: Iterable[Answer],
    config: TrainConfig | None = None,
    device: str = "auto",
    *,
    start: Preference | None = None,
    base: Significance | None = None,
) -> Preference:
    """Learn from a feedback log, anew or from `start`.

    The base model is `base`, or else that of `start`, or else the shipped one.
    """
    config, place = config or TrainConfig(), pick_device(device)
    logs = list(by_person(answers).values())
    if not logs:
        raise InputError("there are no answers to train on")
    sample = np.random.default_rng(config.seed).permutation(len(logs))
    logs = [logs[k] for k in sample[: config.steps * config.people_per_step]]
    start = start or untrained(base or Significance.load(), config.seed)
    start = _widened(_on_base(start, base or start.base), config.hidden or 0, config.seed)

    recent = [answer for log in logs for answer in log[-config.window :]]
    counts = np.array([min(len(log), config.window) for log in logs])
    starts, (liked, days) = counts.cumsum() - counts, verdicts_of(recent)
    recency = torch.tensor(0.5 ** ((days.max() - days) / config.half_life), device=place).float()
    items, positions = distinct(answer.item for answer in recent)
    outlines, inputs = outline(items), torch.tensor(inputs_of(items, start.base), device=place)
    earlier = np.concatenate([start.rebuild(log[: -config.window]).state for log in logs])

    origin = {name: torch.tensor(values, device=place) for name, values in start.weights.items()}
    departures = nn.ParameterDict({name: torch.zeros_like(x) for name, x in origin.items()})

    def current() -> dict[str, Tensor]:
        return {
            name: x + _DEVIATIONS.get(name, 1.0) * departures[name] for name, x in origin.items()
        }

    def loss(batch: Tensor) -> Tensor:
        people, weights = batch.cpu().numpy(), current()
        rows, given = rows_by_turn(starts[people], counts[people])
        states, prior = earlier[people], prior_of(weights, torch)
        newcomer = torch.tensor(states["day"] == 0, device=place)[:, None, None, None]
        beliefs = torch.where(
            newcomer, prior.stances, torch.tensor(states["beliefs"], device=place)
        )
        turns = turns_of(states, outlines[positions[rows]], liked[rows], days[rows], given, place)
        appeal, ceiling = appeal_of(weights, inputs[positions[rows].ravel()], torch)
        turns = turns._replace(appeal=appeal.view(rows.shape), ceiling=ceiling.view(rows.shape))
        *_, chances = take_turns(
            torch.tensor(states["weights"], device=place), beliefs, turns, prior
        )
        losses = -torch.where(turns.liked, chances, 1 - chances).log()[turns.given]
        counted = recency[rows[given]]
        penalty = torch.stack([x.square().sum() for x in departures.values()]).sum() / 2
        return (losses * counted).sum() / counted.sum() + penalty / recency.sum()

    fit(departures, loss, len(logs), config.schedule(len(logs)), label="preference")
    learned = {name: values.detach().cpu().numpy() for name, values in current().items()}
    lineage = {"config": repr(config), "people": str(len(logs)), "answers": str(len(recent))}
    return Preference(start.base, learned, lineage=lineage)


def untrained(base: Significance, seed: int = 0) -> Preference:
    """A first guess: few interests, fewer aversions, a change a month, one slip in ten."""
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes_for(HIDDEN).items()}
    weights["item_weight"][:] = np.random.default_rng(seed).normal(0, 0.25, (HIDDEN, 2))
    weights["item_bias"][:] = -3, 2.1
    weights["group_prior"][:] = 0, -4.5, -3.5, -4.5
    weights["strengths"][:] = -0.5, 4, 3
    weights["rates"][:] = -3.4, -0.5, -6, -1.4
    return Preference(base, weights)


def _widened(model: Preference, hidden: int, seed: int) -> Preference:
    """New units have no input yet, so the model gives what it gave."""
    if (added := hidden - model.hidden) <= 0:
        return model
    old, outputs = model.weights, np.random.default_rng(seed).normal(0, 0.25, (added, 2))
    wider = {
        "hidden_weight": np.pad(old["hidden_weight"], [(0, 0), (0, added)]),
        "hidden_bias": np.pad(old["hidden_bias"], (0, added)),
        "item_weight": np.vstack([old["item_weight"], outputs], dtype=np.float32),
    }
    return replace(model, weights={**old, **wider})


def _on_base(model: Preference, base: Significance) -> Preference:
    """Another base model has other features, so what was learned about the old ones goes."""
    if _same(model.base.weights, base.weights):
        return model
    hidden = model.weights["hidden_weight"].copy()
    hidden[:FEATURES] = 0
    return replace(model, base=base, weights={**model.weights, "hidden_weight": hidden})


def _same(a: Weights, b: Weights) -> bool:
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)
