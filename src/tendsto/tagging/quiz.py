"""Quiz results by topic, for a person and for a group (the paper's figure 2)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from tendsto.errors import InputError
from tendsto.tagging.examples import distinct_labels, plain

Questions = Mapping[str, Sequence[str]]
"""The labels of each question, by its id."""


class QuizAnswer(Struct, frozen=True):
    """Whether a person got a question right."""

    user_id: str
    question_id: str
    correct: bool


class TopicScore(Struct, frozen=True, kw_only=True):
    """The answers to the questions of one label, and how many people gave them."""

    label: str
    correct: int
    answered: int
    people: int

    @property
    def score(self) -> float:
        return self.correct / self.answered

    def to_dict(self) -> dict[str, Any]:
        """The public JSON form."""
        counts = {"correct": self.correct, "answered": self.answered, "people": self.people}
        return {"label": self.label, "score": round(self.score, 4), **counts}


def topic_scores(answers: Iterable[QuizAnswer], questions: Questions) -> list[TopicScore]:
    """The totals of a group, weakest topic first. An answer counts under each of its labels.

    >>> questions = {"q1": ["sleep"], "q2": ["sleep", "caffeine"]}
    >>> answers = [QuizAnswer("ana", "q1", True), QuizAnswer("ana", "q2", False)]
    >>> [(topic.label, topic.score) for topic in topic_scores(answers, questions)]
    [('caffeine', 0.0), ('sleep', 0.5)]
    """
    return _totals(answers, _topics(questions))


def topic_scores_by_person(
    answers: Iterable[QuizAnswer], questions: Questions
) -> dict[str, list[TopicScore]]:
    """The same for each person alone."""
    topics, by_person = _topics(questions), defaultdict(list)
    for answer in answers:
        by_person[answer.user_id].append(answer)
    return {person: _totals(own, topics) for person, own in by_person.items()}


def _topics(questions: Questions) -> dict[str, set[str]]:
    labels = distinct_labels(label for labels in questions.values() for label in labels)
    spelling = {plain(label): label for label in labels}
    return {key: {spelling[plain(label)] for label in own} for key, own in questions.items()}


def _totals(answers: Iterable[QuizAnswer], topics: Mapping[str, set[str]]) -> list[TopicScore]:
    correct, answered, people = Counter[str](), Counter[str](), defaultdict(set)
    for answer in answers:
        if answer.question_id not in topics:
            raise InputError(f"question {answer.question_id!r} is answered, but is not listed")
        for label in topics[answer.question_id]:
            correct[label] += answer.correct
            answered[label] += 1
            people[label].add(answer.user_id)
    totals = (
        TopicScore(label=label, correct=correct[label], answered=count, people=len(people[label]))
        for label, count in answered.items()
    )
    return sorted(totals, key=lambda topic: (topic.score, topic.label))
