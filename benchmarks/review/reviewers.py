"""Several reviewers with different fields, against one queue that they all share."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from benchmarks.harness import publish
from tendsto.readers import read
from tendsto.review import Detector, ReviewQueue, evaluate, hold_out, train, window_of
from tendsto.review.expertise import ExpertiseConfig
from tendsto.review.simulation import GaussianField
from tendsto.simulation import simulate_people
from tests.support import machines
from tests.support.episodes import EPISODES, with_episodes
from tests.support.paths import SHARED

WARM_UP_DAYS = 30


@dataclass
class Team:
    """`fields[reviewer, step, entity]` is their expertise, and each takes `n` cases a step."""

    detector: object
    windows: object
    fields: np.ndarray
    n: int

    def work(self, shared):
        """The cases sent in a step, and the relevant ones.

        A shared queue is dealt out in turn. It is told whether a case was anyone's field.
        """
        queue = ReviewQueue(self.detector)
        size, steps, _ = self.fields.shape
        sent = relevant = 0
        for step in range(steps):
            windows, turns = self.windows(step), np.roll(np.arange(size), step).tolist()
            if shared:
                picked = queue.pick("all", windows, self.n * size)
                picks = {who: picked[turn::size] for turn, who in enumerate(turns)}
            else:
                picks = {who: queue.pick(str(who), windows, self.n) for who in turns}
            for who, entities in picks.items():
                theirs = self.fields[who, step]
                said = self.fields[:, step].any(axis=0) if shared else theirs
                queue.answer("all" if shared else str(who), {e: said[e] for e in entities})
                sent, relevant = sent + len(entities), relevant + theirs[entities].sum()
        return np.array([sent, relevant]) / steps


def machine_teams(kind, anomalous, count=3, steps=150):
    """Three Gaussian fields: over all steps as in the paper, or over the anomalous ones."""
    for seed, cut in enumerate(islice(machines.cuts(kind), count)):
        rng = np.random.default_rng(seed)
        inside = cut.truth[:steps] if anomalous else np.ones_like(cut.truth[:steps])
        points, share = cut.embeddings[:steps], 1 / 3 if anomalous else 0.1
        fields = [GaussianField.draw(points[inside], share, rng).covers(points) for _ in range(3)]
        yield Team(machines.detector(), cut.windows, np.array(fields) & inside, 3)


def ward(seed, people=100, days=150, chance=0.01):
    """Simulated people's windows on each day after the first month, and their episodes."""
    histories, kinds = zip(
        *(
            with_episodes(history, np.random.default_rng([seed, 0, number]), chance)
            for number, history in enumerate(simulate_people(people, days, seed=seed))
        ),
        strict=True,
    )

    def windows(step):
        day = histories[0].date_of(WARM_UP_DAYS + step)
        return {number: window_of(history, day) for number, history in enumerate(histories)}

    return [windows(step) for step in range(days - WARM_UP_DAYS)], np.array(kinds).T[WARM_UP_DAYS:]


def people_teams(seeds):
    for seed in seeds:
        windows, kinds = ward(seed)
        yield Team(None, windows.__getitem__, np.array([kinds == kind for kind in EPISODES]), 10)


def compare(teams):
    shared, routed = np.mean([[team.work(True), team.work(False)] for team in teams], axis=0)
    wasted = [sent - relevant for sent, relevant in (shared, routed)]
    figures = [*wasted, wasted[1] / wasted[0], shared[1], routed[1]]
    return [f"{figure:.2f}" for figure in figures]


def routing():
    teams = {
        "Machines, Gaussian fields as in the paper": machine_teams("paperlike", anomalous=False),
        "Machines, Gaussian fields of anomalies only": machine_teams("paperlike", anomalous=True),
        "People, a kind of episode each": people_teams([10, 11, 12]),
    }
    header = ["Irrelevant, shared", "Irrelevant, routed", "Ratio"]
    publish(
        "review-routing",
        ["Cases a step, three reviewers", *header, "Relevant, shared", "Relevant, routed"],
        [[name, *compare(some)] for name, some in teams.items()],
    )


def coach(windows, kinds, detector=None):
    """One coach who judges every episode. Gives the queue, and what was sent on each day."""
    queue, sent = ReviewQueue(detector), np.zeros(kinds.shape, dtype=bool)
    for step, today in enumerate(windows):
        truth = {person: bool(kinds[step, person]) for person in queue.pick("coach", today)}
        queue.answer("coach", truth, verdicts=truth)
        sent[step, list(truth)] = True
    return queue, sent


def people(seed=20):
    """The length of the queue as episodes get rarer, and what verdicts do for the detector."""
    taught, _ = coach(*ward(seed))
    training, held_out = hold_out(taught.answers())
    detectors = {"Unsupervised": taught.detector, "Refitted": train(training)}
    rows = []
    for chance in (0.02, 0.005, 0.0):
        windows, kinds = ward(seed + 1, chance=chance)
        ill = kinds.astype(bool)
        for name, detector in detectors.items():
            sent = coach(windows, kinds, detector)[1]
            found = f"{sent[ill].mean():.2f}" if ill.any() else ""
            rows.append([f"{ill.sum(axis=1).mean():.1f}", name, f"{sent.sum(1).mean():.1f}", found])
    header = ["People in an episode, of 100", "Detector", "Queue length", "Episode days sent"]
    publish("review-people", header, rows)
    scored = {name: evaluate(detector, held_out) for name, detector in detectors.items()}
    publish(
        "review-refit",
        ["Detector", "Held-out verdicts", "AUC", "Log loss"],
        [
            [name, int(got["verdicts"]), f"{got['auc']:.3f}", f"{got['log_loss']:.3f}"]
            for name, got in scored.items()
        ],
    )


def real_people():
    """How often a fresh install raises a real person's day. These data have no labels."""
    detector, rows = Detector.for_catalog(), []
    for name in ("lifesnaps", "fitbit"):
        alarms = []
        for history in read(SHARED / "data" / name).histories():
            days = map(history.date_of, range(history.days))
            reading = detector.read({day: window_of(history, day) for day in days})
            alarms.extend(reading.alarm[reading.current])
        rows.append(
            [
                name,
                f"{len(alarms):,}",
                f"{np.mean(np.array(alarms) >= ExpertiseConfig.unusual_alarm):.1%}",
            ]
        )
    publish("review-real", ["Data", "Days with a value", "Raised by the detector"], rows)
