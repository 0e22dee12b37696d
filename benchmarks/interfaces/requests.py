"""Over HTTP."""

import itertools
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.harness import publish
from benchmarks.interfaces.timing import SEED, waited
from tendsto.simulation import simulate_people
from tendsto.tagging import QUICK, Example, Tagger, sample_advice
from tendsto_engine import Engine, Settings
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import export
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tests.support.processes import Server


def http():
    rng, numbers = np.random.default_rng(SEED), itertools.count()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home))
        with Engine(settings) as engine:
            ingest(engine, people := list(simulate_people(200, 365, seed=SEED)))
            for it in people:
                change_profile(engine, ProfileChange(it.user_id, reviewers=("coach",)))
            year = msgspec.to_builtins(export(engine, "person-1")["observations"])
            examples = [Example(it.text, it.labels) for it in sample_advice()]
            Tagger.fit(examples, QUICK).save(Path(home, "tagger"))
            engine.models.adopt("tagger", Path(home, "tagger"))
        with Server(settings) as server:
            token, coach = server.token(), server.token("reviewer", "coach")
            liked = server.predict("insights", user_id="person-1")["insights"][0]["id"]

            def post(path, body, token=token):
                server.post(path, body, token).raise_for_status()

            def model(name, instance, **options):
                def ask(count):
                    instances = [instance(f"person-{k + 1}") for k in range(count)]
                    post(f"/v1/models/{name}:predict", {"instances": instances}, **options)

                return ask

            def upload(count):
                user_id = f"new-{next(numbers)}"
                post(
                    "/v1/observations",
                    {"observations": [it | {"user_id": user_id} for it in year[:count]]},
                )
                return user_id

            def answer(count):
                given = {"user_id": "person-1", "insight_id": liked, "liked": True}
                post(
                    "/v1/feedback",
                    {"feedback": [given | {"id": str(next(numbers))} for _ in range(count)]},
                )

            histograms = dict(zip("ab", rng.poisson(2, (2, 100)).tolist(), strict=True))
            sensors = {"accelerometer": rng.normal(size=(500, 3)).round(3).tolist()}
            days = (str(people[0].end - timedelta(k)) for k in itertools.count(40, -1))
            jobs = {
                "`/v1/observations`": (upload, 1, len(year)),
                "The same, then that person's first feed": (
                    lambda n: server.predict("insights", token, user_id=upload(n)),
                    1,
                    len(year),
                ),
                "`insights`": (model("insights", lambda it: {"user_id": it}), 1, 100),
                "`summaries`": (model("summaries", lambda it: {"user_id": it}), 1, 100),
                "`summaries`, neural": (
                    model("summaries", lambda it: {"user_id": it, "generator": "neural"}),
                    1,
                    10,
                ),
                "`significance`": (model("significance", lambda _: histograms), 1, 100),
                "`/v1/feedback`": (answer, 1, 100),
                "`reviews`, a new day of 200 people": (
                    model("reviews", lambda _: {"date": next(days)}, token=coach),
                    1,
                    None,
                ),
                "`annotator`, 10 s bags": (
                    model(
                        "annotator",
                        lambda it: {
                            "id": str(next(numbers)),
                            "user_id": it,
                            "sensors": sensors,
                            "rate_hz": 50,
                        },
                    ),
                    1,
                    100,
                ),
                "`tagger`, linear": (
                    model("tagger", lambda _: {"text": "A short walk after lunch"}),
                    1,
                    100,
                ),
                "`/v1/changes`": (lambda top: post("/v1/changes", {"top": top}), 1, 1000),
            }
            rows = [
                [
                    name,
                    waited(partial(job, one)),
                    *([f"{many:,}", waited(partial(job, many))] if many else ["", ""]),
                ]
                for name, (job, one, many) in jobs.items()
            ]
    publish("interfaces-http", ["", "One", "A batch of", "Takes"], rows)


def person():
    """What one person's app and coach ask for, after a year and after ten."""
    spans, numbers = {"A year": 365, "Ten years": 3650}, itertools.count()
    today = datetime.now(UTC).date()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home))
        with Engine(settings) as engine:
            for name, days in spans.items():
                [history] = simulate_people(1, days, seed=SEED, end=today - timedelta(1))
                ingest(engine, [replace(history, user_id=name)])
                change_profile(engine, ProfileChange(name, reviewers=("coach",)))
        with Server(settings) as server:
            token, coach = server.token(), server.token("reviewer", "coach")

            def route(path, token=token, **body):
                return lambda who: server.post(
                    path, {"user_id": who, **body}, token
                ).raise_for_status()

            def model(name, **body):
                return lambda who: server.predict(name, token, user_id=who, **body)

            def after_an_upload(job):
                def visit(who):
                    day = {"date": str(today), "measure": "steps", "value": next(numbers)}
                    body = {"observations": [{"user_id": who, **day}]}
                    server.post("/v1/observations", body, token).raise_for_status()
                    job(who)

                return visit

            def samples(count):
                def send(who):
                    now, turn = datetime.now(UTC), next(numbers)
                    each = {"user_id": who, "measure": "steps", "value": 20, "source": "watch"}
                    starts = (now - timedelta(minutes=5 * k + 5) for k in range(count))
                    body = [
                        each | {"id": str(k), "version": turn, "start": it.isoformat()}
                        for k, it in enumerate(starts)
                    ]
                    server.post("/v1/samples", {"samples": body}, token).raise_for_status()

                return send

            question = {"measure": "sleep_duration", "driver": "alcohol"}
            plan = {"habit": "alcohol", "measure": "sleep_duration", "peek": True}
            jobs = {
                "An upload, then `insights`": after_an_upload(model("insights")),
                "An upload, then `summaries`": after_an_upload(model("summaries")),
                "`questions`, a habit and an outcome": model("questions", **question),
                "`questions`, an outcome": model("questions", measure="sleep_duration"),
                "`experiments`": model("experiments"),
                "`/v1/experiments`": route("/v1/experiments", **plan),
                "`/v1/cards`": route("/v1/cards"),
                "`/v1/cards:findings`": route("/v1/cards:findings"),
                "`/v1/cards:answers`": route("/v1/cards:answers", measure="sleep_duration"),
                "`/v1/cards:experiments`": route("/v1/cards:experiments"),
                "`/v1/cards:overview`": route("/v1/cards:overview"),
                "`/v1/reviews:person`": route("/v1/reviews:person", coach),
                "`/v1/users:export`": route("/v1/users:export"),
                "`/v1/samples`, a day of 288": samples(288),
                "`/v1/samples`, ten days": samples(2880),
            }
            rows = [
                [name, *(waited(partial(it, who)) for who in spans)] for name, it in jobs.items()
            ]
    publish("interfaces-person", ["", *spans], rows)
