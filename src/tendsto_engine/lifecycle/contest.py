"""Train a challenger, register it, and promote it only if it beats the champion."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tendsto.model import Model, Split, Terms, TooLittleDataError
from tendsto.registry import kind_of
from tendsto.statistics.holdout import chance_margin
from tendsto_engine.engine import Engine
from tendsto_engine.lifecycle.models import Versioned
from tendsto_engine.lifecycle.training_data import TRAINING_DATA


class Outcome(NamedTuple):
    """How a contest ended. `version` is None where the model was passed over."""

    version: str | None
    promoted: bool
    reason: str


def passed_over(engine: Engine, name: str, terms: Terms) -> Outcome | None:
    """What a contest would say if there is too little data for one. Nothing is trained."""
    if name not in TRAINING_DATA:
        return None
    entry = _enter(engine, name, terms, engine.models.champion(name))
    return entry if isinstance(entry, Outcome) else None


def _enter(
    engine: Engine, name: str, terms: Terms, champion: Versioned[Any] | None
) -> tuple[Split[Any], Terms, dict[str, str]] | Outcome:
    """A challenger's data, its full terms and its lineage."""
    kind = kind_of(name)
    lineage = {"origin": "train", "preset": terms.preset, "day": str(terms.day)}
    terms = replace(terms, catalog=engine.catalog, champion=champion and champion.model)
    if kind.base and (base := engine.models.get(kind.base)):
        terms, lineage[f"{kind.base}_version"] = replace(terms, base=base.model), base.version
    rows: Sequence[Any] = ()
    if name in TRAINING_DATA:
        rows, lineage["data"] = TRAINING_DATA[name](engine, terms.day)
    try:
        return kind.model.split(rows, terms), terms, lineage
    except TooLittleDataError as error:
        return Outcome(None, False, f"passed over: {error}")


def run_contest(engine: Engine, name: str, terms: Terms) -> Outcome:
    """Register a challenger, win or lose. It and the champion are scored on the same rows."""
    kind, registry = kind_of(name), engine.models.registry
    before = registry.standing(name).champion
    if terms.device == "cuda":
        from tendsto.training import pick_device

        pick_device(terms.device)  # A missing GPU is an error, even with too little data.
    champion = engine.models.champion(name)
    if isinstance(entry := _enter(engine, name, terms, champion), Outcome):
        return entry
    split, terms, lineage = entry
    model = kind.model.train(split.training, terms)

    def score(model: Model[Any], rows: Sequence[Any]) -> float:
        return model.evaluate(rows, **split.options).get(kind.metric, math.nan)

    metrics = dict(model.evaluate(split.held_out, **split.options))
    own, margin = metrics.get(kind.metric, math.nan), split.margin
    wins, against = True, "with no champion"
    if champion:
        theirs = metrics[f"champion_{kind.metric}"] = score(champion.model, split.held_out)
        if split.owner:
            by_chance = chance_margin(
                lambda it: score(model, it) - score(champion.model, it), split.held_out, split.owner
            )
            margin = max(margin, by_chance)
        wins = (theirs - own if kind.lower_is_better else own - theirs) >= margin
        against, lineage["compared_with"] = f"against {theirs:.4f}", champion.version
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch, name))
        version = registry.register(name, folder, metrics, {**lineage, **split.lineage})

    standing = registry.standing(name)
    if not wins:
        obstacle = f"it does not beat the champion by the {margin:.4f} that it takes"
    elif standing.held:
        obstacle = f"a rollback holds promotion until `tendsto models release {name}`"
    elif standing.champion != before:
        obstacle = "the champion has changed meanwhile"
    else:
        registry.promote(name, version)
        obstacle = None
    result = f"is not promoted: {obstacle}" if obstacle else "is promoted"
    return Outcome(
        version, not obstacle, f"version {version} ({kind.metric} {own:.4f} {against}) {result}"
    )
