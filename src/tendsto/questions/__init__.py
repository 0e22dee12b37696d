"""Honest answers to "Does coffee affect my sleep?", from a person's first days on."""

from tendsto.questions.asking import Question, Replies, Reply, answered
from tendsto.questions.verdicts import ruled_out

__all__ = ["Question", "Replies", "Reply", "answered", "ruled_out"]
