"""The CPU time of one step, from raw windows to what was learned from the answers."""

from functools import partial
from itertools import count

import numpy as np

from benchmarks.harness import best_seconds, publish
from benchmarks.review.policies import ForestLearner
from tendsto.review import MEMORY, ReviewQueue, window_of
from tendsto.review.published.flal import Flal
from tendsto.simulation import simulate_people
from tests.support import machines


def queue_step(queue, cut, first=0):
    steps = count(first)

    def step():
        asked = queue.pick("coach", cut.windows(now := next(steps)))
        queue.answer("coach", {entity: cut.truth[now, entity] for entity in asked})

    return step


def forest_step(learner, cut, answers, embed):
    """A forest that holds the same answers as the default queue."""
    steps = count(answers[-1].case.step + 1)
    cases = [answer.case for answer in answers]
    learner.rows = [np.append(cut.embeddings[c.step, c.entity], c.score) for c in cases]
    learner.answers = [answer.relevant for answer in answers]
    embedder, scores = machines.embedder(), cut.scores

    def step():
        now = next(steps)
        if embed:
            reading = machines.detector().read(cut.windows(now))
            asked = learner.pick(embedder.embed(reading.norms.windows)[:, 0], reading.scores, 10)
        else:
            asked = learner.pick(cut.embeddings[now], scores[now], 10)
        learner.remember(asked, cut.truth[now, asked])
        learner.grow()

    return step


def speed():
    cut, queue = next(machines.cuts("paperlike")), ReviewQueue(machines.detector())
    default = queue_step(queue, cut)
    for _ in range(MEMORY // 10):
        default()
    answers, whole = queue.answers(), partial(ForestLearner, 100, 100, MEMORY)
    flal = ReviewQueue(machines.detector(), partial(Flal, machines.embedder()))
    steps = {
        "**Default**": default,
        "FLAL as published": queue_step(flal, cut),
        "Forest, 100 trees refitted": forest_step(whole(), cut, answers, embed=True),
        "Forest, 5 new trees of 20": forest_step(ForestLearner(), cut, answers, embed=True),
        "The same, embeddings given": forest_step(ForestLearner(), cut, answers, embed=False),
    }
    times = {name: best_seconds(step, repeats=7) for name, step in steps.items()}
    publish(
        "review-speed",
        ["100 entities, 38 channels", "ms a step", "Times the default's"],
        [[name, f"{t * 1e3:.1f}", f"{t / times['**Default**']:.1f}"] for name, t in times.items()],
    )
    publish(
        "review-request",
        ["People", "Windows, ms", f"Replay {MEMORY:,} answers and pick, ms"],
        [[f"{people:,}", *_request(people)] for people in (10, 300, 3000)],
    )


def _request(people):
    """What a server without state does for one reviewer's page."""
    histories, queue = list(simulate_people(people)), ReviewQueue()

    def windows():
        return {history.user_id: window_of(history, history.end) for history in histories}

    def rebuild_and_pick():
        rebuilt = ReviewQueue()
        rebuilt.replay(log)
        rebuilt.cases("coach", today)

    today = windows()
    alarms = dict.fromkeys(today, 0.5)
    for _ in range(MEMORY // 100 if people >= 100 else MEMORY // people):
        asked = queue.pick("coach", today, 100, scores=alarms)
        queue.answer("coach", {person: place % 2 == 0 for place, person in enumerate(asked)})
    log = queue.answers()
    return [f"{best_seconds(job, repeats=3) * 1e3:.1f}" for job in (windows, rebuild_and_pick)]
