"""CPU time to predict and learn on one bag, from raw samples."""

import time

import numpy as np

from benchmarks.harness import best_seconds, publish
from tendsto.annotation import Annotator
from tendsto.annotation.exemplars import MAX_EXAMPLES
from tendsto.annotation.published import PublishedAnnotator
from tests.support.motionsense import RATE_HZ, SENSORS, WINDOW_SECONDS, bags_of, streams

PERSON = 2
ROUNDS = 5


def speed():
    [stream] = streams([PERSON], repeats=1)
    short = [(item.bag, item.label) for item in stream.bags[:ROUNDS]]
    earlier = [item for item in bags_of(PERSON) if item not in stream.bags[:ROUNDS]]
    rows = []
    for name, known, bags in (
        ("10 s bag, 6 answers so far", stream.start, short),
        (f"10 s bag, {MAX_EXAMPLES} answers", earlier[:MAX_EXAMPLES], short),
        ("100 s bag, 6 answers", stream.start, _lengthened(short, 10)),
        ("30 min bag, 6 answers", stream.start, _lengthened(short[:2], 180)),
    ):
        annotator = Annotator(RATE_HZ, WINDOW_SECONDS)
        ours = _seconds_a_bag(annotator, known, bags)
        theirs = _seconds_a_bag(PublishedAnnotator(RATE_HZ, WINDOW_SECONDS), known, bags)
        state = annotator.to_bytes()
        served = best_seconds(lambda state=state, bag=bags[0][0]: _request(state, bag))
        times = (f"{1000 * seconds:,.1f}" for seconds in (theirs, ours, served))
        rows.append([name, *times, f"**{theirs / ours:.0f}x**", round(len(state) / 1000)])
    header = ["Case", "CoAct forests, ms", "Default, ms", "From bytes, ms", "Ratio", "State, kB"]
    publish("annotation-speed", header, rows)


def _lengthened(bags, times):
    """Each bag repeated, with a little noise so that no two windows are the same."""
    generator = np.random.default_rng(0)
    tiled = [({s: np.tile(bag[s], (times, 1)) for s in SENSORS}, label) for bag, label in bags]
    return [
        ({s: x + generator.normal(0, 0.01, x.shape) for s, x in bag.items()}, label)
        for bag, label in tiled
    ]


def _seconds_a_bag(annotator, known, bags):
    """Both annotators refit at the next guess, so every timed guess follows an answer."""
    for item in known:
        annotator.learn(item.bag, item.label)
    seconds = []
    for bag, label in bags:
        start = time.process_time()
        annotator.predict(bag)
        annotator.learn(bag, label)
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def _request(state, bag):
    """As a server would: read the state, guess, learn, and write the state."""
    annotator = Annotator(RATE_HZ, WINDOW_SECONDS, state=state)
    annotator.predict(bag)
    annotator.learn(bag, "wlk")
    return annotator.to_bytes()
