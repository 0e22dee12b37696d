"""Routes unusual days to the reviewer who can judge them. See `docs/review.md`.

Only `published` imports PyTorch.
"""

from tendsto.review.case import Case, Judgement, Standout
from tendsto.review.detector import Detector, train
from tendsto.review.learner import MEMORY
from tendsto.review.queue import HOLD_STEPS, ReviewQueue
from tendsto.review.verdicts import hold_out
from tendsto.review.windows import window_of
from tendsto.statistics.norms import WINDOW_STEPS

Answer = Judgement
evaluate = Detector.evaluate

__all__ = [
    "HOLD_STEPS",
    "MEMORY",
    "WINDOW_STEPS",
    "Answer",
    "Case",
    "Detector",
    "Judgement",
    "ReviewQueue",
    "Standout",
    "evaluate",
    "hold_out",
    "train",
    "window_of",
]
