"""What holds for every model of `tendsto.registry.KINDS`."""

import math
from functools import cache

import msgspec
import numpy as np
import pytest

from tendsto.artifact import load_artifact, save_artifact
from tendsto.errors import InputError
from tendsto.model import Terms, TooLittleDataError
from tendsto.registry import KINDS, load
from tendsto_engine.lifecycle.training_data import TRAINING_DATA
from tests.support.training_data import DAY, ROWS

TERMS = Terms(day=DAY, preset="quick", device="cpu")
every_model = pytest.mark.parametrize("name", KINDS)
from_stored_data = pytest.mark.parametrize("name", TRAINING_DATA)


@cache
def split_of(name):
    return KINDS[name].model.split(ROWS[name]() if name in TRAINING_DATA else (), TERMS)


@cache
def trained(name):
    return KINDS[name].model.train(split_of(name).training, TERMS)


def figures(model):
    split = split_of(model.NAME)
    return {key: float(it) for key, it in model.evaluate(split.held_out, **split.options).items()}


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@every_model
def test_a_saved_model_loads_with_its_figures_and_lineage(name, tmp_path, catalog):
    before = figures(trained(name))
    assert math.isfinite(before[KINDS[name].metric])
    trained(name).save(tmp_path / "first", before, {"data": "July"})
    loaded = load(name, tmp_path / "first", catalog)
    assert figures(loaded) == loaded.metrics == before
    assert loaded.lineage == {"data": "July"}
    loaded.save(str(tmp_path / "second"))
    assert files(tmp_path / "second") == files(tmp_path / "first")
    assert set(files(tmp_path / "first")) == {"model.json", "weights.safetensors"}


@every_model
def test_training_repeats_and_names_no_one(name, tmp_path):
    trained(name).save(tmp_path / "first")
    KINDS[name].model.train(split_of(name).training, TERMS).save(tmp_path / "second")
    assert files(tmp_path / "first") == files(tmp_path / "second")
    assert not any(b"ana-" in it for it in files(tmp_path / "first").values())


@every_model
def test_version_1_needs_no_folder(name, catalog):
    if KINDS[name].shipped:
        assert math.isfinite(figures(load(name, None, catalog))[KINDS[name].metric])
    else:
        with pytest.raises(InputError, match="not a model folder"):
            load(name, None, catalog)


@every_model
@pytest.mark.parametrize(
    "damage", ["another model", "no config", "no weights", "not finite", "cut"]
)
def test_a_damaged_folder_is_refused(name, damage, tmp_path):
    trained(name).save(tmp_path)
    about, weights = load_artifact(tmp_path, name)
    spoiled = {
        key: np.full_like(it, np.nan) if it.dtype.kind == "f" else it for key, it in weights.items()
    }
    cut = {key: it[1:] if it.ndim > 1 or key == "weights" else it for key, it in weights.items()}
    changes = {"another model": {"model": "other"}, "no config": {"config": {}}}.get(damage, {})
    weights = {"no weights": {}, "not finite": spoiled, "cut": cut}.get(damage, weights)
    save_artifact(tmp_path, msgspec.structs.replace(about, **changes), weights)
    with pytest.raises(InputError):
        KINDS[name].model.load(tmp_path)


@from_stored_data
def test_no_one_is_on_both_sides(name):
    training, held_out, *_ = split = split_of(name)
    assert len(training) > len(held_out) > 0
    assert {*map(split.owner, training)}.isdisjoint(map(split.owner, held_out))


@from_stored_data
def test_the_lesson_in_the_data_carries_over_to_held_out_rows(name, catalog):
    kind = KINDS[name]
    own = figures(trained(name))[kind.metric]
    # With no version 1, the rival is a coin.
    rival = figures(load(name, None, catalog))[kind.metric] if kind.shipped else 0.5
    assert (rival - own if kind.lower_is_better else own - rival) > split_of(name).margin


@from_stored_data
@pytest.mark.parametrize("count", [0, 3])
def test_too_little_data_is_said_to_be_so(name, count):
    with pytest.raises(TooLittleDataError, match="are needed"):
        KINDS[name].model.split(ROWS[name]()[:count], TERMS)
