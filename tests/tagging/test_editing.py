"""Editors' decisions, the split for comparing models, and quiz totals."""

import pytest

from tendsto.errors import InputError
from tendsto.tagging import (
    Decision,
    Example,
    QuizAnswer,
    hold_out,
    top_n_accuracy,
    topic_scores,
    topic_scores_by_person,
    with_decisions,
)


def decision(accepted, text="t"):
    return Decision(text=text, suggested=tuple("abcde"), accepted=tuple(accepted))


def test_accuracy_needs_all_accepted_labels_among_those_shown():
    decisions = [decision(accepted) for accepted in ("a", "ac", "e", "az", "")]
    assert [top_n_accuracy(decisions, n) for n in (1, 3, 5)] == [0.25, 0.5, 0.75]
    assert top_n_accuracy([decision("")], 5) is None


def test_a_texts_last_decision_replaces_its_labels():
    examples = [Example("One", ("x",)), Example("Two", ("y",))]
    merged = with_decisions(examples, [decision("a", "one"), decision("b", "One")])
    assert merged == [Example("Two", ("y",)), Example("One", ("b",))]


def test_no_text_changes_sides_as_the_library_grows():
    examples = [Example(f"text {n}", ("x",)) for n in range(1000)]
    (old_train, old_test), (train, test) = hold_out(examples[:300]), hold_out(examples[::-1])
    assert set(old_train) <= set(train)
    assert set(old_test) <= set(test)
    assert 160 < len(test) < 240


def test_totals_for_a_person_and_a_group():
    questions = {"1": ["Priorities"], "2": ["priorities", "Hygiene"], "3": ["Priorities"], "4": []}
    ana = [
        QuizAnswer("ana", key, right)
        for key, right in zip("123123", [1, 0, 1, 1, 0, 1], strict=True)
    ]
    answers = [*ana, QuizAnswer("bo", "2", True), QuizAnswer("bo", "4", False)]
    assert topic_scores_by_person(answers, questions)["ana"][1].to_dict() == {
        "label": "Priorities",
        "score": 0.6667,
        "correct": 4,
        "answered": 6,
        "people": 1,
    }
    group = [(t.label, t.correct, t.answered, t.people) for t in topic_scores(answers, questions)]
    assert group == [("Hygiene", 1, 3, 2), ("Priorities", 5, 7, 2)]


def test_an_answer_to_an_unlisted_question_is_refused():
    with pytest.raises(InputError, match="'9' is answered"):
        topic_scores([QuizAnswer("ana", "9", True)], {"1": ["x"]})
