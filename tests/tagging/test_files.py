import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendsto.errors import InputError, LimitError
from tendsto.tagging import Example, QuizAnswer
from tendsto.tagging.files import read_answers, read_examples, read_synonyms, read_taxonomy


@pytest.fixture
def file(tmp_path):
    def write(content):
        (path := tmp_path / "table").write_text(content, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        '{"text": "Nap, briefly", "labels": ["sleep", "rest"]}\n\n{"text": "Run", "labels": []}',
        'text,labels\n"Nap, briefly",sleep|rest\nRun,\n',
        "My library\n\nText;Tags\nNap, briefly; sleep, rest\n;\nRun;N/A\n",
        "text,labels\n\"Nap, briefly\",\"['sleep', 'rest']\"\nRun,[]\n",
    ],
)
def test_texts_as_people_save_them(file, content):
    expected = [Example("Nap, briefly", ("sleep", "rest"), "1"), Example("Run", (), "2")]
    assert read_examples(file(content)) == expected


@pytest.mark.parametrize(
    "content",
    ['text,label\nx,"Assess, then act"', '{"text": "x", "labels": ["Assess, then act"]}'],
)
def test_a_label_may_hold_a_comma(file, content):
    assert read_examples(file(content))[0].labels == ("Assess, then act",)


texts = st.text('abé,;|" \n', min_size=1).map(lambda text: f"x{text}x")
labels = st.lists(st.text("abé:_", min_size=1), max_size=3)


@given(st.lists(st.tuples(texts, labels), min_size=1, max_size=5))
def test_csv_and_json_lines_give_back_what_was_written(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("texts")
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([("text", "labels"), *((t, "|".join(own)) for t, own in rows)])
    lines = (json.dumps({"text": text, "labels": own}) for text, own in rows)
    (folder / "a.jsonl").write_text("\n".join(lines))
    for name in ("a.csv", "a.jsonl"):
        assert [(e.text, list(e.labels)) for e in read_examples(folder / name)] == rows


def test_the_other_tables(file):
    assert read_synonyms(file("term,meaning\nH2O,water")) == {"h2o": "water"}
    assert read_taxonomy(file("label,description\na,first\nb,")) == {"a": "first", "b": ""}
    answers = read_answers(file("user_id,question_id,correct\nana,1,Yes\nana,2,\nbo,1,0"))
    assert answers == [QuizAnswer("ana", "1", True), QuizAnswer("bo", "1", False)]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_examples, "words,labels\na,b", r"no column is named text \(found: words, labels\)"),
        (read_examples, "id,text\n1,b", "no column is named labels"),
        (read_examples, "text,labels\na,b\n,c", "row 3: column 'text' is empty"),
        (read_examples, '{"text": ["a"], "labels": []}', "holds lists"),
        (read_synonyms, "term,meaning\nMI,infarct\nmi,mile", "row 3: 'mi' already has"),
        (read_answers, "user,question,correct\na,1,0.5", "row 2: '0.5'.* neither 0 nor 1"),
        (read_answers, "user,question,correct\na,1,maybe", "row 2: 'maybe'"),
        (
            read_answers,
            "user,question,correct\nana,1,1\nANA,2,1",
            "row 3: 'ANA'.* is 'ana' spelled",
        ),
    ],
)
def test_a_wrong_file_names_the_cause(file, read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(file(content))


def test_an_overlong_text_names_its_row(file):
    with pytest.raises(LimitError, match="row 2: a text is longer"):
        read_examples(file(f"text,labels\n{'a' * 100_001},b"))
