"""How a new version of each model is trained, and the held-out test that it has to win.

No model that learns from people starts from its champion, so whoever has been erased leaves no
trace in the next version.
"""

import datetime as dt
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tendsto.errors import InputError, UnavailableError
from tendsto.records import backlog
from tendsto_engine.engine import Engine

MIN_HELD_OUT_PEOPLE = 8
MIN_HELD_OUT_VERDICTS = 20
MIN_HELD_OUT_TEXTS = 5
_TRAINING_DAYS, _JUDGED_DAYS = 90, 7
_MAX_ANSWERS = 200_000
_GROUPS, _CONFIDENCE = 20, 0.95
_Row = TypeVar("_Row")


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Answers up to `day` are used. It also seeds whatever is generated or drawn."""

    day: dt.date
    preset: str = "full"
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.preset not in ("quick", "full"):
            raise InputError(f"preset: {self.preset!r} is neither quick nor full")

    @property
    def quick(self) -> bool:
        return self.preset == "quick"

    @property
    def seed(self) -> int:
        return self.day.toordinal()


class Challenger(NamedTuple):
    """`test` scores any version. To win is to better the champion's `metric` by `margin`.

    The margin is negative where lower is better.
    """

    model: Any
    test: Callable[[Any], Mapping[str, float]]
    metric: str
    margin: float
    lineage: dict[str, str]


class TooLittleDataError(Exception):
    """The model is passed over. The message gives counts, and nothing about any one person."""


def significance(engine: Engine, terms: Terms) -> Challenger:
    from tendsto.significance import evaluate
    from tendsto.significance.training import QUICK, TrainConfig, train

    _champion(engine, "significance")
    config, pairs = (QUICK, 3_000) if terms.quick else (TrainConfig(), 60_000)
    config = replace(config, schedule=replace(config.schedule, seed=terms.seed))
    model = train(config, terms.device)
    lineage = {"held_out": f"{pairs} generated pairs"}
    # About two standard errors of the difference between two good models.
    margin = 0.25 / math.sqrt(pairs)
    return Challenger(
        model, lambda it: evaluate(it, pairs, seed=terms.seed), "agreement", margin, lineage
    )


def preference(engine: Engine, terms: Terms) -> Challenger:
    from tendsto.preference import Preference, evaluate, hold_out
    from tendsto_engine.feed.answers import training_set

    first, since = (terms.day - dt.timedelta(n - 1) for n in (_TRAINING_DAYS, _JUDGED_DAYS))
    with engine.records.reading() as connection:
        count = backlog.count_answers(connection, first.toordinal(), terms.day.toordinal())
    every = math.ceil(count / _MAX_ANSWERS)
    answers, held_out = hold_out(training_set(engine, first, terms.day, every) if count else [])
    judges = {answer.person for answer in held_out if answer.day >= since}
    _need(f"held-out people who answered since {since}", len(judges), MIN_HELD_OUT_PEOPLE)
    _need("people to train on", len({answer.person for answer in answers}), MIN_HELD_OUT_PEOPLE)

    from tendsto.preference.training import QUICK, TrainConfig, train

    champion = _champion(engine, "preference")
    config = replace(QUICK if terms.quick else TrainConfig(), seed=terms.seed)
    base, base_version = engine.models.significance
    model = train(answers, config, terms.device, start=Preference.load(), base=base)
    lineage = {
        "data": f"answers from {first} to {terms.day} of 1 in {every} people, joined in Feast",
        "held_out": f"a quarter of those people, from {since}",
        "significance_version": base_version,
    }
    logs = _groups([it for it in held_out if it.person in judges], lambda it: it.person)
    test = partial(evaluate, since=since)
    luck = _luck(test, "log_loss", logs, model, champion)
    return Challenger(model, lambda it: test(it, held_out), "log_loss", -max(luck, 0.001), lineage)


def summaries(engine: Engine, terms: Terms) -> Challenger:
    from tendsto.summaries.neural import PRESETS, evaluate, train

    _champion(engine, "summaries")
    config, people = PRESETS[terms.preset], 30 if terms.quick else 500
    config = replace(config, schedule=replace(config.schedule, seed=terms.seed))
    return Challenger(
        train(config, terms.device),
        lambda it: evaluate(it, people=people, max_days=config.max_days, seed=terms.seed).metrics(),
        "exact_match",
        0.002,
        {"held_out": f"{people} simulated people"},
    )


def reviews(engine: Engine, terms: Terms) -> Challenger:
    from tendsto.review import Detector, evaluate, hold_out, train
    from tendsto_engine.review.reviews import verdicts

    answers, held_out = hold_out(verdicts(engine))
    _need("held-out verdicts", len(held_out), MIN_HELD_OUT_VERDICTS)
    champion = _champion(engine, "reviews")
    model = train(
        answers, Detector.for_catalog(engine.catalog), preset="quick" if terms.quick else "full"
    )
    lineage = {"data": f"{len(answers)} verdicts", "held_out": "a fifth of the people"}
    groups = _groups(held_out, lambda it: it.case.entity)
    margin = max(_luck(evaluate, "log_loss", groups, model, champion), 0.002)
    return Challenger(model, lambda it: evaluate(it, held_out), "log_loss", -margin, lineage)


def tagger(engine: Engine, terms: Terms) -> Challenger:
    from tendsto.tagging import QUICK, Tagger, TaggerConfig, hold_out
    from tendsto_engine.content.tagging import examples, taxonomy

    champion = _champion(engine, "tagger")
    texts, held_out = hold_out(examples(engine))
    if champion:  # One that was trained on a whole file would win on the texts that it knows.
        seen = champion.has_seen([it.text for it in held_out])
        texts += [it for it, known in zip(held_out, seen, strict=True) if known]
        held_out = [it for it, known in zip(held_out, seen, strict=True) if not known]
    _need("held-out labelled texts", len(held_out), MIN_HELD_OUT_TEXTS)
    _need("labelled texts to train on", len(texts), MIN_HELD_OUT_TEXTS)
    # The operator's language, synonyms and method carry over.
    config = champion.config if champion else TaggerConfig()
    config = replace(config, taxonomy=taxonomy(engine))
    if terms.quick:
        config = replace(config, method=QUICK.method, folds=QUICK.folds)
    model = Tagger.fit(texts, config, device=terms.device)
    lineage = {"data": f"{len(texts)} labelled texts", "held_out": "a fifth of the texts"}

    def test(tagger: Tagger, some: Sequence[Any] = held_out) -> Mapping[str, float]:
        return tagger.evaluate(some).metrics()

    groups = _groups(held_out, lambda it: it.text)
    luck = _luck(test, "micro_auc", groups, model, champion) if champion else 0
    return Challenger(model, test, "micro_auc", max(luck, 0.002), lineage)


TRAINERS = {it.__name__: it for it in (significance, preference, summaries, reviews, tagger)}


def _champion(engine: Engine, name: str) -> Any:
    """Never a stand-in, since to beat that would unseat a champion that was not tested."""
    engine.models.follow()
    found = engine.models.get(name)
    if name in engine.models.stale:
        raise UnavailableError(f"the {name} champion cannot be had, so nothing can challenge it")
    return found.model if found else None


def _groups(rows: Sequence[_Row], owner: Callable[[_Row], Hashable]) -> list[list[_Row]]:
    """Independent parts of the held-out data: all of one owner's rows are in the same part."""
    places = {it: n % _GROUPS for n, it in enumerate(dict.fromkeys(map(owner, rows)))}
    groups: dict[int, list[_Row]] = {}
    for row in rows:
        groups.setdefault(places[owner(row)], []).append(row)
    return list(groups.values())


def _luck(
    test: Callable[[Any, list[_Row]], Mapping[str, float]],
    metric: str,
    groups: Sequence[list[_Row]],
    model: Any,
    champion: Any,
) -> float:
    """The lead that a model no better than the champion passes one time in twenty.

    It comes from how much the lead varies between groups, as in a one-sided paired t-test.
    """
    from scipy import stats

    scores = np.array(
        [[test(it, group).get(metric, math.nan) for group in groups] for it in (model, champion)]
    )
    leads = (scores[0] - scores[1])[np.isfinite(scores).all(0)]
    if len(leads) < 2:
        return math.inf
    return float(stats.t.ppf(_CONFIDENCE, len(leads) - 1) * stats.sem(leads))


def _need(what: str, count: int, least: int) -> None:
    if count < least:
        raise TooLittleDataError(f"{what}: {count}, and {least} are needed")
