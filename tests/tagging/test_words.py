import numpy as np
import pytest

from tendsto.errors import InputError
from tendsto.tagging import TaggerConfig
from tendsto.tagging.published.word_vectors import word_vectors
from tendsto.tagging.words import Words


def test_the_longest_synonym_wins_in_any_inflection():
    words = Words(TaggerConfig(synonyms={"heart": "cardiac", "Heart attack": "MI"}))
    assert words.of("Heart-attacks harm the heart") == ["mi", "harm", "the", "cardiac"]


def test_another_language_has_its_own_stems_and_stop_words():
    words = Words(TaggerConfig(language="german", stop_words=("die",)))
    assert words.phrases("Die Nächte") == ["nacht"]
    with pytest.raises(InputError, match="'klingon' is not one of"):
        Words(TaggerConfig(language="klingon"))


@pytest.mark.parametrize("name", ["vectors.bin", "vectors.txt"])
def test_reads_both_forms_of_word2vec(name, tmp_path):
    entries = {b"Nap": [1, 2], b"bed": [0.5, -1], b"nap": [9, 9]}

    def spelled(numbers):
        if name.endswith(".bin"):
            return np.array(numbers, "<f4").tobytes()
        return " ".join(map(str, numbers)).encode()

    content = b"3 2\n" + b"".join(w + b" " + spelled(v) + b"\n" for w, v in entries.items())
    (path := tmp_path / name).write_bytes(content)
    assert word_vectors(["bed", "run", "nap"], str(path)).tolist() == [[0.5, -1], [0, 0], [1, 2]]
    with pytest.raises(InputError, match="none of the texts' words"):
        word_vectors(["run"], str(path))
    path.write_bytes(content[:12])
    with pytest.raises(InputError, match="not a readable word2vec file"):
        word_vectors(["nap"], str(path))
