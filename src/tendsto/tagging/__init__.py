"""Suggest topics for texts, from any taxonomy, and match approved advice to insights."""

from tendsto.tagging.advice import Advice, AdviceLibrary, advice_taxonomy, sample_advice
from tendsto.tagging.config import METHODS, QUICK, TaggerConfig
from tendsto.tagging.decisions import Decision, top_n_accuracy, with_decisions
from tendsto.tagging.encoder import Encoder
from tendsto.tagging.evaluation import Evaluation
from tendsto.tagging.examples import Example, hold_out
from tendsto.tagging.published.separation import compare_vectorisers
from tendsto.tagging.queue import labelling_order
from tendsto.tagging.quiz import QuizAnswer, TopicScore, topic_scores, topic_scores_by_person
from tendsto.tagging.tagger import Suggestion, Tagger

Answer = QuizAnswer

__all__ = [
    "METHODS",
    "QUICK",
    "Advice",
    "AdviceLibrary",
    "Answer",
    "Decision",
    "Encoder",
    "Evaluation",
    "Example",
    "QuizAnswer",
    "Suggestion",
    "Tagger",
    "TaggerConfig",
    "TopicScore",
    "advice_taxonomy",
    "compare_vectorisers",
    "hold_out",
    "labelling_order",
    "sample_advice",
    "top_n_accuracy",
    "topic_scores",
    "topic_scores_by_person",
    "with_decisions",
]
