"""Train a challenger, register it, and promote it only if it beats the champion."""

import math
import tempfile
from pathlib import Path
from typing import NamedTuple

from tendsto.registry import check_name
from tendsto_engine.engine import Engine
from tendsto_engine.lifecycle.challengers import TRAINERS, Terms, TooLittleDataError


class Outcome(NamedTuple):
    """`version` is None where the model was passed over."""

    version: str | None
    promoted: bool
    reason: str


def run_contest(engine: Engine, name: str, terms: Terms) -> Outcome:
    """Both are scored now, on the same held-out data. A challenger that loses is registered too."""
    check_name(name)
    registry = engine.models.registry
    before = registry.standing(name).champion
    if terms.device == "cuda":
        from tendsto.training import pick_device

        pick_device(terms.device)  # A missing GPU is an error, even with too little data.
    try:
        model, test, metric, margin, lineage = TRAINERS[name](engine, terms)
    except TooLittleDataError as error:
        return Outcome(None, False, f"passed over: {error}")

    metrics = dict(test(model))
    score, wins, against = metrics.get(metric, math.nan), True, "with no champion"
    lineage = lineage | {"origin": "train", "preset": terms.preset, "day": str(terms.day)}
    engine.models.follow()
    if champion := engine.models.get(name):
        theirs = test(champion.model).get(metric, math.nan)
        wins, against = (score - theirs) / margin >= 1, f"against {theirs:.4f}"
        metrics[f"champion_{metric}"] = theirs
        lineage["compared_with"] = champion.version
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch, name))
        version = registry.register(name, folder, metrics, lineage)

    standing = registry.standing(name)
    if not wins:
        obstacle = f"it does not beat the champion by the {abs(margin):.4f} that it takes"
    elif standing.held:
        obstacle = f"a rollback holds promotion until `tendsto models release {name}`"
    elif standing.champion != before:
        obstacle = "the champion has changed meanwhile"
    else:
        registry.promote(name, version)
        obstacle = None
    result = f"is not promoted: {obstacle}" if obstacle else "is promoted"
    return Outcome(
        version, not obstacle, f"version {version} ({metric} {score:.4f} {against}) {result}"
    )
