"""The published methods: their grid, and their forests asking at random."""

from benchmarks.harness import publish
from tendsto.annotation.published import CLASSIFIERS, METHODS, PublishedAnnotator
from tendsto.progress import progress
from tests.support.motionsense import (
    EVERYONE,
    HELD_OUT,
    RATE_HZ,
    REPEATS,
    WINDOW_SECONDS,
    run,
    run_default,
    scores,
    streams,
)


def run_published(stream, method, classifier="random-forest", questions=None):
    seed = stream.person * REPEATS + stream.repeat
    annotator = PublishedAnnotator(
        RATE_HZ, WINDOW_SECONDS, seed, method=method, classifier=classifier
    )
    return run(annotator, stream, lambda item: item.bag, questions)


def grid():
    """One repeat on the held-out people: the learning methods train four models on most bags."""
    chosen = list(streams(HELD_OUT, repeats=1))
    rows = []
    for classifier in progress(CLASSIFIERS, "classifiers"):
        cells = [scores(run_published(s, method, classifier) for s in chosen) for method in METHODS]
        rows.append([classifier, *(correctness for correctness, _ in cells), cells[-1][1]])
    rows.append(["the default, same bags", "", "", "", *scores(map(run_default, chosen))])
    publish("annotation-grid", ["Classifier", "MAP", "1C1S", "Co-1C1S", "CoAct", "Asked"], rows)


def random():
    """In each run, the forests get as many answers as the default asked for, about random bags."""
    rows = []
    for name, method, repeats in (
        ("One forest (MAP)", "map", REPEATS),
        ("A forest a sensor (CoAct)", "coact", 1),
    ):
        pairs = {}
        for stream in progress(list(streams(EVERYONE, repeats)), method):
            ours = run_default(stream)
            theirs = run_published(stream, method, questions=sum(step.asked for step in ours))
            pairs.setdefault(stream.person, []).append((ours, theirs))
        for group, people in (("held out", HELD_OUT), ("all", EVERYONE)):
            ours, theirs = zip(*(pair for person in people for pair in pairs[person]), strict=True)
            ratio = f"**{_errors(ours) / _errors(theirs):.2f}**"
            rows.append([name, group, repeats, *scores(theirs), scores(ours)[0], ratio])
    header = ["Asking at random", "People", "Repeats", "Correct", "Asked", "Default", "Error ratio"]
    publish("annotation-random", header, rows)


def _errors(runs):
    return sum(not step.right for steps in runs for step in steps)
