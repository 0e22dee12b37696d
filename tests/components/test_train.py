import datetime as dt
import os

import pytest
import torch
from tendsto_engine.lifecycle.challengers import Challenger, Terms

from tendsto.errors import UnavailableError
from tendsto.preference import Preference
from tendsto.records import runs
from tendsto.registry import Registry
from tendsto.review import Answer, Case
from tendsto_components import daily, monitor, train
from tendsto_engine import Engine, Settings
from tendsto_engine.content.library import Draft, put_texts
from tendsto_engine.lifecycle import challengers
from tendsto_engine.lifecycle.contest import run_contest
from tendsto_engine.lifecycle.models import Models
from tendsto_engine.operations.upkeep import teach_shard
from tendsto_engine.review import reviews
from tests.support.feeds import another_preference

TERMS = Terms(day=dt.date(2026, 7, 1), preset="quick")


@pytest.fixture(scope="module")
def _home(tmp_path_factory):
    with Engine(Settings(home=tmp_path_factory.mktemp("home"))) as engine:
        yield engine


@pytest.fixture
def engine(_home, monkeypatch):
    """One home for all these tests. Each begins with the shipped champion."""
    monkeypatch.setattr(os, "environ", _home.settings.environment())
    _home.models.registry.promote("preference", "1")
    _home.models.registry.release("preference")
    return _home


@pytest.fixture
def contest(engine, tmp_path, monkeypatch):
    """A contest with a given loss for the challenger. The champion's is 0.5."""
    model = Preference.load(another_preference(tmp_path / "other"))

    def hold(loss, meanwhile=lambda: None):
        def trainer(*_):
            meanwhile()
            test = lambda it: {"log_loss": loss if it is model else 0.5}  # noqa: E731
            return Challenger(model, test, "log_loss", -0.01, {})

        monkeypatch.setitem(challengers.TRAINERS, "preference", trainer)
        outcome = run_contest(engine, "preference", TERMS)
        champion = engine.models.registry.standing("preference").champion
        assert outcome.promoted == (champion == outcome.version)
        return outcome

    return hold


@pytest.mark.parametrize(
    ("loss", "wins"),
    [(0.6, False), (0.5, False), (0.495, False), (float("nan"), False), (0.48, True)],
)
def test_only_a_clear_winner_is_promoted(contest, engine, loss, wins):
    outcome = contest(loss)
    assert outcome.promoted == wins
    latest = [it for it in engine.models.registry.versions() if it.model == "preference"][-1]
    assert str(latest.version) == outcome.version
    assert (latest.metrics["champion_log_loss"], latest.lineage["compared_with"]) == (0.5, "1")


def test_a_rollback_holds_promotion_until_it_is_released(contest, engine):
    assert contest(0.1).promoted
    engine.models.registry.roll_back("preference")
    assert "holds promotion" in contest(0.1).reason
    engine.models.registry.release("preference")
    assert contest(0.1).promoted


def test_an_operators_promotion_during_training_stands(contest, engine):
    theirs = contest(0.9).version
    outcome = contest(0.1, lambda: engine.models.registry.promote("preference", theirs))
    assert "changed meanwhile" in outcome.reason


def test_a_rollback_while_the_winner_loads_stands(contest, engine, monkeypatch):
    registry, first, second = engine.models.registry, contest(0.1), contest(0.1)
    operator = Models(engine.settings, engine.catalog).registry
    monkeypatch.setattr(registry, "_check", lambda *_: operator.roll_back("preference"))
    with pytest.raises(UnavailableError, match="rolled back"):
        contest(0.1)
    assert second.promoted
    assert registry.standing("preference").champion == first.version


def test_a_stand_in_is_not_challenged_and_gets_no_heads(engine, monkeypatch):
    def unreachable(*_):
        raise UnavailableError("the artifacts are not available")

    monkeypatch.setattr(Registry, "fetched", unreachable)
    with Engine(engine.settings) as step:
        with pytest.raises(UnavailableError, match="significance champion cannot be had"):
            run_contest(step, "significance", TERMS)
        with pytest.raises(UnavailableError, match="preference champion cannot be had"):
            teach_shard(step)


def test_the_margin_grows_with_the_spread_of_a_small_sample():
    def luck(leads):
        groups = challengers._groups(list(enumerate(leads)), lambda it: it[0])
        return challengers._luck(lambda it, rows: {"m": it * rows[0][1]}, "m", groups, 1, 0)

    # The standard error is 0.2 / sqrt(3), and t is 2.920 at two degrees of freedom.
    assert luck([-0.1, 0.1, 0.3]) == pytest.approx(0.3372, abs=1e-4)
    assert luck([0.5, float("nan")]) == float("inf")


def test_retraining_on_too_little_starts_no_cool_down(engine, capsys):
    assert monitor.check_drift.python_func("2026-07-01") == "no"
    monitor.retrain.python_func("2026-07-01", "quick", "auto")
    assert (
        "passed over: held-out people who answered since 2026-06-25: 0" in capsys.readouterr().out
    )
    with engine.records.reading() as connection:
        assert runs.last_retraining(connection, dt.date.max.toordinal()) is None


@pytest.mark.parametrize(
    "call",
    [
        lambda: train.train_model.python_func("preference", ["preference"], "quick", "", "cuda"),
        lambda: daily.train_heads.python_func("1/1", "cuda"),
    ],
)
def test_a_missing_gpu_fails_the_step(engine, call, capsys, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit):
        call()
    assert "a CUDA device was asked for" in capsys.readouterr().out


def test_a_model_that_is_not_wanted_is_left_alone(engine, capsys):
    train.train_model.python_func("significance", ["tagger"], "quick", "", "cuda")
    assert not capsys.readouterr().out


def test_verdicts_train_the_detector_until_it_has_nothing_more_to_learn(engine, monkeypatch):
    def verdict(person):
        """A high pulse is always confirmed, and a long sleep never."""
        evidence = {"breadth": 1.0, ("resting_heart_rate:up", "sleep_duration:up")[person % 2]: 2.0}
        blank = {"step": 0, "score": 0.0, "chance": 0.0, "standouts": (), "cues": {}}
        case = Case(reviewer="coach", entity=f"ana-{person}", evidence=evidence, **blank)
        return Answer(case, relevant=True, verdict=person % 2 == 0)

    monkeypatch.setattr(reviews, "verdicts", lambda _: [*map(verdict, range(200))])
    assert [run_contest(engine, "reviews", TERMS)[:2] for _ in "12"] == [("2", True), ("3", False)]


def test_the_first_tagger_needs_no_champion_and_the_next_must_beat_it(engine):
    words = {"sleep": "bed nap night", "activity": "walk run stairs"}
    drafts = [
        Draft(f"{label}-{word}-{n}", f"Tip {n}: think of the {word}", (label,))
        for label, own in words.items()
        for word in own.split()
        for n in range(10)
    ]
    put_texts(engine, drafts)
    assert [run_contest(engine, "tagger", TERMS)[:2] for _ in "12"] == [("1", True), ("2", False)]
    assert engine.models.tagger.model.suggest("A short walk")[0].label == "activity"
