"""With a real sentence transformer, which is downloaded on first use."""

import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from tendsto.errors import InputError, UnavailableError
from tendsto.tagging import QUICK, Encoder, Tagger, TaggerConfig, compare_vectorisers
from tendsto.tagging.config import SMALL_ENCODER
from tendsto.tagging.encoder import shared_encoder
from tendsto.tagging.published.word_vectors import word_vectors

pytestmark = pytest.mark.skipif(
    not find_spec("sentence_transformers"), reason="needs the transformer extra"
)


@pytest.fixture(scope="module")
def blend(texts):
    config = TaggerConfig(encoder=SMALL_ENCODER, taxonomy={"heart_rate": ""})
    return Tagger.fit(texts(30, seed=0), config)


def test_the_default_blend_knows_words_that_it_has_not_seen(blend):
    assert blend.config.method == "blend"
    assert blend.suggest("insomnia")[0].label == "sleep"
    assert blend.suggest("pasta with vegetables")[0].label == "food"
    assert blend.suggest("a racing pulse")[0].label == "heart_rate"


def test_the_transformer_may_move_to_a_folder(blend, tmp_path):
    blend.save(tmp_path / "tagger")
    shared_encoder(SMALL_ENCODER, "auto")._model.save(
        str(tmp_path / "encoder"), create_model_card=False
    )
    moved = Tagger.load(tmp_path / "tagger", encoder=Encoder(str(tmp_path / "encoder")))
    np.testing.assert_allclose(moved.scores(["insomnia"]), blend.scores(["insomnia"]), atol=0.01)


def test_a_transformer_that_gives_other_vectors_is_refused(blend, tmp_path):
    class Mirrored(Encoder):
        def embed(self, texts):
            return shared_encoder(SMALL_ENCODER, "auto").embed(texts)[:, ::-1]

    blend.save(tmp_path)
    with pytest.raises(InputError, match="not the sentence transformer"):
        Tagger.load(tmp_path, encoder=Mirrored("another"))


def test_a_folder_without_a_transformer_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        Encoder(str(tmp_path)).embed(["a"])


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UnavailableError, match="transformer extra"):
        Encoder(SMALL_ENCODER).embed(["a"])


def test_it_supplies_word_vectors(texts):
    nap, doze, bread = word_vectors(["nap", "snooze", "bread"], SMALL_ENCODER)
    assert nap @ doze > nap @ bread
    config = replace(QUICK, method="cnn", word_vectors=SMALL_ENCODER, folds=2, epochs=4)
    assert Tagger.fit(texts(60, seed=0), config).evaluate(texts(30, seed=1)).top_1 > 0.9


def test_its_vectors_separate_the_topics(texts):
    encoder = shared_encoder(SMALL_ENCODER, "auto")
    found = compare_vectorisers(texts(40, seed=0), sources=[SMALL_ENCODER], encoder=encoder)
    assert found[SMALL_ENCODER].silhouette > found["TF-IDF"].silhouette
    assert found[f"words of {SMALL_ENCODER}"].silhouette > 0
