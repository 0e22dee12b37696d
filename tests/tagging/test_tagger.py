"""What every method promises."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tendsto.errors import InputError, LimitError
from tendsto.tagging import QUICK, Example, Tagger, TaggerConfig, labelling_order
from tendsto.tagging.files import read_examples

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
METHODS = ["linear", "svm", "cnn", "lstm", "forest"]


def quick(method, **settings):
    return replace(QUICK, **{"method": method, "folds": 2, "epochs": 6, "trees": 10, **settings})


@pytest.fixture(scope="module", params=METHODS)
def tagger(request, texts):
    return Tagger.fit(texts(120, seed=0), quick(request.param))


def test_learns_the_topics(tagger, texts):
    result = tagger.evaluate(texts(60, seed=1))
    assert result.top_1 > 0.9
    assert result.f1 > 0.8
    assert tagger.validation.top_1 > 0.8


def test_a_saved_model_scores_alike(tagger, tmp_path):
    tagger.save(tmp_path / "model", lineage={"data": "abc"})
    loaded, texts = Tagger.load(tmp_path / "model"), ["a nap in bed", "soup for lunch"]
    np.testing.assert_array_equal(loaded.scores(texts), tagger.scores(texts))
    assert (loaded.labels, loaded.config) == (tagger.labels, tagger.config)
    description = json.loads((tmp_path / "model" / "model.json").read_text())
    assert description["metrics"]["top_1"] == tagger.validation.top_1
    assert description["lineage"] == {"data": "abc"}


def test_any_text_gets_probabilities_whatever_stands_beside_it(tagger):
    texts = ["", "?!", "未知", "walk " * 500, "a calm night in bed"]
    together = tagger.scores(texts)
    assert ((together >= 0) & (together <= 1)).all()
    np.testing.assert_allclose(together, [tagger.scores([text])[0] for text in texts], atol=1e-5)
    assert tagger.scores([]).shape == (0, 4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("pair", [("go to bed", "take a walk"), ("?", "!")])
def test_two_texts_are_enough_and_the_seed_decides(method, pair):
    examples = [Example(pair[0], ("sleep", "health")), Example(pair[1], ("activity", "health"))]
    first, second = (Tagger.fit(examples, quick(method, epochs=1)) for _ in range(2))
    assert np.isfinite(first.scores(pair)).all()
    np.testing.assert_array_equal(first.scores(pair), second.scores(pair))


@pytest.mark.parametrize("method", ["linear", "svm"])
def test_several_labels_pass_their_thresholds(method, texts):
    tagger = Tagger.fit(texts(80, seed=0) + texts(80, seed=1, labels_each=2), quick(method))
    for text, labels in {"nap pillow bed salad soup lunch": 2, "gym swim run today": 1}.items():
        assert sum(suggestion.confident for suggestion in tagger.suggest(text)) == labels
    assert tagger.evaluate(texts(50, seed=2, labels_each=2)).f1 > 0.9


@pytest.mark.parametrize("method", ["linear", "svm"])
def test_copes_with_138_labels_of_which_most_are_rare(method):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("bcdfghklmnprt"), 7)) for _ in range(138 * 4 + 50)]

    def example(label):
        own = rng.choice(words[4 * label : 4 * label + 4], 3, replace=False)
        return Example(" ".join([*own, *rng.choice(words[-50:], 4)]), (f"L{label}",))

    sizes = [100, 100, *[10] * 16, *[2, 3, 4, 5] * 29, 2, 2, 2, 1]
    train = [example(label) for label, size in enumerate(sizes) for _ in range(size)]
    tagger = Tagger.fit(train, quick(method))
    assert (len(tagger.labels), tagger.labels["L137"]) == (138, 1)
    assert tagger.evaluate([example(label) for label in range(138)]).top_5 > 0.95
    assert "L137" in [suggestion.label for suggestion in tagger.suggest(example(137).text)]


def test_a_label_without_texts_is_suggested_from_its_description(texts):
    taxonomy = {"measure:hrv": "heart rate variability", "Sleep": ""}
    tagger = Tagger.fit(texts(20, seed=0), quick("linear", taxonomy=taxonomy))
    assert len(tagger.labels) == 5
    assert tagger.labels["measure:hrv"] == 0
    assert tagger.suggest("the variability of your heart rate")[0].label == "measure:hrv"


def test_synonyms_are_saved_with_the_model(texts, tmp_path):
    Tagger.fit(texts(40, seed=0), quick("svm", synonyms={"forty winks": "nap"})).save(tmp_path)
    tagger = Tagger.load(tmp_path)
    assert tagger.suggest("Forty winks") == tagger.suggest("nap") != tagger.suggest("forty")


def test_an_unknown_label_is_a_miss_and_another_spelling_is_not(texts):
    tagger = Tagger.fit(texts(40, seed=0), QUICK)
    result = tagger.evaluate([Example("nap in bed", ("SLEEP",)), Example("pulse", ("heart",))])
    assert (result.texts, result.top_1, result.top_5) == (2, 0.5, 0.5)


def test_the_queue_starts_with_the_doubtful_text(texts):
    tagger = Tagger.fit(texts(40, seed=0), QUICK)
    scores = tagger.scores(["nap bed pillow", "something else", "run walk gym"])
    assert labelling_order(scores, tagger.labels.values())[0] == 1


@pytest.mark.parametrize(
    ("examples", "error", "cause"),
    [
        ([], InputError, "texts: 0, labels: 0"),
        ([Example("a", ("x",)), Example("b", ("X",)), Example("c")], InputError, "labels: 1"),
        ([Example("a" * 100_001, ("x",)), Example("b", ("y",))], LimitError, "100,000 char"),
        ([Example(str(n), (str(n),)) for n in range(1001)], LimitError, "1,001 labels"),
    ],
)
def test_refuses_what_it_cannot_learn_from(examples, error, cause):
    with pytest.raises(error, match=cause):
        Tagger.fit(examples, QUICK)


def test_refuses_a_description_that_does_not_fit_the_weights(texts, tmp_path):
    Tagger.fit(texts(10, seed=0), QUICK).save(tmp_path)
    file = tmp_path / "model.json"
    file.write_text(file.read_text().replace('"linear"', '"svm"'))
    with pytest.raises(InputError, match="folder lacks"):
        Tagger.load(tmp_path)


def test_the_default_is_the_best_that_is_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    settled = TaggerConfig().settled()
    assert (settled.method, settled.word_vectors) == ("linear", "random")


def test_linear_models_suggest_on_the_base_install(texts, tmp_path):
    for method in ("linear", "svm"):
        Tagger.fit(texts(20, seed=0), quick(method)).save(tmp_path / method)
    program = """import sys
sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy", "pandas"]))
from tendsto.tagging import Tagger
print(*(Tagger.load(folder).suggest("nap in bed")[0].label for folder in sys.argv[1:]))"""
    command = [sys.executable, "-c", program, tmp_path / "linear", tmp_path / "svm"]
    assert subprocess.check_output(command, text=True) == "sleep sleep\n"


def test_top_five_on_medmcqa_without_the_transformer(shared):
    folder = shared / "data" / "medmcqa"
    tagger = Tagger.fit(read_examples(folder / "train.jsonl"), QUICK)
    assert tagger.evaluate(read_examples(folder / "test.jsonl")).top_5 >= 0.93
