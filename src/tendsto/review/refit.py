"""Verdicts refit the detector. The answers are all that is needed: no window is read again."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from tendsto.errors import InputError
from tendsto.review.case import Answer
from tendsto.review.detector import QUIET, UNSUPERVISED, Detector
from tendsto.review.logistic import dense, fit_logistic, sparse
from tendsto.statistics.compiled import Floats
from tendsto.statistics.probability import auc

MIN_PEOPLE = 5
"""A weight moves only on verdicts about this many entities, so that it describes no single one."""

PRESETS = {"quick": (1.0,), "full": (0.25, 0.5, 1.0, 2.0, 4.0)}
"""How far the weights may stray from the unsupervised ones: the values among which to choose."""

_FOLDS = 5


def train(
    answers: Iterable[Answer],
    detector: Detector | None = None,
    *,
    preset: Literal["quick", "full"] = "full",
) -> Detector:
    """Fit the detector's weights to the verdicts. `full` cross-validates over entities.

    Training starts from the unsupervised weights every time, so an erased person leaves no trace
    in the result. With too few verdicts, those weights are the result.

    >>> train([]).weights == Detector.for_catalog().weights
    True
    """
    if preset not in PRESETS:
        raise InputError(f"preset: {preset!r} is not one of {', '.join(PRESETS)}")
    detector = detector or Detector.for_catalog()
    judged = _judged(answers)
    evidence, verdicts = _table(detector, judged)
    people = np.array([_hashed(answer) for answer in judged], dtype=np.int64)
    shared = [len(np.unique(people[column != 0])) >= MIN_PEOPLE for column in evidence.T]
    # Reviewers see few quiet days, so the quiet level stays fixed, or every day would look unusual.
    features = np.column_stack([np.ones(len(judged)), evidence])
    belief = np.array([QUIET, *dense(detector.signs, [UNSUPERVISED])[0]])
    movable = np.array([False, *shared], dtype=np.float64)

    def validation_loss(doubt: float) -> float:
        logits = np.empty(len(judged))
        for fold in range(_FOLDS):
            out = people // _FOLDS % _FOLDS == fold
            weights = fit_logistic(features[~out], verdicts[~out], belief, doubt * movable)
            logits[out] = features[out] @ weights
        return float(_log_losses(logits, verdicts).sum())

    doubts = PRESETS[preset]
    doubt = min(doubts, key=validation_loss) if len(doubts) > 1 else doubts[0]
    weights = fit_logistic(features, verdicts, belief, doubt * movable)
    return replace(detector, weights=sparse(detector.signs, weights[1:]))


def hold_out(answers: Iterable[Answer]) -> tuple[list[Answer], list[Answer]]:
    """Verdicts to train on, and those on a fifth of the entities, to evaluate on.

    An entity is always on the same side, so a champion has not seen a later test either.
    """
    judged = _judged(answers)
    training = [answer for answer in judged if _hashed(answer) % _FOLDS]
    return training, [answer for answer in judged if not _hashed(answer) % _FOLDS]


def evaluate(detector: Detector, answers: Iterable[Answer]) -> dict[str, float]:
    """The count of `verdicts`, the `log_loss` if there is any, and the `auc` if both kinds are."""
    evidence, verdicts = _table(detector, _judged(answers))
    logits = QUIET + detector.alarm(evidence)
    metrics = {"verdicts": float(len(verdicts))}
    if len(verdicts):
        metrics["log_loss"] = float(_log_losses(logits, verdicts).mean())
    if (area := auc(logits, verdicts == 1)) is not None:
        metrics["auc"] = area
    return metrics


def _judged(answers: Iterable[Answer]) -> list[Answer]:
    """The last verdict on each case."""
    return [*{(a.case.entity, a.case.step): a for a in answers if a.verdict is not None}.values()]


def _hashed(answer: Answer) -> int:
    return zlib.crc32(str(answer.case.entity).encode())


def _table(detector: Detector, judged: list[Answer]) -> tuple[Floats, Floats]:
    evidence = dense(detector.signs, (answer.case.evidence for answer in judged))
    return evidence, np.array([answer.verdict for answer in judged], dtype=np.float64)


def _log_losses(logits: Floats, verdicts: Floats) -> Floats:
    losses: Floats = np.logaddexp(0.0, logits) - verdicts * logits
    return losses
