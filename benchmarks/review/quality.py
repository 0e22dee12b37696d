"""Precision on the Server Machine Dataset, beside the baselines, and FLAL's two ablations."""

from functools import partial
from itertools import islice, product

import numpy as np

from benchmarks.harness import publish
from benchmarks.review import policies
from tendsto.review.published.flal import MAPPERS
from tests.support import machines

POLICIES = {
    "Random": policies.random,
    "Detector only": policies.detector_only,
    "Random-forest active learner": policies.forest,
    "Ask again": machines.ask_again,
    "FLAL as published": policies.flal,
    "FLAL, retuned": partial(policies.flal, recover=0.1),
    "**Default**": machines.default,
    "Ceiling": policies.ceiling,
}


def _means(cuts, runs, n):
    """The figures of each run, as text. Cuts are the outer loop, so each is embedded once."""
    figures = np.mean([[machines.measure(run, cut, n) for run in runs] for cut in cuts], axis=0)
    return [[f"{p:.3f}", f"{average:.3f}", f"{found:.1f}"] for p, average, found in figures]


def _compare(kind, sizes):
    cuts = list(machines.cuts(kind))
    header, rows = ["Queue"], [[name] for name in POLICIES]
    for n in sizes:
        header += [f"Precision@{n}", f"Average precision@{n}", f"Anomalies found@{n}"]
        for row, figures in zip(rows, _means(cuts, POLICIES.values(), n), strict=True):
            row += figures
    publish(f"review-{kind}", header, rows)


def paperlike():
    _compare("paperlike", (10, 20))


def held_out():
    _compare("held-out", (10,))


def random():
    _compare("random", (10,))


def ablations(count=2):
    cuts = list(islice(machines.cuts("paperlike"), count))
    mappers = [partial(policies.flal, mapper=mapper) for mapper in MAPPERS]
    at_10, at_20 = (_means(cuts, mappers, n) for n in (10, 20))
    publish(
        "review-mappers",
        ["Mapper", "Precision@10", "Precision@20"],
        [[name, a[0], b[0]] for name, a, b in zip(MAPPERS, at_10, at_20, strict=True)],
    )
    levels, rows = (0.0, 0.5, 1.0), []
    for widen, narrow in product(levels, levels):
        runs = [partial(policies.flal, widen=widen, narrow=narrow, recover=x) for x in levels]
        rows.append([widen, narrow, *(figures[0] for figures in _means(cuts, runs, 10))])
    publish("review-loss", ["Widen", "Narrow", *(f"Recover {x}" for x in levels)], rows)
