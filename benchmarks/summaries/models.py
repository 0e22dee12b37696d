"""The neural models: training each, and scoring all beside the commonest sentence."""

import time
from collections import Counter
from datetime import timedelta
from statistics import fmean

import numpy as np
import sacrebleu

from benchmarks.harness import publish
from tendsto.artifact import SHIPPED
from tendsto.catalog import load_catalog
from tendsto.readers import read
from tendsto.simulation import simulate_people
from tendsto.summaries import neural as models
from tendsto.summaries.diary import Diary
from tendsto.summaries.neural.evaluation import Draft, score
from tendsto.summaries.neural.examples import cases_of
from tendsto.summaries.neural.people import invent_goals, simulate_diaries
from tendsto.summaries.neural.tokens import NEURAL_TYPES, tokens_of
from tendsto.training import Schedule
from tests.support.paths import ROOT, SHARED

HALF_YEAR = 182


def published(architecture, people, epochs, learning_rate):
    schedule = Schedule(
        epochs=epochs, batch_size=16, learning_rate=learning_rate, max_gradient_norm=1.0
    )
    return models.TrainingConfig(
        architecture=architecture, people=people, max_days=HALF_YEAR, schedule=schedule
    )


CONFIGS = {
    "cnn-lstm": published("cnn-lstm", 10_000, 2, 3e-3),
    "tst-transformer": published("tst-transformer", 6000, 1, 2e-3),
    "tst-lstm": published("tst-lstm", 12_000, 1, 2e-3),
    "joint": models.PRESETS["full"],
}


def folder_of(name):
    return SHIPPED / models.Writer.NAME if name == "joint" else ROOT / "out" / "summaries" / name


def train(*names):
    """The joint model replaces the one that ships."""
    for name in names or CONFIGS:
        start = time.process_time()
        writer = models.train(CONFIGS[name])
        seconds = round(time.process_time() - start)
        metrics = models.evaluate(writer, people=200, max_days=CONFIGS[name].max_days, seed=1)
        rounded = {key: round(value, 4) for key, value in metrics.metrics().items()}
        writer.save(folder_of(name), rounded, {**writer.lineage, "cpu_seconds": str(seconds)})
        print(name, seconds, rounded, flush=True)


def cases_in(diaries):
    return [case for diary in diaries for case in cases_of(diary)]


def diaries_of(histories, every_days):
    """Each history as it stood at its end, and at steps back from there, with invented goals."""
    rng = np.random.default_rng(0)
    for history in histories:
        for back in range(0, max(history.days - 13, 1), every_days):
            day = history.end - timedelta(back)
            goals = invent_goals(history.until(day), rng)
            yield Diary.of(history, load_catalog(), through=day, first_day="monday", goals=goals)


def commonest_drafts():
    """Each type's commonest sentence among training people, given the same copied-in blanks."""
    cases = cases_in(simulate_diaries(1000, max_days=HALF_YEAR, seed=0))
    drafts = {}
    for kind in NEURAL_TYPES:
        said = Counter(tokens_of(it.claims[kind], it.diary) for it in cases if kind in it.claims)
        drafts[kind] = Draft(said.most_common(1)[0][0], speaks=said.total() > len(cases) / 2)
    return drafts


def neural():
    writers = {name: models.Writer.load(folder_of(name)) for name in CONFIGS}
    commonest = commonest_drafts()
    lifesnaps = read(SHARED / "data" / "lifesnaps" / "daily.csv").histories()
    sets = {
        "simulated": simulate_diaries(1000, max_days=HALF_YEAR, seed=0, held_out=True),
        "lifesnaps": diaries_of(lifesnaps, every_days=28),
    }
    joint = {}
    for label, diaries in sets.items():
        cases = cases_in(diaries)
        scores = {"commonest": score([commonest] * len(cases), cases)}
        scores |= {name: score(writer.draft(cases), cases) for name, writer in writers.items()}
        publish_by_type(f"summaries-{label}", scores)
        joint[label] = scores["joint"]
        if label == "simulated":
            publish_models(writers, scores)
    ordinary = cases_in(diaries_of(simulate_people(100, 365, seed=7), every_days=365))
    publish_joint(
        {
            "Simulated, up to 182 days": joint["simulated"],
            "Simulated, up to 400 days": models.evaluate(writers["joint"], people=1000),
            "`simulate_people`, 365 days": score(writers["joint"].draft(ordinary), ordinary),
            "LifeSnaps": joint["lifesnaps"],
        }
    )


def publish_by_type(name, scores):
    def figures(it):
        return fmean(it.matches), sacrebleu.corpus_bleu(it.sentences, [it.references]).score

    counts = {kind: len(it.references) for kind, it in scores["joint"].by_type.items()}
    table = {
        kind: [figures(it.by_type[kind]) for it in scores.values()]
        for kind, count in counts.items()
        if count
    }
    means = np.mean(list(table.values()), axis=0)
    rows = [
        [f"`{kind}`", count, *(f"{a:.3f} / {b:.1f}" for a, b in table[kind])]
        if count
        else [f"`{kind}`", 0, *[""] * len(scores)]
        for kind, count in counts.items()
    ]
    rows.append([f"**Mean of {len(table)}**", "", *(f"**{a:.3f} / {b:.1f}**" for a, b in means)])
    publish(name, ["Type", "Cases", *scores], rows)


def publish_models(writers, scores):
    rows = []
    for name, writer in writers.items():
        config, metrics = CONFIGS[name], scores[name].metrics()
        rows.append(
            [
                name,
                f"{sum(weights.numel() for weights in writer.network.parameters()):,}",
                f"{config.people:,} x {config.schedule.epochs}",
                f"{int(writer.lineage['cpu_seconds']) / 60:.1f}",
                f"{metrics['spoke']:.3f}",
                f"{metrics['kept_silent']:.3f}",
            ]
        )
    header = ["Model", "Parameters", "People x epochs", "CPU minutes"]
    publish("summaries-models", [*header, "Speaks with the rules", "Silent with the rules"], rows)


def publish_joint(scores):
    rows = []
    for label, it in scores.items():
        metrics, spoken = it.metrics(), [each for each in it.by_type.values() if each.references]
        both = fmean(fmean(map(min, each.matches, each.spoke)) for each in spoken)
        weekday = metrics.get("exact_match.weekday_if_then")
        cases = len(it.by_type["weekday_if_then"].references)
        rows.append(
            [
                label,
                len(spoken),
                f"{metrics['exact_match']:.3f}",
                f"{both:.3f}",
                f"{weekday:.3f} of {cases}" if cases else "no cases",
                f"{1 - fmean(match for each in spoken for match in each.matches):.2%}",
            ]
        )
    header = ["People", "Types", "Exact match", "Exact, and chose to speak", "Weekday if-then"]
    publish("summaries-joint", [*header, "Fallbacks"], rows)
